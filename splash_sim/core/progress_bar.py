"""A progress bar for terminals and notebooks, silent in pipes."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

from rich import progress as bars
from rich.console import Console

Show = Callable[[int, int], None]  # games done, games in all

_NOTEBOOK_REFRESH_S = 0.25


def progress_bar(wanted: bool | None) -> AbstractContextManager[Show]:
    """With None, show a bar only where someone is watching."""
    console = Console(stderr=True)
    if console.is_jupyter and wanted is not False:
        return _notebook_bar()
    if wanted or (wanted is None and sys.stderr.isatty()):
        return _terminal_bar(console)
    return nullcontext(lambda done, total: None)


@contextmanager
def _terminal_bar(console: Console) -> Iterator[Show]:
    columns = ("games", bars.BarColumn(), bars.MofNCompleteColumn(), bars.TimeRemainingColumn())
    with bars.Progress(*columns, console=console, redirect_stdout=False, refresh_per_second=2) as bar:
        tasks: list[bars.TaskID] = []

        def show(done: int, total: int) -> None:
            # Starting at the games already stored keeps them out of the estimate of speed.
            if not tasks:
                tasks.append(bar.add_task("games", completed=done, total=total))
            bar.update(tasks[0], completed=done, total=total)

        yield show


@contextmanager
def _notebook_bar() -> Iterator[Show]:
    """Plain HTML, since Rich's own bar needs a widget package in a notebook."""
    display = sys.modules["IPython.display"].display
    handle = display({"text/plain": ""}, raw=True, display_id=True)
    shown_at = 0.0

    def show(done: int, total: int) -> None:
        nonlocal shown_at
        if done == total or time.monotonic() - shown_at > _NOTEBOOK_REFRESH_S:
            shown_at = time.monotonic()
            text = f"{done:,} of {total:,} games"
            page = f'<progress value="{done}" max="{total}"></progress> {text}'
            handle.update({"text/plain": text, "text/html": page}, raw=True)

    yield show
