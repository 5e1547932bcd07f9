"""Estimates that remember how each block of random numbers moved them.

Blocks are independent, and whatever lies within one (seats, placements, the same game in another cell) is
not. Summing influence within blocks, and squaring only then, makes every difference a paired one.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

from splash_sim.core.intervals import scaled_wilson, wilson

ALPHA = 0.05
# With fewer games than this, the normal approximation is not trusted to declare a difference.
MIN_GAMES = 20
# Things are called even only when the intervals keep every gap within this.
EVEN_WITHIN = 0.05
ESTIMATE_COLUMNS = ["games", "estimate", "ci_low", "ci_high"]
# Blocks that differ by a multiple of this are different games with the same random numbers: one deal.
REPEAT = 2**40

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
    # For a proportion with one trial a block, the most that a block can give.
    ceiling: float | None = None
    # Where draws of the uncertain numbers are pooled, each one's own estimate.
    by_draw: Mapping[int, float] = field(default_factory=dict)
    # For a difference, the deals on its smaller side.
    fewest_deals: float = math.inf

    @property
    def games(self) -> int:
        return len(self.blocks)

    @cached_property
    def by_deal(self) -> tuple[NDArray[np.int64], Floats]:
        """The independent deals, and the influence of each."""
        if self.games and self.blocks[-1] >= REPEAT:
            return _sum_by_block(self.blocks % REPEAT, self.influence)
        return self.blocks, self.influence

    @property
    def deals(self) -> int:
        return len(self.by_deal[0])

    @cached_property
    def variance(self) -> float:
        # One game has no spread of its own to show, however many games the other side has.
        if min(self.deals, self.fewest_deals) < 2:
            return math.inf
        return float(np.square(self.by_deal[1]).sum()) * self.deals / (self.deals - 1)

    @property
    def error(self) -> float:
        return max(math.sqrt(self.variance + self.resolution**2), self.least_error)

    @property
    def _binomial_ceiling(self) -> float | None:
        """Set if the trials are independent, so that no variance need be estimated."""
        return self.ceiling if self.deals == self.games else None

    @property
    def independent_trials(self) -> float:
        """What a proportion's trials are worth, given how alike those of one deal are."""
        spread = self.estimate * (1 - self.estimate)
        # Equal outcomes cannot show how alike the trials of one deal are, so each deal is worth just one.
        if self._binomial_ceiling or not 0 < spread * self.variance < math.inf:
            return self.deals
        return min(spread / self.variance, self.trials or 0)

    def interval(self, alpha: float = ALPHA) -> tuple[float, float]:
        """Wilson's interval for a proportion, on its effective sample size, and Student's for the rest."""
        least, most = min(self.bounds[0], self.estimate), max(self.bounds[1], self.estimate)
        if ceiling := self._binomial_ceiling:
            low, high = scaled_wilson(self.estimate, ceiling, self.games, 1 - alpha)
        elif self.variance == math.inf:
            return least, most
        elif self.trials is None:
            reach = float(special.stdtrit(self.deals - 1, 1 - alpha / 2)) * self.error
            low, high = self.estimate - reach, self.estimate + reach
        else:
            widening = special.stdtrit(self.deals - 1, 1 - alpha / 2) / special.ndtri(1 - alpha / 2)
            effective = float(self.independent_trials / widening**2)
            low, high = wilson(self.estimate * effective, effective, 1 - alpha)
        return max(low, least), min(high, most)

    def p_value(self, null: float = 0.0) -> float:
        """The `alpha` at which the interval just reaches `null`, so the two agree. NaN with too few games."""
        if min(self.deals, self.fewest_deals) < MIN_GAMES:
            return math.nan
        error, ceiling = self.error, self._binomial_ceiling
        if self.trials is not None:
            error = math.sqrt(max(null * ((ceiling or 1) - null), 0) / self.independent_trials)
        if error == 0:
            return float(self.estimate == null)
        score = -abs(self.estimate - null) / error
        return float(2 * (special.ndtr(score) if ceiling else special.stdtr(self.deals - 1, score)))

    def columns(self, alpha: float = ALPHA) -> dict[str, Any]:
        return dict(zip(ESTIMATE_COLUMNS, (self.games, self.estimate, *self.interval(alpha)), strict=True))

    def within(self, least: float, most: float = math.inf) -> "Measure":
        return replace(self, bounds=(float(least), float(most)))

    def _linear(self, factor: float, shift: float) -> "Measure":
        moved = replace(
            self,
            estimate=factor * self.estimate + shift,
            influence=factor * self.influence,
            trials=None,
            ceiling=None,
            by_draw={draw: factor * value + shift for draw, value in self.by_draw.items()},
        )
        return moved.within(*sorted(factor * end + shift for end in self.bounds))

    def shifted(self, by: float) -> "Measure":
        return self._linear(1, by)

    def __neg__(self) -> "Measure":
        return self._linear(-1, 0)

    def __sub__(self, other: "Measure") -> "Measure":
        """The difference, paired in the blocks that both have."""
        blocks, influence = _sum_by_block(
            np.concatenate([self.blocks, other.blocks]), np.concatenate([self.influence, -other.influence])
        )
        shared = [draw for draw in self.by_draw if draw in other.by_draw]
        return Measure(
            self.estimate - other.estimate,
            blocks,
            influence,
            max(self.resolution, other.resolution),
            bounds=(self.bounds[0] - other.bounds[1], self.bounds[1] - other.bounds[0]),
            by_draw={draw: self.by_draw[draw] - other.by_draw[draw] for draw in shared},
            fewest_deals=min(self.deals, other.deals, self.fewest_deals, other.fewest_deals),
        )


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
    share = from_rows(rate, blocks, (hits - rate * tries) / total, 1 / trials, float(trials)).within(0, 1)
    is_binomial = share.games == len(hits) and (tries == 1).all() and np.isin(hits, (0, 1)).all()
    return replace(share, ceiling=1.0) if is_binomial else share


def centred(values: ArrayLike, strata: NDArray[np.int64]) -> Floats:
    """`values` less the mean of each one's stratum. Strata are numbered from 0."""
    numbers = np.asarray(values, dtype=float)
    return np.asarray(numbers - np.bincount(strata, numbers)[strata] / np.bincount(strata)[strata])
