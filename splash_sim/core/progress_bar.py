"""A progress bar for terminals and notebooks, silent in pipes."""

import sys
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

from rich import progress as bars
from rich.console import Console

from splash_sim.core.progress import Progress

Show = Progress

_NOTEBOOK_REFRESH_S = 0.25


def progress_bar(wanted: Progress | bool | None, unit: str = "games") -> AbstractContextManager[Progress]:
    """A bar that counts `unit`, or the caller's own callback. With None, a bar only if someone watches."""
    if callable(wanted):
        return nullcontext(wanted)
    console = Console(stderr=True)
    if console.is_jupyter and wanted is not False:
        return _notebook_bar(unit)
    if wanted or (wanted is None and sys.stderr.isatty()):
        return _terminal_bar(console, unit)
    return nullcontext(lambda done, total: None)


@contextmanager
def _terminal_bar(console: Console, unit: str) -> Iterator[Progress]:
    columns = (unit, bars.BarColumn(), bars.MofNCompleteColumn(), bars.TimeRemainingColumn())
    with bars.Progress(*columns, console=console, redirect_stdout=False, refresh_per_second=2) as bar:
        tasks: list[bars.TaskID] = []

        def show(done: int, total: int) -> None:
            # Starting at the work already stored keeps it out of the estimate of speed.
            if not tasks:
                tasks.append(bar.add_task(unit, completed=done, total=total))
            bar.update(tasks[0], completed=done, total=total)

        yield show


@contextmanager
def _notebook_bar(unit: str) -> Iterator[Progress]:
    """Plain HTML, since Rich's own bar needs a widget package in a notebook."""
    display = sys.modules["IPython.display"].display
    handle = display({"text/plain": ""}, raw=True, display_id=True)
    shown_at = 0.0

    def show(done: int, total: int) -> None:
        nonlocal shown_at
        if done == total or time.monotonic() - shown_at > _NOTEBOOK_REFRESH_S:
            shown_at = time.monotonic()
            text = f"{done:,} of {total:,} {unit}"
            page = f'<progress value="{done}" max="{total}"></progress> {text}'
            handle.update({"text/plain": text, "text/html": page}, raw=True)

    yield show
