import json

import pytest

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
