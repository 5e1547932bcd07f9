import numpy as np
import pytest
from scipy import stats

from splash_sim.analysis.statistics.estimates import proportion
from splash_sim.analysis.statistics.fairness import Fairness


def judged(wins, among=1, copies=1):
    winner = np.tile(np.repeat(range(len(wins)), wins), copies)
    blocks = np.tile(np.arange(sum(wins)), copies)
    shares = {f"seat {seat}": proportion(blocks, winner == seat) for seat in range(len(wins))}
    return Fairness(shares, 1 / len(wins), among)


@pytest.mark.parametrize(
    ("wins", "among", "verdict"),
    [
        ((1, 0), 1, "open"),
        ((5, 0), 1, "open"),
        ((7, 0), 1, "unfair"),
        ((7, 0), 5, "open"),
        ((50, 50), 1, "open"),
        ((250, 250), 1, "fair"),
        ((250, 250), 5, "open"),
        ((5200, 4800), 1, "fair"),
        ((1080, 920), 1, "open"),
        ((570, 430), 1, "unfair"),
        ((40, 40, 40, 10), 1, "unfair"),
    ],
)
def test_verdicts(wins, among, verdict):
    assert judged(wins, among).verdict == verdict


def test_the_test_and_the_interval_are_the_exact_ones():
    found, exact = judged((21, 9)), stats.binomtest(21, 30)
    assert found.p_value("seat 0") == pytest.approx(exact.pvalue)
    assert found.interval("seat 0") == pytest.approx(exact.proportion_ci())
    assert found.interval("seat 0", found.p_value("seat 0"))[0] == pytest.approx(0.5)


def test_copies_of_a_game_decide_nothing():
    assert judged((6, 3), copies=50).verdict == "open"


@pytest.mark.parametrize(("games", "among"), [(3, 1), (9, 1), (17, 3), (60, 1), (500, 1), (700, 3)])
def test_a_wrong_verdict_comes_at_most_one_time_in_twenty(games, among):
    verdicts = np.array([judged((wins, games - wins), among).verdict for wins in range(games + 1)])

    def chance(verdict, share):
        return stats.binom.pmf(range(games + 1), games, share)[verdicts == verdict].sum()

    assert among * chance("unfair", 0.5) <= 0.05
    assert among * chance("fair", 0.551) <= 0.05


def test_no_decided_game_leaves_it_open():
    assert Fairness({}, 1).verdict == "open"
