"""Pinning the foot of a tower, which costs the engine nothing until something would move it.

The blows of the moving pieces drive a rigid rocking model of the pinned ones, about each edge of each
contact. The model decides only when to let go: the engine then runs again from before the rocking began.
"""

import math
from itertools import takewhile

import numpy as np

from splash_sim.core.compiling import compiled
from splash_sim.geometry.arrays import Floats, Ints
from splash_sim.physics.dynamics.short_cuts.blows import Bodies, blows
from splash_sim.physics.model.column import FLOOR, FRICTION, INERTIA, LOAD_FIELDS, MASS, X, Y, Z
from splash_sim.physics.model.scenario import Scenario
from splash_sim.physics.statics.column import margins
from splash_sim.physics.statics.proof import prove
from splash_sim.physics.tolerances import (
    ALARM_SHARE,
    CREEP_MM,
    DELICATE_PIECES,
    GRAVITY_MM_S2,
    HARMLESS_MM_S,
    KNIFE_EDGE_MM,
    TOUCH_MM,
)

_ANGLE, _RATE, _SINCE = range(3)


class Pinning:
    def __init__(self, scenario: Scenario, doomed: bool, bodies: Bodies, tick_s: float) -> None:
        foot, count = prove(scenario.tower).foot, len(scenario.tower)
        delicate = max(count - DELICATE_PIECES - (not doomed), 0)  # from this row up, any motion counts
        (loads, contacts, corners, size), scale = foot.arrays, scenario.scale
        riding = [body for at, body in enumerate(scenario.tower.bodies) if at not in foot.order]
        loads = np.vstack([loads, np.zeros((len(riding), LOAD_FIELDS))])
        for load, body in zip(loads[size:], riding, strict=True):
            load[MASS], load[X : Z + 1] = body.piece.mass_g, body.centre_mm
        self._upwards, self._arrays = foot.order, (loads, contacts, corners)
        self._bodies, self._tick_s, self._table_blow = bodies, tick_s, HARMLESS_MM_S * math.sqrt(scale)
        held = margins(*self._arrays, size)

        def may_pin(row: int) -> bool:
            index = foot.order[row]
            if index == count - 1 or scenario.starts[index].is_moving or scenario.drops_mm[index] > TOUCH_MM:
                return False
            # Under a landing, a light piece gives by too little to see, and that changes close calls.
            gives = not doomed and row >= delicate and scenario.flight_s > 0
            is_light = bodies[0][index] < bodies[0][-1] / 2
            return bool(held[row] > 1.5 * CREEP_MM * scale and not (gives and is_light))

        self.pinned = foot.order[: len(list(takewhile(may_pin, range(size))))]
        self._allowed, self._delicate = ALARM_SHARE * held, delicate
        self._allowed[self._delicate :] = np.minimum(self._allowed[self._delicate :], CREEP_MM * scale)
        self._rocking, self._sliding = np.zeros((*contacts.shape[:2], 3)), np.zeros((size, 3))

    def let_go(self, before: Floats, after: Floats, moving: Ints, tick: int) -> int | None:
        """Follow the step up to number `tick`. If pieces must be freed, gives the tick to go back to."""
        count, tick_s = len(self.pinned), self._tick_s
        given = blows(before, after, moving, *self._bodies, tick_s, self._table_blow)
        row, since = _rock(
            *self._arrays, count, self._allowed, self._rocking, self._sliding, given, tick, tick_s
        )
        if row == count:
            return None
        if row >= self._delicate:
            since = max(since - 2, 0)  # a tick's mean force can hide the blow that began it
        self.pinned = self._upwards[:row]
        self._rocking[:] = self._sliding[:] = (0, 0, since)
        return since


@compiled
def _rock(
    loads: Floats, contacts: Floats, corners: Ints, count: int, allowed: Floats, rocking: Floats,
    sliding: Floats, given: Floats, tick: int, tick_s: float,
) -> tuple[int, int]:  # fmt: skip
    """Advance the model. Gives the lowest row in alarm, or `count`, and the tick when its rocking began."""
    alarmed, since = count, tick
    mass = x = y = z = zz = own = 0.0
    riding, riding_z = loads[count:, MASS].sum(), (loads[count:, MASS] * loads[count:, Z]).sum()
    for row in range(count - 1, -1, -1):
        weight, floor = loads[row, MASS], loads[row, FLOOR]
        mass, x, y = mass + weight, x + weight * loads[row, X], y + weight * loads[row, Y]
        z, zz, own = z + weight * loads[row, Z], zz + weight * loads[row, Z] ** 2, own + loads[row, INERTIA]
        height, inertia = z / mass - floor, own + zz - 2 * z * floor + mass * floor * floor
        # The free pieces would tilt with the pinned ones, and it is their joint margin that runs out.
        joint_height = (z + riding_z) / (mass + riding) - floor
        px = py = pz = tx = ty = 0.0
        for blow in given:
            if blow[5] > floor:
                px, py, pz, tx, ty = px + blow[0], py + blow[1], pz + blow[2], tx + blow[3], ty + blow[4]
        grip = loads[row, FRICTION] * max(mass * GRAVITY_MM_S2 * tick_s - pz, 0.0)
        speed = max(sliding[row, _RATE] + (math.hypot(px, py) - grip) / mass, 0.0)
        if not (speed or sliding[row, _ANGLE]):
            sliding[row, _SINCE] = tick
        sliding[row, _ANGLE], sliding[row, _RATE] = sliding[row, _ANGLE] + speed * tick_s, speed
        if sliding[row, _ANGLE] > allowed[row]:
            alarmed, since = row, min(since, int(sliding[row, _SINCE]))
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
            swing = angle + rate * math.sqrt(about_edge / (mass * GRAVITY_MM_S2 * height))
            if angle <= 0:
                angle, rate, rocking[row, edge, _SINCE] = 0.0, 0.0, tick
            elif height * swing > ALARM_SHARE * inside or joint_height * swing > allowed[row]:
                alarmed, since = row, min(since, int(rocking[row, edge, _SINCE]))
            rocking[row, edge, _ANGLE], rocking[row, edge, _RATE] = angle, rate
    return alarmed, since
