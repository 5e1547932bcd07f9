"""Hollow pieces are hollow, and round ones round, when the judge handles them."""

import numpy as np
import pytest
from manifold3d import Manifold

from splash_sim.physics.judge import Judge
from splash_sim.physics.placement import Placement, stacked
from splash_sim.physics.tower import Tower
from splash_sim.pieces import primitives
from splash_sim.pieces.files import load_pieces
from tests.pieces.models import block, made, piece_of, pose_named, round_cup, shape_of, square_cup

CUBE = load_pieces().piece("small_cube")


def alone(piece, pose=0):
    return stacked(
        Tower(), Placement(piece, pose_named(piece.shape, pose) if isinstance(pose, str) else pose)
    )


@pytest.mark.parametrize("physics", ["auto", "bullet"])
@pytest.mark.parametrize("model", [square_cup, round_cup])
def test_a_cube_dropped_into_a_cup_rests_on_its_floor(model, physics):
    cup = alone(piece_of(made(model)), "rim_up")
    verdict = Judge(physics).place(cup, Placement(CUBE, x_mm=1, yaw_deg=20, drop_mm=2))
    assert not verdict.collapsed
    assert verdict.tower.bodies[-1].centre_mm[2] == pytest.approx(2 + 3.5, abs=0.02)
    assert np.hypot(*verdict.tower.bodies[-1].centre_mm[:2]) < 4


@pytest.mark.parametrize("physics", ["auto", "bullet"])
def test_a_cube_under_an_arch_is_not_touched(physics):
    arch = load_pieces("workshop").piece("arch")
    tower = stacked(alone(CUBE), Placement(arch, pose_named(arch.shape, "on_feet")))
    assert tower.height_mm == pytest.approx(14)
    verdict = Judge(physics).settle(tower)
    assert not verdict.collapsed
    assert verdict.tower.bodies[0].centre_mm == pytest.approx([0, 0, 3.5], abs=0.01)
    assert verdict.tower.bodies[1].bounds[:, 2] == pytest.approx([0, 14], abs=0.01)


@pytest.mark.parametrize(
    ("shape", "rolls"),
    [
        (primitives.cylinder(8, 8), True),
        (shape_of(Manifold.cylinder(8, 4, 4, 48)), True),
        (shape_of(Manifold.sphere(4, 32)), True),
        (primitives.box((8, 8, 8)), False),
    ],
    ids=["cylinder", "cylinder_mesh", "ball", "cube"],
)
def test_round_pieces_roll_off_a_slope_on_which_a_cube_stays(shape, rolls):
    ramp = shape_of(block((30, 20, 10)).trim_by_plane((0.2, 0, -1), -4 / np.hypot(0.2, 1)))
    level = next(at for at, pose in enumerate(ramp.poses) if pose.rotation[2, 2] > 0.9999)
    tower = alone(piece_of(ramp, "ramp"), level)
    uphill = np.sign(tower.bodies[0].rotation[0, 0])
    tilt = (0, -uphill * np.degrees(np.arctan(0.2)))
    placement = Placement(piece_of(shape), len(shape.poses) - 1, yaw_deg=90, tilt_deg=tilt)
    assert Judge().place(tower, placement).fallen == (("piece",) if rolls else ())
