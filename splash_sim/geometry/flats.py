"""The large flat faces of a mesh: where pieces rest on each other, and so what must be kept exactly."""

import numpy as np

from splash_sim.geometry.arrays import Floats
from splash_sim.geometry.surface import area_vectors

_SEEDS = 200


def flat_planes(corners: Floats, tolerance: float, least_share: float) -> Floats:
    """(p, 4) outward normals and offsets of the planes that hold `least_share` of the area, largest first."""
    areas = area_vectors(corners)
    sizes = np.linalg.norm(areas, axis=1)
    normals = areas / np.maximum(sizes, 1e-300)[:, None]
    # Triangles are tried at even steps of area, so a face is met however finely it is divided.
    steps = (np.arange(_SEEDS) + 0.5) / _SEEDS * sizes.sum()
    seeds = np.unique(np.searchsorted(np.cumsum(sizes), steps))
    seeds = np.arange(len(sizes)) if len(sizes) <= _SEEDS else np.union1d(seeds, np.argsort(-sizes)[:_SEEDS])
    free = sizes > 0
    found = []
    for seed in seeds[np.argsort(-sizes[seeds], kind="stable")]:
        if not free[seed]:
            continue
        normal, point = normals[seed], corners[seed, 0]
        parallel = np.flatnonzero(free & (normals @ normal > 0.9995))
        members = parallel
        for _ in range(2):  # the second pass uses the whole face's normal, which rounding disturbs less
            members = parallel[(np.abs((corners[parallel] - point) @ normal) <= tolerance).all(axis=1)]
            if len(members):
                normal = areas[members].sum(axis=0)
                normal /= np.linalg.norm(normal)
                point = sizes[members] @ corners[members].mean(axis=1) / sizes[members].sum()
        free[members] = False
        if (share := sizes[members].sum() / sizes.sum()) >= least_share:
            found.append((-round(share, 4), *np.round(normal, 3).tolist(), *normal.tolist(), point @ normal))
    return np.array([row[4:] for row in sorted(found)]).reshape(-1, 4)


def buried_area(corners: Floats, planes: Floats, tolerance: float) -> Floats:
    """For each plane, the area of the triangles in it that the mesh's convex hull would cover."""
    beyond = (corners.reshape(-1, 3) @ planes[:, :3].T).max(axis=0) - planes[:, 3]
    buried: Floats = _facing_area(corners, planes, tolerance) * (beyond > 4 * tolerance)
    return buried


def roofed_area(corners: Floats, hull: Floats, planes: Floats, tolerance: float) -> Floats:
    """For each plane on which a mesh stands, the area of it that only the mesh's `hull` would cover."""
    roofed: Floats = _facing_area(hull, -planes, tolerance) - _facing_area(corners, -planes, tolerance)
    return roofed


def _facing_area(corners: Floats, planes: Floats, tolerance: float) -> Floats:
    within = (np.abs(corners @ planes[:, :3].T - planes[:, 3]) <= 3 * tolerance).all(axis=1)
    area: Floats = (np.maximum(area_vectors(corners) @ planes[:, :3].T, 0) * within).sum(axis=0)
    return area
