"""From a closed triangle mesh to the shape that holds it best."""

from dataclasses import replace

import numpy as np

from splash_sim.geometry.arrays import Floats, Ints
from splash_sim.pieces.mesh.unevenness import unevenness
from splash_sim.pieces.shapes.keys import checked_length
from splash_sim.pieces.shapes.mesh import Mesh
from splash_sim.pieces.shapes.primitive import Surface
from splash_sim.pieces.shapes.primitives import PRIMITIVES
from splash_sim.pieces.shapes.sawn_mesh import sawn_mesh
from splash_sim.pieces.shapes.shape import Shape
from splash_sim.pieces.tolerances import UNEVEN_MARGIN


def _primitive(surface: Surface) -> Shape | None:
    found = (primitive.recognised(surface) for primitive in PRIMITIVES)
    return next((shape for shape in found if shape is not None), None)


def shape_from_mesh(
    vertices: Floats, triangles: Ints, tolerance: float = 1e-3, *, keep_axes: bool = False, up_axis: int = 2
) -> Shape:
    """The shape inside a closed, outward mesh in mm, whose coordinates are good to `tolerance`.

    A primitive is held exactly, and without `keep_axes` it is turned square.
    """
    vertices = vertices - (vertices.min(axis=0) + vertices.max(axis=0)) / 2
    for length in np.ptp(vertices, axis=0):
        checked_length("each side of the piece", length)
    surface = Surface(vertices, triangles, tolerance, keep_axes)
    if (shape := _primitive(surface)) is not None:
        return shape
    if (uneven := UNEVEN_MARGIN * unevenness(vertices, triangles, surface.unevenness)) > 2 * tolerance:
        tolerance = uneven
        if (shape := _primitive(replace(surface, tolerance=tolerance))) is not None:
            return shape
    mesh = sawn_mesh(vertices, triangles, tolerance) or Mesh.of(vertices, triangles, tolerance)
    return mesh.drawn_with_up(up_axis)
