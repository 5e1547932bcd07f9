"""Where pieces touch, overlap, or would meet if one were lowered."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

import numpy as np

from splash_sim.geometry import polygons
from splash_sim.geometry.arrays import Floats
from splash_sim.geometry.polytopes import APART, NORMAL, PARTS, POINT, lift_over, meetings
from splash_sim.geometry.surface import frame
from splash_sim.physics.model.body import TABLE, Body
from splash_sim.physics.model.curvature import FLAT, corner_radii, facet_radii, rolling_radii
from splash_sim.physics.model.rounding import Approach, approach, lift_onto, pairings
from splash_sim.physics.tolerances import (
    FACET_SAG,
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


def near_points(body: Body, obstacles: Sequence[Body], reach_mm: float) -> Floats:
    """Where `body` is that near the obstacles or the table: rows with a POINT, its GAP and the NORMAL."""
    found = [np.empty((0, APART))]
    if body.bounds[0, 2] <= reach_mm:
        feet = _outmost(body)
        feet = feet[feet[:, 2] <= reach_mm]
        found.append(np.column_stack([feet, feet[:, 2], np.tile(UP, (len(feet), 1))]))
    for obstacle in obstacles:
        # With no rule for corners, which would hide a piece's way into another.
        rows, curved = _meetings(obstacle, body, reach_mm, -2.0)
        found.append(rows[:, :APART])
        found += [
            np.array([[*point, near.gap_mm, *near.normal] for point in near.points()]) for near, _ in curved
        ]
    return np.concatenate(found)


def lift_to_clear(body: Body, obstacles: Sequence[Body], graze_mm: float = KNIFE_EDGE_MM) -> float:
    """How far `body` must move up (or down, if negative) to be where it first touches when lowered.

    Walls that overlap by less than `graze_mm` slide past each other.
    """
    floor = float(body.bounds[0, 2])
    lift = -floor
    for obstacle in sorted(obstacles, key=lambda other: -other.bounds[1, 2]):
        if obstacle.bounds[1, 2] - floor <= lift:
            break
        # Facets lie inside their curves, so a true surface can only add to this.
        lift = lift_over(obstacle.polytopes, body.polytopes, lift, graze_mm, SUPPORTING_NORMAL_Z)
        for a, b in _round_pairs(obstacle, body, 2, -graze_mm):
            ways = pairings(obstacle.core, obstacle.part(a), body.core, body.part(b))
            lift = max(lift, next((rise for way in ways if (rise := lift_onto(*way)) is not None), lift))
    return lift


def _outmost(body: Body) -> Floats:
    """The points with which a body may touch the table."""
    if body.core is None or not len(lowest := body.core.farthest(-UP)):
        return body.corners
    return lowest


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
    rows, curved = _meetings(one, other, REACH_MM, SAME_FACE_COSINE)
    found: list[tuple[Floats, Floats, float, Sequence[int], Approach | None]] = [
        (near.normal, near.points(), near.gap_mm, parts, near) for near, parts in curved
    ]
    for group in _by_parts(rows):
        normal, points = group[0, NORMAL], group[:, POINT]
        if len(points) > 1:
            points = points[polygons.hull_indices(points @ frame(normal)[:2].T, KNIFE_EDGE_MM)]
        found.append((normal, points, float(group[0, APART]), group[0, PARTS].astype(int).tolist(), None))
    contacts = []
    for normal, points, gap, parts, near in found:
        sides = [(one, parts[0], normal), (other, parts[1], -normal)]
        exact = [core.radii_mm if core.radius_mm else None for core in near[:2]] if near else [None, None]
        facets = [
            facet_radii(*side) if known is None else None for side, known in zip(sides, exact, strict=True)
        ]
        faceted, rolling = any(radii is not None for radii in facets), None
        if near or faceted:
            ours, theirs = (
                corner_radii(*side) if known is None and guess is None else guess if known is None else known
                for side, known, guess in zip(sides, exact, facets, strict=True)
            )
            assert ours is not None and theirs is not None
            rolling = rolling_radii(ours, theirs, normal)
        ends = (0, 1, normal) if normal[2] >= 0 else (1, 0, -normal)
        contacts.append(Contact(*ends, points, -gap, rolling, faceted and rolling is not None))
    return contacts


def _meetings(
    one: Body, other: Body, reach: float, corner_cosine: float
) -> tuple[Floats, list[tuple[Approach, tuple[int, int]]]]:
    """Where convex parts meet; and, in place of that, where true curves do, with the numbers of the parts."""
    rows, curved = meetings(one.polytopes, other.polytopes, reach, corner_cosine), []
    for a, b in _round_pairs(one, other, 3, reach):
        own = (rows[:, PARTS] == (a, b)).all(axis=1)
        for way in pairings(one.core, one.part(a), other.core, other.part(b)):
            near = approach(*way)
            # What lies on a flat end is square to the axis too, and would seem deep within the curve.
            least = rows[own, APART].min(initial=reach) - FACET_SAG * (way[0].radius_mm + way[1].radius_mm)
            if near.gap_mm > reach or (near.is_true and near.gap_mm > least):
                rows = rows[~own]
                curved += [(near, (a, b))] * (near.gap_mm <= reach)
                break
    return rows, curved


def _round_pairs(one: Body, other: Body, dimensions: int, reach: float) -> Iterator[tuple[int, int]]:
    """The parts whose bounds are that near, if either body is truly round."""
    if one.core is None and other.core is None:
        return
    ours, theirs = (
        (body.polytopes.bounds if body.core is None else body.bounds[None])[..., :dimensions]
        for body in (one, other)
    )
    near = (ours[:, None, 0] <= theirs[:, 1] + reach) & (theirs[:, 0] <= ours[:, None, 1] + reach)
    yield from map(tuple, np.argwhere(near.all(axis=2)).tolist())


def _by_parts(rows: Floats) -> Iterator[Floats]:
    start = 0
    for _, run in groupby(rows[:, PARTS].tolist()):
        stop = start + len(list(run))
        yield rows[start:stop]
        start = stop
