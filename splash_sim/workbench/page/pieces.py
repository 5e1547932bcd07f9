"""The Pieces view."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import zip_longest

from splash_sim.game.rules import Rules
from splash_sim.odds.results import Odds, percentages
from splash_sim.physics.model.placement import Placement, held_at
from splash_sim.pieces.description import set_text
from splash_sim.pieces.io.mesh_formats import FORMATS
from splash_sim.pieces.io.outline_files import DRAWINGS
from splash_sim.pieces.io.units import UNIT_MM
from splash_sim.pieces.piece_set import PieceKind, PieceSet
from splash_sim.workbench.lanes import Follower, Job
from splash_sim.workbench.page import picture, words
from splash_sim.workbench.page.picture import Picture, Solid
from splash_sim.workbench.page.review_controls import ReviewControls
from splash_sim.workbench.page.view import Screen, View
from splash_sim.workbench.state.aiming import poses_of
from splash_sim.workbench.state.hands import HANDS
from splash_sim.workbench.state.pieces import (
    FIRST_THICKNESS_MM,
    MOST_STACKED,
    SET_SUFFIXES,
    PieceEditor,
    ReadAs,
    pose_choices,
    trial_odds,
    trial_stack,
)

_ALL, _ITSELF, _FILE_S_UNIT = "all poses", "(itself)", "as the file says"
_MOST_DIMENSIONS = 5
_TYPING_S = 0.4  # the first digit of a number is not a size to build
_AXES = {"size.0": "size x", "size.1": "size y", "size.2": "size z"}


class PiecesView(View):
    title = "Pieces"

    def __init__(self, screen: Screen, editor: PieceEditor, rules: Callable[[], Rules], seed: int) -> None:
        super().__init__(screen)
        self.editor, self._read_as = editor, ReadAs()
        self._pose, self._partner, self._height, self._hand = "", _ITSELF, 5, HANDS["adult"]
        self._odds: Follower[Odds] = self.follower(0.1)
        self._seen: dict[object, tuple[PieceSet, Odds]] = {}  # the last odds of each trial, by its set
        self._before: tuple[object, Odds] | None = None
        tabs = self.gui.add_tab_group()
        with tabs.add_tab("Shape"):
            self._add_shape_controls()
        with tabs.add_tab("Trial stack"):
            self._add_trial_controls()
        with tabs.add_tab("Review"):
            self.review = ReviewControls(self, editor, rules, seed)

    def clicked(self, choice: str) -> None:
        self.editor.select(choice)
        self._pose = ""

    def draw(self) -> tuple[Picture, str]:
        pieces, kind = self.editor.pieces, self.editor.kind
        self._show_controls(pieces, kind)
        self.review.draw()
        partner = self._partner if self._partner in pieces.names else kind.name
        stack = trial_stack(pieces, kind.name, partner, self._height, self._pose)
        pose = stack[0].resting_pose.name
        self._trial_pose.show(pose, poses_of(stack[0].piece))
        odds = self._odds.ask((pieces, stack, self._hand), partial(trial_odds, pieces, stack, self._hand))
        solids = _stacked(stack)
        kinds = [pieces.piece(name) for name in pieces.names]
        for body in picture.laid_out(kinds, solids, spacing=1.7):
            name = body.piece.name
            colour = picture.HELD if name == kind.name else picture.wood(body.piece)
            solids.append(Solid(body, colour, label=name, choice=name))
        others = f", in turn with {partner}" * (partner != kind.name)
        trial = f"Trial stack: {self._height} high, of {kind.name} ({pose}){others}"
        results = words.head(trial) + words.chance(odds, self._hand)
        results += self._compared((trial, self._hand.name), pieces, odds)
        return Picture(solids), results + _described(pieces, kind) + words.key(
            (picture.HELD, "The chosen piece")
        )

    def close(self) -> None:
        self.review.close()
        super().close()

    def _add_shape_controls(self) -> None:
        editor, gui = self.editor, self.gui
        self.upload(
            "Add a drawing or a mesh",
            [f".{suffix}" for suffix in (*DRAWINGS, *FORMATS)],
            lambda file: editor.add(file, self._first_reading()),
            ", ".join((*DRAWINGS, *FORMATS)).upper() + f". A drawing starts {FIRST_THICKNESS_MM:g} mm thick",
        )
        with gui.add_folder(None) as self._file:
            self._unit = self.dropdown(
                "File's unit",
                [_FILE_S_UNIT, *UNIT_MM],
                lambda unit: self._read_again(unit=None if unit == _FILE_S_UNIT else unit),
                "For the last file added, if it states no likely unit",
            )
            self._body = self.field(
                gui.add_number("File's body", 0, min=0, hint="Which shape, if it holds several. Else 0"),
                lambda body: self._read_again(body=body or None),
            )
        self._kind = self.dropdown("Piece", editor.pieces.names, self.clicked, "Or click one on the table")
        self._sizes = [
            self.field(gui.add_number("Size", 1.0, step=0.5), partial(self._resize, slot))
            for slot in range(_MOST_DIMENSIONS)
        ]
        for size in self._sizes:
            size.handle.precision = 3
        self._count = self.field(
            gui.add_number("Count", 1, min=0, hint="How many are in the box"), partial(self._change, "count")
        )
        self._poses = self.dropdown(
            "Played in",
            [_ALL],
            lambda name: self._change("poses", [] if name == _ALL else name.split(", ")),
            "flat is its lowest pose, standing is any higher one, and as_drawn has the drawing's bottom down",
        )
        self.buttons("Set", {"Undo": editor.undo, "Remove the piece": editor.remove})
        self.download(
            "Download the set", editor.saved, "pieces.toml, with STL, SVG and DXF files to cut from"
        )
        self.upload(
            "Open a set",
            [*SET_SUFFIXES, ".zip"],
            editor.open_set,
            "A set's file, or a ZIP file of one with its drawings and meshes",
        )

    def _add_trial_controls(self) -> None:
        about = "A stack of the chosen piece is built many times, to show what a change does to the odds."
        self.gui.add_html(words.block(words.note(about)))
        self._trial_pose = self.dropdown("Trial pose", [""], partial(setattr, self, "_pose"))
        self._with = self.dropdown(
            "In turn with", [_ITSELF], partial(setattr, self, "_partner"), "Every second piece"
        )
        self.field(
            self.gui.add_number("Pieces high", self._height, min=1, max=MOST_STACKED),
            lambda height: setattr(self, "_height", min(max(height, 1), MOST_STACKED)),
        )
        self.dropdown("Trial hand", list(HANDS), self._use_hand).show(self._hand.name)

    def _show_controls(self, pieces: PieceSet, kind: PieceKind) -> None:
        self._file.visible = self.editor.file is not None
        self._unit.show(self._read_as.unit or _FILE_S_UNIT)
        self._body.show(self._read_as.body or 0)
        self._kind.show(kind.name, pieces.names)
        self._with.show(self._partner if self._partner in pieces.names else _ITSELF, [_ITSELF, *pieces.names])
        dimensions = kind.shape.dimensions()
        for size, name in zip_longest(self._sizes, dimensions):
            size.handle.visible = name is not None
            if name is not None:
                label = _AXES.get(name, name).replace("_", " ").capitalize()
                size.handle.label = label if name == "sides" else f"{label} (mm)"
                size.handle.step = 1.0 if name == "sides" else 0.5
                size.show(round(float(dimensions[name]), 3))
        self._count.show(kind.count)
        poses = ", ".join(kind.poses) or _ALL
        self._poses.show(poses, dict.fromkeys([_ALL, *pose_choices(kind), poses]))

    def _compared(self, trial: object, pieces: PieceSet, odds: Odds | Exception | None) -> str:
        """The same trial's odds with the set as it was before."""
        if trial in self._seen and self._seen[trial][0] != pieces:
            self._before = trial, self._seen.pop(trial)[1]
        if isinstance(odds, Odds):
            self._seen[trial] = pieces, odds
        if self._before is None or self._before[0] != trial:
            return ""
        before = self._before[1]
        chance = percentages(before.to_dict())[0] or "unknown"
        return words.line(f"Before the change: {chance} ({words.basis(before)}).", "note before")

    def _first_reading(self) -> ReadAs:
        self._read_as = ReadAs()
        return self._read_as

    def _read_again(self, **changes: str | int | None) -> None:
        self._read_as = self._read_as._replace(**changes)  # type: ignore[arg-type]
        self._after_typing("file", lambda: self.editor.read_again(self._read_as))

    def _resize(self, slot: int, value: float) -> None:
        self._change(list(self.editor.kind.shape.dimensions())[slot], value)

    def _change(self, field: str, value: object) -> None:
        name = self.editor.kind.name
        self._after_typing((name, field), partial(self.editor.change, name, field, value))

    def _after_typing(self, key: object, job: Job) -> None:
        self.slowly("Changing the piece…", job, key, after_s=_TYPING_S)

    def _use_hand(self, name: str) -> None:
        self._hand = HANDS[name]


def _stacked(stack: tuple[Placement, ...]) -> list[Solid]:
    solids, floor = [], 0.0
    for level, step in enumerate(stack):
        body = held_at(replace(step, piece=replace(step.piece, id=f"\0{level}")), floor)
        solids.append(Solid(body, picture.wood(step.piece), label="trial stack" * (level == len(stack) - 1)))
        floor += step.resting_pose.height_mm
    return solids


def _described(pieces: PieceSet, kind: PieceKind) -> str:
    """The lines of `splash-sim pieces` for this kind and for the whole set."""
    fields = pieces.to_dict()
    first, *rest = set_text(fields | {"pieces": [fields["pieces"][pieces.names.index(kind.name)]]}).split(
        "\n"
    )
    return words.line(first, "head kind-line") + words.note("\n".join(line.strip() for line in rest))
