"""From a tally to its chances, with their 95% intervals.

Each class of undecided samples falls at the rate of its engine runs. So a poor prediction costs precision,
and brings no bias unless a class has no run. Arrays are by level, class and aim, or by level and aim.
"""

import math
from typing import NamedTuple

import numpy as np

from splash_sim.geometry.arrays import Floats
from splash_sim.odds.errors import Errors, Spread, Z, replicate_variance
from splash_sim.odds.importance import PLAIN_SHARE
from splash_sim.odds.results import Odds
from splash_sim.odds.tally import CLASSES, Tally, classes

_BLANK_FROM = 0.5  # with more than this share undecided and none simulated, there is no estimate
_UNDECIDED = slice(1, -1)  # of the classes
_PREDICTION_RUNS = 2.0  # what a prediction counts for in a class's variance
# A class may hold this many times the surprises that its prediction expects. Perches can be wrong throughout
# a delicate tower, so they earn their credit only from the runs for a map's other aims.
_DISTRUST = 10.0
_POOL_RUNS = 3.0  # what all the runs of a map count for, beside those near an aim


class _Verdicts(NamedTuple):
    """What the engine runs say of each class of undecided samples."""

    rates: Floats
    runs: Floats  # the number of equal ones that they are worth
    elsewhere: Floats  # likewise, of those that are far from an aim of a map
    surprises: Floats  # of each run at the last level, as its share of its class's rate
    classes: list[int]  # of each run at the last level


class _Chances(NamedTuple):
    estimate: Floats
    below: tuple[Floats, Floats]  # how far the interval reaches for the screening, and for the runs
    above: tuple[Floats, Floats]
    undecided: Floats  # as a share
    errors: Errors  # at the last level and the first aim


def odds_of(tally: Tally) -> list[Odds]:
    """For each level or aim."""
    found, runs = _chances(tally), tally.engine_runs
    low, high = found.estimate - np.hypot(*found.below), found.estimate + np.hypot(*found.above)
    # Working down from the top keeps the whole stack's estimate as it is.
    ends = np.minimum.accumulate(np.clip([found.estimate, low, high], 0, 1)[:, ::-1], axis=1)[:, ::-1]
    blanks = (found.undecided > _BLANK_FROM) & (runs == 0)
    counts = np.rint(tally.undecided / tally.crowd).astype(int).clip(max=tally.samples // tally.crowd)
    near = np.minimum(counts, np.ceil(tally.judged_shares().sum(axis=0) / tally.crowd).astype(int))
    columns = (one.ravel().tolist() for one in (*ends, blanks, counts, near))
    return [
        Odds(
            math.nan if blank else estimate,
            low,
            high,
            tally.samples // tally.crowd,
            undecided,
            simulated,
            engine_runs=runs,
            effective_samples=0 if blank else effective_samples(estimate, (high - low) / 2),
            errors=found.errors if at == tally.levels - 1 and not (blank or tally.stacking.grid) else None,
        )
        for at, (estimate, low, high, blank, undecided, simulated) in enumerate(zip(*columns, strict=True))
    ]


def widest(tally: Tally) -> tuple[float, float, float]:
    """The greatest half-width, and those of its screening and of its runs alone."""
    found = _chances(tally)
    below = np.minimum(np.hypot(*found.below), found.estimate)
    reaches = (below + np.minimum(np.hypot(*found.above), 1 - found.estimate)) / 2
    at = reaches.argmax()
    screening, runs = (
        float((down + up).flat[at]) / 2 for down, up in zip(found.below, found.above, strict=True)
    )
    return float(reaches.flat[at]), screening, runs


def effective_samples(chance: float, reach: float) -> int:
    """How many plain samples, each judged in full, give a Wilson interval of that half-width."""
    square, variance = max(reach / Z, 1e-15) ** 2, chance * (1 - chance)
    root = math.sqrt(variance**2 + square * Z**2 * (1 - 4 * variance))
    return max(round((variance + root) / (2 * square) - Z**2), 0)


def _chances(tally: Tally) -> _Chances:
    totals = tally.mass.sum(axis=(0, 2))
    mass = _ratio(tally.mass, totals[:, None])
    shares = mass.sum(axis=0)[:, _UNDECIDED]
    predicted = _ratio(tally.risk, tally.mass.sum(axis=0))[:, _UNDECIDED]
    peaks = _ratio(tally.overlap, totals[0])  # how many samples of a map's pool are worth one of an aim's own
    verdicts = _verdicts(tally, peaks)
    rates = np.where(verdicts.runs > 0, verdicts.rates, predicted)
    fallen = mass[:, :, -1] + (mass[:, :, _UNDECIDED] * rates).sum(axis=2)
    estimate = _ratio(fallen.sum(axis=0), mass.sum(axis=2).sum(axis=0)).round(15).clip(0, 1)

    replicates = fallen - estimate * mass.sum(axis=2)
    variance = replicate_variance(replicates)
    # What one sample weighs: as many as there are, or as the variance shows where errors were widened.
    weight, shown = peaks / tally.samples, _ratio(variance, estimate * (1 - estimate))
    if tally.way == "widened":
        weight = np.where(shown > 0, shown, weight / PLAIN_SHARE)
    weight = np.where(totals > 0, weight, 1.0)
    screening = Spread(
        variance, variance * shown * (1 - 2 * estimate), weight * estimate, weight * (1 - estimate)
    )

    trust = verdicts.elsewhere if tally.way == "perched" else math.inf
    runs = _spread_of_runs(shares, predicted, rates, verdicts.runs, trust)
    bounds = (shares * rates).sum(axis=1), (shares * (1 - rates)).sum(axis=1)
    down, up = np.minimum(runs.reaches(), bounds) if tally.judged else bounds
    if tally.is_exhausted:  # other samples could have been undecided, and have ended otherwise
        down, up = runs.reaches()
    surprises = verdicts.surprises * np.array([0.0, *shares[-1, :, 0], 0.0])[verdicts.classes]
    errors = Errors(
        tally.seed,
        tally.stacking.hand,
        replicates[:, -1, 0],
        Spread(*(float(part[-1, 0]) for part in screening)),
        {sample.number: one for (sample, _), one in zip(tally.judged, surprises.tolist(), strict=True)},
        Spread(*(float(part[-1, 0]) for part in runs)),
        (float(bounds[0][-1, 0]), float(bounds[1][-1, 0])),
    )
    below, above = screening.reaches()
    return _Chances(estimate, (below, down), (above, up), shares.sum(axis=1), errors)


def _verdicts(tally: Tally, peaks: Floats) -> _Verdicts:
    if not tally.judged:
        nothing = np.zeros((tally.levels, CLASSES - 2, 1))
        return _Verdicts(nothing, nothing, nothing, np.zeros(0), [])
    risks = np.array([sample.risks for sample, _ in tally.judged])
    levels = np.arange(len(tally.stacking.placements))[-tally.levels :]
    fell = np.array([standing for _, standing in tally.judged])[:, None] <= levels
    own, weights = classes(risks), tally.stands_for()
    shares = tally.judged_shares()

    def summed(values: Floats, by_aim: Floats) -> Floats:
        return np.stack([((own == one) * values).T @ by_aim for one in range(CLASSES)], axis=1)

    each, pool = weights[:, None], np.ones((len(risks), 1))
    total, near = summed(each, pool), summed(each, shares)
    pooled, unit = _ratio(summed(each * fell, pool), total), _ratio(summed(each**2, pool), total)
    # On a map, an aim with few runs near it leans on those of the whole class. Otherwise they are the same.
    runs, local = _ratio(near, unit * peaks), _ratio(summed(each * fell, shares), near)
    rates = pooled + (local - pooled) * runs / (runs + _POOL_RUNS)
    runs = np.minimum(runs + _POOL_RUNS, all_runs := _ratio(total, unit))
    last = own[:, -1]
    added = weights * (fell[:, -1] - pooled[-1, last, 0]) / total[-1, last, 0]
    return _Verdicts(
        rates[:, _UNDECIDED], runs[:, _UNDECIDED], (all_runs - runs)[:, _UNDECIDED], added, last.tolist()
    )


def _spread_of_runs(
    shares: Floats, predicted: Floats, rates: Floats, runs: Floats, trust: Floats | float
) -> Spread:
    """A few runs that all agree do not show that a class is of one mind, so its prediction has a say.

    Surprises are never taken to be rarer than one in `trust`.
    """
    rate = (runs * rates + _PREDICTION_RUNS * predicted) / (runs + _PREDICTION_RUNS)
    runs = np.maximum(runs, 1.0)
    step, variance = shares / runs, rate * (1 - rate) * runs

    def unseen(chance: Floats) -> Floats:
        """What one surprise would weigh, if they come with about that chance."""
        credit = _PREDICTION_RUNS + np.minimum(1 / np.maximum(chance, 1e-10), trust) / _DISTRUST  # in runs
        return np.asarray((shares * (1 - chance) / (runs + credit)).max(axis=1))

    third = (step**3 * variance * (1 - 2 * rate)).sum(axis=1)
    return Spread((step**2 * variance).sum(axis=1), third, unseen(1 - rate), unseen(rate))


def _ratio(above: Floats, below: Floats) -> Floats:
    """0 where there is nothing to divide by."""
    return np.asarray(above / np.where(below > 1e-250, below, np.inf))
