"""A cylinder along z. Its mass is exact; its surface and its convex part are an inscribed prism."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from typing import ClassVar

import numpy as np

from splash_sim.core.settings import Settings
from splash_sim.geometry.arrays import Floats
from splash_sim.geometry.extrusions import extruded, ring
from splash_sim.pieces.shapes.curves import Curve
from splash_sim.pieces.shapes.keys import Length, checked_length
from splash_sim.pieces.shapes.primitive import ON_SIDE, UPRIGHT, Primitive, Surface
from splash_sim.pieces.shapes.shape import ExactSolid, Shape
from splash_sim.pieces.tolerances import MAX_SIDES, ON_END_COSINE, ROUND_FROM_SIDES


class Cylinder(Primitive):
    form = "cylinder"
    axes: ClassVar[Mapping[str, str]] = {"diameter": "xy", "height": "z"}

    class Keys(Settings):
        diameter: Length
        height: Length

    @classmethod
    @lru_cache(maxsize=1024)
    def of(cls, *measures: float) -> "Cylinder":
        diameter, height = checked_length("diameter", measures[0]), checked_length("height", measures[1])
        part = extruded(ring(MAX_SIDES, diameter / 2, 0.0), height)
        on_end, on_curve = ("flat", "on_edge") if height < diameter else ("upright", "lying")
        return cls.convex(
            {"diameter": diameter, "height": height},
            replace(part, curved=part.normals[:, 2] == 0),
            volume=math.pi * diameter**2 / 4 * height,
            spread=(diameter**2 / 16, diameter**2 / 16, height**2 / 12),
            rests=[(on_end, UPRIGHT), (on_curve, ON_SIDE)],
        )

    @classmethod
    def recognised(cls, surface: Surface) -> Shape | None:
        if (found := surface.extrusion) is None or found.regular_diameter is None:
            return None
        sides, lies_so = len(found.profile), np.allclose(found.rotation[2], UPRIGHT[2], atol=found.slack)
        if sides < ROUND_FROM_SIDES or (surface.keep_axes and not lies_so):
            return None
        round_one = cls.of(surface.tidy(found.regular_diameter), surface.tidy(found.height))
        note = f"its {sides} sides are taken as a round cylinder"
        return replace(round_one.as_meshed(sides, surface.volume), notes=(note,))

    def rolls(self, rotation: Floats) -> bool:
        return bool(abs(rotation[2, 2]) < ON_END_COSINE)

    def curves(self) -> tuple[Curve, ...]:
        diameter, height = self.cylinder_mm
        return (Curve("cylinder", np.zeros(3), UPRIGHT[2], diameter / 2, 0.0, (-height / 2, height / 2)),)

    def exact_solid(self, rotation: Floats) -> ExactSolid | None:
        # On end, a true cylinder wobbles on too few contact points, so there its facets serve.
        return ExactSolid("cylinder", self.cylinder_mm) if self.rolls(rotation) else None

    @property
    def cylinder_mm(self) -> tuple[float, ...]:
        return tuple(self.measures.values())
