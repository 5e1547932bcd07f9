"""Gives a mesh that is an outline drawn out along an axis the few parts that its drawing would get."""

from dataclasses import replace

import numpy as np

from splash_sim.core.errors import InputError
from splash_sim.geometry.arrays import Floats, Ints
from splash_sim.geometry.extrusions import candidate_axes
from splash_sim.geometry.surface import area_vectors, digest_of, frame, mass_properties
from splash_sim.pieces.mesh.pose_search import find_poses
from splash_sim.pieces.mesh.poses import RestingPose, pose_at
from splash_sim.pieces.shapes.mesh import Mesh
from splash_sim.pieces.tolerances import MAX_OUTLINE_CORNERS, SAWN_FROM_CORNERS


def sawn_mesh(vertices: Floats, triangles: Ints, tolerance: float) -> Mesh | None:
    """It stays a mesh, with a mesh's axes, mass and poses. None if it is no outline, or a simple one."""
    if len(vertices) < 2 * SAWN_FROM_CORNERS or (found := _front(vertices, triangles, tolerance)) is None:
        return None
    # Imported here, so that other meshes load without Shapely.
    import shapely

    from splash_sim.pieces.sawn.parts import exact_split, rings_of, split
    from splash_sim.pieces.sawn.rests import rests

    turn, tiles, low, high = found
    # Joined as a whole, and then rid of the hairline cracks that T-junctions leave.
    face = shapely.union_all(shapely.polygons(tiles))
    if not isinstance(face, shapely.Polygon):
        return None
    holes = [hole for hole in face.interiors if shapely.Polygon(hole).area > tolerance * hole.length]
    face = shapely.Polygon(face.exterior, holes)
    volume, centre, inertia = mass_properties(vertices[triangles])
    rings, thickness = rings_of(face), high - low
    fills = abs(face.area * thickness - volume) <= tolerance * (face.area + face.length * thickness)
    if not fills or not SAWN_FROM_CORNERS <= sum(map(len, rings)) <= MAX_OUTLINE_CORNERS:
        return None
    place = (thickness, turn.T, turn[2] * (low + high) / 2)
    # Poses are sought on the true outline, where no chord can pass for a face.
    exact = Mesh(
        digest="",
        vertices=vertices,
        triangles=triangles,
        parts=exact_split(rings).parts(*place),
        volume_mm3=volume,
        centre_mm=centre,
        inertia_mm2=inertia,
        poses=(),
        level_mm=tolerance,
    )
    edges = [(-rest.down @ turn[:2], rest.rocks) for rest in rests(rings[0], turn[:2] @ centre)]
    poses = [pose if pose.feet else _settled(pose, exact, turn[2], edges) for pose in find_poses(exact)]
    downs = [-turn[:2] @ pose.rotation[2] for pose in poses]
    try:
        coarse = split(rings, [down for down in downs if down @ down > 0.5])
    except InputError:  # too intricate to keep so near, but a mesh may be coarser
        return None
    parts = coarse.parts(*place)
    again = [
        pose_at(parts, centre, pose.rotation, rolls=not pose.feet, tolerance=2 * tolerance) for pose in poses
    ]
    return replace(
        exact,
        digest=digest_of(Mesh.form, vertices, triangles, *coarse.profiles),
        parts=parts,
        poses=tuple(
            replace(pose, feet=new.feet, tops=new.tops, outline=new.outline)
            for pose, new in zip(poses, again, strict=True)
        ),
        parts_error=coarse.error_share,
        notes=coarse.notes(),
    )


def _settled(pose: RestingPose, mesh: Mesh, axis: Floats, edges: list[tuple[Floats, bool]]) -> RestingPose:
    """The outline tells better than a facet where a curve is lowest, and whether a flat lies there.

    `edges` holds each way of standing on its edge: which way is up, and whether it rocks.
    """
    points = mesh.vertices - mesh.centre_mm
    up, rocks = min(edges, key=lambda edge: abs((points @ edge[0]).min() + pose.centre_height_mm))
    rotation = frame(up, axis if abs(pose.rotation[0] @ axis) > 0.5 else np.cross(axis, up))
    name = pose.name if rocks else "on_flank"
    return pose_at(mesh.parts, mesh.centre_mm, rotation, name=name, rolls=rocks, tolerance=2 * mesh.level_mm)


def _front(vertices: Floats, triangles: Ints, tolerance: float) -> tuple[Floats, Floats, float, float] | None:
    """The turn that takes its axis to z, the triangles of its upper face in the plane, and its two levels."""
    areas = area_vectors(vertices[triangles])
    for axis in candidate_axes(areas):
        turn = frame(axis)
        corners = (vertices @ turn.T)[triangles]
        low, high = float(corners[..., 2].min()), float(corners[..., 2].max())
        upper = (corners[..., 2] >= high - tolerance).all(axis=1)
        if upper.any() and upper.sum() <= 4 * MAX_OUTLINE_CORNERS:
            return turn, corners[upper, :, :2], low, high
    return None
