from collections import Counter
from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from splash_sim.study.schedule import chunks, game_seeds, round_length, seating_cycle


def test_seeds_are_distinct_and_survive_a_spreadsheet():
    seeds = np.concatenate([game_seeds(study, np.arange(100_000)) for study in (0, 1, 2**70)])
    assert len(np.unique(seeds)) == len(seeds)
    assert seeds.min() >= 10**14 and seeds.max() < 10**15


def test_a_seed_depends_on_its_game_alone():
    assert game_seeds(7, np.array([41]))[0] == game_seeds(7, np.arange(100))[41]


def test_seeds_do_not_follow_the_seating():
    games = np.arange(60_000)
    table = np.zeros((6, 6))
    np.add.at(table, (games % 6, game_seeds(1, games) % 6), 1)
    assert stats.chi2_contingency(table).pvalue > 0.001


@pytest.mark.parametrize("matchups", ["rotate", "all"])
@pytest.mark.parametrize("players", range(2, 7))
def test_every_round_gives_each_strategy_each_seat_equally(players, matchups):
    for strategies in range(1, 10):
        length = round_length(strategies, matchups)
        rounds = seating_cycle(strategies, players, matchups).reshape(-1, length, players)
        for strategy in range(strategies):
            assert ((rounds == strategy).sum(axis=1) == length // strategies).all()


@pytest.mark.parametrize(("strategies", "players"), [(3, 3), (4, 4), (5, 3), (3, 4), (4, 2)])
def test_no_strategy_follows_one_neighbour_more_than_another(strategies, players):
    cycle = seating_cycle(strategies, players, "rotate").tolist()
    follows = Counter(pair for seats in cycle for pair in pairwise(seats) if pair[0] != pair[1])
    assert len(follows) == strategies * (strategies - 1)
    assert len(set(follows.values())) == 1


def test_all_matchups_are_every_pair_alone_at_the_table():
    tables = Counter(frozenset(seats) for seats in seating_cycle(4, 3, "all").tolist())
    assert set(tables) == set(map(frozenset, combinations(range(4), 2)))
    assert len(set(tables.values())) == 1


@given(st.integers(1, 5_000), st.integers(0, 5_000), st.integers(1, 200))
def test_chunks_tile_a_cell_and_more_games_keep_their_boundaries(games, more, length):
    few, many = (list(chunks(0, count, (4, 100), length)) for count in (games, games + more))
    assert [game for chunk in few for game in range(chunk.start, chunk.stop)] == list(range(games))
    assert few[:-1] == many[: len(few) - 1]
    assert max(chunk.size for chunk in many) <= 100
