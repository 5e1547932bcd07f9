"""The controls that move a held piece, and the numbers that follow it. Build and Play both have them."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from splash_sim.hands.hand import Hand
from splash_sim.judge.rules import Rules
from splash_sim.physics.model.placement import Placement
from splash_sim.physics.model.tower import Tower
from splash_sim.workbench.lanes import Follower
from splash_sim.workbench.page import words
from splash_sim.workbench.page.view import View
from splash_sim.workbench.state.aiming import Estimate, Reading, moved, odds_of, poses_of, reading_of
from splash_sim.workbench.state.typed import typed_length, typed_number

NUDGE_MM, NUDGE_DEG = 0.5, 15
_ODDS_DELAY_S = 0.1  # odds that ran during a drag would slow the margin
_READING_WAIT_S = 0.03  # so that a quick reading reaches the page in the same frame as the piece
_FIELDS = {
    "x_mm": ("x (mm)", "Where the centre of mass is, along the red arrow at a turn of 0"),
    "y_mm": ("y (mm)", "Where the centre of mass is, along the green arrow at a turn of 0"),
    "yaw_deg": ("Turn (°)", "Anticlockwise, seen from above"),
}
_NUDGES = {
    "\u2212x": ("x_mm", -NUDGE_MM), "+x": ("x_mm", NUDGE_MM),
    "\u2212y": ("y_mm", -NUDGE_MM), "+y": ("y_mm", NUDGE_MM),
    "\u21ba": ("yaw_deg", NUDGE_DEG), "\u21bb": ("yaw_deg", -NUDGE_DEG),
}  # fmt: skip


class AimControls:
    """`change` is given a function from the aim to a new one."""

    def __init__(self, view: View, change: Callable[[Callable[[Placement], Placement]], None]) -> None:
        self._change = change
        self._readings: Follower[Reading] = view.follower()
        self._odds: Follower[Estimate] = view.follower(_ODDS_DELAY_S)
        self._pose = view.dropdown("Pose", ["flat"], self._turn_over, "Which way up the piece is played")
        self._fields = {
            name: view.number(
                label, partial(self._type, name), hint, typed_length if name.endswith("_mm") else typed_number
            )
            for name, (label, hint) in _FIELDS.items()
        }
        nudges = {label: partial(self._nudge, *way) for label, way in _NUDGES.items()}
        view.buttons("Nudge", dict(nudges), f"Each press moves it {NUDGE_MM} mm, or turns it {NUDGE_DEG}°")

    def dragged(self, x_mm: float, y_mm: float, yaw_deg: float) -> None:
        self._change(lambda aim: moved(aim, x_mm=x_mm, y_mm=y_mm, yaw_deg=yaw_deg))

    def show(self, aim: Placement) -> None:
        self._pose.show(aim.resting_pose.name, poses_of(aim.piece))
        for name, field in self._fields.items():
            field.show(getattr(aim, name))

    def follow(self, tower: Tower, aim: Placement, hand: Hand, rules: Rules) -> tuple[Reading | None, str]:
        """The marks to draw, and the margin and the odds in HTML, as far as they are known yet."""
        odds = self._odds.ask((tower, aim, hand, rules), partial(odds_of, tower, aim, hand, rules))
        reading = self._readings.ask(
            (tower, aim, rules), lambda _: [reading_of(tower, aim, rules)], _READING_WAIT_S
        )
        last = self._readings.latest
        if reading is None and isinstance(last, Reading) and last.tower is tower:
            # During a drag the last reading stays up until the next, in place of a flicker.
            reading = last if (last.aim.piece, last.aim.pose) == (aim.piece, aim.pose) else None
        marks = reading if isinstance(reading, Reading) else None
        return marks, words.margin(reading) + words.chance(odds, hand, rules)

    def _turn_over(self, pose: str) -> None:
        self._change(lambda aim: replace(aim, pose=poses_of(aim.piece).get(pose, aim.pose)))

    def _type(self, name: str, value: float) -> None:
        self._change(lambda aim: moved(aim, **{name: value}))

    def _nudge(self, name: str, step: float) -> None:
        self._change(lambda aim: moved(aim, **{name: getattr(aim, name) + step}))
