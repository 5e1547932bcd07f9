"""Where chunks are played: in this process, or in local worker processes."""

from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from functools import lru_cache
from itertools import islice
from multiprocessing import Pipe
from typing import Protocol, Self, TypeVar

import loky

from splash_sim.core.checks import whole_number
from splash_sim.core.errors import RunError
from splash_sim.study.run.playing import ChunkFiles, play_chunk, play_shipped
from splash_sim.study.run.worker_process import interrupts_held, start_worker
from splash_sim.study.schedule import Chunk
from splash_sim.study.spec.cell import Cell
from splash_sim.study.store.pickling import pickled

Item = TypeVar("Item")
Found = TypeVar("Found")
Task = tuple[Cell, Chunk]
Finished = Generator[tuple[Chunk, ChunkFiles], None, None]
Submit = Callable[[Cell, bytes, Chunk], Future[ChunkFiles]]  # the bytes are the cell, pickled

MAX_WORKERS = 256
_TRIES_ALONE = 2
_POLL_S = 0.5
# Workers already fill the cores: a pool of threads in each would only fight the others.
_ONE_THREAD = {
    f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA", "NUMEXPR")
} | {"VECLIB_MAXIMUM_THREADS": "1"}


class Workers(Protocol):
    def run(self, tasks: Iterator[Task]) -> Finished:
        """Play the chunks, taking a few at a time, and yield each as it finishes."""


def worker_count(asked: int | None) -> int:
    """The count asked for, or else the cores that this process may use."""
    if asked is None:
        return min(int(loky.cpu_count()), MAX_WORKERS)
    return whole_number("workers", asked, 1, MAX_WORKERS)


class ThisProcess:
    def run(self, tasks: Iterator[Task]) -> Finished:
        for cell, chunk in tasks:
            yield chunk, play_chunk(cell, chunk)


def keep_busy(
    tasks: Iterator[Task], submit: Submit, room: Callable[[], int], unfinished: dict[Chunk, Task]
) -> Finished:
    """Keep `room()` chunks submitted. `unfinished` always holds those taken and not yet yielded."""
    running: dict[Future[ChunkFiles], Chunk] = {}
    shipped = lru_cache(maxsize=1)(lambda cell: pickled(cell, cell.code))
    while True:
        for cell, chunk in islice(tasks, max(room() - len(running), 0)):
            unfinished[chunk] = cell, chunk
            running[submit(cell, shipped(cell), chunk)] = chunk
        if not running:
            return
        done, _ = wait(running, timeout=_POLL_S, return_when=FIRST_COMPLETED)
        # Failures come last, so that the chunks which finished beside them are kept.
        for future in sorted(done, key=lambda f: (f.cancelled() or bool(f.exception()), running[f])):
            files = future.result()
            chunk = running.pop(future)
            del unfinished[chunk]
            yield chunk, files


class LocalWorkers:
    """Worker processes, started on first use. As a context manager they serve several studies in turn.

    `tick` is called twice a second while they play, and what it raises stops them in the middle of a game.
    """

    def __init__(self, count: int | None = None, *, tick: Callable[[], object] = lambda: None) -> None:
        self.count, self._tick = worker_count(count), tick
        self._pool: loky.ProcessPoolExecutor | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._pool is not None:
            pool, self._pool = self._pool, None
            pool.shutdown(kill_workers=True)
            for end in self._lifeline:
                end.close()

    def run(self, tasks: Iterator[Task]) -> Finished:
        try:
            while True:
                suspects: dict[Chunk, Task] = {}
                try:
                    yield from keep_busy(tasks, self._submit, self._room, suspects)
                    return
                except BrokenExecutor:
                    self.close()
                for task in suspects.values():
                    yield from self._run_alone(task)
        except BaseException:
            self.close()
            raise

    def _room(self) -> int:
        self._tick()
        return 2 * self.count

    def _run_alone(self, task: Task) -> Finished:
        """After a worker dies, tell bad luck from a chunk that kills every worker it is given to."""
        for _ in range(_TRIES_ALONE):
            try:
                yield from keep_busy(iter([task]), self._submit, lambda: 1, {})
                return
            except BrokenExecutor:
                self.close()
        raise RunError(
            f"a worker died each time it played {task[1]}: it crashed or ran out of memory. "
            "Finished chunks are kept; `splash-sim replay` plays those games one at a time"
        )

    def map(self, function: Callable[[Item], Found], items: Sequence[Item]) -> list[Found]:
        """Other work than games, in the same processes."""
        try:
            futures = [self._call(function, item) for item in items]
            while wait(futures, timeout=_POLL_S).not_done:
                self._tick()
            return [future.result() for future in futures]
        except BaseException as error:
            self.close()
            if isinstance(error, BrokenExecutor):
                raise RunError("a worker died: it crashed or ran out of memory") from None
            raise

    def _submit(self, cell: Cell, shipped: bytes, chunk: Chunk) -> Future[ChunkFiles]:
        return self._call(play_shipped, shipped, chunk)

    def _call(self, function: Callable[..., Found], *arguments: object) -> Future[Found]:
        if self._pool is None:
            self._lifeline = Pipe(duplex=False)
            self._pool = loky.ProcessPoolExecutor(
                self.count, initializer=start_worker, initargs=self._lifeline[:1], env=_ONE_THREAD
            )
        with interrupts_held():
            future: Future[Found] = self._pool.submit(function, *arguments)
        return future
