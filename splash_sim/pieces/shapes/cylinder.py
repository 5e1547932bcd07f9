"""A cylinder along z. Its mass is exact; its surface and its convex part are an inscribed prism."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, ClassVar

import numpy as np

from splash_sim.core.checks import number, whole_number
from splash_sim.core.settings import Settings
from splash_sim.geometry.arrays import Floats
from splash_sim.geometry.extrusions import extruded, ring
from splash_sim.pieces.shapes.keys import Length, checked_length
from splash_sim.pieces.shapes.primitive import ON_SIDE, UPRIGHT, Primitive, Surface
from splash_sim.pieces.shapes.shape import ExactSolid, Shape
from splash_sim.pieces.tolerances import MAX_SIDES, ON_END_COSINE, ROUND_FROM_SIDES


@dataclass(frozen=True, eq=False, kw_only=True)
class Cylinder(Primitive):
    form = "cylinder"
    axes: ClassVar[Mapping[str, str]] = {"diameter": "xy", "height": "z"}

    mesh_sides: int | None = None  # if it was found in a mesh, whose volume it then has

    class Keys(Settings):
        diameter: Length
        height: Length

    @classmethod
    @lru_cache(maxsize=1024)
    def of(cls, *measures: float) -> "Cylinder":
        diameter, height = checked_length("diameter", measures[0]), checked_length("height", measures[1])
        shape = cls.convex(
            {"diameter": diameter, "height": height},
            extruded(ring(MAX_SIDES, diameter / 2, 0.0), height),
            volume=math.pi * diameter**2 / 4 * height,
            spread=(diameter**2 / 16, diameter**2 / 16, height**2 / 12),
            rests=[("upright", UPRIGHT), ("lying", ON_SIDE)],
        )
        turn = 2 * math.pi / MAX_SIDES
        return replace(shape, parts_error=1 - math.sin(turn) / turn)

    @classmethod
    def recognised(cls, surface: Surface) -> Shape | None:
        if (found := surface.extrusion) is None or found.regular_diameter is None:
            return None
        sides, lies_so = len(found.profile), np.allclose(found.rotation[2], UPRIGHT[2], atol=found.slack)
        if sides < ROUND_FROM_SIDES or (surface.keep_axes and not lies_so):
            return None
        round_one = cls.of(surface.tidy(found.regular_diameter), surface.tidy(found.height))
        note = f"its {sides} sides are taken as a round cylinder"
        return replace(_as_meshed(round_one, sides, surface.volume), notes=(note,))

    def to_data(self) -> dict[str, Any]:
        meshed = {"mesh_sides": self.mesh_sides, "volume_mm3": self.volume_mm3} if self.mesh_sides else {}
        return super().to_data() | meshed

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> Shape:
        if "mesh_sides" not in data:
            return super().from_data(data)
        rest = dict(data)
        sides, volume = whole_number("mesh_sides", rest.pop("mesh_sides"), 3), rest.pop("volume_mm3", None)
        shape = super().from_data(rest)
        return _as_meshed(
            shape, sides, number("volume_mm3", volume, shape.volume_mm3 / 2, shape.volume_mm3 * 2)
        )

    def rolls(self, rotation: Floats) -> bool:
        return bool(abs(rotation[2, 2]) < ON_END_COSINE)

    def exact_solid(self, rotation: Floats) -> ExactSolid | None:
        # On end, a true cylinder wobbles on too few contact points, so there its facets serve.
        return ExactSolid("cylinder", self.cylinder_mm) if self.rolls(rotation) else None

    @property
    def cylinder_mm(self) -> tuple[float, ...]:
        return tuple(self.measures.values())


def _as_meshed(shape: Shape, sides: int, volume: float) -> Cylinder:
    assert isinstance(shape, Cylinder)
    error = abs(shape.volume_mm3 / volume - 1)
    return replace(
        shape, digest=f"{shape.digest}-{sides}", mesh_sides=sides, volume_mm3=volume, parts_error=error
    )
