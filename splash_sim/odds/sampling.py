"""The first phase of an estimate: many builds, each screened with no engine."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from itertools import islice
from typing import Literal, NamedTuple, TypeVar

import numpy as np

from splash_sim.core.checks import whole_number
from splash_sim.core.errors import InputError
from splash_sim.core.progress import Progress
from splash_sim.geometry.arrays import Floats, Ints
from splash_sim.hands.hand import Hand
from splash_sim.odds.importance import widen
from splash_sim.odds.luck import BLOCK, even_normals
from splash_sim.odds.perch_risks import perch_risks
from splash_sim.odds.sampling_kernel import UNRATED
from splash_sim.odds.stacking import Stacking

MAX_SAMPLES = 100_000_000
MAX_ENGINE_SAMPLES = 100_000

# Beside the column's statics: nothing, wider errors for a rare collapse, or perches for an uneven top.
Way = Literal["plain", "widened", "perched"]

_PILOT_SAMPLES, _PILOT_SEED = 2000, 2**64
_RARE, _LEAST_SAMPLES_TO_WIDEN = 0.003, 10_000
_UNRATED_TO_PERCH = 0.1  # a smaller share is left to the engine runs
_PERCHES_A_CHUNK = 128

T = TypeVar("T")


class Builds(NamedTuple):
    first: int  # the number of the first sample
    deviations: Floats
    risks: Floats  # (samples, pieces): the predicted chance of a collapse so far; 0 or 1 where it is proved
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


def way_for(stacking: Stacking, samples: int, may_perch: bool) -> Way:
    """By a pilot, of which the estimate uses nothing."""

    def pilot(way: Way) -> Floats:
        return build(stacking, _PILOT_SEED, 0, min(_PILOT_SAMPLES, stacking.chunk_size), way).risks[:, -1]

    if may_perch and len(stacking.placements) == 1 and (pilot("plain") == UNRATED).mean() > _UNRATED_TO_PERCH:
        return "perched"
    if samples < _LEAST_SAMPLES_TO_WIDEN or stacking.grid or stacking.hand.has_own_release:
        return "plain"
    is_rare = (plain := pilot("plain").mean()) < _RARE and pilot("widened").mean() > 2 * plain
    return "widened" if is_rare else "plain"


def build(stacking: Stacking, seed: int, first: int, samples: int, way: Way = "plain") -> Builds:
    """Samples of one BLOCK."""
    hand = stacking.hand
    if hand.has_own_release:
        deviations, weights = drawn(stacking, np.random.default_rng([seed, first]), samples), np.ones(samples)
    else:
        draw = _draws if hand.has_own_errors else _shared_draws
        deviations, weights = draw(hand, tuple(stacking.floors_mm.tolist()), seed, first, samples, way)
    if stacking.grid:
        deviations = stacking.grid.spread_out(deviations)
    risks = stacking.by_statics(deviations)[1]
    if way == "perched":
        undecided = np.flatnonzero((risks > 0) & (risks < 1))
        risks[undecided, 0] = perch_risks(stacking, deviations[undecided, 0])
    return Builds(first, deviations, risks, weights)


def drawn(stacking: Stacking, rng: np.random.Generator, samples: int) -> Floats:
    """The deviations of that many independent builds."""
    if stacking.hand.has_own_release:
        return stacking.released(rng, samples)
    normals = rng.standard_normal((samples, len(stacking.placements), stacking.hand.model.draws))
    return stacking.deviations(normals)


def _draws(
    hand: Hand, floors_mm: tuple[float, ...], seed: int, first: int, samples: int, way: Way
) -> tuple[Floats, Floats]:
    normals = even_normals(seed, first, samples, len(floors_mm), hand.model.draws)
    weights = (
        widen(normals, np.random.default_rng([seed, first, 3])) if way == "widened" else np.ones(samples)
    )
    return hand.deviations(normals, np.array(floors_mm)), weights


_shared_draws = lru_cache(maxsize=6)(_draws)  # the pieces on one lower piece all have the same errors


def screened(stacking: Stacking, seed: int, wanted: range, way: Way, workers: int) -> Iterator[Builds]:
    """The samples with the `wanted` numbers, a chunk at a time and in order."""

    def chunks() -> Iterator[range]:
        first, size = wanted.start, _PERCHES_A_CHUNK if way == "perched" else stacking.chunk_size
        while first < wanted.stop:
            yield (chunk := range(first, min(first + size, (first // BLOCK + 1) * BLOCK, wanted.stop)))
            first = chunk.stop

    threads = 1 if way == "perched" or stacking.hand.has_own_errors else workers  # they hold the interpreter
    return _in_threads(lambda chunk: build(stacking, seed, chunk.start, len(chunk), way), chunks(), threads)


def heights(stacking: Stacking, samples: int, seed: int, workers: int) -> Iterator[Ints]:
    """How many pieces balance in each of so many independent builds, a chunk at a time."""
    size = stacking.chunk_size

    def run(chunk: range) -> Ints:
        rng = np.random.default_rng([seed, chunk.start // size])
        return stacking.by_statics(drawn(stacking, rng, len(chunk)))[0]

    chunks = (range(samples)[first : first + size] for first in range(0, samples, size))
    return _in_threads(run, chunks, 1 if stacking.hand.has_own_errors else workers)


def _in_threads(run: Callable[[range], T], chunks: Iterable[range], threads: int) -> Iterator[T]:
    left = iter(chunks)
    yield from map(
        run, left if threads == 1 else islice(left, 1)
    )  # the first alone, as it may have to compile
    pool = ThreadPoolExecutor(threads)
    try:
        while batch := list(islice(left, 4 * threads)):
            yield from pool.map(run, batch)
    finally:
        pool.shutdown(cancel_futures=True)
