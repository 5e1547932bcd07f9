"""The Review view: the brief, the review's progress, and its advice to try."""

from functools import partial
from typing import Any

from splash_sim.analysis.review.budget import DEFAULT_MINUTES
from splash_sim.core.checks import number, whole_number
from splash_sim.core.errors import InputError
from splash_sim.study.run.workers import worker_count
from splash_sim.workbench.lanes import Lane
from splash_sim.workbench.page import picture, words
from splash_sim.workbench.page.picture import Picture
from splash_sim.workbench.page.rules_controls import RulesControls
from splash_sim.workbench.page.screen import Screen, message_of
from splash_sim.workbench.page.view import View
from splash_sim.workbench.server import REVIEW_PATH, SO_FAR_PATH
from splash_sim.workbench.state.review import Brief, Budget, Outcome, Question, Run
from splash_sim.workbench.state.work import Work

_MOST_MINUTES, _MOST_ADVICE = 600.0, 5
_STOPPING_S, _TICK_S = 30.0, 1.0


class ReviewView(View):
    """A review has a thread of its own, so that the rest of the page can be used meanwhile."""

    title, locks = "Review", False

    def __init__(self, screen: Screen, work: Work) -> None:
        super().__init__(screen, work)
        self._reviews, self._running, self._failure = work.reviews, False, ""
        self._reviewing, self._clock = Lane(lambda _: None), Lane(lambda _: None)
        gui = self.gui
        self._brief = (
            self.setting(
                "For players", "2-4", "A number or a range. Leave a part of the brief blank to skip it"
            ),
            self.setting(
                "Youngest age", "", "In years. That child's hand plays, with an adult's set against it"
            ),
            self.setting("Game length", "", "In minutes: a number, or a range such as 10-15"),
        )
        self._rules = RulesControls(self)
        self._minutes = self.setting(
            "Minutes to spend",
            f"{DEFAULT_MINUTES:g}",
            "Starting the same review again goes on from where it stopped",
        )
        hint = (
            "To play this many rounds of games, however long they take. The same number gives the same page"
        )
        self._rounds = self.setting("Or rounds", "", hint)
        self._start = self.button("Start a review", self._begin, main=True)
        self._cancel = self.button("Cancel the review", self._stop, "Its games are kept for the next start")
        self._bar: Any = gui.add_progress_bar(0)
        self._status = gui.add_html("")
        with gui.add_folder(None) as self._ended:
            self._tries = [
                self.button("Try", partial(self._try, at), main=True) for at in range(_MOST_ADVICE)
            ]
            self._undo = self.button("Undo", work.history.undo)
            self.download(
                "Download the review",
                lambda: self._reviews.outcome().saved(),
                "Its page, and the sets it advises",
            )

    def page(self, path: str) -> str | None:
        run = self._reviews.run
        outcome = self._reviews.finished if path == REVIEW_PATH else run.so_far if run else None
        return outcome.page if outcome else None

    def draw(self) -> tuple[Picture, str]:
        pieces, outcome, running = self.design.pieces, self._reviews.finished, self._running
        self._rules.show()
        self._start.handle.visible, self._start.usable = not running, pieces is not None
        self._bar.visible = self._cancel.handle.visible = running
        self._status.content = self._progress(self._reviews.run)
        self._ended.visible, self._undo.usable = outcome is not None, bool(self.work.history.edits)
        self._undo.handle.hint = next((f"Undo: {edit.words}" for edit in self.work.history.edits[-1:]), None)
        results = self._found(outcome) if outcome else _welcome(empty=pieces is None)
        return Picture(picture.each_kind(pieces) if pieces else ()), results + words.rule_options()

    def close(self) -> None:
        self._stop()
        self._reviewing.close(_STOPPING_S)
        self._clock.close()
        super().close()

    def _progress(self, run: Run | None) -> str:
        if run is None:
            return ""
        self._bar.value = run.percent
        if not self._running:
            status = words.line(self._failure, "error") if self._failure else words.note("It was cancelled.")
        elif run.cancelled.is_set():
            status = words.line("Stopping…", "progress")
        else:
            spent, left = words.duration(run.seconds), run.seconds_left
            rest = "" if left is None else f" About {words.duration(left)} left."
            status = words.line(f"{run.percent:.0f}% done, in {spent}.{rest}", "progress")
        return words.block(status, words.link("Open the review so far", SO_FAR_PATH) * bool(run.so_far))

    def _found(self, outcome: Outcome) -> str:
        pieces, rules, _ = outcome.question
        parts = [words.head(f"The review, from {words.counted(outcome.games, 'game')}", "reviewed")]
        if not self._is_present(outcome.question):
            parts.append(words.line("The set, the rules or the brief has changed since.", "notice stale"))
        parts += [
            words.line(f"{status.capitalize()}: {text}", f"part {status}") for status, text in outcome.parts
        ]
        parts += [words.line(outcome.verdict, "review"), words.rules(rules)]
        parts += [words.link("Open the whole review", REVIEW_PATH), words.head("Advice, best first")]
        for at, button in enumerate(self._tries):
            button.handle.visible = at < len(outcome.advice)
            if at < len(outcome.advice):
                advice = outcome.advice[at]
                tried = advice.is_in(self.design, pieces, rules)
                button.handle.label, button.handle.hint = f"Try advice {at + 1}", advice.change
                button.usable = not tried
                parts.append(words.line(f"{at + 1}. {advice.change}" + " (being tried)" * tried, "advice"))
                parts.append(words.note(advice.summary))
        parts.append(words.line(outcome.advice_note, "note advice-note"))
        return "".join(parts) + words.last_change(self.work.history.edits)

    def _question(self) -> Question:
        brief = Brief(*(part.text for part in self._brief))
        return Question(self.design.set(), self.design.rules.read(), brief)

    def _is_present(self, question: Question) -> bool:
        try:
            return question == self._question()
        except InputError:
            return False

    def _begin(self) -> None:
        if self._running:
            return
        minutes = number("Minutes to spend", self._minutes.number, 0, _MOST_MINUTES)
        rounds = whole_number("Or rounds", self._rounds.number, 1) if self._rounds.text else None
        run = self._reviews.begin(self._question(), Budget(minutes, rounds))
        self._running, self._failure = True, ""
        self._reviewing.submit(partial(self._play, run))
        self._clock.submit(self._tick)

    def _play(self, run: Run) -> None:
        try:
            # One worker would play in this process, and slow the page.
            self._reviews.play(run, workers=max(worker_count(None) - 1, 2))
        except Exception as error:
            self._failure = message_of(error)
        self._running = False
        self.screen.redraw()

    def _tick(self) -> None:
        while self._running and not self.screen.closed.wait(_TICK_S):
            if self.in_front:
                self.screen.redraw()

    def _stop(self) -> None:
        if (run := self._reviews.run) is not None:
            run.cancelled.set()

    def _try(self, at: int) -> None:
        outcome = self._reviews.outcome()
        for advice in outcome.advice[at : at + 1]:
            advice.try_on(self.work.history, outcome.question.pieces, outcome.question.rules)


def _welcome(empty: bool) -> str:
    if empty:
        return words.EMPTY
    return words.head("Say whom the game is for, then start a review.") + words.note(
        "It plays many games with the set in Pieces, says whether they meet your brief, and tests changes "
        "that you can try with one click. You can go on working meanwhile."
    )
