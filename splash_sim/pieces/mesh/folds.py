"""Mends faces whose triangles fold over each other.

Some exporters split a concave polygon into a fan, which reaches outside the solid.
"""

import numpy as np
from manifold3d import triangulate

from splash_sim.geometry.arrays import Floats, Ints
from splash_sim.geometry.surface import area_vectors, frame
from splash_sim.pieces.mesh.repair import components, paired_edges, unpaired_edges
from splash_sim.pieces.tolerances import FOLDED_COSINE, WARPED_FACE_SHARE

_MOST_TRIANGLES_VISITED = 2_000_000


def unfolded(vertices: Floats, triangles: Ints, tolerance: float) -> Ints:
    """A shell in which each folded face is triangulated afresh, whether it is flat or warped."""
    warp = WARPED_FACE_SHARE * float(np.ptp(vertices[triangles], axis=(0, 1)).max())
    for thickness in (tolerance, warp):
        triangles = _unfolded_within(vertices, triangles, tolerance, thickness)
    return triangles


def _unfolded_within(vertices: Floats, triangles: Ints, tolerance: float, thickness: float) -> Ints:
    areas = area_vectors(vertices[triangles])
    sizes = np.linalg.norm(areas, axis=1)
    normals = areas / np.maximum(sizes, 1e-300)[:, None]
    first, second = paired_edges(triangles).T // 3
    # A sliver has no normal to trust, so a fold may hide behind one.
    sliver = sizes < tolerance * np.ptp(vertices[triangles], axis=1).max(axis=1)
    suspect = (np.vecdot(normals[first], normals[second]) < FOLDED_COSINE) | sliver[first] | sliver[second]
    seeds = np.unique([first[suspect], second[suspect]])
    kept, seen, added = np.ones(len(triangles), dtype=bool), sliver.copy(), []
    for seed in seeds[np.argsort(-sizes[seeds], kind="stable")][: _MOST_TRIANGLES_VISITED // len(triangles)]:
        if seen[seed]:
            continue
        heights = (vertices - vertices[triangles[seed, 0]]) @ normals[seed]
        level = (np.abs(heights) <= thickness)[triangles].all(axis=1) & kept
        joined = level[first] & level[second]
        labels = components(len(triangles), first[joined], second[joined])
        face = labels == labels[seed]
        seen |= face
        up = normals[seed] * (1 if areas[face].sum(axis=0) @ normals[seed] > 0 else -1)
        if not _is_folded(areas[face] @ up, tolerance) or not (loops := _boundary_loops(triangles[face])):
            continue
        rim = np.concatenate(loops)
        # A fan has all its corners on its rim. What has thickness and others too is a true fin.
        if thickness > tolerance and not np.isin(triangles[face], rim).all():
            continue
        afresh = rim[triangulate([vertices[loop] @ frame(up)[:2].T for loop in loops])]
        if not _is_folded(area_vectors(vertices[afresh]) @ up, tolerance):
            added.append(afresh)
            kept &= ~face
    return np.vstack([triangles[kept], *added])


def _is_folded(signed_areas: Floats, tolerance: float) -> bool:
    return bool(-2 * signed_areas[signed_areas < 0].sum() > tolerance * np.sqrt(np.abs(signed_areas).sum()))


def _boundary_loops(triangles: Ints) -> list[Ints]:
    following: dict[int, list[int]] = {}
    for start, end in unpaired_edges(triangles).tolist():
        following.setdefault(start, []).append(end)
    loops = []
    for at in list(following):
        loop = []
        while following.get(at):
            loop.append(at)
            at = following[at].pop()
        if loop:
            loops.append(np.array(loop))
    return loops
