"""A number as a review or a tuning keeps it."""

import math
from typing import Any, NamedTuple, Self

from splash_sim.analysis.statistics.estimates import ALPHA, Measure
from splash_sim.core.intervals import wilson
from splash_sim.core.wording import Quote, Unit


class Estimate(NamedTuple):
    """With its 95% interval, and the games behind it."""

    estimate: float
    ci_low: float
    ci_high: float
    games: int

    @classmethod
    def of(cls, measure: Measure, alpha: float = ALPHA) -> Self:
        low, high = measure.interval(alpha)
        return cls(float(measure.estimate), float(low), float(high), measure.games)

    @classmethod
    def share(cls, hits: int, games: int) -> Self:
        return cls(hits / games, *wilson(hits, games), games)

    def quoted(self, unit: Unit = "share") -> Quote:
        return Quote(*self, unit=unit)

    def to_dict(self) -> dict[str, Any]:
        return {key: value if math.isfinite(value) else None for key, value in self._asdict().items()}


class Rate(NamedTuple):
    """A share of placements. Its interval allows for those of one game being alike."""

    p: float
    ci_low: float
    ci_high: float
    placements: int

    @classmethod
    def of(cls, measure: Measure) -> Self:
        return cls(*Estimate.of(measure)[:3], round(measure.trials or 0))

    def quoted(self) -> Quote:
        return Quote(*self, noun="placement")

    def to_dict(self) -> dict[str, Any]:
        return self._asdict()
