"""Tells the facets that stand for a curve from true flats."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from splash_sim.geometry.arrays import Bools, Floats, Ints
from splash_sim.geometry.convex import ConvexPart
from splash_sim.geometry.surface import area_vectors
from splash_sim.pieces.mesh.repair import components, paired_edges
from splash_sim.pieces.tolerances import (
    COPLANAR_DEG,
    CREASE_DEG,
    FACET_WIDTH_RATIO,
    FACET_WIDTH_SHARE,
    FILLET_DEG,
    FILLET_WIDTH_SHARE,
    SMOOTH_DEG,
)

_COMPARED_AT_ONCE = 20_000


def with_curves_marked(
    parts: Sequence[ConvexPart], vertices: Floats, triangles: Ints, tolerance: float
) -> tuple[ConvexPart, ...]:
    """The convex parts of a closed mesh, with `curved` set. A cut between two parts is no curve."""
    planes, curved = _faces(vertices, triangles, tolerance)
    if not curved.any():
        return tuple(parts)
    flats, facets = planes[~curved], planes[curved, :3]
    facets = facets[:: 1 + len(facets) // _COMPARED_AT_ONCE]
    marked = []
    for part in parts:
        middles = np.array([part.vertices[face].mean(axis=0) for face in part.faces])
        in_plane = np.abs(middles @ flats[:, :3].T - flats[:, 3]) <= 4 * tolerance
        true = (in_plane & (part.normals @ flats[:, :3].T > math.cos(math.radians(1)))).any(axis=1)
        outside = middles + 4 * tolerance * part.normals
        for other in parts:
            true |= (outside @ other.normals.T <= other.offsets).all(axis=1)
        near_curve = (part.normals @ facets.T).max(axis=1) > math.cos(math.radians(FILLET_DEG))
        marked.append(replace(part, curved=near_curve & ~true))
    return tuple(marked)


def _faces(vertices: Floats, triangles: Ints, tolerance: float) -> tuple[Floats, Bools]:
    """The (f, 4) planes of a mesh's faces, however they are triangulated, and which are facets of a curve."""
    areas = area_vectors(vertices[triangles])
    edges = paired_edges(triangles)
    labels = _face_labels(vertices[triangles], edges // 3, tolerance)
    count = int(labels.max()) + 1
    summed, points = np.zeros((count, 3)), np.zeros((count, 3))
    np.add.at(summed, labels, areas)
    points[labels] = vertices[triangles[:, 0]]
    sizes = np.linalg.norm(summed, axis=1)
    normals = summed / np.maximum(sizes, 1e-300)[:, None]

    lengths = np.linalg.norm(vertices[triangles] - vertices[np.roll(triangles, -1, axis=1)], axis=2).ravel()
    sides = np.sort(labels[edges // 3], axis=1)
    between = (sides[:, 0] != sides[:, 1]) & (sizes[sides] > 0).all(axis=1)
    keys, border = np.unique(sides[between] @ (count, 1), return_inverse=True)
    pairs = np.column_stack(np.divmod(keys, count))
    # Each face's width across the border that it shares, as a share of the piece's length.
    widths = sizes[pairs] / np.bincount(border, lengths[edges[between, 0]])[:, None]
    widths /= 2 * np.linalg.norm(vertices - vertices.mean(axis=0), axis=1).max()
    angles = _angles(normals[pairs[:, 0]], normals[pairs[:, 1]])[:, None]
    gentle = (angles < SMOOTH_DEG) & (widths < FACET_WIDTH_SHARE)
    gentle |= (angles < FILLET_DEG) & (widths < FILLET_WIDTH_SHARE)
    gentle &= widths <= FACET_WIDTH_RATIO * widths[:, ::-1]
    # A curve goes on at both sides of a facet, or ends a facet or two after one such.
    curved = np.bincount(pairs[gentle], minlength=count) >= 2
    for _ in range(2):
        curved[pairs[gentle & curved[pairs[:, ::-1]]]] = True
    return np.column_stack([normals, (normals * points).sum(axis=1)])[sizes > 0], curved[sizes > 0]


def _face_labels(corners: Floats, pairs: Ints, tolerance: float) -> Ints:
    """A number for each triangle, shared by those of one face. `pairs` lists the neighbours."""
    areas = area_vectors(corners)
    first, second = pairs[np.all(np.any(areas[pairs], axis=2), axis=1)].T
    angles = _angles(areas[first], areas[second])
    # Unevenness creases a face. Triangles joined by such creases are one face if they are flat as a whole.
    slight = angles < CREASE_DEG
    patches = components(len(corners), first[slight], second[slight])
    normals = np.zeros((patches.max() + 1, 3))
    np.add.at(normals, patches, areas)
    sizes = np.linalg.norm(normals, axis=1)
    heights = np.einsum("tki,ti->tk", corners, (normals / np.maximum(sizes, 1e-300)[:, None])[patches])
    low, high = np.full(len(sizes), np.inf), np.full(len(sizes), -np.inf)
    np.minimum.at(low, patches, heights.min(axis=1))
    np.maximum.at(high, patches, heights.max(axis=1))
    is_flat = (high - low <= 2 * tolerance) & (sizes > 0)
    same = (angles < COPLANAR_DEG) | (slight & is_flat[patches[first]])
    return components(len(corners), first[same], second[same])


def _angles(first: Floats, second: Floats) -> Floats:
    sines = np.linalg.norm(np.cross(first, second), axis=1)
    angles: Floats = np.degrees(np.arctan2(sines, (first * second).sum(axis=1)))
    return angles
