"""A primitive that the product does not have: a square pyramid with its tip cut off."""

import numpy as np

from splash_sim.core.settings import Settings
from splash_sim.geometry.convex import convex_part, part_triangles
from splash_sim.geometry.surface import mass_properties
from splash_sim.pieces.shapes.keys import Length, checked_length
from splash_sim.pieces.shapes.primitive import UPRIGHT, Primitive


class Frustum(Primitive):
    form = "frustum"
    axes = {"base": "xy", "top": "xy", "height": "z"}  # noqa: RUF012

    class Keys(Settings):
        base: Length
        top: Length
        height: Length

    @classmethod
    def of(cls, *measures):
        named = {name: checked_length(name, value) for name, value in zip(cls.axes, measures, strict=True)}
        base, top, height = named.values()
        ends = ((base, -height), (top, height))
        corners = [(x * side, y * side, z) for side, z in ends for x in (-1, 1) for y in (-1, 1)]
        part = convex_part(np.array(corners) / 2, 1e-9)
        volume, centre, inertia = mass_properties(part_triangles(part))
        spread = np.trace(inertia) / 2 - np.diag(inertia)
        rests = [("upright", UPRIGHT), ("inverted", np.diag([1.0, -1.0, -1.0]))]
        return cls.convex(named, part, volume=volume, spread=spread, rests=rests, centre=centre)
