import json

import pytest

from splash_sim import Judge
from tests.game.scripted import fell_nothing

QUICK = "--strategies", "careful,saboteur", "--hand", "perfect,expert", "--seed", 2


def test_json_is_the_log_and_replays_to_the_same_account(cli, tmp_path):
    code, account, errors = cli("play", *QUICK, "--save", tmp_path / "game.json")
    assert (code, errors) == (0, "")
    assert "Seat 1 (saboteur, expert hand)" in account
    assert account.endswith("Seat 1 wins by collecting Water Drops, after 6 turns and 3 collapses.\n")
    game = json.loads(cli("play", *QUICK, "--json")[1])
    assert game == json.loads((tmp_path / "game.json").read_text())
    assert [game[key] for key in ("winners", "ended_by", "turns", "collapses")] == [[1], "drops", 6, 3]
    assert cli("play", "--replay", tmp_path / "game.json") == (0, account, "")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("--strategies", "carefull"), "did you mean 'careful'"),
        (("--rules", "boxd"), "did you mean 'boxed'"),
        (("--hand", "adlt"), "did you mean 'adult'"),
        (("--physics", "bulet"), "did you mean 'bullet'"),
        (("--players", 9), "2 to 6"),
        (("--check",), "needs --replay"),
        (("--turn", 3), "needs --gif"),
        (("--replay", "missing.json"), "missing.json: cannot be read"),
        (("--replay", "game.json", "--seed", 1), "--seed cannot be combined"),
    ],
)
def test_bad_input_exits_2_with_the_cause(cli, arguments, cause):
    code, output, errors = cli("play", *arguments)
    assert (code, output) == (2, "")
    assert cause in errors


@pytest.mark.parametrize(
    ("text", "cause"), [("", "is empty"), ('{"game": "spl', "not valid JSON"), ("[]", "not the event log")]
)
def test_a_file_that_is_no_log_exits_2(cli, tmp_path, text, cause):
    (tmp_path / "game.json").write_text(text)
    code, _, errors = cli("play", "--replay", tmp_path / "game.json")
    assert code == 2 and f"game.json: {cause}" in errors


def test_a_check_follows_the_account_and_exits_0_when_turns_differ(cli, tmp_path, monkeypatch):
    _, account, _ = cli("play", *QUICK, "--save", tmp_path / "game.json")
    monkeypatch.setattr(Judge, "place", fell_nothing)
    code, output, errors = cli("play", "--replay", tmp_path / "game.json", "--check")
    assert (code, errors) == (0, "")
    assert output.startswith(account) and "3 of 6 turns now go otherwise" in output


@pytest.mark.parametrize("output", [("--save",), ("--overwrite", "--save"), ("--plot",), ("--gif",)])
@pytest.mark.parametrize(
    ("flag", "suffix"),
    [("--pieces", ""), ("--rules", ""), ("--hand", ",adult"), ("--strategies", ":Mine(a=1)")],
)
def test_no_output_replaces_an_input(cli, tmp_path, output, flag, suffix):
    (file := tmp_path / "mine.svg").write_text("my work")
    code, _, errors = cli("play", flag, f"{file}{suffix}", *output, file)
    assert (code, file.read_text()) == (2, "my work") and "is also an input" in errors


def test_only_overwrite_replaces_another_file_or_the_log_being_replayed(cli, tmp_path):
    (file := tmp_path / "notes.json").write_text("my work")
    assert cli("play", *QUICK, "--save", file)[0] == 2 and file.read_text() == "my work"
    assert cli("play", *QUICK, "--save", file, "--overwrite")[0] == 0
    assert cli("play", "--replay", file, "--save", file)[0] == 2
    assert cli("play", "--replay", file, "--save", file, "--overwrite")[0] == 0


def test_no_output_replaces_a_mesh_of_the_piece_set(cli, tmp_path):
    cli("pieces", "boxed", "--export", tmp_path)
    (tmp_path / "one.toml").write_text('[[pieces]]\nname = "stick"\nfile = "stick.stl"\ncount = 4\n')
    code, _, errors = cli(
        "play", "--pieces", tmp_path / "one.toml", "--save", tmp_path / "stick.stl", "--overwrite"
    )
    assert code == 2 and "is also an input" in errors
