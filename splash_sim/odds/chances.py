"""From a tally to a chance at each level, with its 95% interval."""

import math
from statistics import NormalDist
from typing import NamedTuple

from splash_sim.core.intervals import wilson
from splash_sim.odds.importance import PLAIN_SHARE
from splash_sim.odds.results import Odds
from splash_sim.odds.strata import Tally

_Z = NormalDist().inv_cdf(0.975)
_BLANK_FROM = 0.5  # with more than this share undecided and none simulated, there is no estimate


class Chance(NamedTuple):
    estimate: float
    low: float
    high: float
    sampling_reach: float  # the half-width that would be left if every undecided sample were simulated
    blank: bool

    @property
    def reach(self) -> float:
        return (self.high - self.low) / 2


def chances(tally: Tally) -> list[Chance]:
    """By level; or for the last alone, if the tally is only of that."""
    levels = [tally.levels - 1] if tally.last_only else range(tally.levels)
    found = [_chance(tally, level) for level in levels]
    # Working down from the top keeps the whole stack's estimate as it is.
    for at in reversed(range(len(found) - 1)):
        estimate, low, high = map(min, found[at][:3], found[at + 1][:3])
        found[at] = found[at]._replace(estimate=estimate, low=low, high=high)
    return found


def odds_of(tally: Tally) -> list[Odds]:
    found, runs = chances(tally), tally.engine_runs
    return [
        Odds(
            math.nan if one.blank else one.estimate,
            one.low,
            one.high,
            tally.samples,
            undecided,
            min(runs, undecided),
            engine_runs=runs,
            effective_samples=0 if one.blank else effective_samples(one.estimate, one.reach),
        )
        for one, undecided in zip(found, tally.undecided[-len(found) :].tolist(), strict=True)
    ]


def effective_samples(chance: float, reach: float) -> int:
    """How many plain samples, each judged in full, give a Wilson interval of that half-width."""
    square, variance = (reach / _Z) ** 2, chance * (1 - chance)
    root = math.sqrt(variance**2 + square * _Z**2 * (1 - 4 * variance))
    return max(round((variance + root) / (2 * square) - _Z**2), 0)


def _chance(tally: Tally, level: int) -> Chance:
    samples = tally.samples
    strata = [one for one in tally.strata.values() if one.doubtful[level] > 1e-9 * one.weight]
    rates = [float(one.rates()[level]) for one in strata]
    least = float(tally.fallen[level]) / samples
    most = min(least + sum(float(one.doubtful[level]) for one in strata) / samples, 1.0)
    estimate = least + sum(one.weight * rate for one, rate in zip(strata, rates, strict=True)) / samples
    estimate = min(estimate, most)

    worth = samples * PLAIN_SHARE if tally.widened else samples
    squares = tally.fallen_squares[level] + sum(
        one.squares * rate for one, rate in zip(strata, rates, strict=True)
    )
    if tally.widened and (spread := float(squares) / samples - estimate**2) > 0 and estimate < 1:
        worth = samples * estimate * (1 - estimate) / spread
    low, high = wilson(estimate * worth, worth)

    variance = unseen_below = unseen_above = 0.0
    slopes, runs = [], 0
    for one, rate in zip(strata, rates, strict=True):
        share = one.weight / samples
        if not one.tried:
            unseen_below += share * rate
            unseen_above += float(one.doubtful[level]) / samples - share * rate
        elif left := 1.0 if tally.widened else 1 - one.tried / one.count:
            freedom = max(one.tried - (len(strata) > 1), 1)
            variance += left * share**2 * rate * (1 - rate) / freedom
            slopes.append(left * share * (1 - 2 * rate) / one.tried)
            runs += one.tried
    below = _score_reach(variance, -min(slopes, default=0.0), runs) + unseen_below
    above = _score_reach(variance, max(slopes, default=0.0), runs) + unseen_above
    # The two phases err independently, so their distances to each end add in quadrature.
    below = math.hypot(estimate - low, min(below, estimate - least))
    above = math.hypot(high - estimate, min(above, most - estimate))
    blank = unseen_below + unseen_above > _BLANK_FROM
    return Chance(estimate, max(estimate - below, 0.0), min(estimate + above, 1.0), (high - low) / 2, blank)


def _score_reach(variance: float, slope: float, runs: int) -> float:
    """How far the truth may lie, if the variance grows by `slope` for each unit of the way there.

    The slope is that of the stratum where a miscount costs most. For one stratum this is Wilson's interval.
    """
    if not runs:
        return 0.0
    bend, half = 1 + _Z**2 / runs, _Z**2 * slope / 2
    return (half + math.sqrt(half**2 + bend * _Z**2 * variance)) / bend
