"""The part of the Pieces view that runs a review."""

from collections.abc import Callable
from functools import partial
from typing import Any

from splash_sim.core.checks import number
from splash_sim.core.errors import InputError
from splash_sim.game.rules import Rules
from splash_sim.study.run.workers import worker_count
from splash_sim.workbench.lanes import Lane
from splash_sim.workbench.page import words
from splash_sim.workbench.page.view import View, message_of
from splash_sim.workbench.server import REVIEW_PATH
from splash_sim.workbench.state.pieces import PieceEditor
from splash_sim.workbench.state.review import ReviewRun

_MINUTES, _MOST_MINUTES = 2.0, 600.0
_STOPPING_S = 30.0


class ReviewControls:
    """It has a thread of its own, so that pieces can be changed meanwhile. `rules` gives those to use."""

    def __init__(self, view: View, editor: PieceEditor, rules: Callable[[], Rules], seed: int) -> None:
        self._view, self._editor, self._rules, self._seed = view, editor, rules, seed
        self._review: ReviewRun | None = None
        self._running, self._failure, self._lane = False, "", Lane(lambda _: None)
        gui = view.gui
        about = "It plays many games with this set, under the rules set up in Play, and says what to change."
        gui.add_html(words.block(words.note(about)))
        self._minutes = gui.add_number(
            "Minutes", _MINUTES, min=0.0, step=0.5, hint="The time to spend. A first round is always finished"
        )
        self._start = view.button("Start a review", self._begin, main=True)
        self._bar: Any = gui.add_progress_bar(0)
        self._cancel = view.button("Cancel the review", self._stop, "Its work is kept for the next start")
        self._status = gui.add_html("")
        self._save = view.download(
            "Download the review", lambda: self._started().saved(), "Its page, and a file for splash-sim tune"
        )

    def page(self) -> str | None:
        return None if self._review is None else self._review.page()

    def draw(self) -> None:
        review, running = self._review, self._running
        self._start.visible, self._bar.visible, self._cancel.visible = not running, running, running
        self._save.visible = review is not None and review.has_page
        if review is None:
            return
        self._bar.value, cancelled = review.percent, review.cancelled.is_set()
        if running:
            status = "Stopping…" if cancelled else f"Reviewing: {review.percent}% done."
        else:
            status = self._failure or review.verdict or "The review was cancelled."
        parts = [words.line(status, "error" if self._failure else "review")]
        if review.pieces != self._editor.pieces:
            parts.append(words.note("The set has changed since this review started."))
        if review.has_page:
            parts.append(words.link("Open the review" + " so far" * (not review.verdict), REVIEW_PATH))
        self._status.content = words.block(*parts)

    def close(self) -> None:
        self._stop()
        self._lane.close(_STOPPING_S)
        if self._review is not None:
            self._review.close()

    def _started(self) -> ReviewRun:
        if self._review is None:
            raise InputError("no review has been started")
        return self._review

    def _begin(self) -> None:
        if self._running:
            return
        minutes = number("minutes", self._minutes.value, 0, _MOST_MINUTES)
        review, pieces, rules = self._review, self._editor.pieces, self._rules()
        if review is None or (review.pieces, review.rules) != (pieces, rules):
            if review is not None:
                review.close()
            review = self._review = ReviewRun(pieces, rules, self._seed)
        review.cancelled.clear()
        self._running, self._failure = True, ""
        self._lane.submit(partial(self._run, review, minutes))

    def _run(self, review: ReviewRun, minutes: float) -> None:
        # One worker would play in this process, and slow the page.
        workers = max(worker_count(None) - 1, 2)
        try:
            review.run(minutes, self._view.screen.redraw, workers)
        except Exception as error:
            self._failure = message_of(error)
        self._running = False
        self._view.screen.redraw()

    def _stop(self) -> None:
        if self._review is not None:
            self._review.cancelled.set()
