"""A regular prism along z, with a flat towards +x. `across` is the diameter of its inscribed circle."""

import math
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, ClassVar

import numpy as np
from pydantic import Field

from splash_sim.core.checks import whole_number
from splash_sim.core.settings import Settings
from splash_sim.geometry.extrusions import extruded, ring
from splash_sim.geometry.surface import frame
from splash_sim.pieces.shapes.box import Box
from splash_sim.pieces.shapes.keys import Length, checked_length
from splash_sim.pieces.shapes.primitive import ON_SIDE, UPRIGHT, Primitive, Surface
from splash_sim.pieces.shapes.shape import Shape
from splash_sim.pieces.tolerances import MAX_SIDES, ROUND_FROM_SIDES


class Prism(Primitive):
    """With an odd number of sides the axis is off the origin, which is the centre of the bounding box."""

    form = "prism"
    axes: ClassVar[Mapping[str, str]] = {"across": "xy", "height": "z"}

    class Keys(Settings):
        sides: int = Field(ge=3, le=MAX_SIDES)
        across: Length
        height: Length

    @classmethod
    @lru_cache(maxsize=1024)
    def of(cls, *measures: float) -> Primitive:
        sides = whole_number("sides", measures[0], 3, MAX_SIDES)
        across, height = checked_length("across", measures[1]), checked_length("height", measures[2])
        if sides == 4:
            return SquarePrism.of(across, across, height)
        half_turn = math.pi / sides
        radius = across / 2 / math.cos(half_turn)
        profile = ring(sides, radius, -half_turn)
        centre = np.array([-(profile[:, 0].max() + profile[:, 0].min()) / 2 if sides % 2 else 0.0, 0.0, 0.0])
        side = across * math.tan(half_turn)
        spread = radius**2 * (2 + math.cos(2 * half_turn)) / 12
        lying = ON_SIDE if height >= side else frame(-UPRIGHT[0], UPRIGHT[1])
        on_end, on_side = ("flat", "on_edge") if height < across else ("upright", "on_side")
        return cls.convex(
            {"sides": sides, "across": across, "height": height},
            extruded(profile + centre[:2], height),
            volume=sides * side * across / 4 * height,
            spread=(spread, spread, height**2 / 12),
            rests=[(on_end, UPRIGHT), (on_side, lying)],
            centre=centre,
        )

    @classmethod
    def recognised(cls, surface: Surface) -> Shape | None:
        if (found := surface.extrusion) is None or found.is_rectangular or found.regular_diameter is None:
            return None
        sides, lies_so = len(found.profile), np.allclose(found.rotation, UPRIGHT, atol=found.slack)
        if sides >= ROUND_FROM_SIDES or (surface.keep_axes and not lies_so):
            return None
        across = found.regular_diameter * math.cos(math.pi / sides)
        return cls.of(sides, surface.tidy(across), surface.tidy(found.height))


class SquarePrism(Box):
    """A prism of four sides is a box in every way, except that it is resized as a prism."""

    def dimensions(self) -> dict[str, float]:
        prism = self.prism_mm
        return dict(zip(Prism.Keys.model_fields, prism, strict=True)) if prism else super().dimensions()

    def resized(self, name: str, value: float | list[float]) -> Shape:
        if name == "scale" and self.prism_mm and not isinstance(value, list):
            return Prism.of(4, *(length * value for length in self.prism_mm[1:]))
        return super().resized(name, value)

    def with_dimensions(self, dimensions: Mapping[str, float]) -> Shape:
        return (Prism if self.prism_mm else Box).of(*dimensions.values())

    def to_data(self) -> dict[str, Any]:
        return {"shape": Prism.form, **self.dimensions(), "poses": [pose.name for pose in self.poses]}

    @property
    def prism_mm(self) -> tuple[float, ...] | None:
        x, y, z = self.box_mm
        return (4, x, z) if x == y else None
