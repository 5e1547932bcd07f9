"""Closed-form mechanics, run through the engine with no help from statics."""

import gc
import math
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from scipy.integrate import quad

from splash_sim import Body, Judge, Tower, motion
from splash_sim.geometry.rotations import tilt_matrix
from splash_sim.physics.dynamics.engine import Stepping, StepTooLong
from splash_sim.physics.dynamics.engines import ENGINES
from splash_sim.physics.dynamics.scene import open_scene
from splash_sim.physics.model.scenario import Scenario
from splash_sim.physics.tolerances import BATCH_S, GRAVITY_MM_S2
from splash_sim.pieces.shapes.primitives import prism
from tests.physics.builders import block, cubes, on_slope, piece


def track(bodies, seconds, *, friction=0.4, speed=0.0):
    """The last body, after each batch."""
    shoved = replace(bodies[-1], velocity_mm_s=(speed, 0, 0))
    return [
        frame[-1]
        for frame in motion(Tower([*bodies[:-1], shoved], friction), seconds, 1 / BATCH_S).frames[1:]
    ]


def test_a_piece_falls_freely():
    *_, end = track([block("a", (10, 10, 10), (0, 0, 100))], 0.1)
    assert 100 - end.centre_mm[2] == pytest.approx(GRAVITY_MM_S2 * 0.1**2 / 2, rel=2e-3)


@pytest.mark.parametrize("friction", [0.25, 0.4, 0.5])
def test_a_shoved_piece_stops_where_its_friction_says(friction):
    plate = block("a", (15, 15, 4), (0, 0, 2), friction=friction)
    *_, end = track([plate], 0.15, friction=friction, speed=200.0)
    assert end.centre_mm[0] == pytest.approx(200**2 / (2 * friction * GRAVITY_MM_S2), rel=0.03)


@pytest.mark.parametrize("friction", [0.25, 0.4])
@pytest.mark.parametrize("past_deg", [-0.5, 0.5])
def test_a_block_slides_at_the_angle_of_friction(friction, past_deg):
    tower = on_slope((10, 10, 4), math.degrees(math.atan(friction)) + past_deg, friction)
    *_, end = track(tower.bodies, 0.3, friction=tower.table_friction)
    angle = math.atan(friction) + math.radians(past_deg)
    expected = max(math.sin(angle) - friction * math.cos(angle), 0) * GRAVITY_MM_S2 * 0.3**2 / 2
    assert math.dist(end.centre_mm, tower.bodies[1].centre_mm) == pytest.approx(expected, rel=0.15, abs=0.1)


@pytest.mark.parametrize("past_deg", [-0.5, 0.5])
def test_a_block_tips_at_width_over_height(past_deg):
    tower = on_slope((5, 10, 20), math.degrees(math.atan(5 / 20)) + past_deg, 0.8)
    assert Judge("bullet").settle(tower).fallen == (("block",) if past_deg > 0 else ())


def test_housners_block_is_upright_on_time():
    tipping, radius = math.atan2(10, 40), math.hypot(5, 20)
    rate = 1.5 * GRAVITY_MM_S2 / radius
    exact, _ = quad(
        lambda angle: (rate * (math.cos(tipping / 2) - math.cos(tipping - angle))) ** -0.5, 0, tipping / 2
    )
    assert exact == pytest.approx(0.0698, abs=2e-4)

    turn = tilt_matrix(0, tipping / 2)
    tilted = Body(piece("a", (10, 20, 40), friction=1.0), turn @ (-5, 0, 20), turn)
    leans = [math.asin(body.rotation[0, 2]) for body in track([tilted], 0.08, friction=1.0)]
    before = next(at for at, lean in enumerate(leans) if lean <= 0) - 1
    # Carried on from the last frames before the impact, which changes the speed.
    times = BATCH_S * np.arange(before - 1, before + 2)
    upright = np.roots(np.polyfit(times, leans[before - 2 : before + 1], 2)).max()
    assert upright == pytest.approx(exact, rel=0.01)


def test_each_hull_has_its_own_size_and_leaves_no_lists_behind():
    def lists_after_standing(heights):
        for height in heights:
            post = Body.about_centre(
                piece("a", prism(8, 10, height)), np.array([0, 0, height / 2]), np.eye(3)
            )
            assert track([post], 0.02)[-1].centre_mm[2] == pytest.approx(height / 2, abs=0.02)
        gc.collect()
        return sum(type(thing) is list for thing in gc.get_objects())

    before = lists_after_standing([6, 12])
    assert lists_after_standing([6, 12] * 20) - before < 20


def test_a_warning_of_mujoco_stops_the_run_and_leaves_no_log(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    with open_scene(ENGINES["mujoco"], Scenario.of_tower(cubes(0))) as scene:
        scene.add([0], scene.starts)
        scene.engine.set_stepping(Stepping(1, 10))
        scene.advance()
        scene.engine.set_motion(0, np.array([0, 0, 1e13]), np.zeros(3))
        with pytest.raises(StepTooLong, match="MuJoCo warned of mjWARN_BADQ"):
            scene.advance()
    assert not list(tmp_path.iterdir()) and capfd.readouterr() == ("", "")
    assert Judge(engine="mujoco").settle(cubes(0, 7)).reruns == 0


def test_the_engine_says_nothing_on_either_stream():
    code = "import splash_sim; assert splash_sim.play(strategies='saboteur', players=2).collapses"
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True)
    assert (run.stdout, run.stderr) == (b"", b"")
