import random
import re
from itertools import combinations
from math import comb

import numpy as np
import pytest

from lighthouse import InputError, Place, load_setup, move_values, play, simulate, solve, start
from lighthouse.rules import ASSUMED_ISLANDS
from lighthouse.solver import induction, policy
from lighthouse.solver.deals import plans_of
from lighthouse.solver.size import level_sizes
from lighthouse.solver.space import Space
from tests.lighthouse import brute_force
from tests.lighthouse.tables import after, random_setup, table

FOUR_ISLANDS = load_setup(islands=ASSUMED_ISLANDS[:4], islands_per_player=2, sea_cards=4)


@pytest.mark.parametrize("name", ["two_islands", "three_islands", "rolled_light"])
def test_reference_values(reference, name):
    path = reference / "lighthouse" / f"{name}.toml"
    expected = float(re.search(r"best play: ([\d.]+)", path.read_text())[1])
    assert solve(path).win_probability == pytest.approx(expected, abs=1e-9)


def test_random_set_ups_match_brute_force():
    rng = random.Random(1)
    setups = [random_setup(rng, islands=2) for _ in range(15)]
    setups += [random_setup(rng, islands=2, supply=None, sea_cards=3) for _ in range(15)]
    dice = [["red", "blue", "green"], ["blue", "yellow", "boat"]]
    setups += [
        random_setup(rng, islands=3, players=3, dice=dice, sea_cards=1, supply=None, bonus_to="anyone")
    ]
    expected = [brute_force.win_probability(setup) for setup in setups]
    assert [solve(setup).win_probability for setup in setups] == pytest.approx(expected, abs=1e-9)
    assert sum(1e-4 < value < 1 - 1e-4 for value in expected) >= 15  # not just sure wins and losses


def test_three_seats_with_the_bonus_to_others_match_brute_force():
    islands = [["red", "blue"], ["red", "blue"], ["blue", "green"]]
    dice = [["red", "blue", "white", "boat"], ["green", "white"]]
    setup = load_setup(
        players=3, islands_per_player=1, islands=islands, dice=dice, sea_cards=0, bonus_to="others"
    )
    assert solve(setup).win_probability == pytest.approx(brute_force.win_probability(setup), rel=1e-9)


def test_a_game_without_choices_matches_the_negative_binomial():
    # No face fits, so each of the 8 disks takes a lap of 2 islands: 16 blanks must come before 6 boats.
    setup = table("", "", dice=[["blank"] * 3 + ["boat"]], sea_cards=5).setup
    expected = np.cumsum([comb(15 + boats, boats) * 0.75**16 * 0.25**boats for boats in range(6)])
    assert solve(setup).by_sea_cards == pytest.approx(expected, abs=1e-12)


def test_without_a_boat_the_game_is_won_unless_it_can_never_end():
    no_boat = table("", "", dice=[["red", "white"]]).setup
    assert solve(no_boat).win_probability == pytest.approx(1)
    assert solve(no_boat.but(supply=1)).win_probability == 0
    # Wally comes home every second turn, so one seat gets every free piece and must give it away.
    assert solve(no_boat.but(dice=[["blank"]], bonus_to="others")).win_probability == 0


def test_fewer_cards_than_the_box_holds_average_over_the_deals():
    box = ASSUMED_ISLANDS[:5]
    setup = load_setup(players=3, islands_per_player=1, islands=box, sea_cards=2)
    each = [solve(setup.but(islands=(box[0], *two))).win_probability for two in combinations(box[1:], 2)]
    assert max(each) - min(each) > 0.01
    assert solve(setup).win_probability == pytest.approx(np.mean(each), abs=1e-12)


def test_threads_and_the_specialised_kernel_change_nothing(monkeypatch):
    plain = solve(FOUR_ISLANDS, threads=1)
    monkeypatch.setattr(induction, "ROWS_PER_TASK", 16)
    monkeypatch.setattr(induction, "MANY_ROWS", 0)
    shares = []
    assert solve(FOUR_ISLANDS, threads=3, progress=lambda done, total: shares.append(done / total)) == plain
    assert shares[-1] == pytest.approx(1)


def test_the_size_is_known_before_the_positions_are_listed():
    rng = random.Random(2)
    for seed in range(20):
        states = list(play(random_setup(rng, islands=4, sea_cards=3), "random", seed=seed).states())
        for state in (states[0], states[min(9, len(states) // 2)]):
            space = Space(state.setup, plans_of(state.setup, state.lighthouses))
            assert level_sizes(space).tolist() == np.diff(space.list_keys()[1]).tolist()


def test_equal_islands_are_interchangeable():
    # 8 states a lighthouse, and 6 lighthouses in any order.
    setup = load_setup(islands=[["red", "blue"]] * 6, islands_per_player=3, sea_cards=0)
    assert solve(setup).states == comb(8 + 6 - 1, 6) * 6


def test_move_values_match_brute_force_in_every_position():
    rng, checked = random.Random(3), 0
    for seed in range(25):
        game = play(random_setup(rng, islands=2, max_turns=1000, supply=None), "random", seed=seed)
        exact = brute_force.Game(game.first.setup, [house.card for house in game.first.lighthouses])
        for state in [state for state in game.states() if state.phase in ("place", "free")][:10]:
            for move, value in move_values(state).items():
                built = [
                    house.disks + ("yellow",) * (house.finished and exact.height == 5)
                    for house in state.lighthouses
                ]
                built[move.island] += (move.colour,)
                held = sorted(state.colours)
                if held:
                    held.remove(move.colour if move.colour in held else "wild")
                expected = exact.placed(
                    tuple(built), state.boat, state.wally, state.seat % exact.seats, tuple(held)
                )
                assert value == pytest.approx(expected, abs=1e-9)
                checked += 1
    assert checked > 100


def test_the_best_move_comes_first():
    # The blue fits two islands, but only on island 2 does it make room for the green.
    built = "red blue red", "green white green white*", "blue green", "red white red white*"
    values = move_values(after(table(*built, boat=8), "blue green"))
    assert list(values) == [Place(2, "blue"), Place(0, "blue")]
    assert values[Place(2, "blue")] > values[Place(0, "blue")]
    with pytest.raises(InputError, match="no choice"):
        move_values(start())


@pytest.mark.parametrize(
    "setup",
    [
        FOUR_ISLANDS,
        FOUR_ISLANDS.but(players=3, islands_per_player=1, sea_cards=3, supply={"red": 2}),
        FOUR_ISLANDS.but(bonus_to="others", light="rolled", islands_per_player=1),
    ],
    ids=["four islands", "deals and supply", "others and rolled light"],
)
def test_optimal_play_reaches_the_exact_value_and_no_strategy_beats_it(setup):
    exact = solve(setup).win_probability
    best = simulate(setup, "optimal", games=40_000)
    # Half as wide again as the 95% interval: three standard errors.
    assert abs(best.win_rate - exact) < 0.75 * (best.ci_high - best.ci_low)
    for strategy in ("random", "selfish", "greedy", "flexible"):
        other = simulate(setup, strategy, games=40_000)
        assert other.win_rate - 0.75 * (other.ci_high - other.ci_low) < exact


def test_tables_are_dropped_to_keep_within_the_memory_limit(monkeypatch):
    monkeypatch.setattr(policy, "_kept", {})
    setup = load_setup(islands_per_player=2, sea_cards=4)
    for fourth in range(3, 8):
        newest = policy.policy_for(setup, (0, 1, 2, fourth), 0.3015)
    assert newest in policy._kept.values()
    assert len(policy._kept) < 5
    assert sum(kept.nbytes for kept in policy._kept.values()) < 0.0015e9


TEN_ISLANDS = {"islands": [[f"c{n}", f"c{n + 1}"] for n in range(10)], "islands_per_player": 5}


@pytest.mark.parametrize(
    ("changes", "memory_gb", "cause"),
    [
        ({}, 1, r"needs about 2\.4\d GB"),
        (TEN_ISLANDS, 4, r"needs about \d+ GB"),
        (TEN_ISLANDS, 1e6, "more than the solver can take"),
        ({"bonus_to": "others"}, 4, "needs about"),
        ({"bonus_to": "others", "players": 3}, 4, "more than the solver can take"),
        ({"islands": [["red", "blue"]] * 30, "islands_per_player": 4}, 4, "deals"),
        ({"mode": "competitive"}, 4, "only the co-operative game"),
        ({"max_turns": 20}, 4, "max_turns"),
    ],
)
def test_what_cannot_be_solved_is_refused_with_a_pointer(changes, memory_gb, cause):
    with pytest.raises(InputError, match=f"{cause}.*`simulate`"):
        solve(load_setup(**changes), memory_gb=memory_gb)


def test_optimal_is_refused_where_its_table_does_not_fit():
    with pytest.raises(InputError, match=r"table of the best moves needs about 6\.1\d GB"):
        simulate(None, "optimal")
