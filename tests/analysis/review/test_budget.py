"""The clock decides how many rounds are played, and nothing else."""

from dataclasses import dataclass

from splash_sim.analysis.review.budget import Budget


@dataclass
class Clock:
    now: float = 0.0

    def __call__(self):
        return self.now


def spend(minutes, rounds, *lengths, stored=0):
    """Each agenda has that many rounds of 25 s."""
    clock, answers, shown = Clock(), [], []
    budget = Budget(minutes, rounds, clock)

    def agenda(length):
        for number in range(1, length + 1):
            for _ in range(2):
                clock.now += 12.5
                budget.tick()
            yield number

    budget.spend(list(map(agenda, lengths)), stored, answers.append, lambda *told: shown.append(told[0]))
    assert shown == sorted(shown) and shown[-1] == 100
    return answers, clock.now, shown


def test_it_answers_after_each_round_and_stops_within_one():
    answers, seconds, shown = spend(1, None, 9)
    assert (answers, seconds) == ([[1], [2]], 62.5)
    assert sorted(set(shown)) == [0, 20, 41, 62, 83, 99, 100]


def test_the_first_round_and_the_stored_ones_are_finished_with_no_time():
    assert spend(0, None, 9)[:2] == ([[1]], 25)
    assert spend(0, None, 9, stored=3)[0] == [[3]]


def test_two_sets_are_kept_level_until_one_has_no_more_to_do():
    assert spend(1.3, None, 9, 9)[0] == [[1, 1]]
    assert spend(9, None, 1, 3)[0] == [[1, 1], [1, 2], [1, 3]]


def test_rounds_ignore_the_clock_and_later_work():
    assert spend(0, 3, 9)[:2] == ([[1], [2], [3]], 75)
    assert spend(0, 2, 9, stored=5)[0] == [[2]]
