"""The samples of one stacking, with the undecided ones sorted by predicted risk, and which to simulate.

The prediction only steers the engine runs. No verdict changes where they go, so the estimate is unbiased.
"""

import heapq
import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from splash_sim.geometry.arrays import Floats, Ints
from splash_sim.hands.deviation import X_MM, Y_MM
from splash_sim.odds.sampling import Builds
from splash_sim.odds.sampling_kernel import CERTAIN, DOUBT, RISK, RISK_UNIT, STOP, UNRATED
from splash_sim.odds.stacking import Stacking

LEAST_RUNS_A_STRATUM = 2  # which its variance needs

_RISK_BANDS = (0.003, 0.03, 0.12, 0.3, 0.55, 0.85)
_DOOMED_BANDS = (0.03, 0.3)
# Bands of equal chance for a normal miss, in standard deviations. A piece's length, along which its top
# changes the most, lies along x.
_BANDS_ALONG, _BANDS_ACROSS = (-0.97, -0.43, 0.0, 0.43, 0.97), (-0.43, 0.43)
_UNRATED_KEYS, _DOOMED_KEYS, _MERGED_KEY = 10, 30, 40
_UNRATED_SPARE = 4
_DOOMED_WORTH = 0.3  # a sample that surely falls later tells only of the heights before


class Sample(NamedTuple):
    deviations: Floats  # of the pieces before its sure fall
    weight: float


class Stratum:
    """Undecided samples of like risk. Sums are of weights, and arrays are by level."""

    def __init__(self, levels: int, worth: float = 1.0) -> None:
        self.worth = worth
        self.count, self.weight, self.squares, self.risk = 0, 0.0, 0.0, 0.0
        self.doubtful = np.zeros(levels)
        self.kept: list[Sample] = []  # the first that came, which are as good as a random pick
        self.tried = 0
        self.fell = np.zeros(levels, np.int64)

    @property
    def predicted(self) -> float:
        return self.risk / self.weight

    def record(self, sample: Sample, standing: int) -> None:
        self.fell[standing : len(sample.deviations)] += 1

    def rates(self) -> Floats:
        """The share that has fallen by each level, sure falls aside. With no run, it is the prediction."""
        return self.fell / self.tried if self.tried else self.predicted * self.doubtful / self.weight


class Tally:
    """With `last_only`, only the odds of the whole stacking are wanted. A stratum keeps `keep` samples."""

    def __init__(self, stacking: Stacking, seed: int, keep: int, *, widened: bool, last_only: bool) -> None:
        self.stacking, self.widened, self.last_only = stacking, widened, last_only
        self.levels = len(stacking.placements)
        self.samples = self.chunks = 0
        self.fallen, self.fallen_squares = np.zeros((2, self.levels))
        self.undecided = np.zeros(self.levels, np.int64)
        self.strata: dict[int, Stratum] = {}
        self._keep, self._rng = keep, np.random.default_rng([seed, 0, 2])

    @property
    def engine_runs(self) -> int:
        return sum(stratum.tried for stratum in self.strata.values())

    @property
    def room(self) -> int:
        """How many more samples could be simulated."""
        return sum(len(stratum.kept) - stratum.tried for stratum in self.strata.values())

    @property
    def least_runs(self) -> int:
        """With fewer, the strata are merged for good."""
        return sum(min(LEAST_RUNS_A_STRATUM, len(one.kept)) for one in self.strata.values())

    def need(self) -> float:
        """In proportion to the error that a given number of runs would leave."""
        return sum(_spread(stratum, 100) for stratum in self.strata.values()) / self.samples

    def add(self, builds: Builds) -> None:
        deviations, ends, weights = builds
        falls = np.where(ends[:, CERTAIN], ends[:, STOP], self.levels)
        self.samples, self.chunks = self.samples + len(ends), self.chunks + 1
        self.fallen += self._by_level(falls, weights)
        self.fallen_squares += self._by_level(falls, weights**2)
        wanted = ends[:, DOUBT] < falls
        undecided = np.flatnonzero(wanted & (falls == self.levels) if self.last_only else wanted)
        doubts, falls, weights = ends[undecided, DOUBT], falls[undecided], weights[undecided]
        self.undecided += (self._by_level(doubts) - self._by_level(falls)).astype(np.int64)
        risks = predicted_risks(ends[undecided])
        keys = np.digitize(risks, _RISK_BANDS)
        if (unrated := ends[undecided, RISK] == UNRATED).any():
            keys[unrated] = _UNRATED_KEYS + self._miss_bands(deviations[undecided[unrated], -1])
        doomed = falls < self.levels
        keys[doomed] = _DOOMED_KEYS + np.digitize(risks[doomed], _DOOMED_BANDS)
        if _MERGED_KEY in self.strata:
            keys[:] = _MERGED_KEY
        for key in np.flatnonzero(np.bincount(keys)).tolist():
            worth = _DOOMED_WORTH if key >= _DOOMED_KEYS else 1.0
            stratum = self.strata.setdefault(key, Stratum(self.levels, worth))
            own = np.flatnonzero(keys == key)
            weight = weights[own]
            stratum.count += len(own)
            stratum.weight += float(weight.sum())
            stratum.squares += float((weight**2).sum())
            stratum.risk += float((weight * risks[own]).sum())
            stratum.doubtful += self._by_level(doubts[own], weight) - self._by_level(falls[own], weight)
            # Unrated strata share the runs by their sizes, so a small one needs little room.
            share = _UNRATED_SPARE * len(own) / len(undecided) if _UNRATED_KEYS <= key < _DOOMED_KEYS else 1
            room = min(self._keep, math.ceil(self._keep * share) + LEAST_RUNS_A_STRATUM)
            for at in own[: max(room - len(stratum.kept), 0)].tolist():
                stratum.kept.append(Sample(deviations[undecided[at], : falls[at]].copy(), float(weights[at])))

    def pick(self, runs: int) -> list[tuple[Stratum, Sample]]:
        """The next samples to simulate, by Neyman's allocation. Each counts as tried."""
        runs = min(runs, self.room)
        if 0 < runs < self.least_runs and not self.engine_runs:
            merged = self._merged(runs)
            self.strata, merged.tried = {_MERGED_KEY: merged}, runs
            return [(merged, sample) for sample in merged.kept]
        total = self.engine_runs + runs

        def turn(key: int) -> tuple[bool, float, int]:
            one = self.strata[key]
            return one.tried >= LEAST_RUNS_A_STRATUM, -_spread(one, total) / (one.tried + 0.5), key

        queue = sorted(turn(key) for key, one in self.strata.items() if one.tried < len(one.kept))
        counts: dict[int, int] = {}
        for _ in range(runs):
            key = heapq.heappop(queue)[2]
            counts[key] = counts.get(key, 0) + 1
            self.strata[key].tried += 1
            if self.strata[key].tried < len(self.strata[key].kept):
                heapq.heappush(queue, turn(key))
        chosen = [(self.strata[key], count) for key, count in counts.items()]
        return [
            (one, sample) for one, count in chosen for sample in self._drawn(one, one.tried - count, count)
        ]

    def _drawn(self, stratum: Stratum, first: int, count: int) -> Iterable[Sample]:
        """Widened samples are drawn in proportion to their weights, so that each run counts alike."""
        if not self.widened:
            return stratum.kept[first : first + count]
        weights = np.array([sample.weight for sample in stratum.kept])
        return [stratum.kept[at] for at in self._rng.choice(len(weights), count, p=weights / weights.sum())]

    def _merged(self, runs: int) -> Stratum:
        """One stratum for all, when the runs are too few to go round. It keeps an evenly spread pick."""
        parts, merged = [self.strata[key] for key in sorted(self.strata)], Stratum(self.levels)
        for name in ("count", "weight", "squares", "risk", "doubtful"):
            setattr(merged, name, sum(getattr(part, name) for part in parts))
        marks = (np.arange(runs) + self._rng.random()) / runs * merged.weight
        owners = np.searchsorted(np.cumsum([part.weight for part in parts[:-1]]), marks, side="right")
        for part, count in zip(parts, np.bincount(owners, minlength=len(parts)).tolist(), strict=True):
            merged.kept += self._drawn(part, 0, count)
        return merged

    def _miss_bands(self, deviations: Floats) -> Ints:
        """Where statics can rate nothing, the last miss is the best guide."""
        spread = self.stacking.hand.spread_mm(float(self.stacking.floors_mm[-1]))
        along = np.digitize(deviations[:, X_MM], spread * np.array(_BANDS_ALONG))
        across = np.digitize(deviations[:, Y_MM], spread * np.array(_BANDS_ACROSS))
        return along * (len(_BANDS_ACROSS) + 1) + across

    def _by_level(self, firsts: Ints, weights: Floats | None = None) -> Floats:
        return np.bincount(firsts, weights, self.levels + 1).cumsum()[: self.levels].astype(float)


def predicted_risks(ends: Ints) -> Floats:
    return np.where(ends[:, RISK] == UNRATED, 0.5, ends[:, RISK] / RISK_UNIT)


def _spread(stratum: Stratum, runs: int) -> float:
    """The floor guards against a wrong prediction, and sinks as more runs come to rule that out."""
    variance = stratum.predicted * (1 - stratum.predicted) + 0.003 + 3 / max(runs, 1)
    return stratum.worth * stratum.weight * math.sqrt(variance)
