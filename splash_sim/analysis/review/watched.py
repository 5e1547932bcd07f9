"""Workers that can be stopped in the middle of a long game."""

from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor
from itertools import chain

from splash_sim.study.run.workers import Finished, LocalWorkers, Task, keep_busy
from splash_sim.study.schedule import Chunk


class WatchedWorkers(LocalWorkers):
    """Calls `tick` twice a second while it waits. A study tells of progress only when a chunk ends."""

    def __init__(self, count: int, tick: Callable[[], object]) -> None:
        super().__init__(count)
        self._tick = tick

    def _room(self) -> int:
        self._tick()
        return 2 * self.count

    def run(self, tasks: Iterator[Task]) -> Finished:
        unfinished: dict[Chunk, Task] = {}
        try:
            yield from keep_busy(tasks, self._submit, self._room, unfinished)
        except BaseException as error:
            self.close()
            if not isinstance(error, BrokenExecutor):
                raise
            yield from super().run(chain(unfinished.values(), tasks))
