"""The Pieces view."""

from collections.abc import Callable
from functools import partial
from itertools import zip_longest

from splash_sim.pieces.description import set_text
from splash_sim.pieces.io.outline_files import EVERY_BODY
from splash_sim.pieces.io.piece_files import SET_SUFFIXES
from splash_sim.pieces.io.units import UNIT_MM
from splash_sim.pieces.piece_set import PieceKind, PieceSet
from splash_sim.workbench.lanes import Job
from splash_sim.workbench.page import picture, words
from splash_sim.workbench.page.picture import Picture
from splash_sim.workbench.page.screen import Screen
from splash_sim.workbench.page.trial_controls import TrialControls
from splash_sim.workbench.page.view import View
from splash_sim.workbench.state.pieces import PLAIN_SHAPES, field_words, pose_choices
from splash_sim.workbench.state.typed import typed_length
from splash_sim.workbench.state.uploads import FIRST_THICKNESS_MM, SUFFIXES, in_page_words
from splash_sim.workbench.state.work import Work

_ALL, _AS_IT_SAYS = "all poses", "as the file says"
_MOST_DIMENSIONS = 5
_TYPING_S = 0.4  # the first digit of a number is not a size to build


class PiecesView(View):
    """Each change waits for those before it, so nothing that is typed meanwhile is lost."""

    title, locks = "Pieces", False

    def __init__(self, screen: Screen, work: Work) -> None:
        super().__init__(screen, work)
        self._editor = editor = work.editor
        starts = {"From nothing": (None, "start from nothing"), "As opened": (work.opened, "start again")}
        self.buttons(
            "Start again",
            {name: self._edit(editor.start_from, *start) for name, start in starts.items()},
            "With no pieces, or with the set that the workbench was started with. Undo brings yours back",
        )
        self.buttons("Add", {name.capitalize(): self._edit(editor.add_plain, name) for name in PLAIN_SHAPES})
        formats = ", ".join(SUFFIXES).replace(".", "").upper()
        hint = f"{formats}. A drawing starts {FIRST_THICKNESS_MM:g} mm thick"
        self.upload("Add a drawing or a mesh", SUFFIXES, editor.add_file, hint)
        tabs = self.gui.add_tab_group()
        with tabs.add_tab("Piece"):
            self._add_file_controls()
            with self.gui.add_folder(None) as self._piece:
                self._add_piece_controls()
        with tabs.add_tab("Trial stack"):
            self._trial = TrialControls(self)
        with tabs.add_tab("Set"):
            hint = "A ZIP file that splash-sim reads, with an STL file of each piece"
            self._save = self.download("Download the set", editor.saved, hint)
            hint = "A set's file, or a ZIP file of one with its drawings and meshes"
            self.upload("Open a set", [*SET_SUFFIXES, ".zip"], editor.open_set, hint)
        self._undo = self.button("Undo", self._edit(work.history.undo))

    def clicked(self, choice: str) -> None:
        self._edit(self._editor.select, choice)()

    def draw(self) -> tuple[Picture, str]:
        pieces, edits = self.design.pieces, self.work.history.edits
        self._piece.visible = self._save.usable = pieces is not None
        self._undo.usable = bool(edits or self.busy)
        self._show_file_controls()
        figures = words.image(self._editor.figures, "The drawing's figures") * self._every.handle.visible
        if pieces is None:
            self.rest()
            hello = words.head("The set is empty.", "empty") + words.note("Add a box, a ball or a drawing.")
            return Picture(), figures + hello + words.last_change(edits)
        kind = self._editor.kind
        if not self.busy:  # or a field would go back to its old value until its change is made
            self._show_piece_controls(pieces, kind)
        stack, odds = self._trial.follow(kind)
        solids = stack + picture.each_kind(pieces, stack, chosen=kind.name)
        return Picture(solids), figures + _described(pieces, kind) + words.last_change(edits) + odds

    def _add_file_controls(self) -> None:
        self._unit = self.dropdown(
            "File's unit",
            [_AS_IT_SAYS, *UNIT_MM],
            lambda unit: self._read_again(unit=None if unit == _AS_IT_SAYS else unit),
            "If the file states no likely unit. Sizes that you have typed stay",
        )
        self._up = self.dropdown(
            "File's up axis",
            [_AS_IT_SAYS, "x", "y", "z"],
            lambda up: self._read_again(up=None if up == _AS_IT_SAYS else up),
        )
        self._body = self.number(
            "File's body",
            lambda body: self._read_again(body=body or None),
            "Which, from 1, if it has several",
        )
        self._every = self.button("Add every figure in it", partial(self._read_again, body=EVERY_BODY))
        self._width = self.number(
            "File's width", lambda mm: self._read_again(sizes=(("width", mm),)), "In mm", typed_length
        )

    def _add_piece_controls(self) -> None:
        editor = self._editor
        self._kind = self.dropdown("Piece", [""], self.clicked, "Or click one on the table")
        self._name = self.field(self.gui.add_text("Name", ""), self._rename)
        self._count = self.number(
            "Count", partial(self._typed, "count", editor.change, "count"), "In the box"
        )
        self._sizes = [
            self.number("Size", partial(self._typed, slot, self._resize, slot), read=typed_length)
            for slot in range(_MOST_DIMENSIONS)
        ]
        self._poses = self.dropdown(
            "Played in",
            [_ALL],
            lambda name: self._edit(editor.change, "poses", [] if name == _ALL else name.split(", "))(),
            "flat is its lowest pose, standing is any higher one, and as_drawn has the drawing's bottom down",
        )
        self.buttons("This piece", {"Copy": self._edit(editor.copy), "Remove": self._edit(editor.remove)})

    def _show_file_controls(self) -> None:
        upload = self._editor.upload
        self._unit.handle.visible = upload is not None
        self._up.handle.visible = upload is not None and not upload.is_drawing
        refused = upload is not None and self._editor.is_refused
        self._body.handle.visible = upload is not None and (refused or upload.body is not None)
        self._every.handle.visible = refused and bool(self._editor.figures)
        self._width.handle.visible = (
            upload is not None and upload.is_drawing and (refused or self.screen.editing is self._width)
        )
        if upload is not None and not self.busy:
            self._unit.show(upload.unit or _AS_IT_SAYS)
            self._up.show(upload.up or _AS_IT_SAYS)
            self._body.show(upload.body or "")
            self._width.show(dict(upload.sizes).get("width", ""))

    def _show_piece_controls(self, pieces: PieceSet, kind: PieceKind) -> None:
        self._kind.show(kind.name, pieces.names)
        self._name.show(kind.name)
        self._count.show(kind.count)
        dimensions = kind.shape.dimensions()
        for size, name in zip_longest(self._sizes, dimensions):
            size.handle.visible = name is not None
            if name is not None:
                size.handle.label = field_words(name).capitalize() + " (mm)" * (name != "sides")
                size.show(round(float(dimensions[name]), 3))
        poses = ", ".join(kind.poses) or _ALL
        self._poses.show(poses, dict.fromkeys([_ALL, *pose_choices(kind), poses]))

    def _rename(self, name: str) -> None:
        if name.strip():
            self._typed("name", self._editor.rename, name)

    def _resize(self, slot: int, value: float) -> None:
        for name in list(self._editor.kind.shape.dimensions())[slot : slot + 1]:
            self._editor.change(name, value)

    def _read_again(self, **changes: object) -> None:
        self._typed(tuple(changes), partial(self._editor.read_again, **changes))

    def _typed(self, key: object, change: Callable[..., None], *values: object) -> None:
        self.slowly("Changing the piece…", partial(change, *values), key, after_s=_TYPING_S)

    def _edit(self, change: Callable[..., None], *values: object) -> Job:
        return partial(self.slowly, "Changing the set…", partial(change, *values))


def _described(pieces: PieceSet, kind: PieceKind) -> str:
    """The lines of `splash-sim pieces` for this kind, with its notes in view."""
    fields = pieces.to_dict()
    own = set_text(fields | {"pieces": [fields["pieces"][pieces.names.index(kind.name)]]})
    first, *rest = (in_page_words(line.strip()) for line in own.split("\n"))
    notes = [line for line in rest if line.startswith("note: ") and "convex part" not in line]
    details = "\n".join(line for line in rest if line not in notes)
    size = f"{words.counted(len(pieces), 'piece')} of {words.counted(len(pieces.kinds), 'kind')} in the set."
    return (
        words.line(size, "note set-line")
        + words.head(first, "kind-line")
        + "".join(words.line(f"N{note[1:]}.", "note kind-note") for note in notes)
        + words.folded("Its mass and poses", words.note(details))
    )
