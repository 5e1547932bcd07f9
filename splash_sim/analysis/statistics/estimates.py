"""Estimates that remember how each block of random numbers moved them.

Blocks are independent, and whatever lies within one (seats, placements, the same game in another cell) is
not. Summing influence within blocks, and squaring only then, makes every difference a paired one.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import special

from splash_sim.core.intervals import wilson

ALPHA = 0.05
# With fewer games than this, the normal approximation is not trusted to declare a difference.
MIN_GAMES = 20
# Things are called even only when the intervals keep every gap within this.
EVEN_WITHIN = 0.05
ESTIMATE_COLUMNS = ["games", "estimate", "ci_low", "ci_high"]
TEST_COLUMNS = ["p_value", "comparisons", "p_adjusted", "adjusted_low", "adjusted_high", "gap_high"]

Floats = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Measure:
    """An estimate whose error is, to first order, the sum of `influence` over the sorted `blocks`."""

    estimate: float
    blocks: NDArray[np.int64]
    influence: Floats
    # How far one more event would move the estimate. It keeps an interval open when no event was seen.
    resolution: float
    # For a proportion, the most independent trials that it can be worth.
    trials: float | None = None
    # The error that independent trials would have. A short run of equal outcomes shows less, by luck.
    least_error: float = 0.0
    # The values that the quantity can take, which no interval passes.
    bounds: tuple[float, float] = (-math.inf, math.inf)

    @property
    def games(self) -> int:
        return len(self.blocks)

    @cached_property
    def variance(self) -> float:
        if self.games < 2:
            return math.inf
        return float(np.square(self.influence).sum()) * self.games / (self.games - 1)

    @property
    def error(self) -> float:
        return max(math.sqrt(self.variance + self.resolution**2), self.least_error)

    @property
    def independent_trials(self) -> float:
        """What a proportion's trials are worth, given how alike those of one block are."""
        spread = self.estimate * (1 - self.estimate)
        # Equal outcomes cannot show how alike the trials of one game are, so each game is worth just one.
        return min(
            spread / self.variance if 0 < spread * self.variance < math.inf else self.games, self.trials or 0
        )

    def interval(self, alpha: float = ALPHA) -> tuple[float, float]:
        """Wilson's interval on the effective sample size for a proportion, and Student's for the rest."""
        least, most = min(self.bounds[0], self.estimate), max(self.bounds[1], self.estimate)
        if self.games < 2:
            return least, most
        quantile = float(special.stdtrit(self.games - 1, 1 - alpha / 2))
        if self.trials is None:
            low, high = self.estimate - quantile * self.error, self.estimate + quantile * self.error
        else:
            effective = self.independent_trials * (special.ndtri(1 - alpha / 2) / quantile) ** 2
            low, high = wilson(self.estimate * effective, float(effective), 1 - alpha)
        return max(low, least), min(high, most)

    def p_value(self, null: float = 0.0) -> float:
        """The `alpha` at which the interval just reaches `null`, so the two agree. NaN with too few games."""
        if self.games < MIN_GAMES:
            return math.nan
        error = self.error
        if self.trials is not None:
            error = math.sqrt(null * (1 - null) / self.independent_trials)
        if error == 0:
            return float(self.estimate == null)
        return float(2 * special.stdtr(self.games - 1, -abs(self.estimate - null) / error))

    def columns(self, alpha: float = ALPHA) -> dict[str, Any]:
        return dict(zip(ESTIMATE_COLUMNS, (self.games, self.estimate, *self.interval(alpha)), strict=True))

    def within(self, least: float, most: float = math.inf) -> "Measure":
        return replace(self, bounds=(float(least), float(most)))

    def shifted(self, by: float) -> "Measure":
        moved = replace(self, estimate=self.estimate + by, trials=None)
        return moved.within(self.bounds[0] + by, self.bounds[1] + by)

    def __neg__(self) -> "Measure":
        turned = replace(self, estimate=-self.estimate, influence=-self.influence, trials=None)
        return turned.within(-self.bounds[1], -self.bounds[0])

    def __sub__(self, other: "Measure") -> "Measure":
        """The difference, paired in the blocks that both have."""
        blocks, influence = _sum_by_block(
            np.concatenate([self.blocks, other.blocks]), np.concatenate([self.influence, -other.influence])
        )
        # One game has no spread of its own to show, however many games the other side has.
        resolution = max(self.resolution, other.resolution) if min(self.games, other.games) > 1 else math.inf
        change = Measure(self.estimate - other.estimate, blocks, influence, resolution)
        return change.within(self.bounds[0] - other.bounds[1], self.bounds[1] - other.bounds[0])


def _sum_by_block(blocks: ArrayLike, values: Floats) -> tuple[NDArray[np.int64], Floats]:
    distinct, position = np.unique(np.asarray(blocks, dtype=np.int64), return_inverse=True)
    return distinct, np.bincount(position, values, len(distinct)).astype(float)


def from_rows(
    estimate: float, blocks: ArrayLike, influence: Floats, resolution: float, trials: float | None = None
) -> Measure:
    """A measure from the influence of each row, and the block that each row is in."""
    return Measure(float(estimate), *_sum_by_block(blocks, influence), float(resolution), trials)


def weighted_sum(measures: list[Measure], weights: Floats) -> Measure:
    """Paired in the blocks that the measures share."""
    terms = list(zip(weights, measures, strict=True))
    return from_rows(
        sum(weight * measure.estimate for weight, measure in terms),
        np.concatenate([measure.blocks for measure in measures]),
        np.concatenate([weight * measure.influence for weight, measure in terms]),
        math.hypot(*(weight * measure.resolution for weight, measure in terms)),
    )


def mean(blocks: ArrayLike, values: ArrayLike) -> Measure:
    """The mean of `values`, of which there is at least one."""
    numbers = np.asarray(values, dtype=float)
    return from_rows(numbers.mean(), blocks, (numbers - numbers.mean()) / len(numbers), 1 / len(numbers))


def proportion(blocks: ArrayLike, successes: ArrayLike, out_of: ArrayLike = 1.0) -> Measure:
    """All `successes` over all of `out_of`, which is above zero in every row."""
    hits, tries = np.broadcast_arrays(np.asarray(successes, dtype=float), np.asarray(out_of, dtype=float))
    total = tries.sum()
    rate = hits.sum() / total
    trials = max(total, total**2 / np.square(tries).sum())
    return from_rows(rate, blocks, (hits - rate * tries) / total, 1 / trials, float(trials)).within(0, 1)


def centred(values: ArrayLike, strata: NDArray[np.int64]) -> Floats:
    """`values` less the mean of each one's stratum. Strata are numbered from 0."""
    numbers = np.asarray(values, dtype=float)
    return np.asarray(numbers - np.bincount(strata, numbers)[strata] / np.bincount(strata)[strata])


def holm(p_values: ArrayLike) -> Floats:
    """Holm's correction, which holds under any dependence. NaN stays NaN, and is not counted."""
    raw = np.asarray(p_values, dtype=float)
    order = np.argsort(raw, kind="stable")[: np.count_nonzero(~np.isnan(raw))]
    adjusted = np.full(len(raw), np.nan)
    adjusted[order] = np.minimum(np.maximum.accumulate(raw[order] * np.arange(len(order), 0, -1)), 1)
    return adjusted


def table(
    rows: list[dict[str, Any]], keys: list[str], more: Sequence[str] = (), *, tested: bool = False
) -> pd.DataFrame:
    """Estimates as a frame that has its columns even when empty. Tests are corrected as one family."""
    frame = pd.DataFrame(
        rows, columns=["cell", *keys, *ESTIMATE_COLUMNS, *more, *(["p_value"] if tested else [])]
    )
    return frame.assign(p_adjusted=holm(frame["p_value"])) if tested else frame
