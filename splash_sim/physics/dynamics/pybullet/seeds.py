"""Bullet finds one point of a hull's contact a step, and keeps four. Rocking a body shows it which four."""

import numpy as np

from splash_sim.core.compiling import compiled
from splash_sim.geometry.arrays import Floats, Ints
from splash_sim.physics.dynamics.footing import Footing
from splash_sim.physics.dynamics.measures import turned
from splash_sim.physics.tolerances import EXACT_MM, SEED_RAD

KEPT = 4
# The share of the tilt that stays: between quite parallel faces Bullet finds a point in the middle, which
# would displace a corner.
_LASTING = 0.005


def rocked(footings: dict[int, Footing], states: Floats, scale: float) -> Floats:
    """(KEPT + 1, bodies, 7): poses that bring out each corner in turn, and then the poses to start from.

    `states` has a row for each footing, and supports come before what they bear.
    """
    numbers, rows = list(footings), np.arange(KEPT)
    lowers = [numbers.index(one.lower) if one.lower in footings else -1 for one in footings.values()]
    return _rocked(
        states,
        np.array(lowers),
        np.array([one.corners.take(rows, 0, mode="wrap") for one in footings.values()]),
        np.array([one.outwards.take(rows, 0, mode="wrap") for one in footings.values()]),
        np.array([one.lands_at_mm for one in footings.values()]),
        EXACT_MM * scale,
    )


@compiled
def _rocked(
    states: Floats, lowers: Ints, corners: Floats, outwards: Floats, heights: Floats, depth_mm: float
) -> Floats:
    poses = np.empty((KEPT + 1, len(states), 7))
    twists = np.zeros((len(states) + 1, 5))  # a tilt about x and y, and a shift; the last row stays still
    for seed in range(KEPT + 1):
        corner = min(seed, KEPT - 1)
        for row in range(len(states)):
            state, arm, out, pose = states[row], corners[row, corner], outwards[row, corner], poses[seed, row]
            px, py, pz, w, x, y, z = state[0], state[1], state[2], state[3], state[4], state[5], state[6]
            out_x, out_y, _ = turned(state, 1.0, out[0], out[1], out[2])
            a, b = -out_y * SEED_RAD, out_x * SEED_RAD
            if seed == KEPT:
                a, b = a * _LASTING, b * _LASTING
            else:
                # Each body turns about its own corner, and moves with its support.
                dx, dy, dz = turned(state, 1.0, arm[0], arm[1], arm[2])
                own = a, b, -b * (pz + dz), a * (pz + dz), b * (px + dx) - a * (py + dy) - depth_mm
                for part in range(5):
                    twists[row, part] = twists[lowers[row], part] + own[part]
                a, b, gap = twists[row, 0], twists[row, 1], max(pz - heights[row], 0.0)
                rise = twists[row, 4] + a * py - b * px - gap
                px, py, pz = px + twists[row, 2] + b * pz, py + twists[row, 3] - a * pz, pz + rise
            pose[0], pose[1], pose[2], a, b = px, py, pz, a / 2, b / 2
            pose[3], pose[4] = w - a * x - b * y, x + a * w + b * z
            pose[5], pose[6] = y + b * w - a * z, z + a * y - b * x
    return poses
