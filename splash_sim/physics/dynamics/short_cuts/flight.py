"""A body's free flight, worked out without an engine. Each body stands as the box round it."""

import math

from splash_sim.core.compiling import compiled
from splash_sim.geometry.arrays import Floats
from splash_sim.physics.dynamics.measures import turned
from splash_sim.physics.tolerances import GRAVITY_MM_S2


@compiled
def fly(state: Floats, moments: Floats, seconds: float) -> None:
    """Advance a state in place. The angular momentum is kept, and the spin follows from it."""
    a, b, c = turned(state, -1.0, state[10], state[11], state[12])
    lx, ly, lz = turned(state, 1.0, a * moments[0], b * moments[1], c * moments[2])
    w, x, y, z = state[3], state[4], state[5], state[6]
    for share in (0.25, 0.5):  # the midpoint rule
        a, b, c = state[10] * seconds * share, state[11] * seconds * share, state[12] * seconds * share
        size = 1 / math.sqrt(1 + a * a + b * b + c * c)
        state[3], state[4] = size * (w - a * x - b * y - c * z), size * (x + a * w + b * z - c * y)
        state[5], state[6] = size * (y + b * w + c * x - a * z), size * (z + c * w + a * y - b * x)
        a, b, c = turned(state, -1.0, lx, ly, lz)
        state[10], state[11], state[12] = turned(state, 1.0, a / moments[0], b / moments[1], c / moments[2])
    for axis in range(3):
        state[axis] += state[7 + axis] * seconds
    state[2] -= GRAVITY_MM_S2 * seconds**2 / 2
    state[9] -= GRAVITY_MM_S2 * seconds


@compiled
def reach_along(state: Floats, halves: Floats, x: float, y: float, z: float) -> float:
    """How far a box reaches from its centre in a unit direction."""
    a, b, c = turned(state, -1.0, x, y, z)
    reach: float = abs(a) * halves[0] + abs(b) * halves[1] + abs(c) * halves[2]
    return reach


@compiled
def least_gap(one: Floats, own: Floats, other: Floats, theirs: Floats) -> float:
    """No more than the distance between two boxes, with those half sizes: their widest separating axis."""
    dx, dy, dz, gap = one[0] - other[0], one[1] - other[1], one[2] - other[2], -math.inf
    for first in range(4):
        a, b, c = turned(one, 1.0, 1.0 * (first == 0), 1.0 * (first == 1), 1.0 * (first == 2))
        for second in range(4):
            p, q, r = turned(other, 1.0, 1.0 * (second == 0), 1.0 * (second == 1), 1.0 * (second == 2))
            if first == 3 or second == 3:  # the normal of a face
                x, y, z = a + p, b + q, c + r
            else:
                x, y, z = b * r - c * q, c * p - a * r, a * q - b * p
            size = math.sqrt(x * x + y * y + z * z)
            if size > 0:
                x, y, z = x / size, y / size, z / size
                reach = reach_along(one, own, x, y, z) + reach_along(other, theirs, x, y, z)
                gap = max(gap, abs(dx * x + dy * y + dz * z) - reach)
    return gap
