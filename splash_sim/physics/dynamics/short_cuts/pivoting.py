"""A column that goes over in one block, worked out without an engine.

For as long as every other contact can bear what is asked of it, the block is a pendulum about one edge.
That is the slow start of a tall fall, for which an engine would need its shortest steps.
"""

import math

import numpy as np

from splash_sim.core.compiling import compiled
from splash_sim.geometry.arrays import Floats, Ints
from splash_sim.geometry.clipping import nearest_edge
from splash_sim.physics.dynamics.measures import turned
from splash_sim.physics.model.column import FLOOR, FRICTION, MASS, PLAIN_FOOT, PLAIN_TOP, Column, X, Y, Z
from splash_sim.physics.model.scenario import Scenario
from splash_sim.physics.tolerances import (
    GRAVITY_MM_S2,
    LEAST_PIVOTING_PIECES,
    PIVOTING_RAD,
    PIVOTING_SHARE,
    PIVOTING_STEPS,
)

# The fields of a swing. The axis is level, and the angle is what is left before the engine takes over.
_X, _Y, _Z, _AXIS_X, _AXIS_Y, _INERTIA, _RATE, _ANGLE = range(8)


class Pivot:
    """`order` has the body of each row, as far up as the column still goes."""

    def __init__(self, column: Column, order: Ints, row: int, swing: Floats, first: Floats, moments: Floats):
        self._column, self._order, self._row, self._swing = column, order, row, swing
        self._first, self._moments = first, moments

    def advance(self, states: Floats, seconds: float) -> None:
        _swing_on(self._column.loads, self._order, self._row, self._swing, states, seconds)

    def holds(self, states: Floats) -> bool:
        block = self._order, self._row, self._swing
        return bool(self._swing[_ANGLE] > 0) and _contacts_hold(
            *self._column.arrays[:3], *block, states, self._first, self._moments
        )


def find_pivot(
    scenario: Scenario, live: list[int], going: int, states: Floats, first: Floats,
    sizes: tuple[Floats, Floats, Floats],
) -> Pivot | None:  # fmt: skip
    """The block of up to `going` top pieces, if the `live` ones are a column and it is falling as one."""
    spine, (radii, _, moments) = scenario.spine, sizes
    if spine is None or spine.column is None or sorted(spine.upwards[: len(live)]) != live:
        return None
    column, order = spine.column, np.array(spine.upwards[: len(live)])
    for row in range(len(order) - going, len(order) - LEAST_PIVOTING_PIECES + 1):
        swing = _fitted(*column.arrays[:3], order, row, states, moments, radii)
        if (pivot := Pivot(column, order, row, swing, first, moments)).holds(states):
            return pivot
    return None


@compiled
def _fitted(
    loads: Floats, contacts: Floats, corners: Ints, order: Ints, row: int, states: Floats, moments: Floats,
    radii: Floats,
) -> Floats:  # fmt: skip
    """The swing with the block's own angular momentum. It has no angle left if it does not fit."""
    swing, mass, x, y, z, vx, vy = np.zeros(8), 0.0, 0.0, 0.0, 0.0, 0.0, 0.0
    if not loads[row, PLAIN_FOOT] or (row and not loads[row - 1, PLAIN_TOP]):
        return swing
    for at in range(row, len(order)):
        state, weight = states[order[at]], loads[at, MASS]
        mass, x, y, z = mass + weight, x + weight * state[0], y + weight * state[1], z + weight * state[2]
        vx, vy = vx + weight * state[7], vy + weight * state[8]
    floor = loads[row, FLOOR]
    carry = math.sqrt((z / mass - floor) / GRAVITY_MM_S2)
    x, y = (x + carry * vx) / mass, (y + carry * vy) / mass
    inside, swing[_X], swing[_Y] = nearest_edge(contacts[row], corners[row], x, y)
    if inside >= 0:
        return swing
    ax, ay = (y - swing[_Y]) / inside, (swing[_X] - x) / inside
    inertia = momentum = energy = 0.0
    for at in range(row, len(order)):
        state, weight, own = states[order[at]], loads[at, MASS], moments[order[at]]
        out, up = ay * (state[0] - swing[_X]) - ax * (state[1] - swing[_Y]), state[2] - floor
        a, b, c = turned(state, -1.0, ax, ay, 0.0)
        p, q, r = turned(state, -1.0, state[10], state[11], state[12])
        inertia += weight * (out * out + up * up + own[0] * a * a + own[1] * b * b + own[2] * c * c)
        momentum += weight * (up * (ay * state[7] - ax * state[8]) - out * state[9])
        momentum += weight * (own[0] * a * p + own[1] * b * q + own[2] * c * r)
        energy += weight * (state[7] ** 2 + state[8] ** 2 + state[9] ** 2)
        energy += weight * (own[0] * p * p + own[1] * q * q + own[2] * r * r)
    swing[_Z], swing[_AXIS_X], swing[_AXIS_Y] = floor, ax, ay
    swing[_INERTIA], swing[_RATE] = inertia, momentum / inertia
    if momentum > 0 and momentum * swing[_RATE] > PIVOTING_SHARE * energy:
        # What overhangs must not come down as far as the piece under the one that bears the block.
        room = (floor - loads[row - 1, FLOOR]) / (2 * radii[order[row]]) if row else math.inf
        rest_x, rest_y, rest_z = loads[len(order) - 1, X], loads[len(order) - 1, Y], loads[len(order) - 1, Z]
        top = states[order[-1]]
        swing[_ANGLE] = min(PIVOTING_RAD, room) - math.hypot(top[0] - rest_x, top[1] - rest_y) / (
            rest_z - floor
        )
    return swing


@compiled
def _acceleration(loads: Floats, order: Ints, row: int, swing: Floats, states: Floats) -> float:
    torque = 0.0
    for at in range(row, len(order)):
        x, y = states[order[at], 0] - swing[_X], states[order[at], 1] - swing[_Y]
        torque += loads[at, MASS] * GRAVITY_MM_S2 * (swing[_AXIS_Y] * x - swing[_AXIS_X] * y)
    return float(torque / swing[_INERTIA])


@compiled
def _swing_on(loads: Floats, order: Ints, row: int, swing: Floats, states: Floats, seconds: float) -> None:
    """By Verlet's rule. The free pieces under the block are kept still."""
    ax, ay, step, turn = swing[_AXIS_X], swing[_AXIS_Y], seconds / PIVOTING_STEPS, np.zeros(7)
    for _ in range(PIVOTING_STEPS):
        swing[_RATE] += _acceleration(loads, order, row, swing, states) * step / 2
        angle = swing[_RATE] * step
        w, a, b = math.cos(angle / 2), ax * math.sin(angle / 2), ay * math.sin(angle / 2)
        turn[3], turn[4], turn[5], swing[_ANGLE] = w, a, b, swing[_ANGLE] - abs(angle)
        for body in order[row:]:
            state = states[body]
            x, y, z = turned(turn, 1.0, state[0] - swing[_X], state[1] - swing[_Y], state[2] - swing[_Z])
            state[0], state[1], state[2] = swing[_X] + x, swing[_Y] + y, swing[_Z] + z
            s, p, q, r = state[3], state[4], state[5], state[6]
            state[3], state[4] = w * s - a * p - b * q, w * p + a * s + b * r
            state[5], state[6] = w * q + b * s - a * r, w * r + a * q - b * p
        swing[_RATE] += _acceleration(loads, order, row, swing, states) * step / 2
    for at in range(len(order)):
        state, rate = states[order[at]], swing[_RATE] * (at >= row)
        x, y, z = state[0] - swing[_X], state[1] - swing[_Y], state[2] - swing[_Z]
        state[7], state[8], state[9] = rate * ay * z, -rate * ax * z, rate * (ax * y - ay * x)
        state[10], state[11], state[12] = rate * ax, rate * ay, 0.0
    if swing[_RATE] <= 0:
        swing[_ANGLE] = 0.0


@compiled
def _contacts_hold(
    loads: Floats, contacts: Floats, corners: Ints, order: Ints, row: int, swing: Floats, states: Floats,
    first: Floats, moments: Floats,
) -> bool:  # fmt: skip
    """Whether no contact slips and none but the hinge opens, under the force that the motion needs."""
    ax, ay = swing[_AXIS_X], swing[_AXIS_Y]
    gain, square = _acceleration(loads, order, row, swing, states), swing[_RATE] ** 2
    fx = fy = fz = tx = ty = tz = 0.0  # what the contact gives, with its torque about the hinge
    for at in range(len(order) - 1, -1, -1):
        state, rest, own, mass = states[order[at]], first[order[at]], moments[order[at]], loads[at, MASS]
        x, y, z = state[0] - swing[_X], state[1] - swing[_Y], state[2] - swing[_Z]
        a, b, c = 0.0, 0.0, mass * GRAVITY_MM_S2
        if at >= row:
            out = ay * x - ax * y
            onward = mass * (gain * z - square * out)
            a, b, c = onward * ay, -onward * ax, c - mass * (gain * out + square * z)
            p, q, r = turned(state, -1.0, mass * gain * ax, mass * gain * ay, 0.0)
            p, q, r = turned(state, 1.0, p * own[0], q * own[1], r * own[2])
            tx, ty, tz = tx + p, ty + q, tz + r
        fx, fy, fz = fx + a, fy + b, fz + c
        tx, ty, tz = tx + y * c - z * b, ty + z * a - x * c, tz + x * b - y * a
        # Both, about the piece's centre and turned back to how it lay at rest.
        a, b, c = turned(state, -1.0, fx, fy, fz)
        a, b, c = turned(rest, 1.0, a, b, c)
        p, q, r = turned(state, -1.0, tx - y * fz + z * fy, ty - z * fx + x * fz, tz - x * fy + y * fx)
        p, q, r = turned(rest, 1.0, p, q, r)
        if not math.hypot(a, b) < loads[at, FRICTION] * c:
            return False
        down = loads[at, FLOOR] - loads[at, Z]
        bears_x, bears_y = loads[at, X] + (down * a - q) / c, loads[at, Y] + (p + down * b) / c
        if at != row and nearest_edge(contacts[at], corners[at], bears_x, bears_y)[0] < 0:
            return False
    return True
