"""Where groups of convex solids meet. Balls, domes and logs meet by their true surfaces."""

import math

import numpy as np

from splash_sim.core.compiling import compiled
from splash_sim.geometry.arrays import Floats
from splash_sim.geometry.nearest import nearest_points
from splash_sim.geometry.polytopes import (
    AXIS,
    FACE,
    HIGH,
    LOW,
    RADIUS,
    VERTEX,
    Polytopes,
    lift_over,
    meeting_points,
    parting,
)

# The columns of `meetings`. ROUND has 1 where the first part meets by its true surface, and 2 for the second.
POINT, GAP, NORMAL, APART, PARTS, ROUND = slice(0, 3), 3, slice(4, 7), 7, slice(8, 10), 10
SQUARE_SINE = 2e-3  # directions this near to square or parallel are so: 0.01 mm over 5 mm
_FACET_SAG = 0.1  # of its radius: no facet lies this far inside the curve that it stands for
_ROUNDING = 1e-9
_ROUNDEST_FIRST = (3, 1, 2)

Meeting = tuple[float, float, float, float]  # a point, and the gap there


@compiled
def meetings(one: Polytopes, other: Polytopes, reach: float, touch: float, corner_cosine: float) -> Floats:
    """A row for each point where two parts are within `reach`: the point, the gap there, the normal from
    `one` to `other`, the gap between the parts, their numbers, and which are round. See `parting`.
    """
    rows = [(0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0)][:0]
    ours, theirs, our_cores, their_cores = one.bounds, other.bounds, one.cores, other.cores
    for a in range(len(ours)):
        for b in range(len(theirs)):
            sag = _FACET_SAG * (our_cores[a, RADIUS] + their_cores[b, RADIUS])
            if _are_apart(ours, a, theirs, b, 3, reach + sag):
                continue
            x, y, z, apart = parting(one, a, other, b, reach, touch, corner_cosine)
            kind, points = 0, [(0.0, 0.0, 0.0, 0.0)][:0]
            for tried in _ROUNDEST_FIRST:
                if kind or not _may_be_round(our_cores, a, their_cores, b, tried):
                    continue
                near, gap, is_true = _approach(one, a, other, b, tried, 0.0)
                # What lies on a flat end is square to the axis too, and would seem deep within the curve.
                if gap > reach or (is_true and gap > min(apart, reach) - sag):
                    kind, x, y, z, apart = tried, near[1, 0], near[1, 1], near[1, 2], gap
                    if gap <= reach:
                        points = _round_points(one, a, other, b, kind, near, gap, touch)
            if not kind and apart <= reach:
                points = meeting_points(one, a, other, b, x, y, z, max(apart, 0.0) + reach)
            for px, py, pz, gap in points:
                rows.append((px, py, pz, gap, x, y, z, apart, float(a), float(b), float(kind)))
    table = np.empty((len(rows), ROUND + 1))
    for at in range(len(rows)):
        for column in range(ROUND + 1):
            table[at, column] = rows[at][column]
    return table


@compiled
def first_touch(still: Polytopes, moving: Polytopes, lift: float, graze: float, wall_z: float) -> float:
    """The greatest rise of `moving`, if over `lift`, at which the two share a point. See `lift_over`."""
    ours, theirs, our_cores, their_cores = still.bounds, moving.bounds, still.cores, moving.cores
    rises = np.empty(len(ours) * len(theirs))  # that no pair of parts can exceed
    for pair in range(len(rises)):
        a, b = pair // len(theirs), pair % len(theirs)
        sag = _FACET_SAG * (our_cores[a, RADIUS] + their_cores[b, RADIUS])
        apart = _are_apart(ours, a, theirs, b, 2, sag - graze)
        rises[pair] = -math.inf if apart else ours[a, 1, 2] - theirs[b, 0, 2] + sag
    while rises.max() > lift:
        best = int(rises.argmax())
        a, b, most, rises[best] = best // len(theirs), best % len(theirs), rises[best], -math.inf
        lift = max(lift, lift_over(still, a, moving, b, graze, wall_z))
        # Facets lie inside their curves, so a true surface can only add to this.
        for tried in _ROUNDEST_FIRST:
            if _may_be_round(our_cores, a, their_cores, b, tried):
                rise = _lift_onto(still, a, moving, b, tried, most)
                if not math.isnan(rise):
                    lift = max(lift, rise)
                    break
    return lift


@compiled
def _are_apart(ours: Floats, a: int, theirs: Floats, b: int, dimensions: int, reach: float) -> bool:
    apart = False
    for axis in range(dimensions):
        apart |= max(ours[a, 0, axis] - theirs[b, 1, axis], theirs[b, 0, axis] - ours[a, 1, axis]) > reach
    return apart


@compiled
def _may_be_round(ours: Floats, a: int, theirs: Floats, b: int, kind: int) -> bool:
    return bool((kind == 2 or ours[a, RADIUS] > 0) and (kind == 1 or theirs[b, RADIUS] > 0))


@compiled
def _skeleton(solids: Polytopes, part: int, is_round: bool) -> tuple[Floats, float]:
    """Points, and the distance from their hull to the surface."""
    if is_round:
        return solids.cores[part, :AXIS].copy().reshape(2, 3), solids.cores[part, RADIUS]
    return solids.vertices[solids.starts[part, VERTEX] : solids.starts[part + 1, VERTEX]].copy(), 0.0


@compiled
def _approach(
    one: Polytopes, a: int, other: Polytopes, b: int, kind: int, lift: float
) -> tuple[Floats, float, bool]:
    """With `other` lifted: the point on `one` and the normal, the gap, and if it is on the curves."""
    (ours, our_radius), (theirs, their_radius) = _skeleton(one, a, kind != 2), _skeleton(other, b, kind != 1)
    for at in range(len(theirs)):
        theirs[at, 2] += lift
    near, distance, our_lean, their_lean = nearest_points(ours, theirs), 0.0, 0.0, 0.0
    for axis in range(3):
        distance = math.hypot(distance, near[1, axis] - near[0, axis])
    for axis in range(3):
        near[1, axis] = (near[1, axis] - near[0, axis]) / max(distance, _ROUNDING)
        near[0, axis] += our_radius * near[1, axis]
        our_lean += one.cores[a, AXIS + axis] * near[1, axis]
        their_lean -= other.cores[b, AXIS + axis] * near[1, axis]
    is_true = distance > SQUARE_SINE * (our_radius + their_radius)
    for core, lean, is_round in (
        (one.cores[a], our_lean, kind != 2),
        (other.cores[b], their_lean, kind != 1),
    ):
        is_true &= not is_round or core[LOW] - SQUARE_SINE <= lean <= core[HIGH] + SQUARE_SINE
    return near, distance - our_radius - their_radius, is_true


@compiled
def _lift_onto(still: Polytopes, a: int, moving: Polytopes, b: int, kind: int, lift: float) -> float:
    """Down from `lift`, where the parts first touch. It is NaN if they do so off their true curves."""
    near, gap, is_true = _approach(still, a, moving, b, kind, lift)
    while gap >= _ROUNDING and near[1, 2] >= SQUARE_SINE:
        lift -= gap / near[1, 2]  # the gap is convex in the lift, so Newton's steps never pass the touch
        near, gap, is_true = _approach(still, a, moving, b, kind, lift)
    return -math.inf if gap >= _ROUNDING else lift if is_true else math.nan


@compiled
def _round_points(
    one: Polytopes, a: int, other: Polytopes, b: int, kind: int, near: Floats, gap: float, touch: float
) -> list[Meeting]:
    """The point of contact, or the ends of a log's line of it."""
    is_ours = kind != 2 and one.cores[a, LOW] == one.cores[a, HIGH]
    log, rest, part, sign = (one.cores[a], other, b, 1.0) if is_ours else (other.cores[b], one, a, -1.0)
    (px, py, pz), (nx, ny, nz), (x, y, z) = near[0], near[1], log[AXIS:RADIUS]
    origin, found = px * x + py * y + pz * z, [(px, py, pz, gap)]
    low, high = log[0] * x + log[1] * y + log[2] * z - origin, log[3] * x + log[4] * y + log[5] * z - origin
    if not is_ours and kind == 1:
        return found
    if kind == 3:
        core = rest.cores[part]
        if abs(core[AXIS] * x + core[AXIS + 1] * y + core[AXIS + 2] * z) < 1 - SQUARE_SINE**2 / 2:
            return found
        start, stop = core[0] * x + core[1] * y + core[2] * z, core[3] * x + core[4] * y + core[5] * z
        low, high = max(low, min(start, stop) - origin), min(high, max(start, stop) - origin)
    else:
        depth = gap * is_ours + sign * touch
        for face in range(rest.starts[part, FACE], rest.starts[part + 1, FACE]):
            u, v, w, offset = rest.planes[face]
            rate = u * x + v * y + w * z
            room = max(offset - u * (px + depth * nx) - v * (py + depth * ny) - w * (pz + depth * nz), 0.0)
            if abs(rate) > SQUARE_SINE:
                low, high = (low, min(high, room / rate)) if rate > 0 else (max(low, room / rate), high)
    if high - low <= touch:
        return found
    climb = -sign * (nx * x + ny * y + nz * z)
    return [(px + at * x, py + at * y, pz + at * z, gap + at * climb) for at in (low, high)]
