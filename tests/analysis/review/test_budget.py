"""The clock decides how many rounds are played, and nothing else."""

from dataclasses import dataclass
from itertools import pairwise

from splash_sim.analysis.review.budget import Budget
from splash_sim.analysis.review.rounds import ROUNDS


@dataclass
class Clock:
    now: float = 0.0

    def __call__(self):
        return self.now


@dataclass
class SlowWork:
    clock: Clock
    seconds: float
    rounds: int = 0

    def play_round(self, workers, tick):
        for _ in range(2):
            self.clock.now += self.seconds / 2
            tick()
        self.rounds += 1


def spend(minutes, rounds, *done):
    clock, answers, shown = Clock(), [], []
    works = [SlowWork(clock, 25, count) for count in done]
    Budget(minutes, rounds, clock).spend(works, 1, answers.append, lambda *told: shown.append(told))
    assert shown == sorted(shown) and shown[-1] == (100, 100)
    return answers, [work.rounds for work in works], clock.now


def test_it_answers_after_each_round_and_stops_within_one():
    assert spend(1, None, 0) == ([1, 2], [2], 62.5)


def test_the_first_round_is_finished_with_no_time():
    assert spend(0, None, 0) == ([1], [1], 25)


def test_two_sets_are_kept_level():
    assert spend(1.1, None, 3, 0) == ([1, 2], [3, 2], 75)


def test_rounds_ignore_the_clock_and_later_work():
    assert spend(0, 3, 0) == ([1, 2, 3], [3], 75)
    assert spend(0, 2, 5) == ([2], [5], 0)


def test_no_round_asks_for_less_than_the_one_before():
    for earlier, later in pairwise(ROUNDS):
        assert later != earlier and all(new >= old for old, new in zip(earlier, later, strict=True))
        assert later.duel_games % 2 == 0  # or one side would start more often
