"""Playing rounds until the time or the rounds asked for run out."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import TypeVar

from splash_sim.core.checks import number, whole_number
from splash_sim.core.progress import Progress

DEFAULT_MINUTES = 8.0
MOST_MINUTES = 7 * 24 * 60
# Between answers, as a multiple of the time that the last one took to draw.
_WORK_PER_ANSWER = 15

Known = TypeVar("Known")


class _TimeIsUp(Exception):
    pass


class Budget:
    """The clock starts when this is made. With `rounds`, it is ignored."""

    def __init__(
        self, minutes: float, rounds: int | None, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._seconds = 60 * number("minutes", minutes, 0, MOST_MINUTES)
        self._rounds = None if rounds is None else whole_number("rounds", rounds, 1)
        self._clock, self._start = clock, clock()
        self._done, self._least, self._answer_s = 0, 1, 0.0
        self._show: Progress = lambda done, total: None

    def tick(self) -> None:
        """Shows the progress. Within `spend`, it ends a round for which there is no time."""
        spent = self._clock() - self._start
        share = self._done / self._rounds if self._rounds else spent / self._seconds if self._seconds else 0
        self._show(min(int(100 * share), 99), 100)
        if self._rounds is None and self._done >= self._least and spent + self._answer_s >= self._seconds:
            raise _TimeIsUp

    def spend(
        self,
        agendas: Sequence[Iterator[Known]],
        stored_rounds: int,
        answer: Callable[[list[Known]], None],
        show: Progress,
    ) -> None:
        """Keep the agendas level. `answer` is told what each knows: after one round, at times, and last.

        The rounds that are stored are always read again, so that no page is replaced by a poorer one.
        """
        self._show, self._least = show, max(min(stored_rounds, self._rounds or stored_rounds), 1)
        known: list[Known] = []
        answered, answered_at = 0, 0.0
        with suppress(_TimeIsUp):
            while self._done != self._rounds:
                self.tick()
                is_due = self._clock() - answered_at >= _WORK_PER_ANSWER * self._answer_s
                if self._done >= self._least and is_due:
                    began = self._clock()
                    answer(known)
                    answered, answered_at = self._done, self._clock()
                    self._answer_s = answered_at - began
                    self.tick()
                latest = [next(agenda, None) for agenda in agendas]
                if all(one is None for one in latest):
                    break
                known = [known[at] if one is None else one for at, one in enumerate(latest)]
                self._done += 1
        if self._done > answered:
            answer(known)
        show(100, 100)
