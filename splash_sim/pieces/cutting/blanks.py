"""The ways in which a shape can be cut from a board."""

import math
from dataclasses import dataclass

import numpy as np
import shapely

from splash_sim.geometry.arrays import Floats
from splash_sim.geometry.extrusions import candidate_axes, ring
from splash_sim.geometry.surface import area_vectors, frame
from splash_sim.pieces.sawn.parts import rings_of
from splash_sim.pieces.shapes.box import Box
from splash_sim.pieces.shapes.cylinder import Cylinder
from splash_sim.pieces.shapes.eased_box import EasedBox
from splash_sim.pieces.shapes.outline import Outline
from splash_sim.pieces.shapes.shape import Shape

CHORD_MM = 0.003  # how far a chord that stands for an arc may stray from it


@dataclass(frozen=True, eq=False)
class Blank:
    """A shape seen from the face of its board, in mm."""

    thickness_mm: float
    rings: list[Floats]  # the outline and then its holes, each with the wood on its left
    marks: tuple[Floats, ...] = ()  # lines to engrave; a closed one ends where it began

    @property
    def wood(self) -> shapely.Polygon:
        return shapely.Polygon(self.rings[0], self.rings[1:])


def blanks(shape: Shape) -> list[Blank]:
    """Each way of cutting it straight through a board, the thinnest board first. A ball has none."""
    if isinstance(shape, Outline):
        return [Blank(float(shape.extent_mm[1]), shape.rings, shape.marks)]
    if isinstance(shape, Box | EasedBox):
        sides = sorted(shape.extent_mm.tolist())
        return [_rectangle(sides[at], *sides[:at], *sides[at + 1 :]) for at in range(3)]
    if isinstance(shape, Cylinder):
        diameter, height = shape.cylinder_mm
        return [Blank(height, [ring(4 * quarter_chords(diameter / 2), diameter / 2, 0.0)])]
    faces = (_face(shape, axis) for axis in candidate_axes(area_vectors(shape.vertices[shape.triangles])))
    return sorted(filter(None, faces), key=lambda blank: blank.thickness_mm)


def quarter_chords(radius: float) -> int:
    """How many chords keep a quarter of a circle within `CHORD_MM`."""
    return max(2, math.ceil(math.pi / 2 * math.sqrt(radius / 8 / CHORD_MM)))


def _rectangle(thickness: float, short: float, long: float) -> Blank:
    return Blank(thickness, [np.array([[0.0, 0], [long, 0], [long, short], [0, short]])])


def _face(shape: Shape, axis: Floats) -> Blank | None:
    """Its face across `axis`, if the shape is that face drawn out."""
    local, level = shape.vertices @ frame(axis).T, max(shape.level_mm, 1e-6)
    corners, thickness = local[shape.triangles], float(np.ptp(local[:, 2]))
    upper = (corners[..., 2] >= local[:, 2].max() - level).all(axis=1)
    tiles = shapely.union_all(shapely.polygons(corners[upper, :, :2]))
    # Grown and shrunk again, which closes the hairline cracks that T-junctions leave.
    face = tiles.buffer(level, join_style="mitre").buffer(-level, join_style="mitre")
    if not isinstance(face, shapely.Polygon) or face.is_empty:
        return None
    if abs(face.area * thickness - shape.volume_mm3) > level * (face.area + face.length * thickness):
        return None
    return Blank(thickness, rings_of(face))
