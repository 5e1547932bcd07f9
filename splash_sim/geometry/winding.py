"""How many times a closed triangle surface wraps the space inside it."""

import numpy as np

from splash_sim.geometry.arrays import Floats, Ints
from splash_sim.geometry.surface import frame

_RAYS = 128  # along each side of the grid
# Askew to the axes and their diagonals, so that no ray runs along a face of an ordinary model.
_ASKEW = frame(np.array([0.4, 0.53, 0.747]) / np.linalg.norm([0.4, 0.53, 0.747]))


def winding_number(corners: Floats, point: Floats) -> float:
    """The solid angle that (t, 3, 3) triangles fill around a point, in whole spheres."""
    a, b, c = (corners - point).transpose(1, 0, 2)
    la, lb, lc = (np.linalg.norm(arm, axis=1) for arm in (a, b, c))
    level = la * lb * lc + np.vecdot(a, b) * lc + np.vecdot(b, c) * la + np.vecdot(c, a) * lb
    return float(np.arctan2(np.vecdot(a, np.cross(b, c)), level).sum() / (2 * np.pi))


def miswound_shares(vertices: Floats, triangles: Ints) -> tuple[float, float]:
    """The volume that an outward surface counts again, and that which it holds inside out.

    Both are shares of all that it encloses, estimated along a grid of rays. A sound surface gives zeros.
    """
    rays, depths, entering = _ray_hits(vertices, triangles)
    order = np.lexsort((depths, rays))
    # Each ray leaves as often as it enters, so the count is back at zero between rays.
    windings, lengths = np.cumsum(entering[order])[:-1], np.diff(depths[order])
    enclosed = max(float(lengths[windings != 0].sum()), 1e-300)
    return float(lengths @ np.maximum(windings - 1, 0)) / enclosed, float(lengths @ (windings < 0)) / enclosed


def _ray_hits(vertices: Floats, triangles: Ints) -> tuple[Ints, Floats, Ints]:
    """For each passage of a ray through the surface: the ray, the depth, and 1 inward or -1 outward."""
    used, renumbered = np.unique(triangles, return_inverse=True)
    # Spread evenly in every direction, a thin plate or a rod meets as many rays as a cube.
    points = np.linalg.svd(vertices[used] - vertices[used].mean(axis=0), full_matrices=False)[0] @ _ASKEW.T
    points = (points - points.min(axis=0)) / np.ptp(points, axis=0) * (_RAYS - 1) + 0.5
    corners = points[renumbered.reshape(-1, 3)]
    # Each edge runs upward in y, so that its two triangles get the very same crossing of a row of rays.
    ends = np.stack([corners, np.roll(corners, -1, axis=1)], axis=2).reshape(-1, 2, 3)
    rising = ends[:, 0, 1] < ends[:, 1, 1]
    low, high = np.where(rising[:, None, None], ends, ends[:, ::-1]).transpose(1, 0, 2)
    edge, row = _whole_numbers_between(low[:, 1], high[:, 1])
    low, span = low[edge], (high - low)[edge]
    crossings = low + span * ((row - low[:, 1]) / span[:, 1])[:, None]
    # A row crosses a triangle at one edge that rises and one that falls.
    falls, rises = np.lexsort((rising[edge], row, edge // 3)).reshape(-1, 2).T
    start, end = crossings[falls], crossings[rises]
    line, column = _whole_numbers_between(
        np.minimum(start[:, 0], end[:, 0]), np.maximum(start[:, 0], end[:, 0])
    )
    start, span = start[line], (end - start)[line]
    depths = start[:, 2] + span[:, 2] * (column - start[:, 0]) / span[:, 0]
    entering = np.where(span[:, 0] < 0, 1, -1)
    # The change of axes may have mirrored the surface. Outward, its whole volume is positive.
    return row[falls][line] * _RAYS + column, depths, entering if depths @ entering < 0 else -entering


def _whole_numbers_between(low: Floats, high: Floats) -> tuple[Ints, Ints]:
    """Every whole number from each `low` up to but not including its `high`: which range, and the number."""
    first = np.ceil(low).astype(np.int64)
    counts = np.ceil(high).astype(np.int64) - first
    which = np.repeat(np.arange(len(low)), counts)
    return which, np.arange(len(which)) + (first + counts - np.cumsum(counts))[which]
