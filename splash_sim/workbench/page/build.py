"""The Build view."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from splash_sim.game.rules import Rules
from splash_sim.physics.model.placement import Placement
from splash_sim.workbench.page import picture, words
from splash_sim.workbench.page.aim_controls import AimControls
from splash_sim.workbench.page.picture import Picture
from splash_sim.workbench.page.view import Screen, View
from splash_sim.workbench.state.build import Builder, Change
from splash_sim.workbench.state.hands import HANDS
from splash_sim.workbench.state.pieces import PieceEditor

_PLACES = {"the top piece": Rules(), "any pieces": Rules(place_on="anywhere")}


class BuildView(View):
    title = "Build"

    def __init__(self, screen: Screen, builder: Builder, editor: PieceEditor) -> None:
        super().__init__(screen)
        self.builder, self._editor = builder, editor
        self._piece = self.dropdown("Piece", builder.pieces.names, self._pick)
        self._aim = AimControls(self, self._move)
        self._hand = self.dropdown("Hand", list(HANDS), self._use_hand, "How unsteady the player is")
        self.dropdown("May rest on", list(_PLACES), self._use_place, "A piece that misses this has fallen")
        self._ready = [
            self.button(
                "Move to the safest aim",
                partial(self.slowly, "Aiming…", builder.aim_safely),
                "Where it fits the top piece best, and turned to suit",
            ),
            self.button("Let go exactly", partial(self._do, builder.let_go), "With no error", main=True),
            self.button(
                "Let go with the hand's error",
                partial(self._do, lambda: builder.let_go(builder.hand)),
                "One random release, of those behind the chance of a collapse",
                main=True,
            ),
        ]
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
            [".json", ".jsonl", ".zip"],
            lambda file: self._show(builder.open(file)),
            "A tower file, or a ZIP file of one with its meshes",
        )
        self._opened = self.dropdown("In the file", [""], self._put, "The file holds several towers")

    def dragged(self, x_mm: float, y_mm: float, yaw_deg: float) -> None:
        self._aim.dragged(x_mm, y_mm, yaw_deg)

    def draw(self) -> tuple[Picture, str]:
        builder = self.builder
        if builder.pieces is not self._editor.pieces and not self.busy:
            builder.use(self._editor.pieces)
        tower, aim, last = builder.tower, builder.aim, builder.last
        self._piece.show(aim.piece.name, builder.pieces.names)
        self._aim.show(aim)
        self._hand.show(builder.hand.name)
        for button in self._ready:
            button.disabled = bool(self.busy)
        self._save.disabled = bool(self.busy) or not tower.bodies
        self._opened.handle.visible = len(builder.opened) > 1
        if builder.opened and (names := self._opened_names()) != self._opened.handle.options:
            self._opened.show(names[0], names)
        solids = picture.solids_of(tower.bodies, picture.wood) + picture.debris(last.motion if last else None)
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
            standing + words.head(f"With {aim.piece.id} added") + numbers + words.head("Key") + legend,
        )

    def _do(self, action: Callable[[], Change | None]) -> None:
        if not self.busy:
            self.slowly("Letting go…", lambda: self._show(action()))

    def _show(self, change: Change | None) -> None:
        self.roll(change.motion if change else None, picture.wood)

    def _move(self, change: Callable[[Placement], Placement]) -> None:
        if not self.busy:
            self.builder.aim = change(self.builder.aim)

    def _pick(self, name: str) -> None:
        if not self.busy:
            self.builder.pick(name)

    def _use_hand(self, name: str) -> None:
        self.builder.hand = HANDS[name]

    def _use_place(self, name: str) -> None:
        self.builder.rules = _PLACES[name]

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
