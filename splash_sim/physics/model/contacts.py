"""Where pieces touch, overlap, or would meet if one were lowered."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

import numpy as np

from splash_sim.geometry import polygons
from splash_sim.geometry.arrays import Floats
from splash_sim.geometry.polytopes import lift_over, meetings
from splash_sim.geometry.surface import frame
from splash_sim.physics.model.body import TABLE, Body
from splash_sim.physics.tolerances import (
    KNIFE_EDGE_MM,
    REACH_MM,
    SAME_FACE_COSINE,
    SUPPORTING_NORMAL_Z,
    TOUCH_MM,
)

UP = np.array([0.0, 0.0, 1.0])


class Contact(NamedTuple):
    """A patch, edge or point where `lower` pushes `upper` along `normal`, which never points down."""

    lower: int
    upper: int
    normal: Floats
    points: Floats  # (k, 3)
    depth_mm: float

    @property
    def supports(self) -> bool:
        return bool(self.normal[2] > SUPPORTING_NORMAL_Z)

    @property
    def slope(self) -> float:
        """The least friction at which it can push straight up."""
        x, y, z = self.normal.tolist()
        return math.hypot(x, y) / z if z > 0 else math.inf

    @property
    def is_flat(self) -> bool:
        """Whether it is a patch, not an edge or a point."""
        spans = np.linalg.svd(self.points - self.points[0], compute_uv=False)
        return len(spans) > 1 and bool(spans[1] > TOUCH_MM)


def find_contacts(bodies: Sequence[Body]) -> list[Contact]:
    """Every contact among `bodies`, and with the table."""
    contacts = []
    for index, body in enumerate(bodies):
        if body.bounds[0, 2] <= REACH_MM:
            feet = body.corners[body.corners[:, 2] <= REACH_MM]
            outline = feet[polygons.hull_indices(feet[:, :2])]
            contacts.append(Contact(TABLE, index, UP, outline, -float(body.bounds[0, 2])))
    low, high = np.array([body.bounds for body in bodies]).reshape(-1, 2, 3).transpose(1, 0, 2)
    reaches = (low[:, None] <= high[None] + REACH_MM).all(axis=2)
    for first, second in np.argwhere(reaches & reaches.T).tolist():
        if first < second:
            for normal, points, depth in _touches(bodies[first], bodies[second]):
                ends = (first, second, normal) if normal[2] >= 0 else (second, first, -normal)
                contacts.append(Contact(*ends, points, depth))
    return contacts


def lift_to_clear(body: Body, obstacles: Sequence[Body], graze_mm: float = KNIFE_EDGE_MM) -> float:
    """How far `body` must move up (or down, if negative) to be where it first touches when lowered.

    Walls that overlap by less than `graze_mm` slide past each other.
    """
    floor = float(body.bounds[0, 2])
    lift = -floor
    for obstacle in sorted(obstacles, key=lambda other: -other.bounds[1, 2]):
        if obstacle.bounds[1, 2] - floor <= lift:
            break
        lift = lift_over(obstacle.polytopes, body.polytopes, lift, graze_mm, SUPPORTING_NORMAL_Z)
    return lift


@lru_cache(maxsize=512)
def _touches(one: Body, other: Body) -> list[tuple[Floats, Floats, float]]:
    """For each two parts that meet: the normal from `one` to `other`, the corners, and the overlap."""
    rows = meetings(one.polytopes, other.polytopes, REACH_MM, SAME_FACE_COSINE)
    found = []
    for group in _by_parts(rows):
        normal, points = group[0, 4:7], group[:, :3]
        if len(points) > 2:
            points = points[polygons.hull_indices(points @ frame(normal)[:2].T, KNIFE_EDGE_MM)]
        found.append((normal, points, -float(group[0, 7])))
    return found


def _by_parts(rows: Floats) -> Iterator[Floats]:
    start = 0
    for _, run in groupby(rows[:, 8:].tolist()):
        stop = start + len(list(run))
        yield rows[start:stop]
        start = stop
