import json
from functools import partial

import pytest

from experiments.children_towers import CUBES
from splash_sim import InputError, load_hand, stack_heights
from splash_sim.analysis.calibration import fit as fitting
from splash_sim.analysis.calibration.passes import Count, read_passes
from splash_sim.core.intervals import wilson
from splash_sim.plots import style

calibrate = partial(fitting.calibrate, pieces=CUBES, engine_samples=0)  # as the towers below are by statics


def sheet(tmp_path, *lines):
    (tmp_path / "passes.csv").write_text("\n".join(lines), encoding="utf-8")
    return tmp_path / "passes.csv"


def best_of_three(age, people):
    heights = stack_heights("cube", hand={"age": age}, pieces=CUBES, samples=3 * people, seed=77, limit=8)
    return heights.reshape(people, 3).max(axis=1)


def rows(age, best):
    return [f"{age},{height},{(best >= height).sum()},{len(best)}" for height in (4, 6, 8)]


def test_each_age_is_recovered_drawn_and_saved(tmp_path):
    lines = [line for age in (2, 3) for line in rows(age, best_of_three(age, 2000))]
    path = sheet(tmp_path, "age,cubes,passed,tested", *lines)
    found = calibrate(path, tries=3)
    for fit, age in zip(found.players, (2, 3), strict=True):
        assert fit.hand.aim_sd_mm == pytest.approx(load_hand({"age": age}).aim_sd_mm, rel=0.03)
    assert found.overall.misfit_p < 0.01  # no one hand is of both ages
    assert found.to_frame()["people"].tolist() == [4000, 2000, 2000]
    assert [load_hand(file) for file in found.save(tmp_path / "ours.toml")[1:]] == [
        fit.hand for fit in found.players
    ]
    with style.offscreen():
        assert len(found.plot().get_legend().get_texts()) == 2
    once = calibrate(path)
    assert once.players[0].ci_high < found.players[0].ci_low and "one try" in once.notes[0]


@pytest.mark.parametrize("people", [10, 50])
def test_the_interval_covers_at_its_stated_rate(tmp_path, people):
    true, covered = load_hand("child(age=2)").aim_sd_mm, []
    for best in best_of_three(2, 300 * people).reshape(-1, people):
        found = calibrate(sheet(tmp_path, "age,cubes,passed,tested", *rows(2, best)), tries=3)
        covered.append(found.ci_low <= true <= found.ci_high)
    low, high = wilson(sum(covered), len(covered), 0.999)
    assert low < 0.95 < high


@pytest.mark.parametrize(
    "lines",
    [
        ["age_months,cubes,passed,tested,tries", "30,6,7,10,3"],
        [
            "Class 2",
            "Age (years);Height;Passed;Failed;Attempts",
            "2,5;6 cubes;7;3;3",
            "2,5;8;;;",
            "Total;;7;3;",
        ],
        ["Blocks\tN\tPass\tAge\tTries", "6\t10\t7\t30 months\t3", "8\t0\t0\t30 months\t3"],
    ],
)
def test_typed_sheets(tmp_path, lines):
    assert read_passes(sheet(tmp_path, *lines), None).counts == (Count(6, 7, 10, 3, 2.5),)


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (["cubes,passed", "4,7"], "none headed 'tested'"),
        (["passed,tested", "4,7"], "none headed 'height'"),
        (["height (mm),passed,tested", "40,4,7"], "gives height in mm"),
        (["cubes,passed (%),tested", "4,40,70"], "should count people"),
        (["cubes,passed,tested", "4,11,10"], "line 2: 11 passed, of only 10"),
        (["cubes,passed,tested", "4,0.7,10"], "line 2: passed: should be a whole number"),
        (["cubes,passed,tested", "4,,10"], "line 2: passed: is empty"),
        (["cubes,passed,failed,tested", "4,5,4,10"], "not the 10 tested"),
        (["age,cubes,passed,tested", "3 weeks,4,5,10"], "line 2: age: should be a number of years"),
        (["cubes,passed,tested", "4,1,2"], "counts 2 people"),
        (["cubes,passed,tested", "4,10,10"], "everyone passed"),
        (["cubes,passed,tested", "4,0,10"], "nobody passed"),
    ],
)
def test_unclear_counts_are_refused(tmp_path, lines, cause):
    with pytest.raises(InputError, match=f"passes.csv: .*{cause}"):
        calibrate(sheet(tmp_path, *lines), samples=200)


def test_heights_are_still_heights(tmp_path):
    path = sheet(tmp_path, "height,passed", *(f"{height},yes" for height in (5, 3, 6, 4, 7)))
    assert calibrate(path, samples=200).to_dict()["towers"] == 5
    with pytest.raises(InputError, match="tries: goes with"):
        calibrate(path, tries=3)


def test_the_command_takes_tries(tmp_path, cli):
    path = sheet(tmp_path, "height,passed,tested", "4,15,20", "6,6,20")
    code, out, _ = cli("calibrate", path, "--tries", 3, "--engine-samples", 0, "--json")
    fields = json.loads(out)
    assert (code, fields["people"]) == (0, 20)
    assert fields["aim_sd_mm"] == fitting.calibrate(path, tries=3, engine_samples=0).aim_sd_mm
    assert "boxed pieces" in fields["notes"][0]
