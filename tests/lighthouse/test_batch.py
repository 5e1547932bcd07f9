import random

import numpy as np
import pytest
from scipy.stats import binomtest

from lighthouse import InputError, load_setup, play, play_games, simulate
from lighthouse.strategies import ROBBERS, Greedy
from tests.lighthouse.tables import random_setup, table

BUILDERS = ["random", "selfish", "greedy", "flexible"]


def assert_same_games(setup, strategies, seeds):
    outcomes = play_games(setup, strategies, seeds)
    winners = [tuple(np.flatnonzero(row)) for row in outcomes.won]
    games = [play(setup, strategies, seed=seed) for seed in seeds]
    expected = [(game.winners, game.ended_by, game.turns) for game in games]
    assert list(zip(winners, outcomes.ended_by, outcomes.turns, strict=True)) == expected
    return games


@pytest.mark.parametrize("mode", ["coop", "competitive"])
@pytest.mark.parametrize("players", [2, 3, 4])
def test_the_default_game_is_the_same_on_both_paths(mode, players):
    for strategy in BUILDERS:
        assert_same_games(load_setup(mode=mode, players=players), strategy, [*range(8), 2**63 - 1])


def test_every_option_and_strategy_plays_the_same_on_both_paths():
    rng, endings, kinds = random.Random(4), set(), set()
    for _ in range(120):
        players, mode = rng.randint(2, 4), rng.choice(["coop", "competitive"])
        islands = players * rng.randint(1, 2)
        setup = random_setup(rng, islands=islands, players=players, faces=6, mode=mode, max_turns=60)
        strategies = [f"{rng.choice(BUILDERS)}:{rng.choice(ROBBERS)}" for _ in range(players)]
        for game in assert_same_games(setup, strategies, [rng.getrandbits(63) for _ in range(4)]):
            endings.add(game.ended_by)
            kinds.update(event.kind for event in game.events)
    assert endings == {"lighthouses", "boat", "unfinished"}
    assert {"rob", "spare", "free", "boat_back"} <= kinds


def test_optimal_plays_the_same_on_both_paths():
    rng = random.Random(5)
    for players in [2, 3, 2, 3, 2, 3, 2, 3]:
        setup = random_setup(rng, islands=6 - players, players=players, faces=6, sea_cards=4, supply=None)
        assert_same_games(setup, ["optimal", rng.choice(["optimal", "greedy"])], list(range(8)))
    assert_same_games(table("", "", supply={"red": 2}).setup, "optimal", list(range(20)))


def test_a_game_depends_on_its_seed_alone():
    seeds = np.arange(500)
    forwards, backwards = (play_games(None, "random", order) for order in (seeds, seeds[::-1]))
    assert forwards.turns.tolist() == backwards.turns[::-1].tolist()
    assert len(set(forwards.turns)) > 5


def test_a_subclass_of_a_built_in_strategy_is_really_asked():
    class Lowest(Greedy):
        def score(self, state, place):
            return -super().score(state, place)

    seeds = list(range(12))
    games = assert_same_games(None, Lowest, seeds)
    assert [game.turns for game in games] != play_games(None, Greedy, seeds).turns.tolist()


@pytest.mark.parametrize("strategy", ["random", "optimal"])
def test_no_seeds_give_no_games(strategy):
    assert play_games(table("", "").setup, strategy, []).won.shape == (0, 2)


@pytest.mark.parametrize("seeds", [[-1], [0.5], [[1]], [2**63], 3])
def test_bad_seeds_are_refused(seeds):
    with pytest.raises(InputError, match="seeds"):
        play_games(None, "random", seeds)


def test_a_simulation_does_not_depend_on_the_threads():
    setup = load_setup(mode="competitive", players=3)
    done = []
    one = simulate(setup, games=50_001, seed=7, threads=1)
    assert (
        simulate(setup, games=50_001, seed=7, threads=3, progress=lambda now, _: done.append(now)).to_dict()
        == one.to_dict()
    )
    assert sum(one.wins) == one.games == done[-1] == 50_001
    assert simulate(setup, games=50_001, seed=8).wins != one.wins


def test_the_interval_is_wilsons():
    result = simulate(games=300)
    assert (result.ci_low, result.ci_high) == pytest.approx(
        binomtest(result.wins[0], 300).proportion_ci(method="wilson")
    )


def test_the_mean_length_matches_the_wait_for_the_boat():
    # Nothing can be built, so a game lasts until the 9th boat, which comes on 11 rolls in 36.
    mean, low, high = simulate(load_setup(supply=0), games=20_000).mean_turns
    chance = 11 / 36
    error = (9 * (1 - chance) / chance**2 / 20_000) ** 0.5
    assert mean == pytest.approx(9 / chance, abs=3 * error)
    assert high - low == pytest.approx(2 * 1.96 * error, rel=0.05)


@pytest.mark.parametrize(
    "changes", [{"dice": [["red", "blue"]], "supply": 1}, {"dice": [["boat"]], "mode": "competitive"}]
)
def test_a_game_that_can_never_end_is_recorded_as_unfinished(changes):
    result = simulate(load_setup(**changes), games=50)
    assert (result.ended_by["unfinished"], sum(result.wins)) == (50, 0)
    assert "50 games were unfinished" in str(result)
