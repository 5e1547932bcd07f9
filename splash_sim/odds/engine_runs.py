"""Where builds are simulated: in this process, and in worker processes once that would save time."""

import pickle
import signal
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor
from typing import Any, Self

from splash_sim.core.errors import RunError
from splash_sim.geometry.arrays import Floats
from splash_sim.odds.stacking import Stacking

Run = tuple[int, Floats]  # the number of a stacking, and the deviations of one build

WORTH_WORKERS_S = 4.0  # a worker takes a second or two to start
_TASK_S = 0.1
_FIRST_RUNS = 3  # they may compile, so they say nothing of the pace
_IDLE_S = 30  # after which a worker ends, even if its parent was killed
_ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA")}

_shipped: list[Stacking] = []  # in a worker


class EngineRuns:
    """A verdict depends on its run alone, so the clock decides only where it is worked out."""

    def __init__(self, stackings: Sequence[Stacking], workers: int) -> None:
        self._stackings, self._workers = stackings, workers
        self._pool: Any = None
        self._done, self._spent_s = 0, 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool is not None:
            self._pool.shutdown(kill_workers=True)

    def standing(self, runs: Sequence[Run]) -> Iterator[int]:
        """For each run in order, how many pieces stand before one brings a collapse."""
        for at, (number, deviations) in enumerate(runs):
            pace_s = self._spent_s / max(self._done - _FIRST_RUNS, 10)
            if self._workers > 1 and (
                self._pool is not None or self._spent_s + pace_s * (len(runs) - at) > WORTH_WORKERS_S
            ):
                yield from self._in_workers(runs[at:], pace_s)
                return
            start = time.thread_time()
            found = self._stackings[number].by_judge(deviations)
            self._done += 1
            self._spent_s += (time.thread_time() - start) * (self._done > _FIRST_RUNS)
            yield found

    def _in_workers(self, runs: Sequence[Run], pace_s: float) -> Iterator[int]:
        if self._pool is None:
            import loky

            shipped = pickle.dumps([one.for_a_worker() for one in self._stackings])
            self._pool = loky.ProcessPoolExecutor(
                self._workers, timeout=_IDLE_S, initializer=_start, initargs=(shipped,), env=_ONE_THREAD
            )
        size = max(min(int(_TASK_S / max(pace_s, 1e-3)), len(runs) // (4 * self._workers)), 1)
        try:
            tasks = [self._pool.submit(_judge, runs[at : at + size]) for at in range(0, len(runs), size)]
            for task in tasks:
                yield from task.result()
        except BrokenExecutor as error:
            raise RunError("a worker died: it crashed or ran out of memory; try workers=1") from error


def _start(shipped: bytes) -> None:
    """Leave Ctrl-C and standard output to the parent."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.stdout = sys.stderr
    _shipped[:] = pickle.loads(shipped)


def _judge(runs: Sequence[Run]) -> list[int]:
    return [_shipped[number].by_judge(deviations) for number, deviations in runs]
