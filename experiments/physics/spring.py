"""Check setting down against an engine that lowers the piece slowly on a soft, damped spring.

python experiments/physics/spring.py SET [SET ...] [--placements 150] [--engine mujoco]
"""

import argparse
import math

import numpy as np

import splash_sim
from splash_sim import Placement, Tower, stacked
from splash_sim.core.intervals import wilson
from splash_sim.physics.dynamics.engine import SPIN, VELOCITY, Stepping, body_at
from splash_sim.physics.dynamics.engines import ENGINES
from splash_sim.physics.dynamics.scene import open_scene
from splash_sim.physics.model.body import TABLE
from splash_sim.physics.model.perching import perch_of
from splash_sim.physics.model.scenario import Scenario
from splash_sim.physics.model.supports import supports_of
from splash_sim.physics.tolerances import GRAVITY_MM_S2

BATCH_S, SECONDS = 0.001, 2.5
STRETCH_MM = 4.0  # of the spring, under the piece's whole weight
LOWERING_MM_S = 15.0
KEPT = 0.8  # of its speed and its spin, after each batch: the fingers' damping


def on_a_spring(tower, placement, engine="mujoco"):
    """Where the piece ends on a tower that is held still. None if it leans past 40 degrees or drops off."""
    touching = stacked(tower, placement)
    last, start = len(tower), touching.bodies[-1]
    scenario = Scenario(touching, touching.bodies, supports_of(touching), tower)
    upright, depth = placement.resting_pose.rotation[2], math.hypot(*start.piece.shape.extent_mm) / 2
    with open_scene(ENGINES[engine], scenario, BATCH_S) as scene:
        scene.engine.set_stepping(Stepping(8 if engine == "pybullet" else 2, 100))
        scene.add(range(last), scene.starts, fixed=True)
        scene.add([last], scene.starts)
        states, own = scene.starts.copy(), scene.starts.copy()
        for batch in range(round(SECONDS / BATCH_S)):
            scene.engine.read([last], own)
            hand_z = start.centre_mm[2] + STRETCH_MM - LOWERING_MM_S * batch * BATCH_S
            lift = max(hand_z - own[last, 2], 0.0) / STRETCH_MM * GRAVITY_MM_S2 * BATCH_S
            scene.engine.set_motion(last, KEPT * own[last, VELOCITY] + (0, 0, lift), KEPT * own[last, SPIN])
            scene.advance()
            if batch % 100 == 99:
                scene.read(states)
                body = body_at(start, states[last])
                has_tipped = body.rotation[2] @ upright < math.cos(math.radians(40)) and not start.rolls
                if has_tipped or body.centre_mm[2] < start.centre_mm[2] - depth:
                    return None
    return None if tower.bodies and body.bounds[0, 2] < 0.1 else body


def pairs(pieces, count, rng):
    """Any piece on any other, in any poses that do not roll, with a child's errors about its middle."""
    stances = [(one, pose) for one in pieces.pieces() for pose in one.playable if one.shape.poses[pose].feet]
    while count:
        (lower, under), (upper, pose) = (stances[at] for at in rng.choice(len(stances), 2))
        if lower is not upper:
            x, y, yaw, *tilt = rng.normal(0, (4, 2.5, 8, 4, 4)).tolist()
            yaw += 90 * rng.integers(4)
            yield (
                stacked(Tower(), Placement(lower, under)),
                Placement(upper, pose, x, y, yaw, tilt_deg=tuple(tilt)),
            )
            count -= 1


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="+")
    parser.add_argument("--placements", type=int, default=150)
    parser.add_argument("--engine", default="mujoco")
    options = parser.parse_args()
    print(
        "| Set | Both perch, or neither | Both perch | Distance, median | 90th percentile |\n"
        + "|---" * 5
        + "|"
    )
    for source in options.sets:
        same, distances, count = 0, [], options.placements
        for tower, placement in pairs(splash_sim.load_pieces(source), count, np.random.default_rng(0)):
            perch, lowered = perch_of(tower, placement), on_a_spring(tower, placement, options.engine)
            perch = None if perch is None or TABLE in perch.touched else perch
            same += (perch is None) == (lowered is None)
            if perch and lowered:
                distances.append(math.dist(perch.body.centre_mm, lowered.centre_mm))
        (low, high), (middle, most) = wilson(same, count), np.percentile(distances, [50, 90])
        agreed = f"{same / count:.0%} of {count} ({100 * low:.0f} to {100 * high:.0f})"
        print(f"| {source} | {agreed} | {len(distances)} | {middle:.2f} mm | {most:.2f} mm |", flush=True)


if __name__ == "__main__":
    main()
