"""From a closed triangle mesh to a Shape."""

from dataclasses import replace

import numpy as np

from splash_sim.geometry.arrays import Floats, Ints
from splash_sim.geometry.surface import digest_of, mass_properties
from splash_sim.pieces.mesh.convex import convex_part
from splash_sim.pieces.mesh.pose_search import find_poses
from splash_sim.pieces.shapes.primitives import checked_length
from splash_sim.pieces.shapes.recognise import recognise
from splash_sim.pieces.shapes.shape import Shape


def shape_from_mesh(
    vertices: Floats, triangles: Ints, tolerance: float = 1e-3, *, keep_axes: bool = False
) -> Shape:
    """The shape inside a closed, outward mesh in mm, whose coordinates are good to `tolerance`.

    A box, regular prism or cylinder is held exactly, and without `keep_axes` it is turned square.
    """
    vertices = vertices - (vertices.min(axis=0) + vertices.max(axis=0)) / 2
    for length in np.ptp(vertices, axis=0):
        checked_length("each side of the piece", length)
    if (primitive := recognise(vertices, triangles, tolerance, keep_axes=keep_axes)) is not None:
        return primitive
    # Imported here, as primitives need no cutting.
    from splash_sim.pieces.mesh.decomposition import decompose

    found = decompose(vertices, triangles, tolerance)
    parts = tuple(convex_part(cloud, tolerance) for cloud in found.clouds)
    volume, centre, inertia = mass_properties(vertices[triangles])
    notes = [f"concave: {len(parts)} convex parts, by {found.method}"] if len(parts) > 1 else []
    shape = Shape(
        digest=digest_of("mesh", vertices, triangles, *found.clouds),
        vertices=vertices,
        triangles=triangles,
        parts=parts,
        volume_mm3=volume,
        centre_mm=centre,
        inertia_mm2=inertia,
        poses=(),
        parts_error=found.error,
        level_mm=tolerance,
        notes=tuple(notes),
    )
    return with_poses_found(shape)


def with_poses_found(shape: Shape) -> Shape:
    return replace(shape, poses=find_poses(shape))
