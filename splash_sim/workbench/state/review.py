"""Reviews that are started from the page. The last one to finish is kept until another does."""

import base64
import shutil
import threading
import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from splash_sim.analysis.review.brief import load_brief
from splash_sim.core.errors import InputError
from splash_sim.core.progress import Cancelled
from splash_sim.judge.rules import Rules
from splash_sim.physics.identity import physics_identity
from splash_sim.pieces.io.plain_data import piece_set_from_data, piece_set_to_data
from splash_sim.pieces.piece_set import PieceSet
from splash_sim.workbench.state.advice import Advice
from splash_sim.workbench.state.keeping import Store, name_of
from splash_sim.workbench.state.transfers import File, folder_bundled

if TYPE_CHECKING:
    from splash_sim.reports.review import Review

_ZIP_FILE = "review.zip"


class Brief(NamedTuple):
    """As it is typed. A part that is blank is not asked."""

    players: str = ""
    age: str = ""
    length: str = ""


class Budget(NamedTuple):
    """With `rounds`, the minutes do not count."""

    minutes: float
    rounds: int | None = None


class Question(NamedTuple):
    pieces: PieceSet
    rules: Rules
    brief: Brief

    def to_data(self) -> dict[str, Any]:
        rules = self.rules.model_dump(mode="json")
        return {"pieces": piece_set_to_data(self.pieces), "rules": rules, "brief": list(self.brief)}

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> "Question":
        rules = Rules.parse(data["rules"], "rules")
        return cls(piece_set_from_data(data["pieces"]), rules, Brief(*data["brief"]))


@dataclass(frozen=True, eq=False)
class Outcome:
    """All that the page shows of a review. It needs none of the review's files."""

    question: Question
    games: int
    verdict: str
    parts: tuple[tuple[str, str], ...]  # of the brief: each one's status, and its sentence
    advice: tuple[Advice, ...]
    advice_note: str
    page: str
    files: bytes = b""

    @classmethod
    def of(cls, question: Question, review: "Review") -> "Outcome":
        from splash_sim.reports.review.words import on_the_brief

        parts = tuple((part.status, part.sentence) for part in review.brief.values())
        advice = tuple(
            Advice(one.change, f"{one.summary} {on_the_brief(one)}".strip(), one.pieces, one.rules)
            for one in review.advice
        )
        return cls(question, review.games, review.verdict, parts, advice, review.advice_note, review.page)

    def saved(self) -> File:
        """The page, with the files that it names, and without the games behind it."""
        return File(_ZIP_FILE, self.files)

    def to_data(self) -> dict[str, Any]:
        return vars(self) | {
            "question": self.question.to_data(),
            "advice": [one.to_data() for one in self.advice],
            "files": base64.b64encode(self.files).decode(),
        }

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> "Outcome":
        fields: dict[str, Any] = data | {
            "question": Question.from_data(data["question"]),
            "parts": tuple(map(tuple, data["parts"])),
            "advice": tuple(map(Advice.from_data, data["advice"])),
            "files": base64.b64decode(data["files"]),
        }
        return cls(**fields)


class Run:
    """One sitting of a review. It goes on from where the last one in its folder stopped."""

    def __init__(self, question: Question, folder: Path, budget: Budget, seed: int) -> None:
        self.question, self._folder, self._budget, self._seed = question, folder, budget, seed
        self.percent, self.cancelled, self._start = 0.0, threading.Event(), time.monotonic()
        self.so_far: Outcome | None = None

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._start

    @property
    def seconds_left(self) -> float | None:
        """Of the minutes, or by the pace of the rounds. None before that is known, and past the time."""
        minutes, rounds = self._budget
        if rounds is None:
            return max(60 * minutes - self.seconds, 0.0) or None
        return self.seconds * (100 - self.percent) / self.percent if self.percent else None

    def play(self, workers: int | None) -> Outcome | None:
        """Return when the time is up, or with None once `cancelled` is set."""
        from splash_sim.reports.review import review

        def progress(done: int, total: int) -> None:
            if self.cancelled.is_set():
                raise Cancelled
            self.percent = 100 * done / total

        def answered(so_far: "Review") -> None:
            self.so_far = Outcome.of(self.question, so_far)

        pieces, rules, brief = self.question
        try:
            found = review(
                pieces,
                self._folder,
                rules=rules,
                minutes=self._budget.minutes,
                rounds=self._budget.rounds,
                seed=self._seed,
                workers=workers,
                progress=progress,
                answered=answered,
                **brief._asdict(),
            )
        except Cancelled:
            return None
        files = folder_bundled(_ZIP_FILE, self._folder, without=["work"]).content
        return replace(Outcome.of(self.question, found), files=files)


class Reviews:
    def __init__(self, store: Store, seed: int) -> None:
        self._store, self._seed = store, seed
        self.finished: Outcome | None = None
        self.run: Run | None = None  # one that is going on, or that did not finish
        self.folder_name: str | None = None  # of the games of the last question

    def begin(self, question: Question, budget: Budget) -> Run:
        load_brief(*question.brief)  # a slip in typing must not cost the last review's games
        name = name_of([question.to_data(), self._seed, physics_identity()])
        if self.folder_name not in (None, name):
            shutil.rmtree(self._store.subfolder(self.folder_name), ignore_errors=True)
        self.folder_name, self.run = name, Run(question, self._store.subfolder(name), budget, self._seed)
        return self.run

    def play(self, run: Run, workers: int | None) -> None:
        if (outcome := run.play(workers)) is not None:
            self.finished, self.run = outcome, None

    def outcome(self) -> Outcome:
        if self.finished is None:
            raise InputError("no review has finished")
        return self.finished
