import math
import threading
from functools import partial

import pytest
from scipy.stats import binomtest, norm

from lighthouse import InputError
from splash_sim import (
    Hand,
    Placement,
    Strategy,
    aim_odds,
    hand_odds,
    load_hand,
    load_pieces,
    pair_odds,
    placement_odds,
    play,
    stack_heights,
    stack_odds,
)
from splash_sim.core.progress import Cancelled
from splash_sim.odds.sampling_kernel import AT_BALANCE, AT_CENTRE
from splash_sim.odds.stacking import Stacking
from splash_sim.physics.model.tower import Tower
from splash_sim.pieces.piece_set import PieceKind, PieceSet
from splash_sim.pieces.shapes.primitives import box
from tests.odds.proofs import proved_and_judged
from tests.physics.builders import cubes, held, piece, sawn

BLOCK = piece("block", (10, 10, 10))
ANYWHERE_OVER_IT = Hand(aim_sd_mm=10 / math.sqrt(12), aim_noise="uniform", aim_axes="x")


def off_a_square(half_mm, spread_mm, x_mm=0.0):
    along = norm.cdf(half_mm, x_mm, spread_mm) - norm.cdf(-half_mm, x_mm, spread_mm)
    return 1 - along * (2 * norm.cdf(half_mm / spread_mm) - 1)


def test_the_third_random_block_fells_one_tower_in_eight():
    odds = stack_odds([BLOCK] * 3, hand=ANYWHERE_OVER_IT, aim="centre", samples=400_000)
    assert [row["p_collapse"] for row in odds.rows[:2]] == [0, 0]
    assert odds.ci_low < 1 / 8 < odds.ci_high < odds.ci_low + 0.003


def test_a_random_tower_takes_about_seven_blocks():
    heights = stack_heights([BLOCK], hand=ANYWHERE_OVER_IT, aim="centre", samples=100_000, limit=200)
    assert heights.mean() + 1 == pytest.approx(7.11, abs=0.05)


def test_height_grows_as_the_inverse_square_of_the_error():
    def mean_height(spread):
        hand = Hand(aim_sd_mm=spread, aim_axes="x")
        return stack_heights([BLOCK], hand=hand, aim="centre", samples=1500, limit=200).mean()

    # A constant is added to the power law, and differences remove it.
    low, middle, high = map(mean_height, (2, math.sqrt(2), 1))
    assert (high - middle) / (middle - low) == pytest.approx(2, rel=0.15)


def test_the_matrix_has_the_closed_form_for_a_square_top():
    pieces = PieceSet((PieceKind("die", box((7, 7, 7)), 1), PieceKind("stick", box((25, 5, 5)), 1)))
    matrix = pair_odds(pieces, hand=Hand(aim_sd_mm=2.5), samples=100_000).to_matrix()
    for lower, half_mm in (("die", 3.5), ("stick:upright", 2.5)):
        assert matrix.loc[lower, "die"] == pytest.approx(off_a_square(half_mm, 2.5), abs=0.006)


def test_the_map_has_the_closed_form_for_a_square_top():
    frame = aim_odds(cubes(0), BLOCK, hand=Hand(aim_sd_mm=2), points=5, samples=10_000).to_frame()
    row = frame.query("y_mm == 0")
    assert list(row["p_collapse"]) == pytest.approx([off_a_square(5, 2, x) for x in row["x_mm"]], abs=0.01)


def test_a_map_of_a_symmetric_tower_is_symmetric_and_every_aim_has_the_runs():
    frame = aim_odds(cubes(0), BLOCK, hand="child", engine_samples=80, workers=1).to_frame()
    chances, widths = (
        one.to_numpy().reshape(21, 21) for one in (frame.p_collapse, frame.ci_high - frame.ci_low)
    )
    assert set(frame.engine_runs) == {80} and widths.max() < 0.1
    for mirrored in (chances[::-1], chances[:, ::-1], chances.T):
        assert (abs(chances - mirrored) < widths).all()
    assert (chances[10, 12:] > chances[10, 11:-1]).all()


def test_a_map_in_a_hand_whose_miss_is_not_normal():
    frame = aim_odds(cubes(0), BLOCK, hand=ANYWHERE_OVER_IT, points=5).to_frame().query("y_mm == 0")
    assert list(frame["p_collapse"]) == pytest.approx([0.6, 0.3, 0, 0.3, 0.6], abs=0.005)


@pytest.mark.parametrize("aiming", [AT_BALANCE, AT_CENTRE])
def test_the_compiled_loop_ends_each_sample_where_the_judge_does(aiming):
    boxed = load_pieces()
    steps = tuple(Placement(boxed.piece(name)) for name in boxed.names)
    stacking = Stacking(Tower(), steps, load_hand({"preset": "adult", "drop_mm": 0.02}), aiming)
    proved, judged = proved_and_judged(stacking, 150, seed=1)
    assert len(proved) > 75 and len(set(proved)) > 2 and judged == proved


def test_the_compiled_loop_aims_a_piece_on_legs_as_the_judge_does():
    """Its legs are at unequal distances, so the aim is off the middle of the top."""
    lopsided = sawn("lopsided", [(0, 0), (7, 0), (7, 8), (22, 8), (22, 0), (25, 0), (25, 14), (0, 14)])
    steps = Placement(piece("plinth", (20, 16, 8))), held(lopsided)
    stacking = Stacking(Tower(), steps, Hand(aim_sd_mm=1.0, yaw_sd_deg=20), AT_BALANCE)
    proved, judged = proved_and_judged(stacking, 100, seed=1)
    assert len(proved) > 80 and set(judged) == {2}


def test_the_odds_are_what_play_does():
    class Centred(Strategy):
        def place(self, view):
            return view.aim(view.options[0])

    pieces = PieceSet((PieceKind("die", box((6, 6, 6)), 8),))
    games = [
        play(players=2, strategies=Centred, pieces=pieces, hand="child", rules={"max_turns": 3}, seed=seed)
        for seed in range(400)
    ]
    played = binomtest(sum(game.collapses > 0 for game in games), len(games)).proportion_ci()
    assert played.low < stack_odds("die,die,die", pieces=pieces, hand="child").p_collapse < played.high


def test_the_threads_change_nothing_and_the_seed_does():
    def run(**effort):
        return stack_odds("plate,small_cube,stick", samples=60_000, engine_samples=5, **effort).rows

    assert run(workers=1) == run(workers=2) != run(workers=2, seed=1)


def test_the_engine_runs_no_more_than_it_may_and_narrows_the_interval():
    few, more = (placement_odds(cubes(0, 3), BLOCK, hand="child", engine_samples=count) for count in (0, 40))
    assert (few.simulated, more.simulated) == (0, 40) and more.undecided > 1000
    assert few.ci_low < more.ci_low < more.ci_high < few.ci_high


def test_a_tower_that_falls_by_itself_has_no_odds():
    with pytest.raises(InputError, match="falls by itself"):
        placement_odds(cubes(0, 6), BLOCK)


@pytest.mark.parametrize(
    "call",
    [
        partial(stack_odds, "plate,small_cube,stick", samples=60_000, engine_samples=2),
        partial(hand_odds, "plate,stick", samples=100, engine_samples=0),
        partial(placement_odds, cubes(0, 3), BLOCK, samples=100, engine_samples=2),
        partial(aim_odds, cubes(0), BLOCK, points=2, samples=20_000, engine_samples=0),
        partial(pair_odds, samples=10, engine_samples=0),
        partial(stack_heights, "plate", samples=3000),
    ],
    ids=lambda call: call.func.__name__,
)
def test_progress_rises_to_its_total_and_can_cancel(call):
    heard, threads = [], threading.active_count()
    assert str(call(progress=lambda *step: heard.append(step))) == str(call())
    done, totals = zip(*heard, strict=True)
    assert list(done) == sorted(done) and done[0] == 0 and set(totals) == {done[-1]}

    def stop(now, total):
        if now >= done[2]:
            raise Cancelled

    with pytest.raises(Cancelled):
        call(progress=stop)
    assert threading.active_count() == threads
