"""The lower part of a column is pinned, which costs the engine nothing, until something would move it.

Whatever momentum the moving pieces lose, beyond what gravity gave, they passed to what they touched. That
drives a rigid rocking model of the pinned pieces about each edge of each contact. The model decides only
when to let go: from there the engine runs again, from before the rocking began, with those pieces free.
"""

import math

import numpy as np

from splash_sim.core.compiling import compiled
from splash_sim.geometry.arrays import Floats, Ints
from splash_sim.physics.dynamics.measures import turned
from splash_sim.physics.model.column import FLOOR, INERTIA, MASS, Column, X, Y, Z
from splash_sim.physics.statics.column import margins
from splash_sim.physics.tolerances import ALARM_SHARE, GRAVITY_MM_S2, KNIFE_EDGE_MM, SHAKY_MM, TABLE_BLOW_MM_S

_ANGLE, _RATE, _SINCE = range(3)


class Pinning:
    """Holds the lowest `count` rows of a column."""

    def __init__(self, column: Column, most: int, masses: Floats, moments: Floats, radii: Floats) -> None:
        self._column, self._bodies = column, (masses, moments, radii)
        shaky = np.flatnonzero(margins(*column.arrays) < SHAKY_MM)
        self.count = min([most, *shaky.tolist()])
        self._rocking = np.zeros((*column.contacts.shape[:2], 3))

    def let_go(self, before: Floats, after: Floats, moving: Ints, tick: int, tick_s: float) -> int | None:
        """Follow the step up to number `tick`. If pieces must be freed, gives the tick to go back to."""
        if not self.count:
            return None
        blows = _blows(before, after, moving, *self._bodies, tick_s)
        row, since = _rock(*self._column.arrays[:3], self.count, self._rocking, blows, tick, tick_s)
        if row == self.count:
            return None
        self.count = row
        self._rocking[:] = (0, 0, since)
        return since


@compiled
def _blows(
    before: Floats, after: Floats, moving: Ints, masses: Floats, moments: Floats, radii: Floats, tick_s: float
) -> Floats:
    """For each moving body: the impulse it gave, that impulse's moment about x and y, and its height."""
    blows = np.zeros((len(moving), 6))
    for at, body in enumerate(moving):
        mass = masses[body]
        for states, sign in ((before, 1.0), (after, -1.0)):
            x, y, z = states[body, 0], states[body, 1], states[body, 2]
            px, py = sign * mass * states[body, 7], sign * mass * states[body, 8]
            pz = sign * mass * states[body, 9] - mass * GRAVITY_MM_S2 * tick_s / 2
            a, b, c = turned(states[body], -1.0, states[body, 10], states[body, 11], states[body, 12])
            a, b, c = turned(
                states[body], 1.0, a * moments[body, 0], b * moments[body, 1], c * moments[body, 2]
            )
            blows[at, 0] += px
            blows[at, 1] += py
            blows[at, 2] += pz
            blows[at, 3] += y * pz - z * py + sign * mass * a
            blows[at, 4] += z * px - x * pz + sign * mass * b
        grounded = min(before[body, 2], after[body, 2]) < radii[body] + tick_s * abs(after[body, 9])
        blows[at, 5] = -1.0 if grounded and before[body, 9] < -TABLE_BLOW_MM_S else before[body, 2]
    return blows


@compiled
def _rock(
    loads: Floats, contacts: Floats, corners: Ints, count: int, rocking: Floats, blows: Floats, tick: int,
    tick_s: float,
) -> tuple[int, int]:  # fmt: skip
    """Advance the model. Gives the lowest row in alarm, or `count`, and the tick when its rocking began."""
    alarmed, since = count, tick
    mass = x = y = z = zz = own = 0.0
    for row in range(count - 1, -1, -1):
        weight, floor = loads[row, MASS], loads[row, FLOOR]
        mass, x, y = mass + weight, x + weight * loads[row, X], y + weight * loads[row, Y]
        z, zz, own = z + weight * loads[row, Z], zz + weight * loads[row, Z] ** 2, own + loads[row, INERTIA]
        height, inertia = z / mass - floor, own + zz - 2 * z * floor + mass * floor * floor
        px = py = pz = tx = ty = 0.0
        for blow in blows:
            if blow[5] > floor:
                px, py, pz, tx, ty = px + blow[0], py + blow[1], pz + blow[2], tx + blow[3], ty + blow[4]
        for edge in range(corners[row]):
            ax, ay = contacts[row, edge, 0], contacts[row, edge, 1]
            following = (edge + 1) % corners[row]
            ex, ey = contacts[row, following, 0] - ax, contacts[row, following, 1] - ay
            length = math.hypot(ex, ey)
            if length < KNIFE_EDGE_MM:
                continue
            inside = (ex * (y / mass - ay) - ey * (x / mass - ax)) / length
            tipping = (ex * (tx - ay * pz + floor * py) + ey * (ty - floor * px + ax * pz)) / length
            about_edge = inertia + mass * inside * inside
            angle, rate = rocking[row, edge, _ANGLE], rocking[row, edge, _RATE]
            rate += (tipping + mass * GRAVITY_MM_S2 * (height * angle - inside) * tick_s) / about_edge
            angle += rate * tick_s
            if angle <= 0:
                angle, rate, rocking[row, edge, _SINCE] = 0.0, 0.0, tick
            elif (
                height * (angle + rate * math.sqrt(about_edge / (mass * GRAVITY_MM_S2 * height)))
                > ALARM_SHARE * inside
            ):
                alarmed, since = row, min(since, int(rocking[row, edge, _SINCE]))
            rocking[row, edge, _ANGLE], rocking[row, edge, _RATE] = angle, rate
    return alarmed, since
