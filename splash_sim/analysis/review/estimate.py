"""A number as a review keeps it."""

import math
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from splash_sim.analysis.statistics.estimates import ALPHA, Measure
from splash_sim.core.intervals import wilson


class Estimate(NamedTuple):
    """With its 95% interval, and the games or trials behind it."""

    estimate: float
    ci_low: float
    ci_high: float
    games: int

    @classmethod
    def of(cls, measure: Measure, alpha: float = ALPHA) -> Self:
        low, high = measure.interval(alpha)
        return cls(float(measure.estimate), float(low), float(high), measure.games)

    @classmethod
    def share(cls, outcomes: ArrayLike) -> Self | None:
        """The share of independent `outcomes` that are true, if there are any."""
        hits, count = int(np.sum(outcomes)), int(np.size(outcomes))
        return cls(hits / count, *wilson(hits, count), count) if count else None

    def to_dict(self) -> dict[str, Any]:
        return {key: value if math.isfinite(value) else None for key, value in self._asdict().items()}
