"""A ball, and half of one. Their mass is exact; their surfaces and convex parts are inscribed."""

import math
from collections.abc import Mapping
from functools import cache, lru_cache
from typing import ClassVar

import numpy as np

from splash_sim.core.settings import Settings
from splash_sim.geometry import revolved
from splash_sim.geometry.arrays import Floats
from splash_sim.geometry.convex import ConvexPart, mapped
from splash_sim.geometry.surface import area_vectors
from splash_sim.pieces.shapes.curves import Curve
from splash_sim.pieces.shapes.keys import Length, checked_length
from splash_sim.pieces.shapes.primitive import INVERTED, UPRIGHT, Primitive, Surface
from splash_sim.pieces.shapes.round_fit import outer_sphere, samples, sides_around
from splash_sim.pieces.shapes.shape import ExactSolid, Shape
from splash_sim.pieces.tolerances import (
    BALL_FROM_SIDES,
    BALL_MESH,
    DOME_MESH,
    DRAWN_BALL_MESH,
    ON_END_COSINE,
)


class Sphere(Primitive):
    form = "sphere"
    axes: ClassVar[Mapping[str, str]] = {"diameter": "xyz"}

    class Keys(Settings):
        diameter: Length

    @classmethod
    @lru_cache(maxsize=1024)
    def of(cls, *measures: float) -> "Sphere":
        radius = checked_length("diameter", measures[0]) / 2
        part, drawn = (mapped(unit, radius * UPRIGHT) for unit in _unit_ball())
        return cls.convex(
            {"diameter": 2 * radius},
            part,
            volume=4 / 3 * math.pi * radius**3,
            spread=[radius**2 / 5] * 3,
            rests=[("", UPRIGHT)],
            drawn=drawn,
        )

    @classmethod
    def recognised(cls, surface: Surface) -> Shape | None:
        if (found := _ball_of(surface.vertices, surface.corners, surface.unevenness)) is None:
            return None
        _, radius, sides = found
        return cls.of(surface.tidy(2 * radius)).as_meshed(sides, surface.volume, "a round ball")

    def rolls(self, rotation: Floats) -> bool:
        return True

    def exact_solid(self, rotation: Floats) -> ExactSolid:
        return ExactSolid("sphere", (self.measures["diameter"],))

    def curves(self) -> tuple[Curve, ...]:
        radius = self.measures["diameter"] / 2
        return (Curve("sphere", np.zeros(3), UPRIGHT[2], radius, 0.0, (-radius, radius)),)


class Hemisphere(Primitive):
    """Its flat face is down, and its dome towards +z."""

    form = "hemisphere"
    axes: ClassVar[Mapping[str, str]] = {"diameter": "xyz"}

    class Keys(Settings):
        diameter: Length

    @classmethod
    @lru_cache(maxsize=1024)
    def of(cls, *measures: float) -> "Hemisphere":
        radius = checked_length("diameter", measures[0]) / 2
        part, drawn = (mapped(unit, radius * UPRIGHT, -radius / 2 * UPRIGHT[2]) for unit in _unit_dome())
        return cls.convex(
            {"diameter": 2 * radius},
            part,
            volume=2 / 3 * math.pi * radius**3,
            spread=(radius**2 / 5, radius**2 / 5, 19 / 320 * radius**2),
            rests=[("flat", UPRIGHT), ("on_dome", INVERTED)],
            centre=(0.0, 0.0, -radius / 8),
            drawn=drawn,
        )

    @classmethod
    def recognised(cls, surface: Surface) -> Shape | None:
        if not len(surface.flats):
            return None
        down, level, slack = surface.flats[0, :3], surface.flats[0, 3], surface.unevenness
        on_flat = (np.abs(surface.corners @ down - level) <= slack).all(axis=1)
        above = surface.vertices @ down < level - slack
        found = _ball_of(surface.vertices[above], surface.corners[~on_flat], slack, surface.vertices[~above])
        if found is None:
            return None
        centre, radius, sides = found
        if abs(centre @ down - level) > slack or (surface.vertices @ down).max() > level + slack:
            return None
        if surface.keep_axes and not surface.is_along(-down, UPRIGHT[2]):
            return None
        return cls.of(surface.tidy(2 * radius)).as_meshed(sides, surface.volume, "a round half-ball")

    def rolls(self, rotation: Floats) -> bool:
        return bool(rotation[2, 2] < ON_END_COSINE)

    def curves(self) -> tuple[Curve, ...]:
        radius = self.measures["diameter"] / 2
        return (Curve("sphere", np.array([0.0, 0.0, -radius / 2]), UPRIGHT[2], radius, 0.0, (0.0, radius)),)


@cache
def _unit_ball() -> tuple[ConvexPart, ConvexPart]:
    """The part, and the surface for drawing."""
    part = revolved.faceted(revolved.ball(*BALL_MESH), np.empty((0, 3)))
    return part, revolved.triangulated(revolved.ball(*DRAWN_BALL_MESH))


@cache
def _unit_dome() -> tuple[ConvexPart, ConvexPart]:
    part = revolved.faceted(revolved.dome(*DOME_MESH), -UPRIGHT[2:])
    return part, revolved.triangulated(revolved.dome(*DRAWN_BALL_MESH))


def _ball_of(
    points: Floats, corners: Floats, tolerance: float, rim: Floats | None = None
) -> tuple[Floats, float, int] | None:
    """The centre and radius of a sphere through `points` with these facets, and their `sides_around`."""
    if (found := outer_sphere(points, tolerance, rim)) is None:
        return None
    centre, radius = found
    if ((area_vectors(corners) * (corners[:, 0] - centre)).sum(axis=1) < -tolerance * radius).any():
        return None
    depths = radius - np.linalg.norm(samples(corners) - centre, axis=2)
    sides = sides_around(corners, depths, radius, tolerance, BALL_FROM_SIDES)
    return None if sides is None else (centre, radius, sides)
