"""The samples of one stacking: their sums, and a lottery among the undecided ones for the engine.

A sample's ticket is divided by how much its verdict would tell, and the lowest go first. This is priority
sampling (Duffield, Lund and Thorup, 2007). It needs no plan, and can stop or go on at any run.
"""

from typing import NamedTuple

import numpy as np

from splash_sim.geometry.arrays import Floats, Ints
from splash_sim.hands.deviation import COLUMNS
from splash_sim.odds.luck import BLOCK, REPLICATES, tickets
from splash_sim.odds.sampling import Builds, Way
from splash_sim.odds.stacking import Stacking

# Samples are classed by their risk: proved to stand, then the bands of the undecided, then proved to fall.
_EDGES = np.array([0.0, 0.02, 0.15, 0.49, 0.51, 0.85, 0.98, np.nextafter(1.0, 0.0)])
CLASSES = len(_EDGES) + 1
_LEAST_VARIANCE = 0.02  # no prediction is trusted so far that its samples are never tried
_PERCH_COST = 300  # in samples of a column


class Sample(NamedTuple):
    priority: float
    number: int
    deviations: Floats  # of the pieces before its sure fall
    risks: Floats  # by each level that is wanted
    weight: float
    interest: float


class Tally:
    """It is of the whole stacking, of each level, or of each aim of a map. It keeps `keep` samples."""

    def __init__(self, stacking: Stacking, seed: int, keep: int, way: Way, by_level: bool) -> None:
        self.stacking, self.seed, self.way, self._keep = stacking, seed, way, keep
        self.levels = len(stacking.placements) if by_level else 1
        aims, self.crowd = (stacking.grid.aims, stacking.grid.crowd) if stacking.grid else (1, 1)
        self.sample_cost = _PERCH_COST if way == "perched" else 1
        self.samples = self._undecided = 0
        self.mass = np.zeros((REPLICATES, self.levels, CLASSES, aims))  # the sum of weights
        self.risk = np.zeros(self.mass.shape[1:])  # and of weights times risks
        self.undecided = np.zeros((self.levels, aims))  # with no weights for widening
        self.overlap = np.zeros(aims)  # the sum of weights, each times the aim's share again
        self.judged: list[tuple[Sample, int]] = []  # with how many pieces stood
        self._interest = 0.0
        self._waiting: list[Sample] = []

    @property
    def engine_runs(self) -> int:
        return len(self.judged)

    @property
    def room(self) -> int:
        """How many more samples could be simulated."""
        return len(self._waiting)

    @property
    def is_exhausted(self) -> bool:
        """Whether every undecided sample has been simulated."""
        return self.engine_runs == self._undecided

    def need(self) -> float:
        """In proportion to the error that a given number of runs would leave."""
        return self._interest / self.samples

    def shares(self, deviations: Floats) -> Floats:
        """(samples, aims): what each sample counts for each aim."""
        grid = self.stacking.grid
        return grid.shares(deviations) if grid else np.ones((len(deviations), 1))

    def add(self, builds: Builds) -> None:
        numbers = builds.first + np.arange(len(builds.weights))
        risks, weights = builds.risks[:, -self.levels :], builds.weights
        is_open, shares = (risks > 0) & (risks < 1), self.shares(builds.deviations)
        cells = (numbers[:, None] % REPLICATES * self.levels + np.arange(self.levels)) * CLASSES + classes(
            risks
        )
        self.mass += self._summed(cells, weights.repeat(self.levels), shares)
        self.risk += self._summed(cells, (weights[:, None] * risks).ravel(), shares).sum(axis=0)
        self.undecided += is_open.T @ shares
        self.overlap += weights @ shares**2
        self.samples += len(numbers)

        undecided = np.flatnonzero(is_open.any(axis=1))
        variances = (is_open * (risks * (1 - risks) + _LEAST_VARIANCE))[undecided]
        interests = np.sqrt((variances.mean(axis=1) + variances[:, -1]) / 2)  # the whole stack counts most
        sizes = weights[undecided] * interests
        self._undecided += len(undecided)
        self._interest += float(sizes.sum())
        if not (keep := self._keep - self.engine_runs):
            return
        priorities = tickets(self.seed, builds.first // BLOCK)[numbers[undecided] % BLOCK] / sizes
        best = np.argsort(priorities)[:keep]
        if len(self._waiting) == keep:
            best = best[priorities[best] < self._waiting[-1].priority]
        for at, priority, interest in zip(undecided[best], priorities[best], interests[best], strict=True):
            deviations = builds.deviations[at, builds.risks[at] < 1]
            self._waiting.append(
                Sample(priority, int(numbers[at]), deviations, risks[at].copy(), weights[at], interest)
            )
        self._waiting = sorted(self._waiting)[:keep]

    def pick(self, runs: int) -> list[Sample]:
        """The next samples to simulate."""
        picked, self._waiting = self._waiting[:runs], self._waiting[runs:]
        return picked

    def judged_shares(self) -> Floats:
        return self.shares(
            np.array([sample.deviations[0] for sample, _ in self.judged]).reshape(-1, 1, COLUMNS)
        )

    def stands_for(self) -> Floats:
        """For each judged sample, its weight over its chance of being picked."""
        weights, interests, priorities = (
            np.array([(one.weight, one.interest, one.priority) for one, _ in self.judged]).reshape(-1, 3).T
        )
        return np.asarray(
            weights if self.is_exhausted else np.maximum(weights, 1 / (interests * priorities.max(initial=0)))
        )

    def _summed(self, cells: Ints, values: Floats, shares: Floats) -> Floats:
        size = REPLICATES * self.levels * CLASSES
        if not self.stacking.grid:
            return np.asarray(np.bincount(cells.ravel(), values, size), float).reshape(self.mass.shape)
        from scipy.sparse import csc_array

        by_cell = csc_array((values, cells.ravel(), np.arange(len(values) + 1)), (size, len(values)))
        return np.asarray(by_cell @ shares).reshape(self.mass.shape)


def classes(risks: Floats) -> Ints:
    return np.searchsorted(_EDGES, risks)
