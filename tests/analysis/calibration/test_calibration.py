import json
from functools import partial

import numpy as np
import openpyxl
import pytest

from splash_sim.analysis.calibration import fit as fitting
from splash_sim.analysis.calibration import model
from splash_sim.analysis.calibration.heights import read_heights
from splash_sim.analysis.calibration.model import scaled_hand
from splash_sim.core.errors import InputError
from splash_sim.core.intervals import wilson
from splash_sim.core.progress import Cancelled
from splash_sim.hands.hand import PRESETS, load_hand
from splash_sim.odds.estimators import stack_heights, stack_odds
from splash_sim.pieces.io.piece_files import load_pieces
from splash_sim.plots import style
from splash_sim.plots.calibration import plot_calibration
from splash_sim.study.spec.definition import load_study
from splash_sim.study.spec.grid import build_cells

STACK = fitting.usual_stack(load_pieces())
calibrate = partial(fitting.calibrate, engine_samples=0)  # as the heights below are by statics


def heights_of(aim_sd_mm, towers, limit=60):
    hand = scaled_hand(PRESETS["adult"], aim_sd_mm)
    return stack_heights(STACK, hand=hand, samples=towers, seed=77, limit=limit)


def sheet(tmp_path, *lines):
    (tmp_path / "towers.csv").write_text("\n".join(map(str, lines)), encoding="utf-8")
    return tmp_path / "towers.csv"


def two_players(tmp_path):
    rows = [
        f"{name},{height}" for name, aim in (("Ana", 0.8), ("../$x^$", 2.0)) for height in heights_of(aim, 20)
    ]
    return sheet(tmp_path, "player,height", *rows, "Kim,4")


@pytest.mark.parametrize("aim_sd_mm", [0.7, 1.3, 2.5])
def test_a_known_hand_is_recovered(aim_sd_mm):
    found = calibrate(heights_of(aim_sd_mm, 1500))
    assert found.aim_sd_mm == pytest.approx(aim_sd_mm, rel=0.04)
    assert found.ci_high / found.ci_low < 1.08
    assert found.overall.misfit_p > 0.01


@pytest.mark.parametrize("towers", [8, 30])
def test_the_interval_covers_at_its_stated_rate(towers):
    fits = [calibrate(heights) for heights in heights_of(1.3, 400 * towers).reshape(-1, towers)]
    low, high = wilson(sum(fit.ci_low <= 1.3 <= fit.ci_high for fit in fits), len(fits), 0.999)
    assert low < 0.95 < high


def test_the_fit_allows_for_towers_that_the_release_fells():
    hand = PRESETS["adult"].model_copy(update={"speed_sd_mm_s": 20.0})  # statics alone is 15% out
    odds = stack_odds(STACK * 4, hand=hand, samples=10_000, seed=77, engine_samples=60)
    fallen_by = np.maximum.accumulate([row["p_collapse"] for row in odds.rows])
    heights = np.searchsorted(fallen_by, np.linspace(0.001, 0.999, 500))
    assert calibrate(heights, hand=hand).ci_low > hand.aim_sd_mm
    assert fitting.calibrate(heights, hand=hand).aim_sd_mm == pytest.approx(hand.aim_sd_mm, rel=0.07)


def test_towers_that_were_given_up_do_not_bias_the_fit(tmp_path):
    heights = heights_of(0.8, 1000, limit=9)
    assert (heights == 9).mean() > 0.5
    found = calibrate(sheet(tmp_path, "height", *("9+" if height == 9 else height for height in heights)))
    assert found.aim_sd_mm == pytest.approx(0.8, rel=0.05)
    assert calibrate(heights).aim_sd_mm > 0.85


def test_players_are_fitted_apart_and_told_to_differ(tmp_path):
    found = calibrate(two_players(tmp_path))
    assert found.to_frame()["towers"].tolist() == [41, 20, 20]
    assert [fit.hand.aim_sd_mm for fit in found.players] == pytest.approx([0.8, 2.0], rel=0.25)
    assert "Kim has no fit" in found.notes[0]
    assert "the players differ" in found.notes[1]


def test_heights_that_no_one_hand_gives_widen_the_interval():
    mixed, plain = calibrate([1, 15] * 20), calibrate([5, 7, 9, 11] * 10)
    assert mixed.aim_sd_mm == plain.aim_sd_mm
    assert mixed.ci_low < plain.ci_low < plain.ci_high < mixed.ci_high
    assert "spread unlike" in mixed.notes[0]


def test_the_command_writes_hands_that_a_study_uses(tmp_path, cli):
    code, out, err = cli("calibrate", two_players(tmp_path), "--engine-samples", 0, "--json")
    fields = json.loads(out)
    assert (code, err) == (0, "")
    assert fields["ci_low"] < fields["aim_sd_mm"] < fields["ci_high"]
    assert len(list(tmp_path.glob("towers_hand*.toml"))) == 3
    for fit in (fields, *fields["players"]):
        assert load_hand(fit["hand_file"]).aim_sd_mm == fit["aim_sd_mm"]
    study = {
        "game": "splash",
        "games": 1,
        "players": 2,
        "strategies": ["careful"],
        "hand": "towers_hand.toml",
    }
    (cell,) = build_cells(load_study(study, folder=tmp_path))
    assert cell.conditions.hands[0].aim_sd_mm == fields["aim_sd_mm"]


def test_the_command_keeps_a_file_that_is_no_hand(tmp_path, cli):
    path = sheet(tmp_path, "height", 5, 6, 7, 8, 9)
    assert cli("calibrate", path, "--out", path, "--engine-samples", 0)[0] == 2
    assert read_heights(path).counts.tolist() == [5, 6, 7, 8, 9]


def test_the_plot_shows_the_real_shares(tmp_path):
    with style.offscreen():
        ax = plot_calibration(calibrate([4, 4, 6, 8, 10]))
        named = plot_calibration(calibrate(two_players(tmp_path)))
    assert ax.lines[1].get_ydata()[[3, 4, 6, 8, 10]] == pytest.approx([1, 0.6, 0.4, 0.2, 0])
    assert style.render(style.figure_of(named)).startswith(b"\x89PNG")


def test_a_typed_sheet(tmp_path):
    lines = [
        "Friday",
        "Try;Name;Height (pieces)",
        "1;Ana;7",
        "2; ana ;8,0",
        "3;Bo;",
        "4;Bo;5 pieces",
        "5;Bo;6",
    ]
    heights = read_heights(sheet(tmp_path, *lines, "6;;9", ";Average;7"))
    assert heights.counts.tolist() == [7, 8, 5, 6, 9]
    assert heights.players == ("Ana", "Ana", "Bo", "Bo", "")
    assert len(heights.notes) == 4


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (["height (mm)", 40, 50, 60, 70, 80], "heading gives height in mm"),
        (["height", "45 mm"], "line 2: height: '45 mm' is a length"),
        (["height", 5, 47.5], "line 3: height: .*not millimetres"),
        (["height", 88, 110, 62, 131, 95, 140], "look like millimetres"),
        (["height", 22, 47, 47, 61, 15, 72], "look like millimetres"),
        (["height", 0], "line 2: height: should be a whole number from 1"),
        (["height", "tall"], "line 2: height: should be a number"),
        (["height", 5, 6], "holds 2 heights"),
        (["height", *[1] * 9], "too low"),
        (["height", *["30+"] * 9], "too tall"),
    ],
)
def test_what_is_no_count_of_pieces_is_refused(tmp_path, lines, cause):
    with pytest.raises(InputError, match=f"towers.csv: .*{cause}"):
        calibrate(sheet(tmp_path, *lines), samples=500)


def test_more_pieces_than_the_set_holds_are_flagged():
    assert "millimetres" in calibrate(np.array([9, 12, 14, 11, 31]), samples=500).notes[0]


@pytest.mark.parametrize(
    "heading",
    ["count", "Frequency", "n", "No.", "# of towers", "Number of Towers", "times", "count (towers)"],
)
def test_a_tally_counts_every_tower(tmp_path, heading):
    path = sheet(tmp_path, f"{heading};height", "0;0", "3;4", "1;2", "2;9+", "Total;15")
    heights = read_heights(path)
    assert (heights.counts.tolist(), heights.limit) == ([4, 4, 4, 2, 9, 9], 9)


def test_a_tally_fits_as_its_list_does(tmp_path):
    path = sheet(tmp_path, "player,height,count", "Ana,3,4", "Ana,5,2", "Bo,3,1")
    found, listed = calibrate(path, samples=200), calibrate([3, 3, 3, 3, 5, 5, 3], samples=200)
    assert found.hand == listed.hand == calibrate({3: 5, 5: 2}, samples=200).hand
    assert found.to_frame()["towers"].tolist() == [7, 6]


def test_the_reference_tally(reference):
    assert len(read_heights(reference / "faults/files/tally.csv").counts) == 29


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (["height,Ana,Bo", "3,4,1", "4,2,2", "5,1,7"], "looks like a tally.*'Ana'"),
        (["height,#", "3,4", "4,2", "5,1"], "looks like a tally"),
        (["height,n", "3,1", "4,2", "5,3"], "looks like a tally"),
        (["height,count,freq", "3,4,4", "4,2,2"], "both 'count' and 'freq'"),
        (["height,count", "3,9", "4,"], "line 3: count: is empty"),
        (["height,count", "3,0.4"], "line 2: count: should be a whole number"),
        (["height,count", "3,1e12"], "line 2: count: should be a whole number"),
    ],
)
def test_an_unclear_tally_is_refused(tmp_path, lines, cause):
    with pytest.raises(InputError, match=cause):
        read_heights(sheet(tmp_path, *lines))


def test_other_numbers_are_no_counts_and_are_noted(tmp_path):
    rows = [f"{at},{height},{40 - height}" for at, height in enumerate([4, 7, 4, 5, 3], 1)]
    heights = read_heights(sheet(tmp_path, "n,height,seconds", *rows))
    assert len(heights.counts) == 5
    assert any("'seconds' holds numbers" in note for note in heights.notes)


def test_the_command_keeps_edits_and_inputs_unless_asked(tmp_path, cli):
    heights = two_players(tmp_path)
    run = partial(cli, "calibrate", heights, "--samples", 200, "--engine-samples", 0)
    everyone, ana = tmp_path / "towers_hand.toml", tmp_path / "towers_hand_ana.toml"
    assert run()[0] == run("--seed", 1)[0] == 0
    assert "is also an input" in run("--hand", everyone)[2]
    assert "is also an input" in run("--out", heights, "--overwrite")[2]
    ana.write_text("# tired\n" + ana.read_text())
    before = everyone.read_text(), ana.read_text()
    assert run()[0] == 2 and (everyone.read_text(), ana.read_text()) == before
    assert run("--overwrite")[0] == 0 and "tired" not in ana.read_text()


def test_a_cancelled_fit_leaves_nothing_behind_and_progress_ends_full(tmp_path):
    def stop(done, total):
        if done > 2:
            raise Cancelled

    fit, heard = partial(calibrate, two_players(tmp_path), samples=150, seed=9), []
    with pytest.raises(Cancelled):
        fit(progress=stop)
    found = fit(progress=lambda *step: heard.append(step))
    assert heard == sorted(heard) and {total for _, total in heard} == {heard[-1][0]}
    model._remembered.cache_clear()
    assert str(found) == str(fit())


def test_a_tally_in_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Friday"], ["Height", "Count"], [3, 4], [5, 2.0]):
        book.active.append(row)
    book.save(tmp_path / "towers.xlsx")
    assert read_heights(tmp_path / "towers.xlsx").counts.tolist() == [3, 3, 3, 3, 5, 5]


def test_the_hand_keeps_its_interval_which_holds_the_corrections_error():
    heights = {3: 200, 4: 300, 5: 250, 6: 150, 8: 100}
    by_statics, found = (fitting.calibrate(heights, samples=1000, engine_samples=runs) for runs in (0, 6))
    ends = [found.aim_sd_mm * scale for scale in found.hand.scale_interval]
    assert ends == pytest.approx([found.ci_low, found.ci_high], rel=1e-3)
    assert found.ci_high / found.ci_low > 1.01 * by_statics.ci_high / by_statics.ci_low


@pytest.mark.parametrize("base", ["adult", "child(age=8)", "adult(release=drop)"])
def test_the_saved_hand_keeps_its_release_and_has_no_age(tmp_path, base):
    found = calibrate([3, 5, 4, 6, 2, 4], hand=base, samples=200)
    saved = load_hand(*found.save(tmp_path / "ours.toml"))
    assert (saved, saved.sets_down, saved.age) == (found.hand, "drop" not in base, None)
    assert ("extrapolated" in str(found)) == ("child" in base)
