"""Lowering a piece until it touches and guiding it to its perch, against closed forms and an engine."""

import math
from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import nnls

from experiments.physics.spring import on_a_spring
from splash_sim import InputError, Judge, Placement, Tower, stacked
from splash_sim.geometry.nearest import nonnegative_fit
from splash_sim.physics.model.perching import perch_of
from splash_sim.pieces.shapes.primitives import cylinder
from splash_sim.pieces.shapes.sphere import Hemisphere, Sphere
from tests.physics.builders import arch, block, cubes, held, notch, on_slope, piece, sawn

SLAB = Tower([block("slab", (80, 80, 10), (0, 0, 5))])


def upright(one, **errors):
    pose = int(np.argmax([pose.height_mm for pose in one.shape.poses]))
    return Placement(one, pose, release="set_down", **errors)


@pytest.mark.parametrize("seed", range(20))
def test_the_compiled_least_squares_is_scipys(seed):
    rng = np.random.default_rng(seed)
    columns, target = rng.normal(size=(rng.integers(1, 40), 7)), rng.normal(size=7)
    columns[-1] = columns[0]
    shares, left = nonnegative_fit(columns, target)
    assert shares.min() >= 0 and left == pytest.approx(target - shares @ columns)
    assert np.linalg.norm(left) == pytest.approx(nnls(columns.T, target)[1], abs=1e-9)


@pytest.mark.parametrize("size", [(10, 10, 40), (3, 3, 30), (20, 20, 28)])
@pytest.mark.parametrize("share", [0.3, 0.97, 1.03])
@pytest.mark.parametrize("tower", [Tower(), SLAB], ids=["table", "slab"])
def test_a_tilted_block_goes_back_only_from_under_its_tipping_angle(tower, size, share):
    tilt = share * math.atan(size[0] / size[2])
    verdict = Judge().place(tower, upright(piece("post", size), tilt_deg=(0, math.degrees(tilt))))
    assert verdict.collapsed is (share > 1)
    if share < 1:
        # It turns about the edge that touched, which stays where it was.
        x = size[0] / 2 * (math.cos(tilt) - 1) - size[2] / 2 * math.sin(tilt)
        assert verdict.tower.top.centre_mm == pytest.approx((x, 0, tower.height_mm + size[2] / 2), abs=0.1)
        assert verdict.decided_by == "statics" and verdict.tower.column is not None


def test_a_piece_that_is_set_down_spares_a_tower_that_its_drop_would_fell():
    tower, dropped = cubes(0, 4.6), Placement(piece("new", (10, 10, 10)), x_mm=5.6, tilt_deg=(0, 5))
    assert Judge("bullet").place(tower, dropped).collapsed
    assert not Judge().place(tower, replace(dropped, release="set_down")).collapsed


def test_a_tower_that_the_piece_unbalances_goes_to_the_engine():
    verdict = Judge().place(cubes(0, 4), upright(piece("new", (10, 10, 10)), x_mm=8, tilt_deg=(1, 1)))
    assert (verdict.fallen, verdict.decided_by) == (("c1", "new"), "bullet")


def test_the_nudge_can_take_a_piece_off_its_perch():
    gentle = upright(piece("new", (10, 10, 10)), x_mm=4.9)
    assert not Judge().place(cubes(0), gentle).collapsed
    assert Judge().place(cubes(0), replace(gentle, velocity_mm_s=(60, 0))).fallen == ("new",)


@pytest.mark.parametrize("slope_deg", [10, 19, 24])
def test_a_block_stays_on_a_slope_only_within_the_angle_of_friction(slope_deg):
    ramp, tile = on_slope((10, 10, 4), slope_deg, 0.4).bodies
    perch = perch_of(Tower([ramp]), Placement(tile.piece))
    assert (perch is not None) == (slope_deg < math.degrees(math.atan(0.4)))
    if perch:
        assert perch.body.rotation[:, 2] == pytest.approx(tile.rotation[:, 2], abs=1e-3)


@pytest.mark.parametrize("round_piece", [Sphere.of(8), cylinder(8, 10)], ids=["ball", "log"])
def test_a_round_piece_rolls_to_the_bottom_of_a_notch(round_piece):
    """The notch's sides rise 9 in 12 from a point 10 mm up, so a radius of 4 rests 5 above that."""
    tower, one = stacked(Tower(), held(notch("notch"))), piece("round", round_piece)
    pose = len(round_piece.poses) - 1
    yaw = 90 * (abs(round_piece.poses[pose].rotation[0, 2]) > 0.5)
    verdict = Judge().place(tower, Placement(one, pose, 2.5, 0, yaw, release="set_down"))
    assert verdict.tower.bodies[-1].centre_mm[::2] == pytest.approx((0, 15), abs=0.01)


def test_a_half_ball_comes_level_on_its_dome():
    """It rolls without slipping, so its flat face's middle moves by its radius times the tilt."""
    bowl = Placement(piece("bowl", Hemisphere.of(18)), 1, tilt_deg=(0, 12))
    start, body = stacked(SLAB, bowl).bodies[-1], perch_of(SLAB, bowl).body
    assert abs(body.rotation[2, 2]) == pytest.approx(1, abs=1e-6) and body.bounds[0, 2] == pytest.approx(
        10, abs=2e-3
    )
    assert body.core.points[0, 0] - start.core.points[0, 0] == pytest.approx(-9 * math.radians(12), abs=0.05)


def test_a_beam_bridges_piers_of_unequal_height():
    piers = Tower([block("low", (6, 20, 10), (-13, 0, 5)), block("high", (6, 20, 12), (13, 0, 6))])
    beam = Placement(piece("beam", (40, 10, 4)), tilt_deg=(2, 3), release="set_down")
    verdict = Judge().place(piers, beam)
    assert (verdict.collapsed, verdict.decided_by) == (False, "statics")
    assert verdict.tower.bodies[-1].rotation[2, 0] == pytest.approx(2 / math.hypot(26, 2), abs=1e-3)
    assert Judge().place(piers, beam, top_only=True).fallen == ("beam",)


SADDLE = [(-25, 0), (25, 0), (25, 6), (17, 24), (9, 13), (-7, 12), (-14, 20), (-25, 5)]
GABLE = [(-15, 0), (15, 0), (15, 6), (0, 14), (-15, 6)]


@pytest.mark.parametrize(
    ("lower", "upper"),
    [
        (sawn("gable", GABLE), held(arch("arch", 22))),
        (sawn("saddle", SADDLE), Placement(piece("brick", (10, 8, 6)))),
        (notch("notch"), held(arch("arch", 16))),
    ],
    ids=["legs astride a ridge", "a brick in a saddle", "legs in a notch"],
)
def test_the_perch_is_where_an_engine_lowers_the_piece_on_a_spring(lower, upper):
    tower, rng, distances, differ = stacked(Tower(), held(lower)), np.random.default_rng(0), [], 0
    for x, y, yaw, *tilt in rng.normal(0, (3, 1, 3, 3, 3), (5, 5)).tolist():
        placement = replace(upper, x_mm=x, y_mm=y, yaw_deg=yaw, tilt_deg=tuple(tilt))
        perch, lowered = perch_of(tower, placement), on_a_spring(tower, placement)
        differ += (perch is None) != (lowered is None)
        distances += [math.dist(perch.body.centre_mm, lowered.centre_mm)] if perch and lowered else []
    assert differ <= 1 and len(distances) >= 2 and np.median(distances) < 0.5


def test_an_unknown_release_is_refused():
    with pytest.raises(InputError, match="set_down"):
        Placement(piece("new", (5, 5, 5)), release="throw")


def test_what_statics_says_outlasts_a_nudge_does_so_in_an_engine():
    """Each nudge is the hardest, of a falling series, that the rule accepts. It is towards the near edge."""
    engine = Judge("bullet", engine="mujoco")
    for count, x_mm in ((1, 4.7), (3, 4.4), (5, 4.5), (5, 4.8)):
        tower, new = cubes(0, *[x_mm] * count), piece("new", (10, 10, 10))
        nudges = (upright(new, x_mm=x_mm, velocity_mm_s=(60 * 0.9**step, 0)) for step in range(60))
        hardest = next(one for one in nudges if Judge().place(tower, one).decided_by == "statics")
        assert engine.survivor(tower, hardest) is not None
        assert (
            engine.survivor(tower, replace(hardest, velocity_mm_s=(3 * hardest.velocity_mm_s[0], 0))) is None
        )
