"""Compiled measures of the states that the scene reports, taken at every look."""

import math

import numpy as np
from numpy.typing import NDArray

from splash_sim.core.compiling import compiled
from splash_sim.geometry.arrays import Floats

Flags = NDArray[np.bool_]


@compiled
def turned(state: Floats, sense: float, a: float, b: float, c: float) -> tuple[float, float, float]:
    """A vector under a state's orientation, or under its inverse if `sense` is -1."""
    w, x, y, z = state[3], sense * state[4], sense * state[5], sense * state[6]
    p, q, r = 2 * (y * c - z * b), 2 * (z * a - x * c), 2 * (x * b - y * a)
    return a + w * p + y * r - z * q, b + w * q + z * p - x * r, c + w * r + x * q - y * p


@compiled
def measure(
    states: Floats, first: Floats, last: Floats, radii: Floats, axles: Floats, on_axle: Flags
) -> tuple[Floats, Floats]:
    """How far each body leans from `first`, in radians, and how far it has moved since `last`, in mm."""
    leans, moves = np.zeros(len(states)), np.empty(len(states))
    for at in range(len(states)):
        w, x, y, z = states[at, 3], states[at, 4], states[at, 5], states[at, 6]
        a, b, c, d = first[at, 3], first[at, 4], first[at, 5], first[at, 6]
        if on_axle[at]:
            now = turned(states[at], 1.0, axles[at, 0], axles[at, 1], axles[at, 2])[2]
            was = turned(first[at], 1.0, axles[at, 0], axles[at, 1], axles[at, 2])[2]
            leans[at] = abs(math.asin(min(max(now, -1.0), 1.0)) - math.asin(min(max(was, -1.0), 1.0)))
        else:
            tilt = math.hypot(x * a - w * b + z * c - y * d, y * a - w * c + x * d - z * b)
            leans[at] = 2 * math.asin(min(tilt, 1.0))
        shift = turn = mirrored = 0.0
        for axis in range(3):
            shift += (states[at, axis] - last[at, axis]) ** 2
        for part in range(3, 7):
            turn += (states[at, part] - last[at, part]) ** 2
            mirrored += (states[at, part] + last[at, part]) ** 2
        moves[at] = math.sqrt(shift) + 2 * math.sqrt(min(turn, mirrored)) * radii[at]
    return leans, moves
