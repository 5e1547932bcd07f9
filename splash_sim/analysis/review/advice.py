"""A change that fresh games have confirmed, and the record of each fault that was worked on."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from splash_sim.analysis.estimate import Estimate
from splash_sim.analysis.review.design import stated
from splash_sim.analysis.tuning.side_effects import SideEffect
from splash_sim.core.wording import Unit
from splash_sim.geometry.arrays import Floats
from splash_sim.judge.rules import Rules
from splash_sim.pieces.piece_set import PieceSet


@dataclass(frozen=True, kw_only=True, eq=False)
class Advice:
    """Its figures are of fresh games, played with and without it on the same seeds."""

    number: int  # in the order of confirming, which names its folder
    change: str
    problem: str
    piece: str | None
    measure: str
    unit: Unit
    before: Estimate
    after: Estimate
    mended: float  # the share of the fault that it takes away
    side_effects: list[SideEffect]
    brief: dict[str, tuple[str, str]]  # each part's status before and after
    own_part: str  # the sentence, after it, on the part of the brief that it is for, if any
    pieces: PieceSet
    rules: Rules
    changes_rules: bool
    outlines: tuple[list[Floats], list[Floats]] | None

    @property
    def spoils(self) -> list[str]:
        """The parts of the brief that are missed only with it."""
        return [part for part, (before, after) in self.brief.items() if after == "missed" != before]

    @property
    def summary(self) -> str:
        return f"{self.measure}: from {self.before.quoted(self.unit)} to {self.after.quoted(self.unit)}."

    def to_dict(self) -> dict[str, Any]:
        return {
            **{key: getattr(self, key) for key in ("change", "problem", "piece", "measure")},
            **{key: getattr(self, key).to_dict() for key in ("before", "after")},
            "side_effects": [effect.to_dict() for effect in self.side_effects],
            "brief": {part: after for part, (_, after) in self.brief.items()},
        } | ({"rules": stated(self.rules)} if self.changes_rules else {})


class Attempt(NamedTuple):
    problem: str
    proposed: int = 0
    played: int = 0
    advice: tuple[Advice, ...] = ()
    is_over: bool = False
