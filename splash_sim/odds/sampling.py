"""From trials to chances: statics on every sample, and the engine on a bounded share of the undecided."""

import math
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from numbers import Integral

import numpy as np

from splash_sim.core.errors import InputError
from splash_sim.core.intervals import wilson
from splash_sim.geometry.arrays import Floats, Ints
from splash_sim.odds.results import Odds
from splash_sim.odds.sampling_kernel import CERTAIN, DOUBT, STOP
from splash_sim.odds.stacking import Trial

MAX_SAMPLES = 100_000_000
MAX_ENGINE_SAMPLES = 100_000
_FEWEST_ENGINE_SAMPLES = 4
_BORROWED_SAMPLES = 4


@dataclass
class _Tally:
    """Counts by level: samples that have surely fallen by then, and samples that may have."""

    fallen: Ints
    doubtful: Ints
    undecided: int = 0
    # The first undecided samples, which are as good as a random pick: errors, first doubt, sure fall.
    kept: list[tuple[Floats, int, int]] = field(default_factory=list)


def check_count(name: str, value: object, least: int, most: int) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or not least <= int(value) <= most:
        raise InputError(f"{name}: should be a whole number from {least} to {most:,} (got {value!r})")


def run_by_statics(
    trial: Trial, samples: int, seed: int, workers: int | None = None
) -> Iterator[tuple[Floats, Ints]]:
    """The errors and the ends of `samples` trials, a chunk at a time and in order."""
    check_count("samples", samples, 1, MAX_SAMPLES)
    check_count("seed", seed, 0, 2**128)
    workers = (os.cpu_count() or 1) if workers is None else workers
    check_count("workers", workers, 1, 1024)
    size = trial.chunk_size

    def run(chunk: int) -> tuple[Floats, Ints]:
        errors = trial.errors(seed, chunk, min(size, samples - chunk * size))
        return errors, trial.by_statics(errors)

    chunks = range(1, math.ceil(samples / size))
    yield run(0)  # alone, as it may have to compile
    with ThreadPoolExecutor(workers) as pool:
        for first in range(0, len(chunks), 4 * workers):
            yield from pool.map(run, chunks[first : first + 4 * workers])


def estimate(
    trials: Sequence[Trial], *, samples: int, seed: int, engine_samples: int, workers: int | None = None
) -> list[list[Odds]]:
    """For each trial, the chance of a collapse by each level. All share `engine_samples` between them."""
    check_count("engine_samples", engine_samples, 0, MAX_ENGINE_SAMPLES)
    tallies = [_tally(trial, samples, seed, engine_samples, workers) for trial in trials]
    quotas = _share_out([min(_wanted(tally, samples), len(tally.kept)) for tally in tallies], engine_samples)
    counts = [_judged(*job) for job in zip(trials, tallies, quotas, strict=True)]
    # A run or two would make a row's estimate jump, so each leans on this rate. Its interval does not.
    pooled = (sum(int(fell[-1]) for _, fell in counts) + 0.5) / (
        sum(int(tried[-1]) for tried, _ in counts) + 1
    )
    return [
        [
            _odds(samples, fallen, doubtful, tried, fell, pooled)
            for fallen, doubtful, tried, fell in np.column_stack(
                [tally.fallen, tally.doubtful, *count]
            ).tolist()
        ]
        for tally, count in zip(tallies, counts, strict=True)
    ]


def _tally(trial: Trial, samples: int, seed: int, keep: int, workers: int | None) -> _Tally:
    levels = len(trial.placements)

    def by_level(firsts: Ints) -> Ints:
        return np.bincount(firsts, minlength=levels + 1).cumsum()[:levels]

    tally = _Tally(np.zeros(levels, np.int64), np.zeros(levels, np.int64))
    for errors, ends in run_by_statics(trial, samples, seed, workers):
        falls = np.where(ends[:, CERTAIN], ends[:, STOP], levels)
        undecided = np.flatnonzero(ends[:, DOUBT] < levels)
        tally.fallen += by_level(falls)
        tally.doubtful += by_level(ends[undecided, DOUBT]) - by_level(falls[undecided])
        tally.undecided += len(undecided)
        for sample in undecided[: keep - len(tally.kept)]:
            tally.kept.append((errors[sample].copy(), int(ends[sample, DOUBT]), int(falls[sample])))
    return tally


def _wanted(tally: _Tally, samples: int) -> int:
    """Enough simulations for their error to be about that of the sampling itself."""
    fallen, doubtful = tally.fallen + tally.doubtful / 2, tally.doubtful
    needed = doubtful * tally.undecided / (4 * fallen * (1 - fallen / samples) + 1e-9)
    return max(math.ceil(needed.max()), _FEWEST_ENGINE_SAMPLES)


def _share_out(wanted: list[int], budget: int) -> list[int]:
    """Whole shares in proportion to `wanted`, within the budget."""
    if sum(wanted) <= budget:
        return wanted
    shares: list[int] = np.diff(np.cumsum([0, *wanted]) * budget // sum(wanted)).tolist()
    return shares


def _judged(trial: Trial, tally: _Tally, quota: int) -> tuple[Ints, Ints]:
    """By level: how many of the simulated samples were in doubt there, and how many of those had fallen."""
    tried, fell = np.zeros((2, len(trial.placements)), np.int64)
    for errors, doubt, sure_fall in tally.kept[:quota]:
        tried[doubt:sure_fall] += 1
        fell[max(trial.by_judge(errors[:sure_fall]), doubt) : sure_fall] += 1
    return tried, fell


def _odds(samples: int, fallen: int, doubtful: int, tried: int, fell: int, pooled: float) -> Odds:
    least, most = wilson(fell, tried)
    rate = min(max((fell + _BORROWED_SAMPLES * pooled) / (tried + _BORROWED_SAMPLES), least), most)
    chance = (fallen + fell + (doubtful - tried) * rate) / samples
    low, high = wilson(chance * samples, samples)
    if tried < doubtful:
        # The two sources of error are independent, so their distances to each end add in quadrature.
        weight = (doubtful - tried) / samples * math.sqrt(doubtful / (doubtful - tried))
        low = chance - math.hypot(chance - low, weight * (rate - least))
        high = chance + math.hypot(high - chance, weight * (most - rate))
    return Odds(chance, max(low, 0.0), min(high, 1.0), samples, doubtful, tried)
