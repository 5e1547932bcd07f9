"""From stackings to chances: statics on every sample, and the engine on a bounded share of the undecided."""

import math
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import numpy as np

from splash_sim.core.checks import whole_number
from splash_sim.core.errors import InputError
from splash_sim.core.intervals import wilson
from splash_sim.core.progress import Progress
from splash_sim.geometry.arrays import Floats, Ints
from splash_sim.odds.results import Odds
from splash_sim.odds.sampling_kernel import CERTAIN, DOUBT, STOP
from splash_sim.odds.stacking import Stacking

MAX_SAMPLES = 100_000_000
MAX_ENGINE_SAMPLES = 100_000
_FEWEST_ENGINE_SAMPLES = 4
_BORROWED_SAMPLES = 4
_SAMPLES_AN_ENGINE_RUN = 10_000  # its rough cost, which weighs it in reports of progress


@dataclass
class _Tally:
    """Counts by level: samples that have surely fallen by then, and samples that may have."""

    fallen: Ints
    doubtful: Ints
    undecided: int = 0
    # The first undecided samples, which are as good as a random pick: deviations, first doubt, sure fall.
    kept: list[tuple[Floats, int, int]] = field(default_factory=list)


def counter(progress: Progress | None, total: int) -> Callable[[int], None]:
    """A function that adds to the work done, and tells `progress`, which first hears of none."""
    if progress is not None and not callable(progress):
        raise InputError(f"progress: should be a function of (done, total) (got {progress!r:.60})")
    done = 0

    def advance(amount: int) -> None:
        nonlocal done
        done += amount
        if progress is not None:
            progress(done, total)

    advance(0)
    return advance


def run_by_statics(
    stacking: Stacking, samples: int, seed: int, workers: int | None, advance: Callable[[int], None]
) -> Iterator[tuple[Floats, Ints]]:
    """The deviations and the ends of `samples` builds, a chunk at a time and in order."""
    seed = whole_number("seed", seed, 0)
    workers = whole_number("workers", (os.cpu_count() or 1) if workers is None else workers, 1, 1024)
    size = stacking.chunk_size

    def run(chunk: int) -> tuple[Floats, Ints]:
        deviations = stacking.deviations(seed, chunk, min(size, samples - chunk * size))
        return deviations, stacking.by_statics(deviations)

    chunks = range(1, math.ceil(samples / size))
    yield run(0)  # alone, as it may have to compile
    advance(min(size, samples))
    pool = ThreadPoolExecutor(workers)
    try:
        for first in range(0, len(chunks), 4 * workers):
            for deviations, ends in pool.map(run, chunks[first : first + 4 * workers]):
                yield deviations, ends
                advance(len(ends))
    finally:
        pool.shutdown(cancel_futures=True)


def estimate(
    stackings: Sequence[Stacking],
    *,
    samples: int,
    seed: int,
    engine_samples: int,
    workers: int | None = None,
    progress: Progress | None = None,
) -> list[list[Odds]]:
    """For each stacking, the chance of a collapse by each level. All share `engine_samples` between them."""
    samples = whole_number("samples", samples, 1, MAX_SAMPLES)
    engine_samples = whole_number("engine_samples", engine_samples, 0, MAX_ENGINE_SAMPLES)
    advance = counter(progress, samples * len(stackings) + engine_samples * _SAMPLES_AN_ENGINE_RUN)
    tallies = [
        _tally(stacking, run_by_statics(stacking, samples, seed, workers, advance), engine_samples)
        for stacking in stackings
    ]
    quotas = _share_out([min(_wanted(tally, samples), len(tally.kept)) for tally in tallies], engine_samples)
    if unused := engine_samples - sum(quotas):
        advance(unused * _SAMPLES_AN_ENGINE_RUN)
    counts = [_judged(*job, advance) for job in zip(stackings, tallies, quotas, strict=True)]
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


def _tally(stacking: Stacking, chunks: Iterator[tuple[Floats, Ints]], keep: int) -> _Tally:
    levels = len(stacking.placements)

    def by_level(firsts: Ints) -> Ints:
        return np.bincount(firsts, minlength=levels + 1).cumsum()[:levels]

    tally = _Tally(np.zeros(levels, np.int64), np.zeros(levels, np.int64))
    for deviations, ends in chunks:
        falls = np.where(ends[:, CERTAIN], ends[:, STOP], levels)
        undecided = np.flatnonzero(ends[:, DOUBT] < levels)
        tally.fallen += by_level(falls)
        tally.doubtful += by_level(ends[undecided, DOUBT]) - by_level(falls[undecided])
        tally.undecided += len(undecided)
        for sample in undecided[: keep - len(tally.kept)]:
            tally.kept.append((deviations[sample].copy(), int(ends[sample, DOUBT]), int(falls[sample])))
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


def _judged(
    stacking: Stacking, tally: _Tally, quota: int, advance: Callable[[int], None]
) -> tuple[Ints, Ints]:
    """By level: how many of the simulated samples were in doubt there, and how many of those had fallen."""
    tried, fell = np.zeros((2, len(stacking.placements)), np.int64)
    for deviations, doubt, sure_fall in tally.kept[:quota]:
        tried[doubt:sure_fall] += 1
        fell[max(stacking.by_judge(deviations[:sure_fall]), doubt) : sure_fall] += 1
        advance(_SAMPLES_AN_ENGINE_RUN)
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
