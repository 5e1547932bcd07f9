"""Chunks played on a Dask cluster. Cells go out by value and files come back, so no disk is shared."""

import pickle
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

from splash_sim.core.errors import InputError, RunError
from splash_sim.study.run.playing import ChunkFiles, play_shipped
from splash_sim.study.run.workers import Finished, Task, keep_busy
from splash_sim.study.schedule import Chunk
from splash_sim.study.spec.cell import Cell
from splash_sim.study.store.cells import own_labels
from splash_sim.study.store.versions import physics_mismatch, python_mismatch, version_mismatch, versions

CONNECT_TIMEOUT_S = 10
WORKER_TIMEOUT_S = 60
_RECOUNT_S = 2

# The physics engine is not shared between threads, so a worker with several plays one chunk at a time.
_ONE_AT_A_TIME = threading.Lock()


def _origin(cell: Cell) -> dict[str, Any]:
    """What a worker must share with this machine to play the cell."""
    return {
        "versions": versions(),
        "physics": cell.conditions.physics_identity(),
        "own": [*own_labels(cell), *cell.metrics],
    }


def _play_remotely(cell: bytes, chunk: Chunk, origin: dict[str, Any]) -> ChunkFiles:
    if origin["own"] and (pythons := python_mismatch(origin["versions"]["python"])):
        names = ", ".join(map(repr, origin["own"]))
        raise RunError(f"a Dask worker cannot run the code of {names}: it was pickled by {pythons}")
    mismatch = version_mismatch(origin["versions"]) or physics_mismatch(
        origin["physics"], pickle.loads(cell).conditions.physics_identity()
    )
    if mismatch:
        raise RunError(f"a Dask worker would play different games. It says: the study uses {mismatch}")
    with _ONE_AT_A_TIME:
        return play_shipped(cell, chunk)


class DaskWorkers:
    def __init__(self, address: str, most_chunks: int | None = None) -> None:
        try:
            import distributed
        except ImportError:
            raise InputError(
                'a scheduler needs the dask extra: in the project\'s folder, run pip install ".[dask]"'
            ) from None
        connect: Any = distributed.Client
        if not address.strip():
            raise InputError("scheduler: the address is empty")
        try:
            self._client = connect(address, timeout=CONNECT_TIMEOUT_S, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"no Dask scheduler answers at {address!r}: {error}") from None
        self._address = address
        self._most_chunks = most_chunks
        self._threads = 0
        self._counted_at = -float("inf")

    def close(self) -> None:
        with suppress(OSError):  # a scheduler that has gone cannot be told
            self._client.close(timeout=CONNECT_TIMEOUT_S)

    def run(self, tasks: Iterator[Task]) -> Finished:
        executor = self._client.get_executor(pure=False)

        def submit(cell: Cell, shipped: bytes, chunk: Chunk) -> Future[ChunkFiles]:
            future: Future[ChunkFiles] = executor.submit(_play_remotely, shipped, chunk, _origin(cell))
            return future

        try:
            yield from keep_busy(tasks, submit, self._room, {})
        except (RunError, InputError):
            raise
        except Exception as error:
            cause = f"{type(error).__name__}: {error}" if str(error) else "the connection was lost"
            raise RunError(
                f"the Dask cluster at {self._address} failed: {cause}. "
                "Finished chunks are kept; run the same command to resume"
            ) from error

    def _room(self) -> int:
        """Two chunks a thread, recounted as workers come and go. An empty cluster is not awaited for ever."""
        if time.monotonic() - self._counted_at > _RECOUNT_S:
            deadline = time.monotonic() + WORKER_TIMEOUT_S
            while not (threads := self._client.nthreads(callback_timeout=WORKER_TIMEOUT_S)):
                if time.monotonic() > deadline:
                    raise TimeoutError(f"it has had no workers for {WORKER_TIMEOUT_S} s")
                time.sleep(0.2)
            self._threads, self._counted_at = sum(threads.values()), time.monotonic()
        return self._most_chunks or 2 * self._threads
