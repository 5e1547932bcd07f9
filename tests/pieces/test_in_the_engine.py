"""Hollow pieces are hollow, and round ones round, when the judge handles them."""

from itertools import cycle

import numpy as np
import pytest
from manifold3d import Manifold

from splash_sim.judge.judge import Judge
from splash_sim.odds.estimators import stack_odds
from splash_sim.physics.model.placement import Placement, stacked
from splash_sim.physics.model.tower import Tower
from splash_sim.pieces.io.mesh_files import load_mesh
from splash_sim.pieces.io.piece_files import load_pieces
from splash_sim.pieces.io.units import UNIT_MM
from splash_sim.pieces.mesh.solids import corners_of
from splash_sim.pieces.shapes import primitives
from tests.pieces.models import (
    FORMS,
    block,
    made,
    piece_of,
    pose_named,
    round_cup,
    save,
    shape_of,
    square_cup,
)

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


@pytest.mark.parametrize("model", [square_cup, round_cup])
def test_a_cube_dropped_from_above_the_rim_ends_inside_the_cup(model):
    cup = alone(piece_of(made(model)), "rim_up")
    _, motion = Judge("bullet").film(cup, Placement(CUBE, x_mm=1, yaw_deg=20, drop_mm=18))
    assert motion.frames[0][1].bounds[0, 2] > cup.height_mm
    vessel, cube = motion.frames[-1]
    assert cube.bounds[0, 2] == pytest.approx(2, abs=0.05)
    assert np.abs(cube.centre_mm - vessel.centre_mm)[:2].max() < 8 - 3.4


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


def trapezoid():
    return Manifold.batch_hull([block((20, 8, 5)), block((6, 12, 5))])


def hook():
    return block((20, 6, 5)) + block((4, 12, 5))


@pytest.mark.parametrize("model", [trapezoid, hook])
def test_a_piece_has_the_same_odds_in_every_format_and_unit(tmp_path, model):
    def odds(shape):
        stack = [piece_of(shape), CUBE, piece_of(shape)]
        return stack_odds(stack, hand={"aim_sd_mm": 1.5, "yaw_sd_deg": 5}, samples=20_000, engine_samples=0)

    expected = odds(made(model))
    assert 0.02 < expected.p_collapse < 0.9
    for form, unit in zip(FORMS, cycle(["in", "m", "cm", "mm"])):
        corners = corners_of(model().rotate((90, 0, 33)).translate((5000, -3000, 800))) / UNIT_MM[unit]
        found = odds(load_mesh(save(tmp_path, corners, form), unit=unit))
        # Both ends, since samples that only the engine could decide widen an interval.
        assert (found.ci_low, found.ci_high) == pytest.approx((expected.ci_low, expected.ci_high), abs=0.002)
