"""The compiled descent of one piece under its load, with contact and friction and no inertia.

Each step is the small move that lowers the load the most, with the contacts taken as planes. A piece that
takes no step is in balance. A move is a shift of the centre, and a turn times the piece's radius, so the
fingers are assumed to resist the two alike. On a level top a tilted piece then turns without slipping.
"""

import math

import numpy as np

from splash_sim.core.compiling import compiled
from splash_sim.geometry.arrays import Floats
from splash_sim.geometry.meetings import GAP, meetings
from splash_sim.geometry.nearest import nearest_within
from splash_sim.geometry.polytopes import Polytopes, moved
from splash_sim.physics.tolerances import (
    EXACT_MM,
    FRICTION_CONE_SIDES,
    MOST_DESCENT_STEPS,
    STRIDE_SHARE,
    SUPPORTING_NORMAL_Z,
)

_FIRM_PULL = 8.0  # strides, for a piece in the air: so long that only a balance gives a short step
_MOST_SOLUTIONS = 8  # for one step
_TURNS = 2 * np.pi * np.arange(FRICTION_CONE_SIDES) / FRICTION_CONE_SIDES
_COS, _SIN = np.cos(_TURNS), np.sin(_TURNS)


@compiled
def descend(
    piece: Polytopes, radius: float, load: Floats, start: Floats, ground: Polytopes, grips: Floats,
    upright: Floats, least_upright: float, lowest: float,
) -> tuple[bool, Floats, Floats]:  # fmt: skip
    """Whether `piece` comes to a balance on `ground`, its pose then, and its `meetings` there.

    A pose is (4, 3): a rotation and then a centre. `piece` is about its own centre, and so is `load`: a
    weight's three moments, and then that weight. `grips` has the friction of each part of `ground`. It gives
    up once the piece's own direction `upright` rises by less than `least_upright`, or it is below `lowest`.
    """
    pose, stride, length = start.copy(), STRIDE_SHARE * radius, radius
    pull, growth = _FIRM_PULL * stride, 4.0
    weight, last, rows = np.zeros(6), np.zeros(6), np.empty((0, 0))
    for _ in range(MOST_DESCENT_STEPS):
        if _along(pose[2], upright) < least_upright or pose[3, 2] < lowest:
            break
        rows = meetings(ground, moved(piece, pose[:3], pose[3]), stride, EXACT_MM, -2.0)
        weight[2], weight[3], weight[4] = (
            -load[3],
            -_along(pose[1], load) / length,
            _along(pose[0], load) / length,
        )
        step, pull = _step(rows, pose[3], grips, weight, min(pull, 16 * _FIRM_PULL * stride), stride, length)
        size = _size(step)
        if not math.isfinite(size):
            break
        if size < EXACT_MM * min(pull / (_FIRM_PULL * stride), 1.0):
            return True, pose, rows
        # The pull is cut when it has rolled past the bottom of a curve, and grows again as it goes on.
        is_back = _along(step[3:], last[3:]) < -0.3 * max(_along(last[3:], last[3:]), EXACT_MM**2)
        growth = 1.3 if is_back else min(growth * 1.3, 4.0)
        pull, last = pull * (0.3 if is_back else min(growth, 1.2 * stride / size)), step
        _move(pose, step, length)
    return False, pose, rows


@compiled
def _step(
    rows: Floats, centre: Floats, grips: Floats, weight: Floats, pull: float, stride: float, length: float
) -> tuple[Floats, float]:
    """The move of at most a stride, and the pull that gives it."""
    pushes = np.empty((len(rows) * (FRICTION_CONE_SIDES + 1), 6))
    gaps, least, normals = np.empty(len(pushes)), np.empty(len(pushes)), np.empty(len(pushes), np.int64)
    counts, count, reach = np.zeros(len(rows), np.bool_), 0, stride
    step, share, is_sound = np.zeros(6), 0.0, False
    for at in range(len(rows)):
        reach = max(reach, -4 * rows[at, GAP])
    for attempt in range(_MOST_SOLUTIONS):
        # A point counts only once it touches, or the move would pass it by the most.
        worst, deepest = -1, -EXACT_MM / 10
        for at in range(len(rows)):
            gap = rows[at, GAP] + share * _parting(rows, at, centre, length, step)
            if gap < deepest and not counts[at]:
                worst, deepest = at, gap
        if is_sound and worst < 0:
            break
        for at in range(len(rows)):
            if at == worst or (not attempt and rows[at, GAP] < stride / 30):
                first, count = (
                    count,
                    _add_pushes(rows, at, centre, grips[int(rows[at, 8])], length, pushes, count),
                )
                counts[at] = True
                for push in range(first, count):
                    gaps[push], least[push], normals[push] = rows[at, GAP], -rows[at, GAP], first
        step = nearest_within(pull * weight, pushes[:count], least[:count])
        share = min(reach / max(_size(step), 1e-300), 1.0)
        is_sound, first = share > 0.7, 0
        pull *= 1.0 if is_sound else share
        while first < count:
            # Within a cone of pushes a contact rises as it slips. Taking that off is De Saxcé's correction.
            parting, rise, last = _dot(pushes, first, step), 0.0, first + 1
            while last < count and normals[last] == first:
                rise, last = max(rise, parting - _dot(pushes, last, step)), last + 1
            lifted = parting + gaps[first]
            if last > first + 1:
                is_sound &= lifted < EXACT_MM + rise / 8 or parting - rise > least[first + 1] + EXACT_MM
            for push in range(first + 1, last):
                least[push] = -gaps[push] - rise * (1.0 if share > 0.7 else share)
            first = last
    return share * step, pull


@compiled
def _parting(rows: Floats, at: int, centre: Floats, length: float, step: Floats) -> float:
    """How far a move opens the gap of a row."""
    a, b, c = (
        (rows[at, 0] - centre[0]) / length,
        (rows[at, 1] - centre[1]) / length,
        (rows[at, 2] - centre[2]) / length,
    )
    x, y, z = (
        step[0] + step[4] * c - step[5] * b,
        step[1] + step[5] * a - step[3] * c,
        step[2] + step[3] * b - step[4] * a,
    )
    return float(x * rows[at, 4] + y * rows[at, 5] + z * rows[at, 6])


@compiled
def _add_pushes(
    rows: Floats, at: int, centre: Floats, grip: float, length: float, pushes: Floats, count: int
) -> int:
    """As forces and torques: a row's normal, and the edges of its cone that bear weight."""
    a, b, c = (
        (rows[at, 0] - centre[0]) / length,
        (rows[at, 1] - centre[1]) / length,
        (rows[at, 2] - centre[2]) / length,
    )
    lean, up = math.sqrt(rows[at, 4] ** 2 + rows[at, 5] ** 2), rows[at, 6]
    cos, sin = (rows[at, 4] / lean, rows[at, 5] / lean) if lean else (1.0, 0.0)
    for side in range(-1, FRICTION_CONE_SIDES * (up > SUPPORTING_NORMAL_Z and grip > 0)):
        uphill, across = grip * _COS[side] * (side >= 0), grip * _SIN[side] * (side >= 0)
        x, y = rows[at, 4] - uphill * up * cos - across * sin, rows[at, 5] - uphill * up * sin + across * cos
        z = up + uphill * lean
        if z > SUPPORTING_NORMAL_Z or side < 0:
            for column, part in enumerate((x, y, z, b * z - c * y, c * x - a * z, a * y - b * x)):
                pushes[count, column] = part
            count += 1
    return count


@compiled
def _dot(pushes: Floats, at: int, step: Floats) -> float:
    total = 0.0
    for column in range(6):
        total += pushes[at, column] * step[column]
    return total


@compiled
def _move(pose: Floats, step: Floats, length: float) -> None:
    a, b, c = step[3] / (2 * length), step[4] / (2 * length), step[5] / (2 * length)
    scale = 2 / (1 + a * a + b * b + c * c)  # Cayley's form, which keeps the rotation exact
    for axis in range(3):
        x, y, z = pose[0, axis], pose[1, axis], pose[2, axis]
        p, q, r = b * z - c * y, c * x - a * z, a * y - b * x
        pose[0, axis] += scale * (p + b * r - c * q)
        pose[1, axis] += scale * (q + c * p - a * r)
        pose[2, axis] += scale * (r + a * q - b * p)
        pose[3, axis] += step[axis]


@compiled
def _size(step: Floats) -> float:
    """The farthest that a move takes any point of the piece."""
    return math.sqrt(_along(step[:3], step[:3])) + math.sqrt(_along(step[3:], step[3:]))


@compiled
def _along(one: Floats, other: Floats) -> float:
    total = 0.0
    for at in range(len(one)):
        total += one[at] * other[at]
    return total
