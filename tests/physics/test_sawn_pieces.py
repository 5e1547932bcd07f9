"""Figures on their edges: where they rest, when a fall is sure, and where to aim."""

import math

import numpy as np
import pytest
import shapely

from splash_sim import Body, Hand, Judge, Piece, Placement, Tower, placement_odds, stacked
from splash_sim.geometry.rotations import tilt_matrix, yaw_matrix
from splash_sim.physics.model.contacts import UP, lift_to_clear
from splash_sim.physics.model.placement import held_at
from splash_sim.physics.statics.proof import prove
from splash_sim.pieces.shapes.outline import Outline
from splash_sim.pieces.shapes.primitives import cylinder
from splash_sim.pieces.shapes.sphere import Hemisphere
from tests.physics.builders import block, held, notch, piece, sawn, stands, tidied


def plinth(length, width=20):
    return Tower([block("plinth", (length, width, 30), (0, 0, 15), mass_g=50)])


def rocker(height_mm, radius=20):
    """An arc under a flat top. A CAD program's offset leaves facets of very uneven widths, as here."""
    turns = np.radians(np.add.outer(np.arange(-56, 57, 8), (-0.4, 0.4)).ravel())
    arc = radius * np.column_stack([np.sin(turns), 1 - np.cos(turns)])
    return sawn("rocker", [*arc, (arc[-1, 0], height_mm), (arc[0, 0], height_mm)], thickness=30)


def on_its_arc(tower, one):
    (x, y, _), height = one.shape.centre_mm, one.shape.extent_mm[2]
    return tower.with_bodies([*tower.bodies, Body(one, (-x, -y, tower.height_mm + height / 2), np.eye(3))])


@pytest.mark.parametrize(("height_mm", "stable"), [(12, True), (24, True), (52, False)])
def test_uneven_facets_do_not_decide_whether_a_rocker_is_stable(height_mm, stable):
    """It is stable if its centre of mass is below that of its arc."""
    one = rocker(height_mm)
    assert (one.shape.centre_mm[2] + height_mm / 2 < 20) == stable
    tower = on_its_arc(plinth(60, 40), one)
    assert (stands(tower), prove(tower).is_unstable) == (stable, not stable)
    assert Judge().settle(tower).collapsed is not stable


@pytest.mark.parametrize(
    "rocking", [held(rocker(12)), Placement(piece("bowl", Hemisphere.of(30)), 1)], ids=["rocker", "half-ball"]
)
def test_a_rocker_let_go_on_the_table_needs_an_engine_only_if_it_is_thrown(rocking):
    assert not rocking.resting_pose.feet
    gentle = Placement(rocking.piece, rocking.pose, drop_mm=0.2, velocity_mm_s=(10, 10))
    verdict = Judge().place(Tower(), gentle)
    assert (verdict.collapsed, verdict.decided_by) == (False, "statics")
    assert Judge("bullet").survivor(Tower(), gentle) is not None
    thrown = Placement(rocking.piece, rocking.pose, velocity_mm_s=(400, 0))
    assert Judge().place(Tower(), thrown).decided_by == "bullet"


@pytest.mark.parametrize("seed", range(5))
def test_a_block_left_askew_in_a_notch_slips_to_exact_contact(seed):
    rng, base = np.random.default_rng(seed), stacked(Tower(), held(notch("notch"))).bodies[0]
    turn = yaw_matrix(rng.normal(0, 0.004)) @ tilt_matrix(*rng.normal(0, 0.004, 2))
    above = Body(piece("block", (13, 8, 6)), (rng.normal(0, 0.05), 0, 40), turn)
    askew = Body(above.piece, above.position + (lift_to_clear(above, [base]) + 0.02) * UP, turn)
    perched = tidied(Tower([base, askew]))
    assert not stands(Tower([base, askew])) and stands(perched)
    assert max(abs(contact.depth_mm) for contact in perched.contacts) < 0.01
    assert math.dist(perched.bodies[1].position, askew.position) < 0.2


def test_a_piece_that_tips_onto_a_short_leg_is_no_sure_fall():
    """Its centre is past its long leg, and it turns by under a degree."""
    stool = sawn("stool", [(-12, 0), (-8, 0), (-8, 6), (8, 6), (8, 0.3), (12, 0.3), (12, 12), (-12, 12)])
    base = plinth(40)
    standing = base.with_bodies([*base.bodies, Body(stool, (0, 0, 36), np.eye(3))])
    assert standing.column is not None and not stands(standing)
    assert not Judge().settle(standing).collapsed


def test_a_foot_just_past_the_rim_is_caught_by_its_slanting_side():
    splayed = sawn("splayed", [(-13, 0), (-10, 0), (0, 5), (10, 0), (13, 0), (13, 12), (-13, 12)])
    tower, placement = plinth(22), held(splayed, x_mm=1.3)
    assert Judge("bullet").survivor(tower, placement) is not None
    assert Judge().survivor(tower, placement) is not None
    assert placement_odds(tower, placement, hand=Hand(aim_sd_mm=0.01), samples=50).p_collapse == 0


@pytest.mark.parametrize(("speed_mm_s", "falls"), [(10, False), (150, True)])
def test_a_thin_wheel_on_the_table_can_be_knocked_over_and_is_then_out_at_once(speed_mm_s, falls):
    wheel = piece("wheel", cylinder(30, 3), friction=2.0)
    x, y, _ = wheel.shape.poses[1].rotation[:, 2] * speed_mm_s
    verdict, film = Judge().film(Tower(), Placement(wheel, 1, velocity_mm_s=(x - y / 2, y + x / 2)))
    assert (verdict.collapsed, verdict.decided_by == "statics") == (falls, not falls)
    flat = [abs(frame[0].rotation[2, 2]) > math.sin(math.radians(81)) for frame in film.frames]
    assert sum(flat[: film.decided_frames]) <= 3


@pytest.mark.parametrize("tilt_deg", [2, 5, 12])
def test_a_piece_on_the_face_of_a_tilted_disc_touches_only_that_face(tilt_deg):
    turn = tilt_matrix(0, math.radians(tilt_deg))
    disc = Body(piece("disc", cylinder(30, 6)), (0, 0, 50), turn)
    die = Body(piece("die", (6, 6, 6)), disc.position + turn @ (5, 0, 6), turn)
    (contact,) = Tower([disc, die]).contacts
    assert contact.normal == pytest.approx(turn[:, 2]) and abs(contact.depth_mm) < 1e-6
    assert len(contact.points) == 4


def test_a_round_foot_beside_a_flat_one_bears_weight():
    """The centre of mass is between the two, so the flat foot alone would not hold it."""
    ball_foot = shapely.Point(10, 4).buffer(4, 16)
    figure = shapely.union_all([shapely.box(-12, 5, 12, 12), shapely.box(-12, 0, -9, 6), ball_foot])
    shape = Outline.of([shapely.get_coordinates(figure.exterior)[:-1]], 30)
    piece, (pose,) = Piece(id="a", name="a", shape=shape, mass_g=1), shape.pose_named("as_drawn")
    for tower in (stacked(Tower(), Placement(piece, pose)), Tower((held_at(Placement(piece, pose), 0.0),))):
        statics = prove(tower).statics
        assert statics.stands and statics.margin_mm == pytest.approx(10 - figure.centroid.x, abs=0.3)
