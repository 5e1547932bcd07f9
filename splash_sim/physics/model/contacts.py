"""Where pieces touch, overlap, or would meet if one were lowered."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

import numpy as np

from splash_sim.geometry import polygons
from splash_sim.geometry.arrays import Floats
from splash_sim.geometry.meetings import APART, NORMAL, PARTS, POINT, ROUND, first_touch, meetings
from splash_sim.geometry.surface import frame
from splash_sim.physics.model.body import TABLE, Body
from splash_sim.physics.model.curvature import FLAT, corner_radii, facet_radii, rolling_radii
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
    rolling: Floats | None = None  # on a curve: each way that it rolls, times the root of its radius
    faceted: bool = False  # whether facets stand for that curve, so that its radius is an estimate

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
        """Whether it is a patch: not an edge, a point, or a facet of a curve."""
        if len(self.points) < 3 or self.rolling is not None:
            return False
        return bool(np.linalg.svd(self.points - self.points[0], compute_uv=False)[1] > TOUCH_MM)


def find_contacts(bodies: Sequence[Body]) -> list[Contact]:
    """Every contact among `bodies`, and with the table."""
    contacts = [
        contact._replace(upper=index)
        for index, body in enumerate(bodies)
        if body.bounds[0, 2] <= REACH_MM
        for contact in _on_table(body)
    ]
    low, high = np.array([body.bounds for body in bodies]).reshape(-1, 2, 3).transpose(1, 0, 2)
    reaches = (low[:, None] <= high[None] + REACH_MM).all(axis=2)
    for pair in np.argwhere(reaches & reaches.T).tolist():
        if pair[0] < pair[1]:
            for contact in _between(bodies[pair[0]], bodies[pair[1]]):
                contacts.append(contact._replace(lower=pair[contact.lower], upper=pair[contact.upper]))
    return contacts


def pushes_between(body: Body, other: Body | None, reach_mm: float) -> list[float]:
    """For each place where the two are that near, the upward part of the push from `other`, or the table."""
    if other is None:
        return [1.0] * bool(body.bounds[0, 2] <= reach_mm)
    if body.bounds[0, 2] > other.bounds[1, 2] + reach_mm:
        return []
    rows = meetings(other.polytopes, body.polytopes, reach_mm, REACH_MM, -2.0)
    return [float(up) for up in rows[:, NORMAL][:, 2]]


def lift_to_clear(body: Body, obstacles: Sequence[Body], graze_mm: float = KNIFE_EDGE_MM) -> float:
    """How far `body` must move up (or down, if negative) to be where it first touches when lowered.

    Walls that overlap by less than `graze_mm` slide past each other.
    """
    floor = float(body.bounds[0, 2])
    lift = -floor
    for obstacle in sorted(obstacles, key=lambda other: -other.bounds[1, 2]):
        if obstacle.bounds[1, 2] - floor <= lift:
            break
        lift = first_touch(obstacle.polytopes, body.polytopes, lift, graze_mm, SUPPORTING_NORMAL_Z)
    return lift


@lru_cache(maxsize=256)
def _on_table(body: Body) -> list[Contact]:
    def contact(points: Floats, radii: Floats | None, faceted: bool) -> Contact:
        feet = points[points[:, 2] <= REACH_MM]
        outline = feet[polygons.hull_indices(feet[:, :2])]
        rolling = None if radii is None else rolling_radii(FLAT, radii, UP)
        return Contact(
            TABLE, 0, UP, outline, -float(body.bounds[0, 2]), rolling, faceted and rolling is not None
        )

    if body.core is not None and len(lowest := body.core.farthest(-UP)):
        return [contact(lowest, body.core.radii_mm, not body.core.faces(-UP))]
    low = np.flatnonzero(body.polytopes.bounds[:, 0, 2] <= REACH_MM).tolist()
    curves = [facet_radii(body, part, -UP) for part in low]
    if all(radii is None for radii in curves):
        return [contact(body.corners, None, False)]
    return [contact(body.part(part).vertices, radii, True) for part, radii in zip(low, curves, strict=True)]


@lru_cache(maxsize=512)
def _between(one: Body, other: Body) -> list[Contact]:
    """The contacts of two bodies, which are numbered 0 and 1."""
    contacts = []
    for rows in _by_parts(meetings(one.polytopes, other.polytopes, REACH_MM, REACH_MM, SAME_FACE_COSINE)):
        normal, points, kind = rows[0, NORMAL], rows[:, POINT], int(rows[0, ROUND])
        if len(points) > 1:
            points = points[polygons.hull_indices(points @ frame(normal)[:2].T, KNIFE_EDGE_MM)]
        ours, theirs = rows[0, PARTS].astype(int).tolist()
        sides = [(one, ours, normal, kind & 1), (other, theirs, -normal, kind & 2)]
        curves = [
            body.core.radii_mm if is_round and body.core else facet_radii(body, part, way)
            for body, part, way, is_round in sides
        ]
        rolling, curved = None, sum(radii is not None for radii in curves)
        if curved:
            first, second = (
                corner_radii(*side[:3]) if radii is None else radii
                for side, radii in zip(sides, curves, strict=True)
            )
            rolling = rolling_radii(first, second, normal)
        ends = (0, 1, normal) if normal[2] >= 0 else (1, 0, -normal)
        faceted = curved > kind.bit_count() and rolling is not None
        contacts.append(Contact(*ends, points, -float(rows[0, APART]), rolling, faceted))
    return contacts


def _by_parts(rows: Floats) -> Iterator[Floats]:
    start = 0
    for _, run in groupby(rows[:, PARTS].tolist()):
        stop = start + len(list(run))
        yield rows[start:stop]
        start = stop
