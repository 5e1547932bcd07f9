"""The estimator's statistics. A known rule stands in for the engine, so the truth has a closed form."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from splash_sim import (
    Hand,
    InputError,
    Judge,
    Placement,
    Tower,
    aim_odds,
    hand_odds,
    load_hand,
    odds_difference,
    pair_odds,
    placement_odds,
    stack_odds,
    stacked,
)
from splash_sim.core.intervals import wilson
from splash_sim.odds import engine_runs, sampling
from splash_sim.odds.chances import effective_samples
from splash_sim.odds.importance import widen
from splash_sim.odds.results import Odds
from splash_sim.odds.stacking import Stacking
from splash_sim.pieces.piece_set import PieceKind, PieceSet
from splash_sim.pieces.shapes.primitives import box, cylinder
from tests.physics.builders import arch, cubes, held, notch, piece

AIM = Placement(piece("block", (10, 10, 10)))
SAFE_MM = 4.8  # of the 5 mm to the edge. The skip rule leaves all beyond it in doubt


@pytest.fixture
def by_rule(monkeypatch):
    def standing(self, deviations):
        return next(
            (at for at, row in enumerate(deviations) if abs(row[:2]).max() > SAFE_MM), len(deviations)
        )

    monkeypatch.setattr(Stacking, "by_judge", standing)


def truth(spread_mm):
    return 1 - (1 - 2 * norm.sf(SAFE_MM / spread_mm)) ** 2


def on_a_cube(spread_mm, **effort):
    return placement_odds(cubes(0), AIM, hand=Hand(aim_sd_mm=spread_mm, drop_mm=1), workers=1, **effort)


@pytest.mark.parametrize(
    ("spread_mm", "samples", "runs", "widest"),
    [(3, 3000, 5, 2), (3, 3000, 40, 1.35), (1.2, 10_000, 60, 1.35)],
)
def test_the_estimate_is_unbiased_and_its_interval_covers(by_rule, spread_mm, samples, runs, widest):
    found = [on_a_cube(spread_mm, samples=samples, engine_samples=runs, seed=seed) for seed in range(100)]
    estimates = np.array([odds.p_collapse for odds in found])
    assert estimates.mean() == pytest.approx(truth(spread_mm), abs=0.35 * estimates.std())
    assert sum(odds.ci_low <= truth(spread_mm) <= odds.ci_high for odds in found) >= 89
    assert {odds.engine_runs for odds in found} == {runs}
    assert np.mean([odds.ci_high - odds.ci_low for odds in found]) < widest * 2 * 1.96 * estimates.std()


@pytest.mark.parametrize(("spread_mm", "precision"), [(3, 0.003), (1.2, 1.5e-5)])
def test_it_runs_to_a_precision(by_rule, spread_mm, precision):
    heard = []
    odds = on_a_cube(spread_mm, precision=precision, progress=lambda *step: heard.append(step))
    assert odds.ci_high - odds.ci_low <= 2 * precision
    assert odds.p_collapse == pytest.approx(truth(spread_mm), abs=2 * precision)
    assert heard == sorted(heard) and heard[-1][0] == heard[-1][1]
    assert on_a_cube(spread_mm, precision=precision / 3, engine_samples=7).engine_runs == 7


def test_widened_errors_keep_their_weighted_distribution():
    rng = np.random.default_rng(0)
    normals = rng.standard_normal((60_000, 3, 7))
    weights = widen(normals, rng)
    assert weights.mean() == pytest.approx(1, abs=0.02) and weights.max() <= 4
    assert (weights * (normals[:, 1, 0] > 4)).mean() == pytest.approx(norm.sf(4), rel=0.2)


@pytest.mark.parametrize(("falls", "samples"), [(0, 50), (3, 1000), (400, 1000), (70, 70)])
def test_plain_samples_are_worth_their_number(falls, samples):
    low, high = wilson(falls, samples)
    assert effective_samples(falls / samples, (high - low) / 2) == samples


def test_cumulative_odds_never_fall(by_rule):
    hand = Hand(aim_sd_mm=2.5, drop_mm=1, tilt_sd_deg=2)
    for seed in range(10):
        rows = stack_odds([AIM.piece] * 6, hand=hand, samples=300, engine_samples=6, seed=seed).rows
        for key in ("p_collapse", "ci_low", "ci_high"):
            assert [row[key] for row in rows] == sorted(row[key] for row in rows)


def test_a_cube_on_the_bare_table_never_collapses():
    hand = Hand(aim_sd_mm=3, drop_mm=3, tilt_sd_deg=3)
    odds = stack_odds("small_cube,plate", hand=hand, samples=300, engine_samples=8)
    assert odds.rows[0]["p_collapse"] == 0 < odds.p_collapse


def test_no_row_borrows_from_another(by_rule):
    steady, shaky = Hand(drop_mm=30), Hand(aim_sd_mm=6, drop_mm=1)
    row = hand_odds([AIM.piece] * 2, [steady, shaky], samples=1000, engine_samples=20).rows[0]
    assert row["p_collapse"] == 0 < row["undecided"]


def test_a_cell_that_was_never_simulated_is_blank():
    pieces = PieceSet((PieceKind("die", box((7, 7, 7)), 1), PieceKind("rod", cylinder(6, 20), 1)))
    odds = pair_odds(pieces, hand={"preset": "adult", "release": "drop"}, samples=50, engine_samples=0)
    blank = [row for row in odds.rows if row["undecided"] == 50]
    assert blank and all((row["p_collapse"], row["ci_low"], row["ci_high"]) == (None, 0, 1) for row in blank)
    assert odds.to_matrix().shape == (3, 3) and odds.to_matrix().isna().sum().sum() == len(blank)
    assert "nan" not in str(odds) and "blank" in odds.plot().figure.axes[0].get_title("left") + "".join(
        text.get_text() for text in odds.plot().texts
    )


def test_small_odds_print_with_their_figures():
    assert "0.0075% (95% interval 0.0061% to 0.0092%" in repr(Odds(7.5e-5, 6.1e-5, 9.2e-5, 1, 0, 0))


def test_a_calibrations_uncertainty_is_carried_through():
    hand = Hand(aim_sd_mm=2.5, scale_interval=(0.8, 1.25))
    plain, carried = (placement_odds(cubes(0), AIM, hand=hand, hand_uncertainty=on) for on in (False, True))
    ends = [1 - (1 - 2 * norm.sf(5 / (2.5 * scale))) ** 2 for scale in hand.scale_interval]
    assert [carried.ci_low, carried.ci_high] == pytest.approx(ends, abs=0.005)
    assert carried.p_collapse == plain.p_collapse and plain.ci_high - plain.ci_low < 0.005
    with pytest.raises(InputError, match="no scale_interval"):
        placement_odds(cubes(0), AIM, hand_uncertainty=True)


def test_worker_processes_change_nothing(monkeypatch):
    def run(workers):
        return stack_odds("small_cube,plate", hand="child", samples=2000, engine_samples=12, workers=workers)

    alone = run(1)
    monkeypatch.setattr(engine_runs, "WORTH_WORKERS_S", -1)
    monkeypatch.setattr(Stacking, "by_judge", None)  # so only a worker can judge
    assert run(2) == alone and not math.isnan(alone.p_collapse)


def test_a_stack_keeps_to_playable_poses():
    pieces = PieceSet((PieceKind("stick", box((25, 5, 5)), 2, poses=("upright",)),))
    assert stack_odds("stick", pieces=pieces, samples=10).rows[0]["height_mm"] == 25
    assert len(pair_odds(pieces, samples=10, engine_samples=0).rows) == 1
    with pytest.raises(InputError, match="may not be played"):
        stack_odds("stick:lying", pieces=pieces)


@pytest.mark.parametrize(
    ("falls", "chance"),
    [(lambda x, y: y - x > 2, norm.sf(0.5**0.5)), (lambda x, y: math.hypot(x, y) > 3, math.exp(-9 / 8))],
    ids=["aslant", "round"],
)
def test_intervals_cover_where_the_prediction_is_wrong(monkeypatch, falls, chance):
    monkeypatch.setattr(Stacking, "by_judge", lambda self, deviations: int(not falls(*deviations[0, :2])))
    monkeypatch.setattr(sampling, "perch_risks", lambda _, errors: np.where(errors[:, 0] > 1, 0.97, 0.003))
    tower, hand = stacked(Tower(), held(notch("notch"))), Hand(aim_sd_mm=2.0)
    found = [
        placement_odds(tower, AIM, hand=hand, precision=0.05, seed=seed, workers=1) for seed in range(40)
    ]
    assert sum(odds.ci_low <= chance <= odds.ci_high for odds in found) >= 35
    assert max(odds.ci_high - odds.ci_low for odds in found) <= 0.1


def test_on_an_uneven_top_the_perches_save_most_of_the_runs():
    tower, hand = stacked(Tower(), held(notch("notch"))), load_hand("child(age=2)")
    aim, rng = Placement(AIM.piece, x_mm=6), np.random.default_rng(0)
    odds = placement_odds(tower, aim, hand=hand, engine_samples=40, workers=1)
    falls = sum(Judge().survivor(tower, hand.release(aim, tower, rng)) is None for _ in range(100))
    low, high = wilson(falls, 100)
    assert 0.1 < low < odds.p_collapse < high < 0.9 and odds.effective_samples > 4 * odds.engine_runs


def test_the_cells_of_a_map_cover_though_they_share_their_runs(by_rule):
    effort = {"hand": Hand(aim_sd_mm=1.5, drop_mm=1), "points": 9, "samples": 500, "engine_samples": 100}
    frame = pd.concat(
        aim_odds(cubes(0), AIM, seed=seed, workers=1, **effort).to_frame() for seed in range(30)
    )
    x, y = (norm.cdf(SAFE_MM, at, 1.5) - norm.cdf(-SAFE_MM, at, 1.5) for at in (frame.x_mm, frame.y_mm))
    covered = (frame.ci_low <= 1 - x * y) & (1 - x * y <= frame.ci_high)
    assert covered.mean() > 0.93 and covered.groupby(level=0).mean().min() > 0.75


@pytest.mark.parametrize(("pocket_mm", "widest"), [(0, 0.15), (3, 1)])
def test_a_map_on_figures_is_tight_unless_its_runs_find_a_surprise(monkeypatch, pocket_mm, widest):
    """The prediction knows that a piece falls past x = 8, and not that it falls in a square pocket."""

    def standing(self, deviations):
        x, y = deviations[0, :2]
        return int(x <= 8 and max(abs(x), abs(y)) >= pocket_mm)

    monkeypatch.setattr(Stacking, "by_judge", standing)
    monkeypatch.setattr(sampling, "perch_risks", lambda _, errors: np.where(errors[:, 0] > 8, 0.996, 0.003))
    tower, hand = stacked(Tower(), held(notch("notch"))), Hand(aim_sd_mm=2.0)
    frame = pd.concat(
        aim_odds(tower, AIM, hand=hand, points=13, seed=seed, workers=1).to_frame() for seed in range(6)
    )
    x, y = (norm.cdf(pocket_mm, at, 2) - norm.cdf(-pocket_mm, at, 2) for at in (frame.x_mm, frame.y_mm))
    chances = norm.sf(8, frame.x_mm, 2) + x * y
    covered = (frame.ci_low <= chances + 1e-9) & (chances <= frame.ci_high + 1e-9)
    assert covered.mean() > 0.95 and (frame.ci_high - frame.ci_low).max() < widest
    assert covered[x * y >= (x * y).max() / 10].mean() > 0.8


def test_a_paired_difference_covers_and_beats_two_separate_intervals(by_rule):
    pairs = [
        [on_a_cube(spread, samples=2000, engine_samples=60, seed=seed) for spread in (2.9, 3)]
        for seed in range(60)
    ]
    found = [odds_difference(*pair) for pair in pairs]
    assert sum(one.ci_low <= truth(3) - truth(2.9) <= one.ci_high for one in found) >= 53
    apart = np.mean([math.hypot(*(odds.ci_high - odds.ci_low for odds in pair)) for pair in pairs])
    assert np.mean([one.ci_high - one.ci_low for one in found]) < 0.85 * apart
    with pytest.raises(InputError, match="one seed"):
        odds_difference(pairs[0][0], pairs[1][1])


def test_a_hand_that_both_sides_use_errs_the_same_way_in_both():
    hand = Hand(aim_sd_mm=2.5, scale_interval=(0.8, 1.25))
    left, right = (
        placement_odds(cubes(0), Placement(AIM.piece, x_mm=x), hand=hand, hand_uncertainty=True, samples=8000)
        for x in (-1, 1)
    )
    between = odds_difference(left, right)
    assert -0.02 < between.ci_low < 0 < between.ci_high < 0.02 and left.ci_high - left.ci_low > 0.1


def test_a_precision_is_reached_where_only_some_samples_are_rated(monkeypatch):
    """Some releases put a foot on the top, and are rated. The others are not."""
    monkeypatch.setattr(Stacking, "by_judge", lambda self, deviations: int(deviations[0, 1] > 0))
    legs = held(arch("arch", 24))
    odds = placement_odds(cubes(0, side=14), legs, hand=Hand(aim_sd_mm=1.5), precision=0.05, workers=1)
    assert odds.ci_high - odds.ci_low <= 0.1
