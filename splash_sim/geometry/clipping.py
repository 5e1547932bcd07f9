"""Compiled geometry of convex polygons. They are anticlockwise, and live in buffers that the caller owns."""

import math

import numpy as np

from splash_sim.core.compiling import compiled
from splash_sim.geometry.arrays import Floats
from splash_sim.geometry.polygons import MAX_CORNERS

ROOM = 2 * MAX_CORNERS + 8  # corners that a buffer holds
_NOTHING = 1e-18  # the square of a length, in mm, that has no direction
_ON_LINE = 1e-10


@compiled
def buffers(count: int) -> Floats:
    return np.empty((count, ROOM, 2))


@compiled
def copy_turned(source: Floats, start: int, stop: int, x: float, y: float, yaw: float, out: Floats) -> int:
    """Write `source[start:stop]`, turned by `yaw` radians and moved by (x, y), to the start of `out`."""
    cos, sin = math.cos(yaw), math.sin(yaw)
    for at in range(start, stop):
        out[at - start, 0] = x + cos * source[at, 0] - sin * source[at, 1]
        out[at - start, 1] = y + sin * source[at, 0] + cos * source[at, 1]
    return stop - start


@compiled
def clip(polygon: Floats, count: int, window: Floats, scale: float, x: float, y: float, spare: Floats) -> int:
    """Cut `polygon` down, in place, to `window * scale + (x, y)`. Gives the corners left."""
    before = len(window) - 1
    for corner in range(len(window)):
        ax, ay = window[before, 0] * scale + x, window[before, 1] * scale + y
        ex, ey = window[corner, 0] - window[before, 0], window[corner, 1] - window[before, 1]
        before = corner
        if ex * ex + ey * ey < _NOTHING:
            continue
        cuts = False
        for at in range(count):
            cuts |= ex * (polygon[at, 1] - ay) - ey * (polygon[at, 0] - ax) < -_ON_LINE
        if not cuts:
            continue
        kept = 0
        px, py = polygon[count - 1, 0], polygon[count - 1, 1]
        was = ex * (py - ay) - ey * (px - ax)
        for at in range(count):
            qx, qy = polygon[at, 0], polygon[at, 1]
            now = ex * (qy - ay) - ey * (qx - ax)
            if (was < 0) != (now < 0) and kept < len(spare):
                share = was / (was - now)
                spare[kept, 0], spare[kept, 1] = px + share * (qx - px), py + share * (qy - py)
                kept += 1
            if now >= 0 and kept < len(spare):
                spare[kept, 0], spare[kept, 1] = qx, qy
                kept += 1
            px, py, was = qx, qy, now
        count = kept
        for at in range(count):
            polygon[at, 0], polygon[at, 1] = spare[at, 0], spare[at, 1]
    return count


def common_part(polygon: Floats, window: Floats) -> Floats:
    """What of `polygon` lies in `window`. Nothing does, if that encloses no area."""
    work = buffers(2)
    work[0, : len(polygon)] = polygon
    return work[0, : clip(work[0], len(polygon), window, 1.0, 0.0, 0.0, work[1]) if len(window) > 2 else 0]


@compiled
def nearest_edge(polygon: Floats, count: int, x: float, y: float) -> tuple[float, float, float]:
    """The distance from (x, y) to the boundary, negative outside, and the nearest point on it."""
    least, near_x, near_y, inside = math.inf, x, y, True
    ax, ay = polygon[count - 1, 0], polygon[count - 1, 1]
    for at in range(count):
        ex, ey = polygon[at, 0] - ax, polygon[at, 1] - ay
        dx, dy = x - ax, y - ay
        length = ex * ex + ey * ey
        along = 0.0
        if length >= _NOTHING:
            along = min(max((dx * ex + dy * ey) / length, 0.0), 1.0)
            inside &= ex * dy - ey * dx >= 0
        gap = (dx - along * ex) ** 2 + (dy - along * ey) ** 2
        if gap < least:
            least, near_x, near_y = gap, ax + along * ex, ay + along * ey
        ax, ay = polygon[at, 0], polygon[at, 1]
    return (math.sqrt(least) if inside and count > 2 else -math.sqrt(least)), near_x, near_y


@compiled
def area_and_centre(polygon: Floats, count: int) -> tuple[float, float, float]:
    if count == 0:
        return 0.0, 0.0, 0.0
    ox, oy = polygon[0, 0], polygon[0, 1]
    twice, x, y = 0.0, 0.0, 0.0
    for at in range(2, count):
        ax, ay = polygon[at - 1, 0] - ox, polygon[at - 1, 1] - oy
        bx, by = polygon[at, 0] - ox, polygon[at, 1] - oy
        cross = ax * by - ay * bx
        twice, x, y = twice + cross, x + cross * (ax + bx), y + cross * (ay + by)
    if twice <= 0:
        return 0.0, ox, oy
    return twice / 2, ox + x / (3 * twice), oy + y / (3 * twice)


@compiled
def enclose(polygon: Floats, count: int, other: Floats) -> int:
    """Grow `polygon`, in place, to the hull of itself and the points `other`, by gift wrapping."""
    points = np.concatenate((polygon[:count], other))
    first = 0
    for at in range(len(points)):
        if (points[at, 0] + 1e-3 * points[at, 1]) < (points[first, 0] + 1e-3 * points[first, 1]):
            first = at
    count, x, y = 0, points[first, 0], points[first, 1]
    while count < len(polygon):
        polygon[count, 0], polygon[count, 1] = x, y
        count += 1
        ex, ey = 0.0, 0.0
        for at in range(len(points)):
            dx, dy = points[at, 0] - x, points[at, 1] - y
            turn = ex * dy - ey * dx
            farther = dx * dx + dy * dy > ex * ex + ey * ey and ex * dx + ey * dy >= 0
            if dx * dx + dy * dy > 1e-12 and (turn < -_ON_LINE or (turn <= _ON_LINE and farther)):
                ex, ey = dx, dy
        x, y = x + ex, y + ey
        if (x - polygon[0, 0]) ** 2 + (y - polygon[0, 1]) ** 2 <= 1e-12:
            break
    return count


_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(8)


@compiled
def normal_mass(polygon: Floats, count: int, x: float, y: float, spread: float) -> float:
    """The chance that a round normal variable about (x, y) lies inside, summed over each edge's sector."""
    if count < 3:
        return 0.0
    if spread <= 0:
        return 1.0 if nearest_edge(polygon, count, x, y)[0] > 0 else 0.0
    total = 0.0
    ax, ay = polygon[count - 1, 0] - x, polygon[count - 1, 1] - y
    for at in range(count):
        bx, by = polygon[at, 0] - x, polygon[at, 1] - y
        length, cross = math.hypot(bx - ax, by - ay), ax * by - ay * bx
        if abs(cross) > 1e-12:
            gap = abs(cross) / length
            start = math.atan2((ax * (bx - ax) + ay * (by - ay)) / length, gap)
            half = (math.atan2((bx * (bx - ax) + by * (by - ay)) / length, gap) - start) / 2
            beyond = 0.0
            if gap < 6 * spread:
                for node in range(len(_NODES)):
                    reach = gap / math.cos(start + half * (1 + _NODES[node])) / spread
                    beyond += _WEIGHTS[node] * math.exp(-reach * reach / 2)
            total += math.copysign(half * (2 - beyond), cross)
        ax, ay = bx, by
    return min(max(total / (2 * math.pi), 0.0), 1.0)
