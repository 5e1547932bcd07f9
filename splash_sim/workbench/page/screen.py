"""The page's own thread, and the slow work that each view keeps off it."""

import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import viser

from splash_sim.core.errors import InputError, RunError
from splash_sim.workbench.lanes import Job, Lane


def message_of(error: Exception) -> str:
    if isinstance(error, InputError | RunError):
        return str(error)
    logging.getLogger(__name__).error("The workbench met a fault", exc_info=error)
    return f"This is a fault in splash-sim, and the table is kept. {type(error).__name__}: {error}"


class Screen:
    """Events are handled, and everything is drawn, in order on the one thread of `lane`."""

    def __init__(self, server: viser.ViserServer, draw: Job, failed: Callable[[Exception], None]) -> None:
        self.server, self.gui, self.lane, self._draw = server, server.gui, Lane(failed), draw
        self.editing: object = None  # the control that the user touched last, which drawing leaves alone
        self.slow_motion = 3.0  # 0 skips the motion
        self.closed = threading.Event()

    def redraw(self) -> None:
        self.lane.submit(self._draw, key="draw")


@dataclass(eq=False)
class _Task:
    doing: str
    key: object
    followed: threading.Event = field(default_factory=threading.Event)
    replaced: bool = False


class Desk:
    """One view's events and slow work, with the last error of either."""

    def __init__(self, screen: Screen) -> None:
        self.screen, self.error = screen, ""
        self._tasks: list[_Task] = []
        self._slow = Lane(lambda _: None)

    @property
    def busy(self) -> str:
        """What its slow work is, or "" if there is none."""
        return next((task.doing for task in self._tasks), "")

    def handle(self, job: Job, source: object = None, key: object = None) -> None:
        """Answer an event of the page with a quick job. Any thread may call this."""

        def answer() -> None:
            self.error = ""
            self.screen.redraw()
            job()

        self.screen.editing = source
        self.screen.lane.submit(answer, key)

    def slowly(
        self, doing: str, job: Job, key: object = None, *, after_s: float = 0.0, then: Job = lambda: None
    ) -> None:
        """From the page's thread: run `job` on this view's own, in its turn, and `then` back on the page's.

        It waits up to `after_s` for another job. If that has the same `key`, it takes this one's place.
        """
        for last in self._tasks[-1:]:
            last.replaced = key is not None and last.key == key
            last.followed.set()
        self._tasks.append(task := _Task(doing, key))

        def finish(error: str) -> None:
            self._tasks.remove(task)
            self.screen.redraw()
            if not task.replaced:
                self.error = error or self.error
            if not error:
                then()

        def run() -> None:
            task.followed.wait(after_s)
            error = ""
            try:
                if not task.replaced:
                    job()
            except Exception as raised:
                error = message_of(raised)
            self.screen.lane.submit(partial(finish, error))

        self._slow.submit(run)
        self.screen.redraw()

    def close(self) -> None:
        self._slow.close()
