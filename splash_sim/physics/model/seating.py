"""The seat that a piece turns to, without slipping, from where it first touches."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from splash_sim.geometry import polygons
from splash_sim.geometry.arrays import Floats
from splash_sim.geometry.polytopes import GAP, NORMAL, POINT
from splash_sim.geometry.rotations import turn_matrix
from splash_sim.physics.model.body import Body
from splash_sim.physics.model.contacts import near_points
from splash_sim.physics.tolerances import (
    KNIFE_EDGE_MM,
    MOST_PIVOT_TRIALS,
    MOST_PIVOTS,
    PIVOT_RAD,
    SEATED_MM,
)


class Seat(NamedTuple):
    body: Body
    turn_rad: float  # in all, on the way there


def find_seat(body: Body, obstacles: Sequence[Body], most_rad: float, friction: float) -> Seat | None:
    """Where a touching `body` stops, tipping about one point or edge after another.

    None if it goes on, or has to turn on a slope too steep for that friction.
    """
    reach = float(np.linalg.norm(body.piece.shape.extent_mm)) * most_rad + SEATED_MM
    low, high = body.bounds[0] - reach, body.bounds[1] + reach
    obstacles = [
        other for other in obstacles if (other.bounds[0] <= high).all() and (low <= other.bounds[1]).all()
    ]
    rows, turned, least_up = near_points(body, obstacles, SEATED_MM), 0.0, math.cos(math.atan(friction))
    for _ in range(MOST_PIVOTS):
        if not len(rows) or turned > most_rad:
            return None
        if (hinge := _hinge(rows[:, POINT], body.centre_mm)) is None:
            break
        if rows[:, NORMAL][:, 2].min() <= least_up:
            return None
        if (step := _until_blocked(body, obstacles, *hinge, min(float(rows[:, GAP].min()), 0.0))) is None:
            break
        body, rows, angle = step
        turned += angle
    else:
        return None
    return Seat(body, turned)


def _hinge(points: Floats, centre: Floats) -> tuple[Floats, Floats] | None:
    """A point and an axis about which the weight turns the piece. None if its centre is over the points."""
    ring = points[polygons.hull_indices(points[:, :2], SEATED_MM)].tolist()
    x, y, _ = centre.tolist()
    inside, nearest = len(ring) > 2, []
    for start, end in zip(ring, ring[1:] + ring[:1], strict=True):
        ex, ey, dx, dy = end[0] - start[0], end[1] - start[1], x - start[0], y - start[1]
        inside &= ex * dy - ey * dx >= 0
        length = ex * ex + ey * ey
        along = min(max((dx * ex + dy * ey) / length, 0.0), 1.0) if length > SEATED_MM**2 else 0.0
        nearest.append((math.hypot(dx - along * ex, dy - along * ey), along, start, end))
    distance, along, start, end = min(nearest)
    if inside or distance < SEATED_MM:
        return None
    edge = np.subtract(end, start)
    point = start + along * edge
    tipping = np.array([point[1] - y, x - point[0], 0.0])
    axis = edge * (edge @ tipping) if 0 < along < 1 else tipping
    return point, axis / math.hypot(*axis)


def _until_blocked(
    body: Body, obstacles: Sequence[Body], point: Floats, axis: Floats, sunk_mm: float
) -> tuple[Body, Floats, float] | None:
    """The body turned until it touches anew, where it then touches, and the angle. None if it is jammed."""
    angle, (a, b, c) = PIVOT_RAD, axis.tolist()
    across = np.array([[0.0, c, -b], [-c, 0.0, a], [b, -a, 0.0]])
    for _ in range(MOST_PIVOT_TRIALS):
        turn = turn_matrix(angle * axis)
        moved = Body(body.piece, point + turn @ (body.position - point), turn @ body.rotation)
        rows = near_points(moved, obstacles, SEATED_MM)
        deep = rows[rows[:, GAP] < sunk_mm - SEATED_MM / 10]
        if not len(deep):
            return moved, rows, angle
        # Newton's step back, for the point that went in first.
        rates = ((deep[:, POINT] - point) @ across * deep[:, NORMAL]).sum(axis=1)
        back = float((deep[:, GAP] / np.minimum(rates, -KNIFE_EDGE_MM)).max())
        angle = angle - back if back < angle else angle / 4
        if angle < KNIFE_EDGE_MM:
            break
    return None
