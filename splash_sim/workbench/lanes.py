"""Threads that keep slow work away from the page."""

import threading
from collections import deque
from collections.abc import Callable, Hashable, Iterable
from typing import Generic, TypeVar

from splash_sim.core.progress import Cancelled, Progress

Job = Callable[[], object]
Answer = TypeVar("Answer")


class Lane:
    """One thread that runs jobs in order. A job that raises goes to `failed`, and the next one runs."""

    def __init__(self, failed: Callable[[Exception], object]) -> None:
        self._failed, self._changed, self._closed = failed, threading.Condition(), False
        self._waiting: deque[tuple[Hashable, Job]] = deque()
        self._thread = threading.Thread(target=self._run, name="workbench", daemon=True)
        self._thread.start()

    def submit(self, job: Job, key: Hashable = None) -> None:
        """A job with a `key` replaces one with that key that is still waiting."""
        with self._changed:
            if key is not None:
                self._waiting = deque(entry for entry in self._waiting if entry[0] != key)
            self._waiting.append((key, job))
            self._changed.notify()

    def close(self, wait_s: float = 5.0) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify()
        self._thread.join(wait_s)

    def _run(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting or self._closed)
                if self._closed:
                    return
                _, job = self._waiting.popleft()
            try:
                job()
            except Cancelled:
                pass
            except Exception as error:
                self._failed(error)


class Follower(Generic[Answer]):
    """Answers only the newest question, and cancels work on any other.

    It waits `delay_s` for the question to stop changing, and calls `answered` after each answer.
    """

    def __init__(self, answered: Job, delay_s: float = 0.0) -> None:
        self._answered, self._delay_s = answered, delay_s
        self._question: object = None
        self._stale = threading.Event()
        self._last: tuple[object, Answer | Exception] | None = None
        self._lane = Lane(lambda _: None)

    def ask(
        self, question: object, answers: Callable[[Progress], Iterable[Answer]], wait_s: float = 0.0
    ) -> Answer | Exception | None:
        """The best answer so far, or what was raised in its place. `answers` yields ever better ones.

        A new question waits up to `wait_s` for its first answer.
        """
        if question != self._question:
            self.drop()
            self._question, stale = question, self._stale
            ready = threading.Event()
            self._lane.submit(lambda: self._answer(question, answers, stale, ready), key="question")
            ready.wait(wait_s)
        last = self._last
        return last[1] if last is not None and last[0] == question else None

    @property
    def latest(self) -> Answer | Exception | None:
        """The last answer, to whichever question."""
        return None if self._last is None else self._last[1]

    def drop(self) -> None:
        """Stop working on the present question."""
        self._stale.set()
        self._question, self._stale = None, threading.Event()

    def close(self) -> None:
        self.drop()
        self._lane.close()

    def _answer(
        self,
        question: object,
        answers: Callable[[Progress], Iterable[Answer]],
        stale: threading.Event,
        ready: threading.Event,
    ) -> None:
        def progress(_done: int, _total: int) -> None:
            if stale.is_set():
                raise Cancelled

        def give(answer: Answer | Exception) -> None:
            self._last = question, answer
            ready.set()
            self._answered()

        if stale.wait(self._delay_s):
            return
        try:
            for answer in answers(progress):
                give(answer)
                progress(0, 0)
        except Cancelled:
            pass
        except Exception as error:
            give(error)
