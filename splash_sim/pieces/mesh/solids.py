"""Closed meshes as Manifold solids, which can be cut and joined."""

from collections.abc import Iterable

import numpy as np
from manifold3d import Manifold, Mesh64, OpType

from splash_sim.core.errors import InputError
from splash_sim.geometry.arrays import Floats, Ints
from splash_sim.pieces.solid import Solid
from splash_sim.pieces.tolerances import COARSE_KEEPS_SHARE, DRAWN_TRIANGLES


def solid_of(vertices: Floats, triangles: Ints) -> Manifold:
    """The solid inside outward triangles. Vertices that no triangle uses are left out."""
    used, renumbered = np.unique(triangles, return_inverse=True)
    solid = Manifold(Mesh64(vertices[used], renumbered.reshape(-1, 3).astype(np.uint64)))
    if solid.is_empty():
        raise InputError("the surface does not enclose a solid; repair it in your CAD program")
    return solid


def arrays_of(solid: Manifold) -> tuple[Floats, Ints]:
    mesh = solid.to_mesh64()
    return np.array(mesh.vert_properties)[:, :3], np.array(mesh.tri_verts, dtype=np.int64)


def corners_of(solid: Manifold) -> Floats:
    """The (t, 3, 3) triangles."""
    vertices, triangles = arrays_of(solid)
    return vertices[triangles]


def union(solids: Iterable[Manifold]) -> Manifold:
    return Manifold.batch_boolean(list(solids), OpType.Add)


def extent_of(solid: Manifold) -> Floats:
    low, high = np.reshape(solid.bounding_box(), (2, 3))
    return np.asarray(high - low, dtype=np.float64)


def coarse(solid: Manifold, max_triangles: int) -> Manifold:
    """`solid` with fewer triangles: at most `max_triangles`, unless that would ruin its shape."""
    size = float(extent_of(solid).max())
    tolerance = size / 2000
    while solid.num_tri() > max_triangles and tolerance < size / 30:
        simpler = solid.simplify(tolerance)
        if simpler.volume() < COARSE_KEEPS_SHARE * solid.volume():
            break
        solid, tolerance = simpler, 2 * tolerance
    return solid


def drawing_surface(shape: Solid, max_triangles: int = DRAWN_TRIANGLES) -> tuple[Floats, Ints]:
    """The vertices and triangles of a shape, coarsened if there are too many to draw quickly."""
    if len(shape.triangles) <= max_triangles:
        return shape.vertices, shape.triangles
    return arrays_of(coarse(solid_of(shape.vertices, shape.triangles), max_triangles))
