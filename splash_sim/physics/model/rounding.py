"""Balls, domes and logs by their true surfaces: all that lies within a radius of a point or a line."""

import math
from typing import NamedTuple

import numpy as np

from splash_sim.geometry.arrays import Floats
from splash_sim.geometry.meetings import SQUARE_SINE
from splash_sim.physics.tolerances import FLAT_RADIUS_MM, ROUNDING_MM
from splash_sim.pieces.shapes.shape import Shape


class Core(NamedTuple):
    """It is the piece's surface only where the normal's part along `axis` is within `span`."""

    points: Floats
    axis: Floats
    radius_mm: float
    span: tuple[float, float]

    @classmethod
    def of(
        cls, shape: Shape, rotation: Floats, position: Floats, *, any_way_up: bool = False
    ) -> "Core | None":
        """That of a ball, a half-ball, or a cylinder off its end."""
        if len(curves := shape.curves()) != 1:
            return None
        kind, point, axis, radius, _, (low, high) = curves[0]
        point, axis = rotation @ point + position, rotation @ axis
        if kind == "sphere":
            return cls(point[None], axis, radius, (low / radius, high / radius))
        if kind == "cylinder" and (any_way_up or shape.rolls(rotation)):
            return cls(point + np.outer((low, high), axis), axis, radius, (0.0, 0.0))
        return None

    @property
    def row(self) -> Floats:
        """As in `Polytopes.cores`."""
        return np.concatenate([self.points[0], self.points[-1], self.axis, (self.radius_mm, *self.span)])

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
