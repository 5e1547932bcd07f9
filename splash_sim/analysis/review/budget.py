"""Playing rounds until the time or the rounds asked for run out."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from splash_sim.analysis.review.rounds import ROUNDS
from splash_sim.analysis.review.work import Work
from splash_sim.core.checks import number, whole_number
from splash_sim.core.progress import Progress
from splash_sim.study.run.workers import LocalWorkers

DEFAULT_MINUTES = 8.0
MOST_MINUTES = 7 * 24 * 60
# Between answers, as a multiple of the time that the last one took to draw.
_WORK_PER_ANSWER = 8


class _TimeIsUp(Exception):
    pass


class Budget:
    """The clock starts when this is made. With `rounds`, it is ignored."""

    def __init__(
        self, minutes: float, rounds: int | None, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._seconds = 60 * number("minutes", minutes, 0, MOST_MINUTES)
        self._rounds = None if rounds is None else whole_number("rounds", rounds, 1, len(ROUNDS))
        self._clock, self._start = clock, clock()

    def spend(
        self, works: Sequence[Work], workers: int, answer: Callable[[int], None], show: Progress
    ) -> None:
        """Keep the works level. `answer` is told the rounds done: after the first, at times, and last."""
        last, answered, answered_at, answer_s = self._rounds or len(ROUNDS), 0, 0.0, 0.0

        def whole() -> int:
            return min(last, *(work.rounds for work in works))

        def tick() -> None:
            spent = self._clock() - self._start
            share = ROUNDS[whole() - 1].duel_games / ROUNDS[last - 1].duel_games if whole() else 0.0
            if self._rounds is None and self._seconds:
                share = max(share, spent / self._seconds)
            show(min(int(100 * share), 99), 100)
            if self._rounds is None and whole() and spent + answer_s >= self._seconds:
                raise _TimeIsUp

        with suppress(_TimeIsUp), LocalWorkers(workers, tick=tick) as pool:
            while whole() < last:
                tick()
                if whole() > answered and self._clock() - answered_at >= _WORK_PER_ANSWER * answer_s:
                    began = self._clock()
                    answer(answered := whole())
                    answered_at = self._clock()
                    answer_s = answered_at - began
                    tick()
                min(works, key=lambda work: work.rounds).play_round(pool if workers > 1 else 1, tick)
        if whole() > answered:
            answer(whole())
        show(100, 100)
