import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from splash_sim.analysis.statistics.estimates import mean, proportion
from splash_sim.analysis.statistics.strategies import solve_mix
from splash_sim.study.win_rates import count_outcomes, win_rates

BLOCKS = np.arange(400)


def test_a_mean_has_students_interval():
    values = np.random.default_rng(0).normal(20, 5, 400)
    assert mean(BLOCKS, values).interval() == pytest.approx(
        stats.ttest_1samp(values, 0).confidence_interval(), abs=1e-3
    )


def test_independent_trials_have_wilsons_interval():
    expected = stats.binomtest(100, 400).proportion_ci(method="wilson")
    assert proportion(BLOCKS, BLOCKS < 100).interval() == pytest.approx(expected)


def test_copies_of_a_game_add_no_precision():
    once = proportion(BLOCKS, BLOCKS < 100)
    ten_times = proportion(np.tile(BLOCKS, 10), np.tile(BLOCKS < 100, 10))
    assert ten_times.games == 400
    assert ten_times.interval() == pytest.approx(once.interval(), abs=5e-4)


def test_a_difference_in_shared_blocks_is_the_paired_t_test():
    rng = np.random.default_rng(1)
    before = rng.normal(0, 50, 400)
    after = before + rng.normal(0.3, 3, 400)
    paired = mean(BLOCKS, after) - mean(BLOCKS, before)
    assert paired.p_value() == pytest.approx(stats.ttest_rel(after, before).pvalue, rel=0.01)
    apart = mean(BLOCKS + 400, after) - mean(BLOCKS, before)
    assert apart.p_value() == pytest.approx(stats.ttest_ind(after, before).pvalue, rel=0.01)


def test_no_event_still_leaves_room_for_one():
    never = proportion(BLOCKS[:30], np.zeros(30))
    assert never.interval()[0] == 0
    assert never.interval()[1] > stats.binomtest(0, 30).proportion_ci(0.9).high
    assert (never - never).interval()[1] > 0.05


def test_a_change_in_a_chance_stays_within_a_hundred_points():
    nearly_all, none = proportion(BLOCKS, BLOCKS > 0), proportion(BLOCKS, np.zeros(400))
    assert (none - nearly_all).interval()[0] == -1
    assert (nearly_all - none).interval() == pytest.approx((0.99, 1), abs=1e-3)
    assert (mean(BLOCKS, BLOCKS > 0) - mean(BLOCKS, np.zeros(400))).interval()[1] > 1


def test_a_few_games_are_not_tested():
    assert math.isnan(proportion(BLOCKS[:5], np.ones(5)).p_value(0.5))
    assert mean([0], [3.0]).interval() == (-math.inf, math.inf)


def test_weighted_rock_paper_scissors():
    edges = np.array([[0, 0.1, -0.2], [-0.1, 0, 0.3], [0.2, -0.3, 0]])
    np.testing.assert_allclose(solve_mix(edges), np.array([0.3, 0.2, 0.1]) / 0.6)


@given(st.integers(2, 7), st.integers(0, 1000))
def test_no_strategy_beats_the_mix(size, seed):
    drawn = np.random.default_rng(seed).uniform(-1, 1, (size, size))
    edges = drawn - drawn.T
    mix = solve_mix(edges)
    assert mix.sum() == pytest.approx(1)
    assert mix.min() >= -1e-9
    assert (edges @ mix).max() <= 1e-7


@pytest.mark.parametrize(
    ("seatings", "winners", "is_exact"),
    [
        (["a|a", "a|a"], ["0", "1"], True),
        (["a|a|a|a"] * 2, ["0|2", "1|3"], True),
        (["a|a", "a|a"], ["0", ""], False),
        (["a|a", "a|b"], ["0", "0"], False),
        (["a|a", "a|a"], ["0|1", "0|1"], False),  # together against the game, which might have won
    ],
)
def test_a_strategy_that_meets_only_itself_has_no_interval(seatings, winners, is_exact):
    rate = win_rates(pd.DataFrame({"cell": 0, "seating": seatings, "winners": winners})).iloc[0]
    assert (rate["ci_low"] == rate["win_rate"] == rate["ci_high"]) == is_exact


def test_win_rates_are_per_seat_held():
    games = pd.DataFrame(
        {"cell": 0, "seating": ["a|a|b", "a|b|a", "b|a|a", "a|a|b"], "winners": ["0", "1", "0", ""]}
    )
    assert win_rates(games)["win_rate"].tolist() == [1 / 8, 2 / 4]
    assert win_rates(count_outcomes(games), "seat")["win_rate"].tolist() == [2 / 4, 1 / 4, 0]
