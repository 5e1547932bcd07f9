"""Convex polygons in the plane: (k, 2) arrays, anticlockwise."""

import numpy as np

from splash_sim.geometry.arrays import Floats

MAX_CORNERS = 64


def hull_indices(points: Floats, tolerance: float = 1e-9) -> list[int]:
    """The corners of the convex hull, less any within `tolerance` of the line through its neighbours."""
    xy = points.tolist()

    def bulge(a: int, b: int, c: int) -> float:
        (ax, ay), (bx, by), (cx, cy) = xy[a], xy[b], xy[c]
        return float((bx - ax) * (cy - ay) - (by - ay) * (cx - ax))

    def chain(order: list[int]) -> list[int]:
        kept: list[int] = []
        for index in order:
            while len(kept) > 1 and bulge(kept[-2], kept[-1], index) <= 0:
                kept.pop()
            kept.append(index)
        return kept[:-1]

    order = sorted(range(len(xy)), key=xy.__getitem__)
    ring = chain(order) + chain(order[::-1]) or order[:1]
    # Thinned afterwards: a tolerance inside the scan would drop true corners of nearly upright edges.
    at = 0
    while at < len(ring) and len(ring) > 2:
        before, after = ring[at - 1], ring[(at + 1) % len(ring)]
        (ax, ay), (bx, by), (cx, cy) = xy[before], xy[ring[at]], xy[after]
        span = ((cx - ax) ** 2 + (cy - ay) ** 2) ** 0.5
        between = (bx - ax) * (cx - bx) + (by - ay) * (cy - by) >= -tolerance * span
        if between and bulge(before, ring[at], after) <= tolerance * span:
            del ring[at]
        else:
            at += 1
    return ring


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
