"""Balls, domes and logs by their true surfaces: all that lies within a radius of a point or a line."""

import math
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from splash_sim.geometry.arrays import Floats
from splash_sim.geometry.convex import ConvexPart
from splash_sim.geometry.nearest import nearest_points
from splash_sim.physics.tolerances import (
    FLAT_RADIUS_MM,
    KNIFE_EDGE_MM,
    MOST_LOWERINGS,
    REACH_MM,
    ROUNDING_MM,
    SHORTEST_LINE_MM,
    SQUARE_SINE,
)
from splash_sim.pieces.shapes.shape import Shape


class Core(NamedTuple):
    """All within `radius_mm` of the hull of `points`. With no radius, it is a convex `part` itself.

    A round one is the piece's surface only where the normal's part along `axis` is within `span`.
    """

    points: Floats
    radius_mm: float = 0.0
    axis: Floats = np.zeros(3)
    span: tuple[float, float] = (-1.0, 1.0)
    part: ConvexPart | None = None

    @classmethod
    def of(cls, shape: Shape, rotation: Floats, position: Floats) -> "Core | None":
        """That of a ball, a half-ball, or a cylinder off its end."""
        if len(curves := shape.curves()) != 1:
            return None
        kind, point, axis, radius, _, (low, high) = curves[0]
        point, axis = rotation @ point + position, rotation @ axis
        if kind == "sphere":
            return cls(point[None], radius, axis, (low / radius, high / radius))
        if kind == "cylinder" and shape.rolls(rotation):
            return cls(point + np.outer((low, high), axis), radius, axis, (0.0, 0.0))
        return None

    def faces(self, normal: Floats) -> bool:
        return bool(self.span[0] - SQUARE_SINE <= self.axis @ normal <= self.span[1] + SQUARE_SINE)

    def farthest(self, direction: Floats) -> Floats:
        """For each of `points`, the point of the curve that lies farthest that way, if any does."""
        if len(self.points) == 1:
            return self.points[: self.faces(direction)] + self.radius_mm * direction
        across = direction - (direction @ self.axis) * self.axis
        size = math.hypot(*across)
        return self.points + self.radius_mm / size * across if size > ROUNDING_MM else self.points[:0]

    @property
    def radii_mm(self) -> Floats:
        """(3, 3): the radius of the surface along each direction."""
        straight = FLAT_RADIUS_MM * np.outer(self.axis, self.axis) * (len(self.points) == 2)
        radii: Floats = self.radius_mm * np.eye(3) + straight
        return radii


class Approach(NamedTuple):
    """Where two cores are nearest. The normal is from `one` to `other`, and `point` is on the former."""

    one: Core
    other: Core
    normal: Floats
    point: Floats
    gap_mm: float

    @property
    def is_true(self) -> bool:
        """Whether the pieces themselves, and not only their cores, are nearest there."""
        return self.normal.any().item() and self.one.faces(self.normal) and self.other.faces(-self.normal)

    def points(self) -> Floats:
        """The point of contact, or the ends of a line of it."""
        log, rest, towards = self.one, self.other, self.normal
        if len(log.points) != 2:
            log, rest, towards = rest, log, -towards
        if len(log.points) != 2 or len(rest.points) == 1:
            return self.point[None]
        low, high = np.sort((log.points - self.point) @ log.axis)
        if rest.part is None:
            if math.hypot(*np.cross(log.axis, rest.axis)) > SQUARE_SINE:
                return self.point[None]
            start, stop = np.sort((rest.points - self.point) @ log.axis)
        else:
            within = self.point + self.gap_mm * self.normal * (log is self.one) + REACH_MM * towards
            rates, room = rest.part.normals @ log.axis, rest.part.offsets - rest.part.normals @ within
            crossing = np.abs(rates) > ROUNDING_MM
            ends, ahead = np.maximum(room, 0)[crossing] / rates[crossing], rates[crossing] > 0
            start, stop = ends[~ahead].max(), ends[ahead].min()
        low, high = max(low, start), min(high, stop)
        return self.point + np.outer((low, high) if high - low > SHORTEST_LINE_MM else (0.0,), log.axis)


def approach(one: Core, other: Core) -> Approach:
    ours, theirs = nearest_points(one.points, other.points)
    distance = math.dist(ours, theirs)
    normal = (theirs - ours) / distance if distance > KNIFE_EDGE_MM else np.zeros(3)
    gap = distance - one.radius_mm - other.radius_mm
    return Approach(one, other, normal, ours + one.radius_mm * normal, gap)


def pairings(
    one: Core | None, ours: ConvexPart, other: Core | None, theirs: ConvexPart
) -> Iterator[tuple[Core, Core]]:
    """The ways to take two parts with at least one of them round, the roundest first."""
    for first, second in product(
        (one, Core(ours.vertices, part=ours)), (other, Core(theirs.vertices, part=theirs))
    ):
        if first is not None and second is not None and (first.radius_mm or second.radius_mm):
            yield first, second


def lift_onto(still: Core, moving: Core) -> float | None:
    """The rise at which `moving` first touches when lowered. None if it does so off the true curves."""
    lift = float(still.points[:, 2].max() - moving.points[:, 2].min()) + still.radius_mm + moving.radius_mm
    for _ in range(MOST_LOWERINGS):
        # The gap is convex in the lift, so Newton's steps never pass the first touch.
        near = approach(still, moving._replace(points=moving.points + np.array([0.0, 0.0, lift])))
        if near.gap_mm < ROUNDING_MM:
            return lift if near.is_true else None
        if near.normal[2] < SQUARE_SINE:
            break
        lift -= near.gap_mm / float(near.normal[2])
    return -math.inf
