import json

import pytest

import lighthouse
from lighthouse.solver import induction, policy

SETUP = 'game = "lighthouse"\nplayers = 2\n[rules]\nislands_per_player = 1\nsea_cards = 2\n'


@pytest.fixture
def setup(tmp_path):
    (tmp_path / "small.toml").write_text(SETUP)
    return tmp_path / "small.toml"


def printed(cli, *arguments):
    code, out, err = cli("lighthouse", *arguments, "--json")
    assert code == 0, err
    return json.loads(out)


def test_simulate_with_optimal_agrees_with_solve(cli, setup):
    exact = printed(cli, "solve", setup)["win_probability"]
    estimate = printed(cli, "simulate", setup, "--games", 20_000, "--strategies", "optimal")
    assert estimate["ci_low"] < exact < estimate["ci_high"]
    assert (estimate["games"], estimate["format_version"]) == (20_000, 1)


def test_play_tells_the_game_that_the_library_plays(cli):
    flags = "--mode", "competitive", "--players", 3, "--strategies", "greedy:never,random", "--seed", 4
    game = lighthouse.play(
        lighthouse.load_setup(mode="competitive", players=3), ["greedy:never", "random"], seed=4
    )
    shown = printed(cli, "play", *flags)
    assert (shown["winners"], shown["turns"], len(shown["events"])) == (
        [*game.winners],
        game.turns,
        len(game.events),
    )
    assert f"Seat {game.winners[0]} has finished every lighthouse" in cli("lighthouse", "play", *flags)[1]


def test_a_strategy_can_come_from_a_file(cli, setup, tmp_path):
    (tmp_path / "mine.py").write_text(
        "import lighthouse\nclass Last(lighthouse.Strategy):\n"
        "    def choose(self, state, choices, rng):\n        return choices[-1]\n"
    )
    shown = printed(cli, "simulate", setup, "--games", 5, "--strategies", f"{tmp_path}/mine.py:Last,greedy")
    assert [seat["strategy"] for seat in shown["seats"]] == ["Last", "greedy"]


@pytest.mark.parametrize(
    "command",
    [
        ["play"],
        ["simulate", "--games", 100],
        ["solve"],
        ["difficulty", "--games", 100],
        ["handicap", "--games", 100, "--mode", "competitive"],
    ],
)
def test_each_command_saves_a_figure(cli, setup, tmp_path, command):
    printed(cli, *command, setup, "--plot", tmp_path / "figure.png")
    assert (tmp_path / "figure.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["solve", "missing.toml"], "missing.toml: cannot be read"),
        (["solve", "--memory-gb", 1], "`simulate`"),
        (["solve", "--memory-gb", "nan"], "positive number"),
        (["simulate", "--games", 0], "games: should be"),
        (["simulate", "--sea-cards", -1], "sea_cards: should be"),
        (["simulate", "--mode", "competitive", "--strategies", "optimal"], "only the co-operative game"),
        (["play", "--head-start", "1,x"], "head_start, seat 1: should be a whole number"),
        (["solve", "--head-start", "1,2,3"], "a number for each of the 2 seats"),
        (["handicap", "--mode", "coop"], "for the competitive game"),
        (["difficulty", "--threads", 0], "threads: should be"),
        (["play", "--players", 7], "from 2 to 4"),
        (["difficulty", "--players", "2,x"], "from 2 to 4"),
    ],
)
def test_bad_input_exits_2_with_the_cause(cli, arguments, cause):
    code, out, err = cli("lighthouse", *arguments, "--json")
    assert (code, out) == (2, "")
    assert cause in err


@pytest.mark.parametrize("command", ["play", "simulate", "solve", "difficulty", "handicap"])
def test_every_command_takes_the_flags_that_they_share(cli, setup, command):
    mode = "competitive" if command == "handicap" else "coop"
    flags = ["--players", 3, "--mode", mode, "--sea-cards", 1, "--head-start", "0,1,2", "--memory-gb", 2]
    flags += ["--games", 50] * (command not in ("play", "solve"))
    shown = printed(cli, command, setup, *flags, "--threads", 1)
    assert shown["setup"]["rules"].items() >= {"mode": mode, "sea_cards": 1, "head_start": [0, 1, 2]}.items()
    assert printed(cli, command, setup, *flags, "--threads", 3) == shown


@pytest.mark.parametrize("command", ["play", "simulate", "difficulty"])
def test_the_threads_reach_the_solve_of_the_optimal_player(cli, setup, command, monkeypatch):
    asked = []
    monkeypatch.setattr(policy, "_kept", {})
    monkeypatch.setattr(induction, "thread_count", lambda threads: asked.append(threads) or 1)
    printed(
        cli, command, setup, "--strategies", "optimal", "--threads", 5, *["--games", 5] * (command != "play")
    )
    assert set(asked) == {5}


def test_a_likely_slip_is_noted_beside_the_result(cli, setup):
    setup.write_text(SETUP + 'dice = [["red", "boot"]]')
    code, out, err = cli("lighthouse", "solve", setup, "--json")
    assert (code, json.loads(out)["win_probability"]) == (0, pytest.approx(1))
    assert "No die shows the boat" in err
