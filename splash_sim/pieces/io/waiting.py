"""Tells someone at a terminal that a slow load is still going."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from splash_sim.pieces.tolerances import QUIET_LOAD_S

_REFRESH_S = 0.25
_tasks: ContextVar[list[str]] = ContextVar("tasks")


@contextmanager
def waiting_for(task: str) -> Iterator[None]:
    """Shows the innermost task and the time so far, once the outermost has taken long. Pipes get nothing."""
    with _shown() as tasks:
        tasks.append(task)
        try:
            yield
        finally:
            tasks.pop()


@contextmanager
def _shown() -> Iterator[list[str]]:
    if (tasks := _tasks.get(None)) is not None or not (sys.stderr and sys.stderr.isatty()):
        yield [] if tasks is None else tasks
        return
    tasks, done = [], threading.Event()
    thread = threading.Thread(target=_show, args=(tasks, done), daemon=True)
    token = _tasks.set(tasks)
    thread.start()
    try:
        yield tasks
    finally:
        done.set()
        thread.join()
        _tasks.reset(token)


def _show(tasks: list[str], done: threading.Event) -> None:
    start, width = time.monotonic(), 0
    while not done.wait(_REFRESH_S if width else QUIET_LOAD_S):
        line = f"{''.join(tasks[-1:]):.60}: {time.monotonic() - start:.0f} s"
        width = max(width, len(line))
        print("\r" + line.ljust(width), end="", file=sys.stderr, flush=True)
    if width:
        print("\r" + " " * width + "\r", end="", file=sys.stderr, flush=True)
