"""A cone along z, whole or with its tip cut off. Its mass is exact; its convex part is inscribed."""

import math
from collections.abc import Mapping
from functools import lru_cache
from typing import ClassVar

import numpy as np
from numpy.polynomial import Polynomial

from splash_sim.core.settings import Settings
from splash_sim.geometry import revolved
from splash_sim.geometry.arrays import Floats
from splash_sim.geometry.surface import frame
from splash_sim.pieces.shapes.curves import Curve
from splash_sim.pieces.shapes.cylinder import Cylinder
from splash_sim.pieces.shapes.keys import Length, LengthOrZero, checked_length
from splash_sim.pieces.shapes.primitive import INVERTED, UPRIGHT, Primitive, Surface
from splash_sim.pieces.shapes.round_fit import outer_sphere, samples, sides_around
from splash_sim.pieces.shapes.shape import Shape
from splash_sim.pieces.tolerances import (
    CONE_SIDES,
    MIN_LENGTH_MM,
    MIN_TIPPING_DEG,
    ON_END_COSINE,
    ROUND_FROM_SIDES,
)


class Cone(Primitive):
    """`diameter` is at the bottom. A `top_diameter` of 0 is a point."""

    form = "cone"
    axes: ClassVar[Mapping[str, str]] = {"diameter": "xy", "height": "z", "top_diameter": "xy"}

    class Keys(Settings):
        diameter: Length
        height: Length
        top_diameter: LengthOrZero = 0.0

    @classmethod
    @lru_cache(maxsize=1024)
    def of(cls, *measures: float) -> "Cone":
        base, height = checked_length("diameter", measures[0]) / 2, checked_length("height", measures[1])
        top = checked_length("top_diameter", measures[2]) / 2 if any(measures[2:]) else 0.0
        rims = [revolved.circle(CONE_SIDES, base, -height / 2), revolved.circle(CONE_SIDES, top, height / 2)]
        volume, middle, spread = _mass_properties(base, top, height)
        side = np.array([height, 0.0, base - top]) / math.hypot(height, base - top)
        rests = [
            (name, turn)
            for name, turn, radius, lever in (
                ("upright", UPRIGHT, base, height / 2 + middle),
                ("upside_down", INVERTED, top, height / 2 - middle),
            )
            if radius == max(base, top) or math.degrees(math.atan2(radius, lever)) >= MIN_TIPPING_DEG
        ]
        lying = frame(-side, UPRIGHT[2])
        low, high = ((rim[0] - middle * UPRIGHT[2]) @ lying[0] for rim in rims)
        rests += [("lying", lying)] * bool(low < 0 < high)
        return cls.convex(
            {"diameter": 2 * base, "height": height, "top_diameter": 2 * top},
            revolved.faceted(np.vstack(rims), np.array([UPRIGHT[2], -UPRIGHT[2]])),
            volume=volume,
            spread=spread,
            rests=rests,
            centre=(0.0, 0.0, middle),
        )

    @classmethod
    def recognised(cls, surface: Surface) -> Shape | None:
        found = (cls._standing_on(surface, plane) for plane in surface.flats[:3])
        return next((shape for shape in found if shape is not None), None)

    @classmethod
    def _standing_on(cls, surface: Surface, plane: Floats) -> Shape | None:
        slack, turn = surface.unevenness, frame(-plane[:3])
        corners = surface.corners @ turn.T + plane[3] * UPRIGHT[2]
        points = surface.vertices @ turn.T + plane[3] * UPRIGHT[2]
        height = float(points[:, 2].max())
        if points[:, 2].min() < -slack or not (rim := outer_sphere(points[points[:, 2] <= slack, :2], slack)):
            return None
        centre, base = rim
        # Rings just under a point are not the rim of a top, so their taper is taken off.
        highest = points[points[:, 2] >= height - slack]
        top = float((np.hypot(*(highest[:, :2] - centre).T) - (height - highest[:, 2]) * base / height).max())
        top *= 2 * top >= MIN_LENGTH_MM
        on_end = (corners[..., 2] <= slack).all(axis=1) | (corners[..., 2] >= height - slack).all(axis=1)
        wall = samples(corners[~on_end])
        depths = base + (top - base) * wall[..., 2] / height - np.linalg.norm(wall[..., :2] - centre, axis=2)
        sides = sides_around(corners[~on_end], depths, max(base, top), slack, ROUND_FROM_SIDES)
        if sides is None:
            return None
        if surface.keep_axes and not surface.is_along(turn[2], UPRIGHT[2]):
            if not (top and surface.is_along(turn[2], -UPRIGHT[2])):
                return None
            base, top = top, base
        if abs(base - top) <= slack:  # too uneven to pass for a regular prism
            cylinder = Cylinder.of(surface.tidy(base + top), surface.tidy(height))
            return cylinder.as_meshed(sides, surface.volume, "a round cylinder")
        shape = cls.of(*map(surface.tidy, (2 * base, height, 2 * top)))
        return shape.as_meshed(sides, surface.volume, "a round cone")

    def rolls(self, rotation: Floats) -> bool:
        upward = rotation[2, 2]
        return bool((abs(upward) if self.measures["top_diameter"] else upward) < ON_END_COSINE)

    def curves(self) -> tuple[Curve, ...]:
        diameter, height, top_diameter = self.measures.values()
        foot, slope = np.array([0.0, 0.0, -height / 2]), (top_diameter - diameter) / 2 / height
        return (Curve("cone", foot, UPRIGHT[2], diameter / 2, slope, (0.0, height)),)


def _mass_properties(base: float, top: float, height: float) -> tuple[float, float, tuple[float, ...]]:
    """The volume, the z of the centre of mass, and the variances of the mass, summed over thin discs."""
    z = Polynomial([0.0, 1.0])
    radius = (base + top) / 2 + z * ((top - base) / height)

    def total(weight: Polynomial) -> float:
        return float((math.pi * radius**2 * weight).integ(lbnd=-height / 2)(height / 2))

    volume = total(z**0)
    middle, across = total(z) / volume, total(radius**2 / 4) / volume
    return volume, middle, (across, across, total(z**2) / volume - middle**2)
