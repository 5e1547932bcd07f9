"""A recorded game against the present physics: which turns would now go otherwise."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from splash_sim.game.match import Step
from splash_sim.game.poses import is_approximate, same_pose
from splash_sim.judge.judge import Verdict
from splash_sim.physics.model.tower import Tower

# A standing piece this far from its recorded place has done something else.
SAME_PLACE_MM = 1.0


class Difference(NamedTuple):
    """A turn that now goes otherwise. `fallen_now` is None if the physics failed."""

    turn: int
    fallen: tuple[str, ...]
    fallen_now: tuple[str, ...] | None
    cause: str
    approximate: bool  # it was judged on a tower whose poses are a guess

    def __str__(self) -> str:
        return f"Turn {self.turn}: {self.cause}" + " (judged on approximate poses)" * self.approximate

    def to_dict(self) -> dict[str, Any]:
        now = None if self.fallen_now is None else list(self.fallen_now)
        return {**self._asdict(), "fallen": list(self.fallen), "fallen_now": now}


@dataclass(frozen=True)
class LogCheck:
    """What `GameRecord.check` found.

    A turn differs if other pieces fall, a piece rests over 1 mm from its recorded place, or the physics
    fails. Each difference has `turn`, `fallen`, `fallen_now`, `cause` and `approximate`.

    Attributes:
        turns: How many placements were judged again.
        differences: The turns that now go otherwise, in order.
        recorded_physics: The identity of the physics that the game was played under.
        present_physics: That of the physics which checked it, or None for a caller's referee.
    """

    turns: int
    differences: tuple[Difference, ...]
    recorded_physics: Mapping[str, Any]
    present_physics: Mapping[str, Any] | None

    @property
    def agrees(self) -> bool:
        return not self.differences

    def to_dict(self) -> dict[str, Any]:
        return {
            "agrees": self.agrees,
            "turns": self.turns,
            "differences": [difference.to_dict() for difference in self.differences],
            "recorded_physics": dict(self.recorded_physics),
            "present_physics": None if self.present_physics is None else dict(self.present_physics),
        }

    def __str__(self) -> str:
        checker = "the given referee" if self.present_physics is None else _named(self.present_physics)
        count = len(self.differences)
        finding = f"{count} of {self.turns} turns now {'goes' if count == 1 else 'go'} otherwise:"
        lines = [
            f"Played under {_named(self.recorded_physics)}; checked under {checker}.",
            finding if count else "Every turn goes as recorded.",
        ]
        return "\n".join([*lines, *(f"  {difference}" for difference in self.differences)])


class Rejudging:
    """Judges a game's steps again, in order. A turn that differs does not spoil those after it."""

    def __init__(self) -> None:
        self._carried: Tower | None = None

    def difference(self, step: Step, judge: Callable[[Tower], Verdict]) -> Difference | None:
        """How `step` now differs, if it does. `judge` makes its placement on the tower that it is given."""
        tower, self._carried = self._carried or step.tower, None
        recorded = step.verdict
        try:
            verdict = judge(tower)
        except Exception as error:  # whatever becomes of the physics, the record stands
            cause = f"the physics gives no verdict ({type(error).__name__}: {error})"
            return Difference(step.turn, recorded.fallen, None, cause, is_approximate(tower))
        if set(verdict.fallen) != set(recorded.fallen):
            cause = f"{_listed(recorded.fallen)} fell; now {_listed(verdict.fallen)} would"
        elif (shift_mm := _shift_mm(recorded.tower, verdict.tower)) > SAME_PLACE_MM:
            cause = f"the same pieces stand, but up to {shift_mm:.1f} mm from where they did"
        else:
            # A fall is chaotic. The judge's own tower repeats it to the last bit, which a copy may not,
            # and it is nearer the truth than approximate poses are.
            pairs = zip(recorded.tower.bodies, verdict.tower.bodies, strict=True)
            if is_approximate(recorded.tower) or all(same_pose(*pair) for pair in pairs):
                self._carried = verdict.tower
            return None
        return Difference(step.turn, recorded.fallen, verdict.fallen, cause, is_approximate(tower))


def _shift_mm(recorded: Tower, present: Tower) -> float:
    if is_approximate(recorded):  # only its height is known
        return abs(recorded.height_mm - present.height_mm)
    now = dict(zip(present.ids, present.bodies, strict=True))
    shifts = (np.linalg.norm(body.corners - now[body.piece.id].corners, axis=1) for body in recorded.bodies)
    return max((float(shift.max()) for shift in shifts), default=0.0)


def _listed(ids: tuple[str, ...]) -> str:
    return ", ".join(ids) or "nothing"


def _named(identity: Mapping[str, Any]) -> str:
    engine = " ".join(str(identity[key]) for key in ("engine", "engine_version") if key in identity)
    platform = f", {identity['platform']}" if "platform" in identity else ""
    return f"physics model {identity.get('model')} ({engine}{platform})"
