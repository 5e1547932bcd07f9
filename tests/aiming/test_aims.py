"""Aims and risks on tops that are not level, against the judge."""

import math
from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.stats import norm
from trimesh.creation import extrude_triangulation

from splash_sim import Body, Hand, Judge, Placement, Tower, load_hand, outlook, stacked
from splash_sim.aiming.risk import quick_risk
from splash_sim.game.strategies import Careful
from splash_sim.game.strategies.aims import best_aim
from splash_sim.geometry.rotations import tilt_matrix
from splash_sim.pieces.shapes.from_mesh import shape_from_mesh
from splash_sim.pieces.shapes.primitives import cylinder
from splash_sim.pieces.shapes.sphere import Hemisphere
from tests.physics.builders import arch, block, held, notch, on_slope, piece, sawn, stands

TILE = piece("tile", (16, 12, 4), friction=0.8)


def ramp(angle_deg):
    return Tower(on_slope((5, 5, 5), angle_deg, 0.8).bodies[:1], table_friction=4.0)


def plinth(length, width=20):
    return Tower([block("plinth", (length, width, 30), (0, 0, 15), mass_g=50)])


def horns():
    """Two ridges along y, 20 mm apart and of unequal height, with a deep notch between."""
    outline = np.array([(-16, 0), (16, 0), (10, 15), (0, 4), (-10, 14)], float)
    mesh = extrude_triangulation(outline, np.array([(0, 1, 3), (1, 2, 3), (0, 3, 4)]), 20)
    shape = shape_from_mesh(mesh.vertices @ tilt_matrix(math.pi / 2, 0).T, mesh.faces, keep_axes=True)
    return Tower([Body(piece("horns", shape, 20), (0, 0, 7.5), np.eye(3))])


def test_the_aim_on_two_bumps_lays_a_plank_across_them():
    tower, plank = horns(), piece("plank", (8, 30, 3))
    yaw = best_aim(tower, plank, 0, load_hand("adult")).placement.yaw_deg
    seen = outlook(tower, plank, 0, yaw)
    verdict = Judge().place(tower, Placement(plank, 0, *seen.aim_mm, yaw))
    assert not verdict.collapsed
    assert verdict.tower.bodies[1].bounds[0, 2] > 13
    # 5 mm off, an end leaves its ridge and leans in the notch. At 10 mm the middle is past the other ridge.
    assert seen.clearance_mm == pytest.approx(10, abs=0.3)
    for miss, falls in ((-11, True), (-7, False), (7, False), (11, True)):
        assert Judge().place(tower, Placement(plank, 0, seen.aim_mm[0] + miss, 0, yaw)).collapsed is falls


def test_a_dome_offers_a_perch_only_to_a_piece_that_is_stable_on_it():
    dome = Tower([Body(piece("dome", Hemisphere.of(20)), (3, 0, 5), np.eye(3))])
    low = outlook(dome, TILE)
    assert low.aim_mm == pytest.approx((3, 0), abs=0.05)
    assert low.clearance_mm > 1
    assert stands(stacked(dome, Placement(TILE, x_mm=3)))
    assert not len(outlook(dome, piece("cube", (22, 22, 22))).region)


def test_the_risk_on_a_slope_is_that_of_the_pose_played():
    tower, hand = ramp(20), load_hand("expert")
    upright = Placement(TILE, len(TILE.shape.poses) - 1)
    assert quick_risk(tower, best_aim(tower, TILE, 0, hand).placement, hand) < 0.01
    # It tips at 14 degrees one way and 37 the other, so it must stand with its width down the slope.
    assert sorted(quick_risk(tower, replace(upright, yaw_deg=yaw), hand) for yaw in (0, 90)) == [0, 1]
    assert quick_risk(tower, best_aim(tower, TILE, upright.pose, hand).placement, hand) == 0


def test_a_tile_beside_the_crown_of_a_dome_rolls_to_its_balance():
    """Rolled by an angle, the contact has gone 10 mm times that along the tile, whose centre is 2 mm up."""
    dome = Tower([Body(piece("dome", Hemisphere.of(20)), (0, 0, 5), np.eye(3))])
    verdict = Judge().place(dome, Placement(TILE, x_mm=1.5, release="set_down"))
    angle = brentq(lambda turn: 10 * turn - 2 * math.tan(turn) - 1.5, 0, 1)
    assert verdict.tower.top.centre_mm[0] == pytest.approx(10 * math.sin(angle), abs=0.05)


STEADY = Hand(aim_sd_mm=1.0, release="set_down")


def test_a_piece_on_legs_is_safe_with_both_on_the_top_or_both_astride_it():
    """The legs' inner sides are 16 mm apart."""
    legs = held(arch("arch", 24))
    assert quick_risk(plinth(8), legs, STEADY) < 0.05
    assert quick_risk(plinth(19), legs, STEADY) == pytest.approx(2 * norm.sf(1.5), abs=0.04)
    assert Judge().place(plinth(19), held(legs.piece, x_mm=1.4)).collapsed is False
    assert Judge().place(plinth(19), held(legs.piece, x_mm=1.6)).collapsed is True


def test_careful_turns_a_piece_over_when_its_legs_would_straddle_the_top():
    horned = sawn(
        "horned",
        [(-5, 0), (5, 0), (14, 6), (14, 14), (10, 14), (10, 8), (-10, 8), (-10, 14), (-14, 14), (-14, 6)],
    )
    upright, over = (horned.shape.pose_named(name)[0] for name in ("as_drawn", "upside_down"))
    horned = replace(horned, only_poses=(upright, over))
    assert Careful().safest(plinth(40), [horned], STEADY).pose == over
    assert Careful().safest(plinth(12), [horned], STEADY).pose == upright


GABLE = [(-15, 0), (15, 0), (15, 6), (0, 20), (-15, 6)]


SADDLE = [(-25, 0), (25, 0), (25, 6), (17, 24), (9, 13), (-7, 12), (-14, 20), (-25, 5)]


@pytest.mark.parametrize(
    ("lower", "upper"),
    [
        (sawn("gable", GABLE), held(arch("arch", 22))),
        (sawn("saddle", SADDLE), Placement(piece("brick", (10, 8, 6)))),
        (notch("notch"), Placement(piece("log", cylinder(9, 10)), 1, yaw_deg=90)),
    ],
    ids=["legs astride a ridge", "a brick in a saddle", "a log in a notch"],
)
def test_the_aim_on_an_uneven_top_is_as_good_as_a_search_with_the_engine(lower, upper):
    tower, xs = stacked(Tower(), held(lower)), np.arange(-14.0, 15, 2)

    def stands_at(x):
        return Judge().survivor(tower, replace(upper, x_mm=x, release="set_down")) is not None

    found = np.array([stands_at(x) for x in xs])
    seen = outlook(tower, upper.piece, upper.pose, upper.yaw_deg)
    assert seen.aim_mm[1] == pytest.approx(0, abs=0.3) and seen.clearance_mm > 1.5
    assert all(stands_at(seen.aim_mm[0] + miss) for miss in (-1.5, 0, 1.5))
    inside = (xs > seen.region[:, 0].min()) & (xs < seen.region[:, 0].max())
    assert found[inside].mean() >= 0.7 and inside.sum() >= 0.5 * found.sum()


def test_a_card_on_its_end_falls_as_often_as_the_tilt_passes_its_tipping_angle():
    card, hand = piece("card", (30, 20, 3)), Hand(tilt_sd_deg=4, release="set_down")
    on_end = Placement(card, int(np.argmax([pose.height_mm for pose in card.shape.poses])))
    expected = 2 * norm.sf(math.degrees(math.atan(3 / 30)) / 4)
    for tower in (Tower(), plinth(40, 40)):
        assert quick_risk(tower, on_end, hand) == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize(
    ("tower", "aim"),
    [
        (plinth(8, 7), Placement(piece("cube", (15, 15, 15)), x_mm=1.5)),
        (stacked(Tower(), held(sawn("gable", GABLE))), held(arch("arch", 22), x_mm=4, y_mm=3)),
        (stacked(Tower(), held(notch("notch"))), held(arch("arch", 16), x_mm=1, y_mm=4.5)),
    ],
    ids=["boxes", "astride a ridge", "in a notch"],
)
def test_the_risk_is_the_share_of_releases_that_the_judge_fells(tower, aim):
    hand, rng = load_hand("adult"), np.random.default_rng(0)
    fell = np.mean([Judge().survivor(tower, hand.release(aim, tower, rng)) is None for _ in range(150)])
    assert 0.05 < fell < 0.9
    assert quick_risk(tower, aim, hand) == pytest.approx(fell, abs=0.1)
