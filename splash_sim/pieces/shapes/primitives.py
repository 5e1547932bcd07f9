"""The list of primitives. Files, tuning and the recognition of meshes know those that are in it."""

from collections.abc import Iterable

from splash_sim.pieces.shapes.box import Box
from splash_sim.pieces.shapes.cone import Cone
from splash_sim.pieces.shapes.cylinder import Cylinder
from splash_sim.pieces.shapes.primitive import Primitive
from splash_sim.pieces.shapes.prism import Prism
from splash_sim.pieces.shapes.sphere import Hemisphere, Sphere

PRIMITIVES: list[type[Primitive]] = [Box, Prism, Cylinder, Sphere, Hemisphere, Cone]


def box(size: Iterable[float]) -> Primitive:
    return Box.of(*size)


def prism(sides: int, across: float, height: float) -> Primitive:
    return Prism.of(sides, across, height)


def cylinder(diameter: float, height: float) -> Primitive:
    return Cylinder.of(diameter, height)
