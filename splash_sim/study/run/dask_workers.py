"""Chunks played on a Dask cluster. Cells go out by value and files come back, so no disk is shared."""

import pickle
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple
from uuid import uuid4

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


class _Sent(NamedTuple):
    arguments: tuple[bytes, Chunk, dict[str, Any]]
    remote: Future[ChunkFiles]
    answer: Future[ChunkFiles]  # stays the same when the chunk is sent again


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
        self._executor = self._client.get_executor(pure=False)
        self._sent: dict[str, _Sent] = {}  # by Dask's key
        self._threads = 0
        self._stalled_at: float | None = None
        self._counted_at = -float("inf")

    def close(self) -> None:
        with suppress(OSError):  # a scheduler that has gone cannot be told
            self._client.close(timeout=CONNECT_TIMEOUT_S)

    def run(self, tasks: Iterator[Task]) -> Finished:
        try:
            yield from keep_busy(tasks, self._submit, self._room, {})
        except (RunError, InputError):
            raise
        except Exception as error:
            cause = f"{type(error).__name__}: {error}" if str(error) else "the connection was lost"
            raise RunError(
                f"the Dask cluster at {self._address} failed: {cause}. "
                "Finished chunks are kept; run the same command to resume"
            ) from error

    def _submit(self, cell: Cell, shipped: bytes, chunk: Chunk) -> Future[ChunkFiles]:
        answer: Future[ChunkFiles] = Future()
        self._send((shipped, chunk, _origin(cell)), answer)
        return answer

    def _send(self, arguments: tuple[bytes, Chunk, dict[str, Any]], answer: Future[ChunkFiles]) -> None:
        key = f"splash-sim-{uuid4().hex}"
        remote = self._executor.submit(_play_remotely, *arguments, key=key)
        self._sent[key] = _Sent(arguments, remote, answer)
        remote.add_done_callback(partial(self._pass_on, key))

    def _pass_on(self, key: str, remote: Future[ChunkFiles]) -> None:
        if sent := self._sent.pop(key, None):
            try:
                sent.answer.set_result(remote.result())
            except BaseException as error:
                sent.answer.set_exception(error)

    def _room(self) -> int:
        """Two chunks a thread, recounted as workers come, go and pause."""
        if time.monotonic() - self._counted_at > _RECOUNT_S:
            self._recount()
            self._counted_at = time.monotonic()
        return self._most_chunks or max(2 * self._threads, 1)

    def _recount(self) -> None:
        """A cluster that can play nothing is not awaited for ever."""
        threads = self._client.nthreads(callback_timeout=WORKER_TIMEOUT_S)
        workers = self._client.scheduler_info(n_workers=-1)["workers"]
        paused = [address for address, worker in workers.items() if worker["status"] == "paused"]
        self._threads = sum(count for address, count in threads.items() if address not in paused)
        if self._threads:
            self._stalled_at = None
            self._take_back(paused)
        elif self._stalled_at is None:
            self._stalled_at = time.monotonic()
        elif time.monotonic() - self._stalled_at > WORKER_TIMEOUT_S:
            if paused:
                raise TimeoutError(
                    f"its workers have been paused for lack of memory for {WORKER_TIMEOUT_S} s; "
                    "start them with a higher --memory-limit"
                )
            raise TimeoutError(f"it has had no workers for {WORKER_TIMEOUT_S} s")

    def _take_back(self, paused: list[str]) -> None:
        """Send on the chunks that paused workers hold, which Dask would leave there."""
        held = self._client.processing(paused) if paused else {}
        for keys in held.values():
            for key in keys:
                if sent := self._sent.pop(key, None):
                    sent.remote.cancel()
                    self._send(sent.arguments, sent.answer)
