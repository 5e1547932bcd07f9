"""Convex polygons in the plane: (k, 2) arrays, anticlockwise."""

import math

import numpy as np

from splash_sim.core.compiling import compiled
from splash_sim.geometry.arrays import Floats, Ints

MAX_CORNERS = 64
SQUARE = np.array([[1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0], [1.0, -1.0]])  # anticlockwise


def hull_indices(points: Floats, tolerance: float = 1e-9) -> list[int]:
    """The corners of the convex hull, less any within `tolerance` of the line through its neighbours."""
    order = np.lexsort((points[:, 1], points[:, 0]))
    ring: list[int] = order[_ring(points[order].astype(np.float64, order="C"), float(tolerance))].tolist()
    return ring


@compiled
def _ring(xy: Floats, tolerance: float) -> Ints:
    """Andrew's scan of sorted points."""
    ring, count = np.zeros(2 * len(xy), np.int64), 0
    for start, stop, step in ((0, len(xy), 1), (len(xy) - 1, -1, -1)):
        first = count
        for index in range(start, stop, step):
            while count > first + 1 and _bulge(xy, ring[count - 2], ring[count - 1], index) <= 0:
                count -= 1
            ring[count], count = index, count + 1
        count = max(count - 1, 0)
    # Thinned afterwards: a tolerance inside the scan would drop true corners of nearly upright edges.
    at, count = 0, max(count, min(len(xy), 1))
    while at < count and count > 2:
        a, b, c = ring[(at + count - 1) % count], ring[at], ring[(at + 1) % count]
        span = math.hypot(xy[c, 0] - xy[a, 0], xy[c, 1] - xy[a, 1])
        onward = (xy[b, 0] - xy[a, 0]) * (xy[c, 0] - xy[b, 0]) + (xy[b, 1] - xy[a, 1]) * (xy[c, 1] - xy[b, 1])
        if onward >= -tolerance * span and _bulge(xy, a, b, c) <= tolerance * span:
            count -= 1
            for later in range(at, count):
                ring[later] = ring[later + 1]
        else:
            at += 1
    if count == 2 and xy[ring[0], 0] == xy[ring[1], 0] and xy[ring[0], 1] == xy[ring[1], 1]:
        count = 1
    return ring[:count]


@compiled
def _bulge(xy: Floats, a: int, b: int, c: int) -> float:
    return float(
        (xy[b, 0] - xy[a, 0]) * (xy[c, 1] - xy[a, 1]) - (xy[b, 1] - xy[a, 1]) * (xy[c, 0] - xy[a, 0])
    )


def hull(points: Floats, tolerance: float = 1e-9) -> Floats:
    """The convex hull, cut down from inside to at most MAX_CORNERS corners."""
    return points[chief_corners(points, tolerance, MAX_CORNERS)]


def chief_corners(points: Floats, tolerance: float, limit: int) -> list[int]:
    """At most `limit` corners of the convex hull, chosen to lose little of its area."""
    ring = hull_indices(points, tolerance)
    while len(ring) > limit:
        polygon = points[ring]
        into, out = polygon - np.roll(polygon, 1, axis=0), _edges(polygon)
        lost = into[:, 0] * out[:, 1] - into[:, 1] * out[:, 0]
        # Only every other corner may go in one pass, so that no run of neighbours goes together.
        cheapest = 2 * np.argsort(lost[:-1:2], kind="stable")
        ring = np.delete(ring, cheapest[: min(len(ring) - limit, 1 + len(ring) // 8)]).tolist()
    return ring


def area(polygon: Floats) -> float:
    edges = _edges(polygon)
    return float(polygon[:, 0] @ edges[:, 1] - polygon[:, 1] @ edges[:, 0]) / 2


def edge_distances(polygon: Floats) -> Floats:
    """How far the origin lies inside each edge."""
    edges = _edges(polygon)
    distances: Floats = (polygon[:, 0] * edges[:, 1] - polygon[:, 1] * edges[:, 0]) / np.hypot(*edges.T)
    return distances


def edge_directions(polygon: Floats) -> Floats:
    edges = _edges(polygon)
    directions: Floats = edges / np.hypot(*edges.T)[:, None]
    return directions


def touch(first: Floats, second: Floats, gap: float) -> bool:
    """Whether no edge's direction separates two polygons by more than `gap`."""
    across = np.vstack([edge_directions(first), edge_directions(second)])[:, ::-1] * (1, -1)
    a, b = first @ across.T, second @ across.T
    return bool(np.maximum(a.min(axis=0) - b.max(axis=0), b.min(axis=0) - a.max(axis=0)).max() <= gap)


def joined(patches: list[Floats], tolerance: float) -> list[Floats]:
    """The same region in fewer patches: those whose union is convex become one. They must not overlap."""

    def union(group: list[Floats]) -> Floats | None:
        whole = hull(np.vstack(group), tolerance)
        slack = tolerance * float(np.ptp(whole, axis=0).sum())
        return whole if area(whole) <= sum(map(area, group)) + slack else None

    if len(patches) > 1 and (whole := union(patches)) is not None:
        return [whole]
    kept: list[Floats] = []
    for patch in patches:
        for index in reversed(range(len(kept))):
            if (whole := union([kept[index], patch])) is not None:
                patch = whole
                del kept[index]
        kept.append(patch)
    return kept


def _edges(polygon: Floats) -> Floats:
    return np.concatenate([polygon[1:], polygon[:1]]) - polygon
