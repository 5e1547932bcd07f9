"""Balances on curves, against the criteria of the textbooks, at 5% either side of each limit."""

import math

import numpy as np
import pytest
import trimesh

from splash_sim import Body, Judge, Placement, Tower, analyse, stacked
from splash_sim.geometry.rotations import tilt_matrix, yaw_matrix
from splash_sim.physics.dynamics.tidying import lean_rad
from splash_sim.physics.model.contacts import lift_to_clear
from splash_sim.physics.statics.proof import prove
from splash_sim.pieces.shapes.cylinder import Cylinder
from splash_sim.pieces.shapes.from_mesh import shape_from_mesh
from splash_sim.pieces.shapes.sphere import Hemisphere, Sphere
from tests.physics.builders import block, piece

ALONG_Y = tilt_matrix(math.pi / 2, 0)
DOME_DOWN = tilt_matrix(math.pi, 0)


def lowered(tower, one, rotation, x=0.0):
    rise = lift_to_clear(Body(one, (x, 0, 0), rotation), tower.bodies)
    return tower.with_bodies((*tower.bodies, Body(one, (x, 0, rise), rotation)))


def fixed_log(radius):
    """A log that two heavy rails hold still."""
    rails = Tower([block(f"rail{x}", (4, 30, 4), (x, 0, 2), mass_g=50) for x in (-5, 5)])
    return lowered(rails, piece("log", Cylinder.of(2 * radius, 24), 20), ALONG_Y @ yaw_matrix(0.03))


def logs(friction, yaw=0.0):
    turn, places = yaw_matrix(yaw), [(-5.02, 0, 5), (5.02, 0, 5), (0, 0, 5 + math.sqrt(100 - 5.02**2))]
    pieces = [piece(f"log{at}", Cylinder.of(10, 30), friction=friction) for at in range(3)]
    return Tower([Body(pieces[at], turn @ places[at], turn @ ALONG_Y @ yaw_matrix(at)) for at in range(3)])


@pytest.mark.parametrize("shape", [Sphere.of(12), Cylinder.of(12, 30)])
def test_a_lone_ball_or_log_stands_without_an_engine(shape):
    tower = lowered(Tower(), piece("round", shape), ALONG_Y @ yaw_matrix(0.4))
    assert tower.bodies[0].centre_mm[2] == pytest.approx(6, abs=1e-9)
    assert str(Judge().settle(tower)) == "stands (margin 0.000 mm, decided by statics)"
    rolling = Placement(piece("round", shape), len(shape.poses) - 1, drop_mm=1, velocity_mm_s=(5, 0))
    assert Judge().place(Tower(), rolling).decided_by == "statics"


def test_a_ball_is_set_down_on_the_true_surface_of_another():
    tower = stacked(Tower(), Placement(piece("under", Sphere.of(20))))
    tower = stacked(tower, Placement(piece("over", Sphere.of(10)), x_mm=3, y_mm=4))
    assert tower.bodies[1].centre_mm[2] == pytest.approx(10 + math.sqrt(15**2 - 5**2), abs=1e-6)


@pytest.mark.parametrize("under", [Sphere.of(20), Hemisphere.of(40)])
def test_a_ball_falls_off_a_ball_however_well_it_is_centred(under):
    tower = lowered(
        lowered(Tower(), piece("under", under), np.eye(3)), piece("over", Sphere.of(10)), np.eye(3)
    )
    assert analyse(tower).stands is False
    assert 1 in prove(tower).toppling()
    assert Judge().settle(tower).fallen == ("over",)


def test_a_half_ball_rests_level_on_its_dome():
    half = piece("half", Hemisphere.of(20))
    assert analyse(lowered(Tower(), half, DOME_DOWN)).stands is True
    assert analyse(lowered(Tower(), half, tilt_matrix(0, 0.2) @ DOME_DOWN)).stands is False


@pytest.mark.parametrize("share", [0.95, 1.05])
def test_a_half_ball_is_stable_on_a_dome_that_is_wide_enough(share):
    limit = 1 / (1 / (5 / 8 * 6) - 1 / 6)
    dome = lowered(Tower(), piece("dome", Hemisphere.of(2 * limit * share)), np.eye(3))
    tower = lowered(dome, piece("half", Hemisphere.of(12)), DOME_DOWN)
    assert analyse(tower).stands is (share > 1)
    assert Judge().settle(tower).collapsed is (share < 1)


@pytest.mark.parametrize("share", [0.95, 1.05])
def test_a_block_is_stable_across_a_log_if_it_is_lower_than_the_log_is_thick(share):
    tower = lowered(fixed_log(6), piece("block", (20, 10, 12 * share)), np.eye(3))
    assert analyse(tower).stands is (share < 1)
    assert Judge().settle(tower).fallen == (() if share < 1 else ("block",))


@pytest.mark.parametrize("yaw", [0.0, 0.37])
@pytest.mark.parametrize("share", [0.95, 1.05])
def test_three_logs_need_a_friction_of_0_268(share, yaw):
    assert analyse(logs(0.268 * share, yaw)).stands is (share > 1)


def hump():
    """A mesh with a flat foot, whose back is an arc of radius 12 with a level facet on top."""
    angles = np.radians(np.arange(-85, 86, 10))
    hull = trimesh.convex.convex_hull(
        [(12 * math.sin(a), y, 12 * math.cos(a)) for a in angles for y in (-8, 8)]
    )
    shape = shape_from_mesh(hull.vertices, hull.faces, keep_axes=True)
    return lowered(Tower(), piece("hump", shape, 30), np.eye(3))


@pytest.mark.parametrize(("height", "stands"), [(12, True), (24, None), (36, False)])
def test_a_facet_holds_only_what_its_curve_would(height, stands):
    tower = lowered(hump(), piece("block", (14, 14, height)), np.eye(3))
    statics, verdict = analyse(tower), Judge().settle(tower)
    assert (statics.stands, statics.stability_known) == (stands, stands is not None)
    assert (verdict.collapsed, verdict.stability_known) == (stands is False, stands is not None)


@pytest.mark.parametrize(
    ("shape", "start", "turn", "lean"),
    [
        (Sphere.of(10), np.eye(3), tilt_matrix(1, 0.3), 0),
        (Cylinder.of(10, 20), ALONG_Y, tilt_matrix(0, 1), 0),
        (Cylinder.of(10, 20), ALONG_Y, tilt_matrix(0.3, 0), 0.3),
        (Hemisphere.of(10), DOME_DOWN, tilt_matrix(0, 2), 2),
    ],
)
def test_rolling_is_no_lean(shape, start, turn, lean):
    before, after = (Body(piece("round", shape), (0, 0, 5), rotation) for rotation in (start, turn @ start))
    assert lean_rad(before, after) == pytest.approx(lean, abs=1e-6)
