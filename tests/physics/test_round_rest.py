"""Round pieces that rock or roll on a plank end where geometry says, at the first run."""

import math

import numpy as np
import pytest

from splash_sim import Judge, Placement, Tower, analyse, load_towers, save_tower, stacked
from splash_sim.physics.tolerances import GRAVITY_MM_S2, TOUCH_MM
from splash_sim.pieces.shapes.cone import Cone
from splash_sim.pieces.shapes.cylinder import Cylinder
from splash_sim.pieces.shapes.eased_box import EasedBox
from splash_sim.pieces.shapes.sphere import Hemisphere, Sphere
from tests.physics.builders import block, held, piece, sawn

pytestmark = pytest.mark.parametrize("engine", ["pybullet", "mujoco"])
PLANK = Tower([block("plank", (60, 40, 4), (0, 0, 2))])
ARC = np.radians(np.linspace(180, 360, 46))  # with a level facet at the bottom

# A piece, its pose, and the height of its centre at rest.
ROUND = {
    "ball": (lambda: piece("it", Sphere.of(14)), "rolling", 7),
    "half-ball": (lambda: piece("it", Hemisphere.of(18)), "on_dome", 9 * 5 / 8),
    "log": (lambda: piece("it", Cylinder.of(10, 20)), "lying", 5),
    "cone": (lambda: piece("it", Cone.of(14, 18)), "lying", 3 / 4 * 18 * 7 / math.hypot(7, 18)),
    "rounded cube": (lambda: piece("it", EasedBox.of(15, 15, 15, 3, 0)), "flat", 7.5),
    "half-disc": (
        lambda: sawn("it", 10 * np.column_stack([np.cos(ARC), np.sin(ARC)])),
        "as_drawn",
        10 * (1 - 4 / (3 * math.pi)),
    ),
}


def test_a_half_ball_that_is_dropped_with_a_nudge_rests_level(engine):
    half = held(
        piece("half", Hemisphere.of(18)), "on_dome", x_mm=1, y_mm=1, drop_mm=0.2, velocity_mm_s=(3, 0)
    )
    verdict = Judge(engine=engine).place(PLANK, half)
    assert (verdict.collapsed, verdict.reruns) == (False, 0)
    assert verdict.tower.top.rotation[2, 2] < -math.cos(math.radians(0.5))


@pytest.mark.parametrize("name", ROUND)
@pytest.mark.parametrize("release", [{"drop_mm": 0.3}, {"release": "set_down"}], ids=["dropped", "set down"])
def test_it_rests_at_its_true_height_and_can_be_saved(engine, name, release, tmp_path):
    (make, pose, height), rng = ROUND[name], np.random.default_rng(3)
    for number in range(2):
        errors = {"velocity_mm_s": tuple(rng.normal(0, 4, 2)), "tilt_deg": tuple(rng.normal(0, 3, 2))}
        placement = held(make(), pose, yaw_deg=rng.uniform(0, 360), **errors, **release)
        verdict = Judge(engine=engine).place(PLANK, placement)
        assert (verdict.collapsed, verdict.reruns, verdict.stability_known) == (False, 0, True)
        assert verdict.tower.top.centre_mm[2] == pytest.approx(4 + height, abs=2 * TOUCH_MM)
        (opened,) = load_towers(save_tower(verdict.tower, tmp_path / f"{number}.json"))
        assert analyse(opened).stands


@pytest.mark.parametrize(
    ("shape", "pose", "kept"), [(Sphere.of(14), "rolling", 5 / 7), (Cylinder.of(14, 20), "lying", 2 / 3)]
)
def test_it_rolls_as_far_as_its_rolling_resistance_allows(engine, shape, pose, kept):
    """Once it rolls it has that share of its speed, and slows at that share of g times arm over radius."""
    one, speed = piece("it", shape), 25
    axle = held(one, pose).resting_pose.rotation[:2, 2]
    across = 90 - math.degrees(math.atan2(axle[1], axle[0]))
    placement = held(one, pose, yaw_deg=across, velocity_mm_s=(speed, 0), release="set_down")
    distance = kept * speed**2 * 7 / (2 * GRAVITY_MM_S2 * one.rolling_resistance_mm)
    end = Judge("bullet", engine=engine).place(PLANK, placement).tower.top
    assert end.centre_mm[0] == pytest.approx(distance, rel=0.1)
    near_the_end = held(one, pose, x_mm=31 - distance + 1, yaw_deg=across, velocity_mm_s=(speed, 0))
    assert Judge(engine=engine).place(PLANK, near_the_end).fallen == ("it",)


def test_a_cone_that_is_knocked_off_its_small_end_has_fallen_however_long_it_rolls(engine):
    cone = stacked(Tower(), held(piece("cone", Cone.of(18, 22, 4)), "upside_down"))
    verdict, film = Judge(engine=engine).film(cone, Placement(piece("cube", (15, 15, 15)), x_mm=6, y_mm=1))
    assert verdict.fallen == ("cone", "cube") and film.decided_frames < 100


@pytest.mark.parametrize("x_mm", [2, 3, 4, 5])
def test_a_log_that_sheds_its_load_gathers_no_speed_from_the_engine(engine, x_mm):
    log = stacked(Tower(), held(piece("log", Cylinder.of(18, 22)), "lying"))
    cube = Placement(piece("cube", (15, 15, 15)), x_mm=x_mm, y_mm=x_mm, yaw_deg=20, drop_mm=0.2)
    verdict = Judge(engine=engine).place(log, cube)
    assert (verdict.fallen, verdict.reruns) == (("cube",), 0)
