"""The first phase of an estimate: many builds, each screened by statics."""

import math
import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from splash_sim.core.checks import whole_number
from splash_sim.core.errors import InputError
from splash_sim.core.progress import Progress
from splash_sim.geometry.arrays import Floats, Ints
from splash_sim.hands.hand import Hand
from splash_sim.odds.importance import widen
from splash_sim.odds.stacking import Stacking

MAX_SAMPLES = 100_000_000
MAX_ENGINE_SAMPLES = 100_000


class Builds(NamedTuple):
    deviations: Floats
    ends: Ints  # see `build_columns`
    weights: Floats  # 1 unless the errors were widened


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


def core_count(workers: int | None) -> int:
    return whole_number("workers", (os.cpu_count() or 1) if workers is None else workers, 1, 1024)


def build(stacking: Stacking, seeds: tuple[int, ...], samples: int, *, widened: bool = False) -> Builds:
    if stacking.hand.has_own_errors:
        deviations, weights = drawn(stacking, np.random.default_rng(seeds), samples, widened=widened)
    else:
        floors = tuple(stacking.floors_mm.tolist())
        deviations, weights = _shared_draws(stacking.hand, floors, seeds, samples, widened)
    return Builds(deviations, stacking.by_statics(deviations), weights)


def drawn(
    stacking: Stacking, rng: np.random.Generator, samples: int, *, widened: bool = False
) -> tuple[Floats, Floats]:
    """The deviations of that many builds, and their weights."""
    if stacking.hand.has_own_release:
        return stacking.released(rng, samples), np.ones(samples)
    return _draws(stacking.hand, stacking.floors_mm, rng, samples, widened)


def _draws(
    hand: Hand, floors_mm: Floats, rng: np.random.Generator, samples: int, widened: bool
) -> tuple[Floats, Floats]:
    normals = rng.standard_normal((samples, len(floors_mm), hand.model.draws))
    weights = widen(normals, rng) if widened else np.ones(samples)
    return hand.deviations(normals, floors_mm), weights


@lru_cache(maxsize=6)
def _shared_draws(
    hand: Hand, floors_mm: tuple[float, ...], seeds: tuple[int, ...], samples: int, widened: bool
) -> tuple[Floats, Floats]:
    """The points of a map, and the pieces on one lower piece, all have the same errors."""
    return _draws(hand, np.array(floors_mm), np.random.default_rng(seeds), samples, widened)


def run_by_statics(
    stacking: Stacking,
    samples: int,
    seed: int,
    workers: int | None,
    advance: Callable[[int], None],
    *,
    first_chunk: int = 0,
    widened: bool = False,
) -> Iterator[Builds]:
    """`samples` builds, a chunk at a time and in order. A chunk depends on the seed and its number alone."""
    seed, workers, size = whole_number("seed", seed, 0), core_count(workers), stacking.chunk_size
    if stacking.hand.has_own_errors:
        workers = 1  # a user's code need not be safe in threads

    def run(chunk: int) -> Builds:
        return build(
            stacking, (seed, first_chunk + chunk), min(size, samples - chunk * size), widened=widened
        )

    chunks = range(1, math.ceil(samples / size))
    yield run(0)  # alone, as it may have to compile
    advance(min(size, samples))
    pool = ThreadPoolExecutor(workers)
    try:
        for first in range(0, len(chunks), 4 * workers):
            for builds in pool.map(run, chunks[first : first + 4 * workers]):
                yield builds
                advance(len(builds.ends))
    finally:
        pool.shutdown(cancel_futures=True)
