"""Bringing pieces from where an engine left them to exact contact.

Each step is the small move that lowers a piece's load the most, with its contacts taken as planes and with
friction. A piece that takes no step is in balance.
"""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from splash_sim.core.compiling import compiled
from splash_sim.geometry.arrays import Floats
from splash_sim.geometry.nearest import nearest_within
from splash_sim.geometry.polytopes import GAP
from splash_sim.geometry.rotations import turn_matrix
from splash_sim.physics.model.body import Body
from splash_sim.physics.model.contacts import UP, lift_to_clear, near_points
from splash_sim.physics.model.tower import Tower
from splash_sim.physics.tolerances import (
    FRICTION_CONE_SIDES,
    MOST_NESTLING_STEPS,
    NEAR_MM,
    NESTLING_GRIPS,
    NESTLING_PULL_MM,
    NESTLING_RAD,
    NESTLING_STEP_MM,
    SAG_MM,
    SEATED_MM,
)


def in_true_contact(
    tower: Tower, settled: Sequence[Body], scale: float, loads: Mapping[Body, Floats] | None = None
) -> Tower:
    """With each piece that is nearly on its seat put there. The `settled` stay, unless one below moves.

    `loads` has the centre of mass of a piece and all that it carries. Without it, each is alone.
    """
    bodies, moved = list(tower.bodies), False
    below: list[Body] = []
    for index in tower.upwards:
        body = bodies[index]
        if moved or body not in settled:
            bodies[index] = _seated(
                body, below, loads[body] if loads else body.centre_mm, tower.table_friction, scale
            )
            moved |= bodies[index] is not body
        below.append(bodies[index])
    return tower.with_bodies(bodies) if moved else tower


def _seated(body: Body, below: Sequence[Body], load: Floats, table_friction: float, scale: float) -> Body:
    (low, high), reach = body.bounds, 2 * SAG_MM * scale
    near = [
        one for one in below if (one.bounds[0] <= high + reach).all() and (low - reach <= one.bounds[1]).all()
    ]
    under = [one.piece.friction for one in near] + [table_friction] * bool(low[2] <= reach)
    friction = math.sqrt(body.piece.friction * max(under, default=0.0))
    for grip in NESTLING_GRIPS:
        if (nestled := _nestled(body, near, load, grip * friction, scale)) is not None:
            return nestled
    lift = lift_to_clear(body, near, NEAR_MM * scale / 2)
    if abs(lift) > SEATED_MM / 10 and -2 * NEAR_MM <= lift / scale <= SAG_MM:
        return Body(body.piece, body.position + lift * UP, body.rotation)
    return body


def _nestled(start: Body, obstacles: Sequence[Body], load: Floats, grip: float, scale: float) -> Body | None:
    """None if it finds no balance near by."""
    length, reach = math.hypot(*start.piece.shape.extent_mm) / 2, NESTLING_STEP_MM * scale
    body, centre, pull, last = start, start.centre_mm, NESTLING_PULL_MM * scale, np.zeros(6)
    arm = (load - centre) @ start.rotation / length
    for _ in range(MOST_NESTLING_STEPS):
        if not len(rows := near_points(body, obstacles, reach)):
            return None
        x, y, _ = (body.rotation @ arm).tolist()
        weight = np.array([0.0, 0.0, -1.0, -y, x, 0.0])  # a force, and its torque about the piece's centre
        if (step := nearest_within(pull * weight, *_limits(rows, centre, length, grip))) is None:
            return None
        size = math.hypot(*step[:3]) + math.hypot(*step[3:])
        if size < SEATED_MM:
            return body
        if step @ last < 0:
            pull /= 4  # it has rolled past the bottom of a curve
        last = step = step * min(max(reach, -2 * float(rows[:, GAP].min())) / size, 1.0)
        centre = centre + step[:3]
        body = Body.about_centre(body.piece, centre, turn_matrix(step[3:] / length) @ body.rotation)
        turned = (float(np.vdot(body.rotation, start.rotation)) - 1) / 2
        if turned < math.cos(NESTLING_RAD) or math.dist(centre, start.centre_mm) > SAG_MM * scale:
            return None
    return None


@compiled
def _limits(rows: Floats, centre: Floats, length: float, grip: float) -> tuple[Floats, Floats]:
    """Each push that bears weight, as a force and a torque over `length`, and how far it lets a step go."""
    pushes = np.empty((len(rows) * (FRICTION_CONE_SIDES + 1), 6))
    least, count = np.empty(len(pushes)), 0
    for row in rows:
        a, b, c = (row[0] - centre[0]) / length, (row[1] - centre[1]) / length, (row[2] - centre[2]) / length
        lean, heading = math.hypot(row[4], row[5]), math.atan2(row[5], row[4])
        cos, sin = math.cos(heading), math.sin(heading)
        for side in range(FRICTION_CONE_SIDES + 1):
            turn, spread = 2 * math.pi * side / FRICTION_CONE_SIDES, grip * (side > 0)
            uphill, across = spread * math.cos(turn), spread * math.sin(turn)
            x, y = (
                row[4] - uphill * row[6] * cos - across * sin,
                row[5] - uphill * row[6] * sin + across * cos,
            )
            z = row[6] + uphill * lean
            if z > 0 or not side:
                for column, part in enumerate((x, y, z, b * z - c * y, c * x - a * z, a * y - b * x)):
                    pushes[count, column] = part
                least[count] = -row[GAP]
                count += 1
    return pushes[:count], least[:count]
