"""Compiled measures of the states that the scene reports, taken at every look."""

import math

import numpy as np
from numpy.typing import NDArray

from lighthouse.support.compiled import compiled
from splash_sim.pieces.arrays import Floats

Flags = NDArray[np.bool_]

_SLOW_MM_S = 60.0


@compiled
def measure(
    states: Floats, first: Floats, last: Floats, radii: Floats, rolls: Flags
) -> tuple[Floats, Floats]:
    """How far each body leans from `first`, in radians, and the most that it has moved since `last`, in mm."""
    leans, moves = np.zeros(len(states)), np.empty(len(states))
    for at in range(len(states)):
        w, x, y, z = states[at, 3], states[at, 4], states[at, 5], states[at, 6]
        a, b, c, d = first[at, 3], first[at, 4], first[at, 5], first[at, 6]
        if not rolls[at]:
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


@compiled
def find_clear(states: Floats, radii: Floats, down: Flags) -> Flags:
    """The fallen bodies that are out of reach of every standing one, and are not coming back."""
    clear = down.copy()
    for at in range(len(states)):
        if not down[at]:
            continue
        vx, vy = states[at, 7], states[at, 8]
        grounded = states[at, 2] < radii[at] and math.hypot(math.hypot(vx, vy), states[at, 9]) < _SLOW_MM_S
        for other in range(len(states)):
            if down[other] or states[other, 2] - radii[other] > states[at, 2] + radii[at]:
                continue
            dx, dy = states[at, 0] - states[other, 0], states[at, 1] - states[other, 1]
            leaving = dx * vx + dy * vy > 0 and math.hypot(dx, dy) > radii[at] + radii[other]
            if not (leaving or grounded):
                clear[at] = False
    return clear
