import random

import pytest

from lighthouse import (
    InputError,
    Place,
    Rob,
    Spare,
    Strategy,
    legal_choices,
    load_setup,
    make_strategy,
    play,
    simulate,
)
from lighthouse.chance import Draws
from splash_sim.core.errors import RunError
from tests.lighthouse.tables import after, random_setup, table


def picks(name, state):
    return {make_strategy(name).choose(state, legal_choices(state), Draws(seed, 0)) for seed in range(40)}


def test_what_each_builder_prefers():
    state = after(table("", "green white", "blue", "white red white"), "red green")
    assert picks("random", state) == set(legal_choices(state))
    assert picks("selfish", state) == {Place(0, "red"), Place(1, "green")}
    assert picks("greedy", state) == {Place(3, "red")}
    # Green on island 1 is the only move that makes white fit.
    assert picks("flexible", state) == {Place(1, "green")}


@pytest.mark.parametrize(
    ("policy", "expected"),
    [("leader", {Rob(3)}), ("tallest", {Rob(5)}), ("random", {Rob(2), Rob(3), Rob(5)}), ("never", {Spare()})],
)
def test_whom_each_robbing_policy_robs(policy, expected):
    # Seat 1 has five disks and seat 2 has four, all on one island.
    built = "red", "", "red blue", "red blue red", "", "red blue red blue"
    state = table(
        *built, players=3, mode="competitive", islands=[["red", "blue"]] * 6, light="rolled", boat=3
    )
    assert picks(f"greedy:{policy}", after(state, "boat boat")) == expected


def test_names_are_read_forgivingly_and_round_trip():
    assert (
        make_strategy(" Greedy : NEVER ").name == make_strategy("greedy", rob="never").name == "greedy:never"
    )
    assert make_strategy("greedy:leader").name == "greedy"


@pytest.mark.parametrize(
    ("strategies", "cause"),
    [
        ("gredy", "did you mean 'greedy'"),
        ("greedy:nevr", "did you mean 'never'"),
        ("optimal:never", "unknown parameter 'rob'"),
        ("random,random,random", "give 1 to 2"),
        ([], "give 1 to 2"),
        ([len], "not the name of a strategy"),
    ],
)
def test_bad_strategies_are_refused(strategies, cause):
    with pytest.raises(InputError, match=cause):
        play(None, strategies)


def test_an_illegal_choice_is_reported_with_its_seed():
    class Cheat(Strategy):
        def choose(self, state, choices, rng):
            return Place(0, "gold")

    with pytest.raises(RunError, match=r"Cheat in seat 1 .* seed 12: .* not a legal choice"):
        play(None, ["random", Cheat], seed=12)


def test_what_a_strategy_remembers_does_not_reach_the_next_game():
    class Counting(Strategy):
        calls = 0

        def choose(self, state, choices, rng):
            self.calls += 1
            return choices[self.calls % len(choices)]

    player = Counting()
    assert play(None, player, seed=1).events == play(None, player, seed=1).events


def test_strategies_see_the_same_dice():
    first, second = (
        [e.faces for e in play(None, name, seed=5).events if e.faces] for name in ("random", "greedy")
    )
    assert first[:15] == second[:15]


def test_random_games_keep_the_invariants_and_replay_from_their_log():
    rng = random.Random(6)
    for seed in range(40):
        setup = random_setup(rng, islands=4, mode=rng.choice(["coop", "competitive"]), max_turns=80)
        game = play(setup, "random", seed=seed)
        *_, last = states = list(game.states())
        assert last == game.last
        for state in states:
            disks = [disk for house in state.lighthouses for disk in house.disks]
            assert all(disks.count(colour) <= most for colour, most in setup.rules.disk_limits.items())
            assert all(
                house.disks
                in [(pair * 2)[: len(house.disks)] for pair in (house.colours, house.colours[::-1])]
                for house in state.lighthouses
            )
        gained = sum({"place": 1, "free": 1, "rob": -1}.get(event.kind, 0) for event in game.events)
        assert gained == game.first.pieces_to_go() - last.pieces_to_go()


def test_robbing_pays():
    setup = load_setup(mode="competitive")
    robber, peaceful = (
        simulate(setup, [name, "greedy"], games=20_000) for name in ("greedy", "greedy:never")
    )
    assert robber.ci_low > peaceful.ci_high
