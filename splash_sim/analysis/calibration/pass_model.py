"""Fitting a hand to counts of passes. The statistic is the number of passes in all."""

import math
from collections.abc import Iterator

import numpy as np

from splash_sim.analysis.calibration.model import REPLICAS, SCORES, HeightModel, Interval, quantile, reached
from splash_sim.analysis.calibration.passes import Count, Passes
from splash_sim.geometry.arrays import Floats, Ints


def shares(counts: list[Count], chances: Floats) -> Floats:
    """Who passes each row, in a hand that has these `chances` of each height."""
    heights, tries = np.array([(count.height, count.tries) for count in counts]).T
    passing: Floats = 1 - (1 - reached(chances)[heights]) ** tries
    return passing


def fit_passes(model: HeightModel, passes: Passes, dispersion: float = 1.0) -> Interval:
    """The hand that passes as often, and all the hands that a test at 5% would not reject."""
    groups, seen = passes.groups, sum(count.passed for count in passes.counts)

    def expected(chances: Floats, z: float) -> float:
        mean = variance = third = 0.0
        for group in groups:
            for people, _, odds in _alike(group, chances):
                gaps = np.arange(len(odds)) - (own := float(odds @ np.arange(len(odds))))
                mean += people * own
                variance += people * float(odds @ gaps**2)
                third += people * float(odds @ gaps**3)
        simulated = _simulation_variance(list(passes.counts), chances) / model.samples
        skew = third / variance**1.5 if variance > 1e-12 else 0.0
        return quantile(mean, math.sqrt(dispersion * variance + simulated), skew, z)

    return Interval(*(model.crossing(expected, seen, z) for z in SCORES))


def misfit(model: HeightModel, passes: Passes, aim_sd_mm: float) -> tuple[float, float]:
    """How often the fitted hand's own counts lie as far from it, and their deviance over the usual one."""
    from scipy.special import xlogy

    chances, rng = model.chances(aim_sd_mm), np.random.default_rng(model.seed)
    deviances = np.zeros(1 + REPLICAS)
    for group in passes.groups:
        passed = np.zeros((1 + REPLICAS, len(group)))
        passed[0] = [count.passed for count in group]
        for people, rows, odds in _alike(group, chances):
            passed[1:, rows] += rng.multinomial(people, odds, REPLICAS)[:, :0:-1].cumsum(axis=1)[:, ::-1]
        tested, least = np.array([count.tested for count in group]), 0.5 / model.samples
        share = np.clip(shares(group, chances), least, 1 - least)
        for seen, chance in ((passed, share), (tested - passed, 1 - share)):
            deviances += 2 * xlogy(seen, seen / tested / chance).sum(axis=1)
    return float((deviances >= deviances[0]).mean()), float(deviances[0] / deviances[1:].mean())


def _alike(group: list[Count], chances: Floats) -> Iterator[tuple[int, Ints, Floats]]:
    """So many people tried these rows, each with these odds of passing none, one, two and so on.

    Whoever passes a height passes those below it. If the rows count different people, that is the safe side.
    """
    tested, passing, done = np.array([count.tested for count in group]), shares(group, chances), 0
    for size in np.unique(tested).tolist():
        rows = np.flatnonzero(tested >= size)
        yield size - done, rows, np.maximum(-np.diff([1.0, *passing[rows], 0.0]), 0.0)
        done = size


def _simulation_variance(counts: list[Count], chances: Floats) -> float:
    """What one simulated tower adds to the variance of the expected passes."""
    gains, once = np.zeros(len(chances)), reached(chances)
    for count in counts:
        gains[count.height :] += count.tested * count.tries * (1 - once[count.height]) ** (count.tries - 1)
    return float(chances @ (gains - chances @ gains) ** 2)
