"""The Build view."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from splash_sim.core.errors import InputError
from splash_sim.judge.rules import Rules
from splash_sim.physics.model.placement import Placement
from splash_sim.physics.tower_files import TOWER_SUFFIXES
from splash_sim.workbench.page import picture, words
from splash_sim.workbench.page.aim_controls import AimControls
from splash_sim.workbench.page.picture import Picture
from splash_sim.workbench.page.screen import Screen
from splash_sim.workbench.page.view import View
from splash_sim.workbench.state.build import Builder, Change
from splash_sim.workbench.state.hands import HANDS
from splash_sim.workbench.state.work import Work

_PLACES = {"as the rules say": None, "the top piece": "top", "any pieces": "anywhere"}


class BuildView(View):
    title, shows_falls = "Build", True

    def __init__(self, screen: Screen, work: Work) -> None:
        super().__init__(screen, work)
        self.builder = work.builder
        with self.gui.add_folder(None) as self._all:
            self._add_controls(work.builder)

    def _add_controls(self, builder: Builder) -> None:
        self._piece = self.dropdown("Piece", builder.pieces.names, builder.pick)
        self._aim = AimControls(self, self._move)
        self._hand = self.setting("Hand", "adult", "How unsteady the player is", list(HANDS))
        hint = "A piece that misses this has fallen"
        self._place = self.setting("May rest on", next(iter(_PLACES)), hint, list(_PLACES))
        self.button(
            "Move to the safest aim",
            partial(self.slowly, "Aiming…", builder.aim_safely),
            "Where it fits the top piece best, and turned to suit",
        )
        self.button("Let go exactly", partial(self._do, builder.let_go), "With no error", main=True)
        self.button(
            "Let go with the hand's error",
            partial(self._do, lambda: builder.let_go(builder.hand)),
            "One random release, of those behind the chance of a collapse",
            main=True,
        )
        self.buttons(
            "Tower",
            {
                "Undo": builder.undo,
                "Watch again": partial(self._do, lambda: builder.last),
                "Clear": partial(self._do, builder.clear),
            },
        )
        self._save = self.download("Save the tower", builder.saved, "A file that splash-sim tower reads")
        self.upload(
            "Open a tower",
            [*TOWER_SUFFIXES, ".zip"],
            lambda file: self._show(builder.open(file)),
            "A tower file, or a ZIP file of one with its meshes",
        )
        self._opened = self.dropdown("In the file", [""], self._put, "The file holds several towers")

    def dragged(self, x_mm: float, y_mm: float, yaw_deg: float) -> None:
        self._aim.dragged(x_mm, y_mm, yaw_deg)

    def draw(self) -> tuple[Picture, str]:
        builder = self.builder
        self._all.visible = (pieces := self.design.pieces) is not None
        if pieces is None:
            return Picture(), words.EMPTY
        if not self.busy:
            try:
                builder.hand, builder.rules = HANDS[self._hand.text], self._rules()
            except InputError as error:
                self._all.visible = False
                return Picture(), words.line(error, "error") + words.note("Mend the rules in Play or Review.")
            if builder.pieces is not pieces:
                builder.use(pieces)
        tower, aim, last = builder.tower, builder.aim, builder.last
        self._piece.show(aim.piece.name, builder.pieces.names)
        self._aim.show(aim)
        self._save.usable = bool(tower.bodies) and not self.busy
        self._opened.handle.visible = len(builder.opened) > 1
        if builder.opened and (names := self._opened_names()) != self._opened.handle.options:
            self._opened.show(names[0], names)
        solids = picture.solids_of(tower.bodies, picture.drawn) + picture.debris(
            last.motion if last else None
        )
        size = f"Tower: {words.counted(len(tower), 'piece')}, {tower.height_mm:.1f} mm high"
        standing = words.line(size, "head tower") + (_outcome(last) if last else "")
        if self.busy:
            self.rest()
            return Picture(solids), ""
        reading, numbers = self._aim.follow(tower, aim, builder.hand, builder.rules)
        legend = words.key((picture.HELD, "The held piece: drag its arrows, square or arc")) + words.marks()
        legend += words.key((picture.FALLEN, "Fallen pieces")) * bool(last and last.verdict.fallen)
        return (
            picture.aiming(tower, solids, aim, picture.HELD, reading),
            standing
            + words.head(f"With {aim.piece.id} added")
            + numbers
            + words.rules(builder.rules)
            + words.head("Key")
            + legend,
        )

    def _do(self, action: Callable[[], Change | None]) -> None:
        self.slowly("Letting go…", lambda: self._show(action()))

    def _show(self, change: Change | None) -> None:
        self.roll(change.motion if change else None, picture.drawn)

    def _move(self, change: Callable[[Placement], Placement]) -> None:
        if not self.busy:
            self.builder.aim = change(self.builder.aim)

    def _rules(self) -> Rules:
        """The game's, on a bare table."""
        rules = self.design.rules.read()
        return rules.model_copy(
            update={"place_on": _PLACES[self._place.text] or rules.place_on, "base": None}
        )

    def _put(self, name: str) -> None:
        self._do(partial(self.builder.put, self.builder.opened[self._opened_names().index(name)]))

    def _opened_names(self) -> tuple[str, ...]:
        return tuple(f"{number}: {tower.name}" for number, tower in enumerate(self.builder.opened, 1))


def _outcome(change: Change) -> str:
    if not (change.verdict.tower.bodies or change.verdict.fallen):
        return ""
    verdict, real, aim = words.line(f"It {change.verdict}.", "verdict"), change.released, change.aim
    if real is None or real == replace(aim, release="set_down"):
        return verdict
    let_go = f"let go {real.drop_mm:.2f} mm up"
    if real.is_set_down:
        let_go = f"set it down from a tilt of {math.hypot(*real.tilt_deg):.1f}°"
    return verdict + words.note(
        f"The hand was off by {real.x_mm - aim.x_mm:+.2f} mm in x, {real.y_mm - aim.y_mm:+.2f} mm in y and "
        f"{real.yaw_deg - aim.yaw_deg:+.1f}°, and {let_go}."
    )
