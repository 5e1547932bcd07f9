"""A review that is started from the page, in a folder that lasts as long as the workbench."""

import tempfile
import threading
from collections.abc import Callable
from pathlib import Path

from splash_sim.core.errors import InputError
from splash_sim.core.progress import Cancelled
from splash_sim.game.rules import Rules
from splash_sim.pieces.piece_set import PieceSet
from splash_sim.workbench.state.transfers import File, bundled

_PAGE_FILE = "review.html"


class ReviewRun:
    """One review of one set under one set of rules. Each `run` goes on from where the last one stopped."""

    def __init__(self, pieces: PieceSet, rules: Rules, seed: int) -> None:
        self.pieces, self.rules, self._seed = pieces, rules, seed
        self.percent, self.verdict, self.cancelled = 0, "", threading.Event()
        self._scratch = tempfile.TemporaryDirectory(prefix="splash-sim-", ignore_cleanup_errors=True)
        self._folder = Path(self._scratch.name) / "review"

    @property
    def has_page(self) -> bool:
        """A first page is written after the first round, and a cancelled review keeps it."""
        return (self._folder / _PAGE_FILE).is_file()

    def page(self) -> str | None:
        return (self._folder / _PAGE_FILE).read_text(encoding="utf-8") if self.has_page else None

    def run(self, minutes: float, moved: Callable[[], object], workers: int | None = None) -> None:
        """Return when the time is up or `cancelled` is set. `moved` is called as `percent` changes."""
        from splash_sim.reports.review import review

        def progress(done: int, total: int) -> None:
            if self.cancelled.is_set():
                raise Cancelled
            if (percent := 100 * done // total) != self.percent:
                self.percent = percent
                moved()

        self.percent, self.verdict = 0, ""
        try:
            self.verdict = review(
                self.pieces,
                self._folder,
                rules=self.rules,
                minutes=minutes,
                seed=self._seed,
                workers=workers,
                progress=progress,
            ).verdict
        except Cancelled:
            return

    def saved(self) -> File:
        """The page, and the tuning file with the set that it names, without the games behind them."""
        if not self.has_page:
            raise InputError("the review has no page yet")
        inside = (path.relative_to(self._folder) for path in self._folder.rglob("*") if path.is_file())
        kept = [path for path in inside if path.parts[0] != "work" and not path.name.startswith(".")]
        return bundled("review.zip", {path.as_posix(): (self._folder / path).read_bytes() for path in kept})

    def close(self) -> None:
        self._scratch.cleanup()
