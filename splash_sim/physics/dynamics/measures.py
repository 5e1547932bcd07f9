"""Compiled measures of the states that the scene reports, taken at every look."""

import math

import numpy as np
from numpy.typing import NDArray

from splash_sim.core.compiling import compiled
from splash_sim.geometry.arrays import Floats, Ints
from splash_sim.geometry.clipping import nearest_edge
from splash_sim.physics.model.column import FLOOR, MASS, X, Y, Z
from splash_sim.physics.tolerances import (
    GRAVITY_MM_S2,
    RECOVERING_CARRY,
    RECOVERING_KEPT_SHARE,
    RECOVERING_SWING_MM,
    TOPPLING_MM,
)

Flags = NDArray[np.bool_]


@compiled
def turned(state: Floats, sense: float, a: float, b: float, c: float) -> tuple[float, float, float]:
    """A vector under a state's orientation, or under its inverse if `sense` is -1."""
    w, x, y, z = state[3], sense * state[4], sense * state[5], sense * state[6]
    p, q, r = 2 * (y * c - z * b), 2 * (z * a - x * c), 2 * (x * b - y * a)
    return a + w * p + y * r - z * q, b + w * q + z * p - x * r, c + w * r + x * q - y * p


RECOVERING, UNSURE, TOPPLING = range(3)


@compiled
def fate_of_column(
    loads: Floats,
    contacts: Floats,
    corners: Ints,
    order: Ints,
    states: Floats,
    last: Floats,
    tick_s: float,
    scale: float,
) -> tuple[int, int]:
    """RECOVERING if each load, carried on by its speed, keeps well inside its contact; TOPPLING if past.

    And the lowest row that is going over, or else the number of rows.
    """
    fate, going = RECOVERING, len(order)
    mass = x = y = z = vx = vy = rest_x = rest_y = 0.0
    for row in range(len(order) - 1, -1, -1):
        body, weight = order[row], loads[row, MASS]
        mass, x, y = mass + weight, x + weight * states[body, 0], y + weight * states[body, 1]
        z, rest_x, rest_y = (
            z + weight * loads[row, Z],
            rest_x + weight * loads[row, X],
            rest_y + weight * loads[row, Y],
        )
        vx += weight * (states[body, 0] - last[body, 0]) / tick_s
        vy += weight * (states[body, 1] - last[body, 1]) / tick_s
        # An inverted pendulum gets as far as its speed would carry it in this time.
        carry = RECOVERING_CARRY * math.sqrt((z / mass - loads[row, FLOOR]) / GRAVITY_MM_S2)
        ahead_x, ahead_y = (x + carry * vx) / mass, (y + carry * vy) / mass
        if row:
            ahead_x -= states[order[row - 1], 0] - loads[row - 1, X]
            ahead_y -= states[order[row - 1], 1] - loads[row - 1, Y]
        at_rest = nearest_edge(contacts[row], corners[row], rest_x / mass, rest_y / mass)[0]
        ahead = nearest_edge(contacts[row], corners[row], ahead_x, ahead_y)[0]
        swing = carry * math.hypot(vx, vy) / mass
        if ahead < -TOPPLING_MM * scale:
            going = row
        if (
            at_rest <= 0
            or ahead < RECOVERING_KEPT_SHARE * at_rest
            or swing > max(at_rest, RECOVERING_SWING_MM * scale)
        ):
            fate = UNSURE
    return (TOPPLING if going < len(order) else fate), going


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
