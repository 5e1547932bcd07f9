"""The compiled loop's closed form for a piece that is set down, against the judge."""

import math

import numpy as np
import pytest
from scipy.stats import norm

from splash_sim import Hand, Placement, Tower, load_hand, stack_odds
from splash_sim.odds.sampling_kernel import AT_BALANCE
from splash_sim.odds.stacking import Stacking
from splash_sim.pieces.piece_set import PieceKind, PieceSet
from splash_sim.pieces.shapes.primitives import box
from tests.odds.proofs import proved_and_judged
from tests.physics.builders import piece


def standing(*size):
    """A box with its last side upright."""
    one = piece("x".join(map(str, size)), size)
    return Placement(one, int(np.argmin([abs(pose.height_mm - size[2]) for pose in one.shape.poses])))


CUBE, DIE, CARD, PLANK, POST = (
    standing(*size) for size in ((15, 15, 15), (7, 7, 7), (20, 3, 30), (40, 12, 3), (5, 5, 25))
)


@pytest.mark.parametrize(("tilt_deg", "least_sure"), [(2, 85), (6, 45), (15, 4)])
@pytest.mark.parametrize(
    "steps", [(CUBE, CARD), (DIE, PLANK, DIE), (POST, CUBE)], ids=["card", "overhang", "post"]
)
def test_what_the_compiled_loop_is_sure_of_is_what_the_judge_finds(steps, tilt_deg, least_sure):
    stacking = Stacking(Tower(), steps, load_hand({"preset": "adult", "tilt_sd_deg": tilt_deg}), AT_BALANCE)
    proved, judged = proved_and_judged(stacking, 100, seed=2)
    assert len(proved) >= least_sure and judged == proved


def test_a_card_on_its_end_falls_as_often_as_the_tilt_passes_its_tipping_angle():
    pieces = PieceSet((PieceKind("card", box((60, 30, 3)), 1),))
    pose = next(pose for pose in pieces.piece("card").shape.poses if pose.height_mm == pytest.approx(30))
    hand = Hand(release="set_down", tilt_sd_deg=4)
    odds = stack_odds(f"card:{pose.name}", pieces=pieces, hand=hand, engine_samples=60, workers=1)
    assert odds.ci_low < 2 * norm.sf(math.degrees(math.atan(3 / 30)) / 4) < odds.ci_high < odds.ci_low + 0.05
