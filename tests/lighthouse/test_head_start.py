import random

import pytest
from matplotlib.figure import Figure

import splash_sim
from lighthouse import InputError, handicap, load_setup, play, simulate, solve, start
from tests.lighthouse import brute_force
from tests.lighthouse.tables import ISLANDS, random_setup, stacks
from tests.lighthouse.test_batch import BUILDERS, assert_same_games

RED, GREEN = "red blue red blue", "green white green white"
# One disk a turn and no boat, so the first seat always wins unless the second has less to build.
SPRINT = load_setup(mode="competitive", islands=ISLANDS, islands_per_player=1, dice=[["wild"]])


def with_random_head_start(rng, setup):
    if setup.cooperative and rng.random() < 0.5:
        return setup.but(head_start=rng.randint(1, setup.most_disks))
    by_seat = [rng.randint(0, setup.most_disks_a_seat) for _ in range(setup.players)]
    by_seat[0] -= sum(by_seat) > setup.most_disks
    return setup.but(head_start=by_seat)


@pytest.mark.parametrize(
    ("options", "built"),
    [
        ({"head_start": 1}, ["red", "", "", ""]),
        ({"head_start": 10}, [RED + "*", GREEN + "*", "blue green", ""]),
        ({"head_start": [1, 5]}, ["red", "", "blue green blue green*", "white"]),
        ({"head_start": [0, 3], "mode": "competitive"}, ["", "", "blue green blue", ""]),
        ({"head_start": 5, "light": "rolled"}, [RED, "green", "", ""]),
        ({"head_start": 5, "supply": {"red": 1}}, ["red blue", "green", "", ""]),
    ],
)
def test_the_disks_fill_one_island_before_the_next(options, built):
    state = start(load_setup(islands=ISLANDS, islands_per_player=2, **options), cards=range(4))
    assert stacks(state) == built
    assert (state.phase, state.seat, state.turns, state.boat, state.wally) == ("roll", 0, 0, 0, 0)


def test_a_game_places_only_the_disks_that_are_left_and_replays():
    game = next(game for seed in range(20) if (game := play(load_setup(head_start=8), seed=seed)).winners)
    assert game.to_frame().kind.isin(["place", "free"]).sum() == 24
    assert list(game.states())[-1] == game.last
    assert game.plot(Figure().add_subplot()).lines[0].get_ydata()[0] == 8 / 32
    assert play(game.to_dict()["setup"], seed=game.seed).events == game.events


def test_the_readable_and_the_compiled_engine_play_the_same_games():
    rng, robbed = random.Random(6), 0
    for _ in range(60):
        players, mode = rng.randint(2, 4), rng.choice(["coop", "competitive"])
        setup = random_setup(
            rng, islands=players * rng.randint(1, 2), players=players, mode=mode, max_turns=40
        )
        if rng.random() < 0.3:
            setup = setup.but(supply=rng.randint(0, 3))
        games = assert_same_games(with_random_head_start(rng, setup), rng.choice(BUILDERS), [1, 2, 3])
        robbed += any(event.kind == "rob" for game in games for event in game.events)
    assert robbed > 5
    for _ in range(6):
        setup = random_setup(rng, islands=3, players=3, sea_cards=3, supply=None)
        assert_same_games(with_random_head_start(rng, setup), "optimal", list(range(6)))


def test_the_solver_matches_brute_force():
    rng = random.Random(7)
    setups = [with_random_head_start(rng, random_setup(rng, islands=2)) for _ in range(25)]
    # Two islands a seat, with one pair of colours listed both ways round.
    islands = [["red", "blue"], ["blue", "red"], ["green", "red"], ["blue", "green"]]
    dice = [["red", "blue", "white", "boat"], ["red", "green"]]
    four = load_setup(islands=islands, dice=dice, islands_per_player=2, sea_cards=1)
    setups += [four.but(head_start=11), four.but(head_start=[7, 5], bonus_to="others")]
    setups += [four.but(players=3, islands_per_player=1, head_start=[3, 1, 3])]
    expected = [brute_force.win_probability(setup) for setup in setups]
    assert [solve(setup).win_probability for setup in setups] == pytest.approx(expected, abs=1e-9)
    assert sum(1e-4 < value < 1 - 1e-4 for value in expected) >= 15


@pytest.mark.parametrize("options", [{"head_start": 5}, {"head_start": [1, 6], "bonus_to": "others"}])
def test_optimal_play_reaches_the_exact_value(options):
    setup = load_setup(islands=ISLANDS, islands_per_player=2, sea_cards=2, **options)
    best = simulate(setup, "optimal", games=40_000)
    assert abs(best.win_rate - solve(setup).win_probability) < 0.75 * (best.ci_high - best.ci_low)


def test_a_handicap_evens_two_seats_on_fresh_games():
    found = handicap(games=20_000)
    assert found.head_start == [3, 4] and "head_start = [3, 4]" in str(found)
    assert found.before.ci_low > 0.525 and found.after.win_rate == pytest.approx(0.5, abs=0.015)
    assert found.before.seed == found.after.seed != 0
    assert found.to_frame().win_rate.tolist()[::2] == [found.before.win_rate, found.after.win_rate]


@pytest.mark.parametrize(
    "setup", [SPRINT, SPRINT.but(supply=0, max_turns=5)], ids=["overshoots", "no winner"]
)
def test_no_handicap_is_offered_where_none_helps(setup):
    found = handicap(setup, games=200)
    assert found.to_dict()["head_start"] is None and "No head start" in str(found)


def sprint_study(**keys):
    return {"game": "lighthouse", "games": 20, "rules": SPRINT.to_dict()["rules"], **keys}


@pytest.mark.parametrize(
    "sweep", [{"rules.head_start": [0, [0, 1]]}, {"rules.head_start.0": [0], "rules.Head-Start.1": [0, 1]}]
)
def test_a_study_sweeps_stores_replays_and_extends_it(tmp_path, sweep):
    splash_sim.sweep(sprint_study(sweep=sweep), tmp_path, workers=1)
    splash_sim.sweep(sprint_study(sweep=sweep, games=40), tmp_path, workers=1)
    games = splash_sim.load(tmp_path).games
    assert games["winners"].tolist() == ["0"] * 40 + ["1"] * 40
    assert splash_sim.replay(tmp_path, cell=1, game=0).first.pieces_to_go(1) == 3


def test_a_folder_refuses_another_head_start(tmp_path):
    splash_sim.sweep(sprint_study(), tmp_path, workers=1)
    with pytest.raises(InputError, match=r"different study.*head_start"):
        splash_sim.sweep(sprint_study(rules=SPRINT.but(head_start=[0, 1]).rules), tmp_path, workers=1)


def test_a_seats_entry_leaves_the_others_and_must_exist():
    study = {"game": "lighthouse", "games": 1, "rules": {"head_start": 18}}
    results = splash_sim.sweep(study | {"sweep": {"rules.head_start.0": [1]}}, workers=1)
    assert results.cells["settings"][0]["setup"]["head_start"] == [1, 2]
    with pytest.raises(InputError, match="has no seat '2'; the seats are 0 to 1"):
        splash_sim.sweep(study | {"sweep": {"rules.head_start.2": [1]}}, workers=1)


def test_the_tuner_finds_a_seats_entry(tmp_path):
    pytest.importorskip("optuna")
    search = {"ranges": {"rules.head_start.1": {"low": 2, "high": 5}}, "targets": {"equal_seats": True}}
    rules = {"mode": "competitive", "head_start": [3, 0]}
    problem = {"game": "lighthouse", "games": 4000, "rules": rules, "tune": search | {"confirm_games": 4000}}
    tuning = splash_sim.tune(problem, tmp_path, workers=1)
    assert tuning.design == {"rules.head_start.1": 4} and tuning.confirmed
    tuned = splash_sim.sweep(splash_sim.load_study(tuning.study_file).with_changes({"games": 1}), workers=1)
    assert tuned.cells["settings"][0]["setup"]["head_start"] == [3, 4]
