import json

import pytest
from scipy.stats import norm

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


def test_versus_pairs_the_same_question_with_a_change(cli, tmp_path):
    tower = {"pieces": [{"shape": "box", "size": [10, 10, 4], "position": [0, 0, 2]}]}
    (tmp_path / "t.json").write_text(json.dumps(tower))
    flags = "odds", "--tower", tmp_path / "t.json", "--piece", "plate", "--hand", "perfect(aim_sd_mm=2)"
    printed = json.loads(cli(*flags, "--at", "0,0", "--versus", "at=5,0", "--rules", "boxed", *QUICK)[1])
    inside = 2 * norm.cdf(2.5) - 1
    assert printed["difference"]["ci_low"] < inside**2 - inside / 2 < printed["difference"]["ci_high"]
    assert printed["versus"]["p_collapse"] - printed["p_collapse"] == printed["difference"]["difference"]
    assert printed["rules"]["preset"] == "boxed"


def test_several_hands_are_each_set_against_the_first(cli):
    output = cli("odds", "--stack", "small_cube,plate", "--hands", "expert,child", *QUICK[:-1])[1]
    assert "child less expert: +" in output


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ((), "give one of"),
        (("--stack", "plate,stik"), "'stick'"),
        (("--stack", "stick:uprigt"), "'upright'"),
        (("--stack", "plate", "--hand", "adlt"), "'adult'"),
        (("--stack", "plate", "--samples", 0), "samples"),
        (("--stack", "plate", "--rules", "boxd"), "'boxed'"),
        (("--stack", "plate", "--versus", "child"), "hand=child"),
        (("--stack", "plate", "--versus", "hnad=child"), "'hand'"),
        (("--stack", "plate", "--versus", "at=1,2"), "--at goes with --tower"),
        (("--matrix", "--versus", "hand=child"), "two single chances"),
        (("--stack", "plate," * 200 + "plate"), "1 to 200"),
    ],
)
def test_bad_input_exits_2(cli, flags, cause):
    code, _, errors = cli("odds", *flags)
    assert code == 2 and cause in errors
