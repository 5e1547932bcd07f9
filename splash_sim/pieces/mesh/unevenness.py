"""Measures the microns by which a mesh's flat faces miss being flat, level with each other, or parallel."""

import math

import numpy as np

from splash_sim.geometry.arrays import Floats, Ints
from splash_sim.geometry.surface import area_vectors
from splash_sim.pieces.mesh.repair import components, paired_edges
from splash_sim.pieces.tolerances import UNEVEN_FACES, UNEVEN_PARALLEL_DEG

_MOST_FACES = 64


def unevenness(vertices: Floats, triangles: Ints, limit: float) -> float:
    """The most by which corners that were meant to lie at one level differ. More than `limit` was meant."""
    areas = area_vectors(vertices[triangles])
    sizes = np.linalg.norm(areas, axis=1)
    normals = areas / np.maximum(sizes, 1e-300)[:, None]
    first, second = paired_edges(triangles).T // 3
    cosines = (normals[first] * normals[second]).sum(axis=1)
    worst = 0.0
    for crease_deg, least_share in UNEVEN_FACES:
        smooth = cosines > math.cos(math.radians(crease_deg))
        labels = components(len(triangles), first[smooth], second[smooth])
        shares = np.bincount(labels, sizes) / sizes.sum()
        faces = []
        for label in np.argsort(-shares, kind="stable")[: min(_MOST_FACES, (shares >= least_share).sum())]:
            summed, points = (
                areas[labels == label].sum(axis=0),
                vertices[np.unique(triangles[labels == label])],
            )
            normal = summed / max(float(np.linalg.norm(summed)), 1e-300)
            if normal.any() and np.ptp(points @ normal) <= limit:
                faces.append((normal, points))
        worst = max(worst, _between_parallel(faces, limit))
    return worst


def _between_parallel(faces: list[tuple[Floats, Floats]], limit: float) -> float:
    """Each face, a normal and its corners, is measured along the largest that is nearly parallel to it."""
    worst, parallel = 0.0, math.cos(math.radians(UNEVEN_PARALLEL_DEG))
    while faces:
        axis = faces[0][0]
        heights = np.sort(
            np.concatenate([at @ axis for normal, at in faces if abs(normal @ axis) > parallel])
        )
        spreads = (
            float(np.ptp(level)) for level in np.split(heights, np.flatnonzero(np.diff(heights) > limit) + 1)
        )
        worst = max([worst, *(spread for spread in spreads if spread <= limit)])
        faces = [face for face in faces if abs(face[0] @ axis) <= parallel]
    return worst
