"""Turns the triangles of an export into closed, consistently wound shells, or says why it cannot."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from splash_sim.core.errors import InputError
from splash_sim.geometry.arrays import Floats, Ints
from splash_sim.geometry.surface import area_vectors
from splash_sim.pieces.tolerances import (
    MAX_CRACK_EDGES,
    MAX_TIDY_TRIANGLES,
    TIDY_BULGE_RATIO,
    TIDY_DEPTH_SHARE,
)


@dataclass(frozen=True, eq=False)
class Shell:
    """One closed surface, wound outward."""

    triangles: Ints
    was_inward: bool  # as saved; inside another shell, that marks a cavity


def as_tidy(corners: Floats) -> tuple[Floats, Ints] | None:
    """The vertices and triangles of a small convex solid that needs no repair, if that is what these are."""
    if len(corners) > MAX_TIDY_TRIANGLES:
        return None
    vertices, triangles = _welded(corners)
    edges = _edges(triangles).tolist()
    if len(triangles) != 2 * len(vertices) - 4 or sorted(edges) != sorted(edge[::-1] for edge in edges):
        return None
    points = vertices - vertices.mean(axis=0)
    areas = area_vectors(points[triangles])
    depths = (areas * points[triangles[:, 0]]).sum(axis=1)
    convex = (depths > TIDY_DEPTH_SHARE * np.abs(points).max() ** 3).all() and (
        points @ areas.T <= depths * TIDY_BULGE_RATIO
    ).all()
    return (vertices, triangles) if convex and _is_simple(triangles) else None


def closed_shells(corners: Floats, tolerance: float) -> tuple[Floats, list[Shell], list[str]]:
    """The vertices and shells that (t, 3, 3) triangles make, in their order, and notes on the repairs."""
    notes = []
    vertices, triangles = _welded(corners)
    if len(_loose_edges(triangles)):
        vertices, triangles = _welded(_snapped(vertices, triangles, tolerance))
        triangles = _without_cracks(vertices, triangles, tolerance)
        notes.append("unmerged vertices or cracks were closed")
    if not len(triangles):
        raise InputError("it holds no faces with any area")
    single = _without_repeats(triangles)
    if len(single) < len(triangles) and (len(_loose_edges(triangles)) or _is_simple(single)):
        notes = [f"{len(triangles) - len(single)} repeated faces were dropped"]
        triangles = single
    if len(loose := _loose_edges(triangles)):
        x, y, z = vertices[_edges(triangles)[loose[0]]].mean(axis=0)
        raise InputError(
            f"the surface is open (not watertight), so it has no volume: {len(loose)} edges lack a "
            f"neighbour, one near ({x:.4g}, {y:.4g}, {z:.4g}); close the holes and export a solid"
        )
    labels, flipped = _wound_alike(triangles)
    triangles = np.where(flipped[:, None], triangles[:, ::-1], triangles)
    shells, turned, largest = [], 0, (0.0, False)
    order = np.argsort(labels, kind="stable")
    for members in sorted(np.split(order, np.flatnonzero(np.diff(labels[order])) + 1), key=lambda m: m[0]):
        shell = triangles[members]
        volume = float(np.linalg.det(vertices[shell] - vertices[shell[0, 0]]).sum())
        inward = volume < 0
        wrong = int((flipped[members] != inward).sum())
        was_inward = 2 * wrong > len(members)
        turned += min(wrong, len(members) - wrong)
        largest = max(largest, (abs(volume), was_inward))
        shells.append(Shell(shell[:, ::-1] if inward else shell, was_inward))
    if turned or largest[1]:
        notes.append("flipped faces were turned outward")
    return vertices, shells, notes


def components(count: int, first: Ints, second: Ints) -> Ints:
    """A label for each of `count` things, shared by those that the pairs connect."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    graph = coo_array((np.ones(len(first), dtype=bool), (first, second)), shape=(count, count))
    return connected_components(graph, directed=False)[1].astype(np.int64)


def surfaces(triangles: Ints) -> Ints:
    """A label for each triangle of a closed mesh, shared by all those of one closed surface."""
    first, second = paired_edges(triangles).T // 3
    return components(len(triangles), first, second)


def patches(triangles: Ints) -> Ints:
    """A label for each triangle, shared across every edge at which just two triangles meet."""
    _, edge, counts = np.unique(_edge_keys(triangles), return_inverse=True, return_counts=True)
    plain = np.flatnonzero(counts[edge] == 2)
    first, second = plain[np.argsort(edge[plain])].reshape(-1, 2).T // 3
    return components(len(triangles), first, second)


def unpaired_edges(triangles: Ints) -> Ints:
    """The (e, 2) edges that lack a neighbour, each running as its triangle does."""
    return _edges(triangles)[_loose_edges(triangles)]


def is_closed(triangles: Ints) -> bool:
    """Whether there are triangles, and each edge is run as often one way as the other."""
    start, end = _edges(triangles).T
    return len(start) > 0 and np.array_equal(np.sort(start << 32 | end), np.sort(end << 32 | start))


def _welded(corners: Floats) -> tuple[Floats, Ints]:
    """Equal corners become one vertex, and triangles that thereby lose a corner go."""
    points = corners.reshape(-1, 3)
    order = np.lexsort(points.T)
    new = np.concatenate([[True], (np.diff(points[order], axis=0) != 0).any(axis=1)])[: len(points)]
    indices = np.empty(len(points), dtype=np.int64)
    indices[order] = np.cumsum(new) - 1
    triangles = indices.reshape(-1, 3)
    return points[order[new]], triangles[(triangles != np.roll(triangles, 1, axis=1)).all(axis=1)]


def _snapped(vertices: Floats, triangles: Ints, tolerance: float) -> Floats:
    """The triangles' corners, with the ends of loose edges that nearly meet moved together."""
    from scipy.spatial import KDTree

    ends = np.unique(_edges(triangles)[_loose_edges(triangles)])
    near = KDTree(vertices[ends]).query(vertices[ends], k=4, distance_upper_bound=tolerance)[1]
    found = np.asarray(near) < len(ends)
    labels = components(len(ends), np.nonzero(found)[0], np.asarray(near)[found])
    moved = vertices.copy()
    moved[ends] = vertices[ends[np.unique(labels, return_index=True)[1]]][labels]
    return moved[triangles]


def _without_cracks(vertices: Floats, triangles: Ints, tolerance: float) -> Ints:
    """Where a loose edge passes through other loose corners, its triangle is split at them."""
    loose = _loose_edges(triangles)
    if len(loose) > MAX_CRACK_EDGES:
        return triangles
    edges = _edges(triangles)
    ends = np.unique(edges[loose])
    split: dict[int, list[list[int]]] = {}
    for index in loose.tolist():
        start, end = edges[index].tolist()
        span, offsets = vertices[end] - vertices[start], vertices[ends] - vertices[start]
        along = offsets @ span / (span @ span)
        on = (
            (along > 0) & (along < 1) & (np.linalg.norm(offsets - np.outer(along, span), axis=1) <= tolerance)
        )
        on &= ~np.isin(ends, triangles[index // 3])
        if on.any():
            chain = [start, *ends[on][np.argsort(along[on])].tolist(), end]
            fan = split.setdefault(index // 3, [triangles[index // 3].tolist()])
            owner = next(corners for corners in fan if start in corners and end in corners)
            fan.remove(owner)
            fan += [[a, b, sum(owner) - start - end] for a, b in pairwise(chain)]
    return np.vstack([np.delete(triangles, list(split), axis=0), *split.values()])


def _without_repeats(triangles: Ints) -> Ints:
    return triangles[np.sort(np.unique(np.sort(triangles, axis=1), axis=0, return_index=True)[1])]


def _edges(triangles: Ints) -> Ints:
    """(3t, 2): edge i belongs to triangle i // 3."""
    return triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)


def _edge_keys(triangles: Ints) -> Ints:
    """A number for each edge that is the same in both directions."""
    start, end = _edges(triangles).T
    keys: Ints = np.minimum(start, end) << 32 | np.maximum(start, end)
    return keys


def _loose_edges(triangles: Ints) -> Ints:
    _, first, counts = np.unique(_edge_keys(triangles), return_index=True, return_counts=True)
    return np.sort(first[counts % 2 == 1])


def _is_simple(triangles: Ints) -> bool:
    return bool((np.unique(_edge_keys(triangles), return_counts=True)[1] == 2).all())


def paired_edges(triangles: Ints) -> Ints:
    """The pairs of edges along which triangles join.

    Where more than two meet, they pair in the file's order, since exporters write one body after another.
    """
    keys = _edge_keys(triangles)
    forward = np.less(*_edges(triangles).T)
    pairs = np.argsort(keys, kind="stable").reshape(-1, 2)
    # Within one body, that order may pair two edges that run the same way.
    clash = forward[pairs[:, 0]] == forward[pairs[:, 1]]
    twins = np.flatnonzero(clash[:-1] & clash[1:] & (keys[pairs[:-1, 0]] == keys[pairs[1:, 0]]))
    twins = twins[forward[pairs[twins, 0]] != forward[pairs[twins + 1, 0]]]
    twins = twins[np.diff(twins, prepend=-2) > 1]
    pairs[twins, 1], pairs[twins + 1, 1] = pairs[twins + 1, 1], pairs[twins, 1]
    return pairs


def _wound_alike(triangles: Ints) -> tuple[Ints, Ints]:
    """Each triangle's shell, and whether to flip it so that the whole shell is wound one way."""
    pairs, count = paired_edges(triangles), len(triangles)
    starts = _edges(triangles)[:, 0]
    # Each triangle stands twice, as saved and flipped; neighbours link the versions that agree.
    clash = count * (starts[pairs[:, 0]] == starts[pairs[:, 1]])
    first, second = pairs.T // 3
    sides = components(
        2 * count,
        np.concatenate([first, first + count]),
        np.concatenate([second + clash, second + count - clash]),
    ).reshape(2, count)
    if (sides[0] == sides[1]).any():
        raise InputError("the surface has no clear inside and outside; repair it in your CAD program")
    return sides.min(axis=0), sides[0] > sides[1]
