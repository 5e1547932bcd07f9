"""A box, with its lengths along x, y and z."""

from functools import lru_cache

import numpy as np

from splash_sim.core.errors import InputError
from splash_sim.geometry.arrays import Floats
from splash_sim.geometry.extrusions import extruded
from splash_sim.pieces.shapes.eased_box import BoxKeys, EasedBox, box_rests
from splash_sim.pieces.shapes.keys import checked_length
from splash_sim.pieces.shapes.primitive import Primitive, Surface
from splash_sim.pieces.shapes.shape import ExactSolid, Shape

_SQUARE = np.array([[1.0, -1.0], [1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0]])


class Box(Primitive):
    form = "box"
    axes = EasedBox.axes
    Keys = BoxKeys

    @classmethod
    @lru_cache(maxsize=1024)
    def of(cls, *measures: float) -> Primitive:
        """From three lengths, which an edge radius and a chamfer may follow together."""
        if len(measures) == len(cls.axes):
            return EasedBox.of(*measures) if any(measures[3:]) else cls.of(*measures[:3])
        if len(measures) != 3:
            raise InputError(f"size should be three lengths (got {len(measures)})")
        x, y, z = (checked_length("size", length) for length in measures)
        size = np.array([x, y, z])
        part = extruded(_SQUARE * size[:2] / 2, z)
        named = {"size.0": x, "size.1": y, "size.2": z}
        return cls.convex(named, part, volume=x * y * z, spread=size**2 / 12, rests=box_rests(size))

    @classmethod
    def recognised(cls, surface: Surface) -> Shape | None:
        if (found := surface.extrusion) is None or not found.is_rectangular:
            return None if found else EasedBox.recognised(surface)
        size = np.sort(np.ptp(surface.vertices @ found.rotation.T, axis=0))
        as_saved = np.ptp(surface.vertices, axis=0)
        if np.allclose(size, np.sort(as_saved), rtol=0, atol=surface.tolerance):
            return cls.of(*surface.tidy_sides(as_saved))
        return None if surface.keep_axes else cls.of(*surface.tidy_sides(size[::-1]))

    def exact_solid(self, rotation: Floats) -> ExactSolid:
        return ExactSolid("box", self.box_mm)

    @property
    def box_mm(self) -> tuple[float, ...]:
        return tuple(self.measures.values())
