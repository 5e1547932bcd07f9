"""Convex solids for compiled code, and where two of them meet, by the faces of their Minkowski difference."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from splash_sim.core.compiling import compiled
from splash_sim.geometry.arrays import Floats, Ints
from splash_sim.geometry.convex import ConvexPart

VERTEX, FACE, EDGE = range(3)  # the columns of `Polytopes.starts`
# Those of `Polytopes.cores`, after the two ends: all within RADIUS of that line is the solid's true surface,
# wherever the normal's part along AXIS is from LOW to HIGH. A solid of facets alone has no radius.
AXIS, RADIUS, LOW, HIGH, CORE_FIELDS = 6, 9, 10, 11, 12
_PARALLEL = 1e-9  # the sine of an angle that is rounding
_INSIDE_MM = 1e-7


class Polytopes(NamedTuple):
    """Convex solids end to end. Number i has the vertices, faces and edges from `starts[i]` to the next."""

    vertices: Floats
    planes: Floats  # (f, 4): outward normals and offsets
    edges: Ints  # (e, 4): two vertices and two faces
    starts: Ints
    bounds: Floats  # (n, 2, 3)
    cores: Floats

    @classmethod
    def of(cls, parts: Sequence[ConvexPart]) -> "Polytopes":
        return cls.joined([cls._of_one(part) for part in parts])

    @classmethod
    def _of_one(cls, part: ConvexPart) -> "Polytopes":
        edges, planes = edges_of(part), np.column_stack([part.normals, part.offsets])
        starts = np.array([(0, 0, 0), (len(part.vertices), len(planes), len(edges))], np.int64)
        bounds = np.array([[part.vertices.min(axis=0), part.vertices.max(axis=0)]])
        return cls(part.vertices, planes, edges, starts, bounds, np.zeros((1, CORE_FIELDS)))

    @classmethod
    def joined(cls, groups: Sequence["Polytopes"]) -> "Polytopes":
        firsts = np.cumsum([(0, 0, 0), *(group.starts[-1] for group in groups)], axis=0, dtype=np.int64)
        placed = list(zip(groups, firsts, strict=False))
        return cls(
            np.concatenate([group.vertices for group in groups]),
            np.concatenate([group.planes for group in groups]),
            np.concatenate([group.edges + first[:2].repeat(2) for group, first in placed]),
            np.concatenate([*(group.starts[:-1] + first for group, first in placed), firsts[-1:]]),
            np.concatenate([group.bounds for group in groups]),
            np.concatenate([group.cores for group in groups]),
        )


@compiled
def bounds_of(points: Floats) -> Floats:
    """(2, 3): the least and the greatest x, y and z."""
    bounds = np.empty((2, 3))
    for axis in range(3):
        low, high = math.inf, -math.inf
        for at in range(len(points)):
            low, high = min(low, points[at, axis]), max(high, points[at, axis])
        bounds[0, axis], bounds[1, axis] = low, high
    return bounds


@compiled
def moved(solids: Polytopes, rotation: Floats, shift: Floats) -> Polytopes:
    vertices, planes, edges, starts, _, cores = solids
    points, faces, lines = np.empty(vertices.shape), planes.copy(), cores.copy()
    bounds = np.empty((len(cores), 2, 3))
    for axis in range(3):
        x, y, z = rotation[axis, 0], rotation[axis, 1], rotation[axis, 2]
        for at in range(len(planes)):
            faces[at, axis] = _along(planes, at, x, y, z)
            faces[at, 3] += faces[at, axis] * shift[axis]
        for part in range(len(bounds)):
            low, high = math.inf, -math.inf
            for at in range(starts[part, VERTEX], starts[part + 1, VERTEX]):
                points[at, axis] = _along(vertices, at, x, y, z) + shift[axis]
                low, high = min(low, points[at, axis]), max(high, points[at, axis])
            bounds[part, 0, axis], bounds[part, 1, axis] = low, high
            for at in (0, 3, AXIS):
                turned = cores[part, at] * x + cores[part, at + 1] * y + cores[part, at + 2] * z
                lines[part, at + axis] = turned + shift[axis] * (at != AXIS)
    return Polytopes(points, faces, edges, starts, bounds, lines)


def edges_of(part: ConvexPart) -> Ints:
    """(e, 4): the two vertices and the two faces of each edge."""
    beside: dict[tuple[int, int], list[int]] = {}
    for face, ring in enumerate(part.faces):
        corners = ring.tolist()
        for a, b in zip(corners, corners[1:] + corners[:1], strict=True):
            beside.setdefault((min(a, b), max(a, b)), []).append(face)
    for ends, faces in beside.items():
        if len(faces) == 1:  # merging nearly flat triangles can leave an edge that only one face lists
            slack = (part.offsets - part.vertices[list(ends)] @ part.normals.T).sum(axis=0)
            slack[faces[0]] = math.inf
            faces.append(int(slack.argmin()))
    return np.array([(*ends, *faces[:2]) for ends, faces in beside.items()], np.int64)


@compiled
def _along(rows: Floats, row: int, x: float, y: float, z: float) -> float:
    return float(rows[row, 0] * x + rows[row, 1] * y + rows[row, 2] * z)


@compiled
def _least(vertices: Floats, first: int, last: int, x: float, y: float, z: float, enough: float) -> float:
    """How far back those vertices reach along a direction, or any reach that is under `enough`."""
    least = math.inf
    for at in range(first, last):
        least = min(least, vertices[at, 0] * x + vertices[at, 1] * y + vertices[at, 2] * z)
        if least < enough:
            break
    return least


@compiled
def _edges_near(own: Polytopes, part: int, bounds: Floats, other: int, reach: float) -> Ints:
    """Those of a part that come that near the box round another."""
    vertices, edges, first, last = own.vertices, own.edges, own.starts[part, EDGE], own.starts[part + 1, EDGE]
    near, count = np.empty(last - first, np.int64), 0
    for edge in range(first, last):
        is_near = True
        for axis in range(3):
            a, b = vertices[edges[edge, 0], axis], vertices[edges[edge, 1], axis]
            is_near &= max(min(a, b) - bounds[other, 1, axis], bounds[other, 0, axis] - max(a, b)) <= reach
        near[count] = edge
        count += is_near
    return near[:count]


@compiled
def axes_between(one: Polytopes, a: int, other: Polytopes, b: int, reach: float) -> tuple[Floats, int]:
    """Rows of a direction from part `a` to part `b` and the gap along it, and how many are of faces.

    They include every face of the difference that could be the nearest, or within `reach`. There are none
    if any gap is over `reach`.
    """
    p, q, ours, theirs = one.vertices, other.vertices, one.starts, other.starts
    p_first, p_last, q_first, q_last = (
        ours[a, VERTEX],
        ours[a + 1, VERTEX],
        theirs[b, VERTEX],
        theirs[b + 1, VERTEX],
    )
    room = ours[a + 1, EDGE] - ours[a, EDGE] + theirs[b + 1, EDGE] - theirs[b, EDGE]
    axes, count, widest, our_planes, planes = np.empty((9 * room, 4)), 0, -math.inf, one.planes, other.planes
    for own, first, last, visitor, start, stop, sign in (
        (our_planes, ours[a, FACE], ours[a + 1, FACE], q, q_first, q_last, 1.0),
        (planes, theirs[b, FACE], theirs[b + 1, FACE], p, p_first, p_last, -1.0),
    ):
        for face in range(first, last):
            x, y, z, enough = own[face, 0], own[face, 1], own[face, 2], min(widest, -reach)
            gap = _least(visitor, start, stop, x, y, z, enough + own[face, 3]) - own[face, 3]
            if gap > reach:
                return axes[:0], 0
            if gap >= enough:
                axes[count, 0], axes[count, 1], axes[count, 2], axes[count, 3] = (
                    sign * x,
                    sign * y,
                    sign * z,
                    gap,
                )
                count, widest = count + 1, max(widest, gap)
    faces, our_edges, edges, span = count, one.edges, other.edges, reach + 2 * max(-widest, 0.0)
    crossing = _edges_near(other, b, one.bounds, a, span)
    for edge in _edges_near(one, a, other.bounds, b, span):
        i, j, left, right = our_edges[edge, 0], our_edges[edge, 1], our_edges[edge, 2], our_edges[edge, 3]
        ux, uy, uz = p[j, 0] - p[i, 0], p[j, 1] - p[i, 1], p[j, 2] - p[i, 2]
        for crossed in crossing:
            # Two edges make a face only where the arcs between their faces' normals cross.
            near, far = edges[crossed, 2], edges[crossed, 3]
            if _along(planes, near, ux, uy, uz) * _along(planes, far, ux, uy, uz) >= 0:
                continue
            k, m = edges[crossed, 0], edges[crossed, 1]
            vx, vy, vz = q[m, 0] - q[k, 0], q[m, 1] - q[k, 1], q[m, 2] - q[k, 2]
            if _along(our_planes, left, vx, vy, vz) * _along(our_planes, right, vx, vy, vz) >= 0:
                continue
            x, y, z = uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx
            size = math.sqrt(x * x + y * y + z * z)
            out = _along(our_planes, left, x, y, z) + _along(our_planes, right, x, y, z)
            back = _along(planes, near, x, y, z) + _along(planes, far, x, y, z)
            if out * back >= 0 or size < _PARALLEL or count == len(axes):
                continue
            size = math.copysign(size, out)
            x, y, z = x / size, y / size, z / size
            if reach < math.inf and _along(q, k, x, y, z) - _along(p, i, x, y, z) < widest:
                continue
            gap = _least(q, q_first, q_last, x, y, z, -math.inf) + _least(
                p, p_first, p_last, -x, -y, -z, -math.inf
            )
            if gap > reach:
                return axes[:0], 0
            axes[count, 0], axes[count, 1], axes[count, 2], axes[count, 3] = x, y, z, gap
            count, widest = count + 1, max(widest, gap)
    return axes[:count], faces


@compiled
def lift_over(still: Polytopes, a: int, moving: Polytopes, b: int, graze: float, wall_z: float) -> float:
    """The greatest rise of part `b` at which it shares a point with part `a`. Minus infinity if none.

    Faces whose normals rise by less than `wall_z` may overlap by `graze`.
    """
    axes, low, high = axes_between(still, a, moving, b, math.inf)[0], -math.inf, math.inf
    for at in range(len(axes)):
        up = axes[at, 2]
        gap = axes[at, 3] + (2 * graze if abs(up) < wall_z else 0.0)
        if up > _PARALLEL:
            high = min(high, -gap / up)
        elif up < -_PARALLEL:
            low = max(low, -gap / up)
        elif gap > 0:
            low = math.inf
    return high if low <= high else -math.inf


@compiled
def _gap_to(
    planes: Floats, first: int, last: int, px: float, py: float, pz: float, x: float, y: float, z: float
) -> float:
    """How far a point must go against (x, y, z) to get within those planes. Infinite for a miss."""
    enters, leaves = -math.inf, math.inf
    for face in range(first, last):
        rate, outside = _along(planes, face, x, y, z), _along(planes, face, px, py, pz) - planes[face, 3]
        if rate > _PARALLEL:
            enters = max(enters, (outside - _INSIDE_MM) / rate)
        elif rate < -_PARALLEL:
            leaves = min(leaves, (outside - _INSIDE_MM) / rate)
        elif outside > _INSIDE_MM:
            return math.inf
    return enters if enters <= leaves else math.inf


@compiled
def meeting_points(
    one: Polytopes, a: int, other: Polytopes, b: int, x: float, y: float, z: float, reach: float
) -> list[tuple[float, float, float, float]]:
    """Each corner or crossing of edges where the gap along (x, y, z) is within `reach`, and that gap."""
    found, p, q, our_edges, edges = (
        [(0.0, 0.0, 0.0, 0.0)][:0],
        one.vertices,
        other.vertices,
        one.edges,
        other.edges,
    )
    (p_first, our_face, _), (p_last, our_end, _), our_planes = one.starts[a], one.starts[a + 1], one.planes
    (q_first, face, _), (q_last, end, _), planes = other.starts[b], other.starts[b + 1], other.planes
    ceiling = reach - _least(p, p_first, p_last, -x, -y, -z, -math.inf)
    floor = _least(q, q_first, q_last, x, y, z, -math.inf) - reach
    for at in range(q_first, q_last):
        if _along(q, at, x, y, z) <= ceiling:
            gap = _gap_to(our_planes, our_face, our_end, q[at, 0], q[at, 1], q[at, 2], x, y, z)
            if gap <= reach:
                found.append((q[at, 0], q[at, 1], q[at, 2], gap))
    for at in range(p_first, p_last):
        if _along(p, at, x, y, z) >= floor:
            gap = _gap_to(planes, face, end, p[at, 0], p[at, 1], p[at, 2], -x, -y, -z)
            if gap <= reach:
                found.append((p[at, 0], p[at, 1], p[at, 2], gap))
    low, count = np.empty(other.starts[b + 1, EDGE], np.int64), 0
    for edge in range(other.starts[b, EDGE], len(low)):
        low[count] = edge
        count += min(_along(q, edges[edge, 0], x, y, z), _along(q, edges[edge, 1], x, y, z)) <= ceiling
    for edge in range(one.starts[a, EDGE], one.starts[a + 1, EDGE]):
        i, j = our_edges[edge, 0], our_edges[edge, 1]
        if max(_along(p, i, x, y, z), _along(p, j, x, y, z)) < floor:
            continue
        ux, uy, uz = p[j, 0] - p[i, 0], p[j, 1] - p[i, 1], p[j, 2] - p[i, 2]
        sx, sy, sz = uy * z - uz * y, uz * x - ux * z, ux * y - uy * x
        line, length = _along(p, i, sx, sy, sz), sx * sx + sy * sy + sz * sz
        for slot in range(count):
            k, m = edges[low[slot], 0], edges[low[slot], 1]
            start, end = _along(q, k, sx, sy, sz) - line, _along(q, m, sx, sy, sz) - line
            if start * end >= 0 or abs(start - end) < _PARALLEL or length < _PARALLEL:
                continue
            share = start / (start - end)
            dx = q[k, 0] + share * (q[m, 0] - q[k, 0]) - p[i, 0]
            dy = q[k, 1] + share * (q[m, 1] - q[k, 1]) - p[i, 1]
            dz = q[k, 2] + share * (q[m, 2] - q[k, 2]) - p[i, 2]
            above, climb = dx * x + dy * y + dz * z, ux * x + uy * y + uz * z
            along = (dx * ux + dy * uy + dz * uz - above * climb) / length
            if 0 <= along <= 1 and above - along * climb <= reach:
                found.append((p[i, 0] + dx, p[i, 1] + dy, p[i, 2] + dz, above - along * climb))
    return found


@compiled
def parting(
    one: Polytopes, a: int, other: Polytopes, b: int, reach: float, touch: float, corner_cosine: float
) -> tuple[float, float, float, float]:
    """The direction in which two parts are farthest apart, or that of a face within `touch`; and the gap.

    The gap is infinite if it is over `reach`, or if they clear two faces less alike than `corner_cosine`.
    """
    axes, faces = axes_between(one, a, other, b, reach)
    if not faces:
        return 0.0, 0.0, 0.0, math.inf
    face = best = 0
    for at in range(len(axes)):
        if axes[at, 3] > axes[best, 3] + (0.0 if at < faces else _INSIDE_MM):
            best = at
            face = at if at < faces else face
    apart = axes[best, 3]
    best = face if axes[face, 3] >= apart - touch else best
    x, y, z = axes[best, 0], axes[best, 1], axes[best, 2]
    for at in range(faces):
        if axes[at, 3] >= -reach and _along(axes, at, x, y, z) < corner_cosine:
            apart = math.inf
    return x, y, z, apart
