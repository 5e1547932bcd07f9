import json

import pytest

from splash_sim import stack_odds

QUICK = ("--samples", 2000, "--engine-samples", 0, "--json")


def test_a_stack_gives_the_librarys_odds_by_height(cli):
    code, output, errors = cli("odds", "--stack", "small_cube,plate,stick", "--seed", 3, *QUICK)
    printed = json.loads(output)
    odds = stack_odds("small_cube,plate,stick", samples=2000, engine_samples=0, seed=3)
    assert (code, errors) == (0, "")
    assert printed.items() >= odds.to_dict().items()
    assert [row["height"] for row in printed["by_height"]] == [1, 2, 3]
    assert "the hand 'adult'" in printed["assumed"]


def test_the_next_placement_on_a_tower_file(cli, tmp_path):
    tower = {"pieces": [{"shape": "box", "size": [4, 4, 4], "position": [50, 0, 2]}]}
    (tmp_path / "t.json").write_text(json.dumps(tower))
    flags = "odds", "--tower", tmp_path / "t.json", "--piece", "plate", *QUICK
    best = json.loads(cli(*flags)[1])["p_collapse"]
    lowest = min(json.loads(cli(*flags, "--map")[1])["rows"], key=lambda row: row["p_collapse"])
    assert lowest["p_collapse"] == pytest.approx(best, abs=0.03)
    assert (lowest["x_mm"], lowest["y_mm"]) == pytest.approx((50, 0), abs=0.5)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ((), "give one of"),
        (("--stack", "plate,stik"), "'stick'"),
        (("--stack", "stick:uprigt"), "'upright'"),
        (("--stack", "plate", "--hand", "adlt"), "'adult'"),
        (("--stack", "plate", "--samples", 0), "samples"),
        (("--stack", "plate," * 200 + "plate"), "1 to 200"),
    ],
)
def test_bad_input_exits_2(cli, flags, cause):
    code, _, errors = cli("odds", *flags)
    assert code == 2 and cause in errors
