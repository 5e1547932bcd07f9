"""The compiled descent of one piece under its load, with contact and friction and no inertia.

Each step is the small move that lowers the load the most, with the contacts taken as planes. A piece that
takes no step is in balance. A move is a shift of the centre, and a turn times a length.
"""

import math

import numpy as np

from splash_sim.core.compiling import compiled
from splash_sim.geometry.arrays import Floats, Ints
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

_STIFF_TURN = 2.0  # radii, as that length: fingers follow a piece sideways more readily than they let it turn
_LONGEST_PULL = 32.0  # strides, for a piece in the air: so long that only a balance gives a short step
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
    pose, stride, length = start.copy(), STRIDE_SHARE * radius, _STIFF_TURN * radius
    pull = longest = _LONGEST_PULL * stride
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
        step, pull = _step(rows, pose[3], grips, weight, min(4 * pull, longest), stride, length)
        size = _size(step)
        if not math.isfinite(size):
            break
        if size < EXACT_MM * min(pull / stride, 1.0):
            return True, pose, rows
        if _along(step[3:], last[3:]) < -0.5 * _along(last[3:], last[3:]):
            longest = pull / 4  # it has rolled past the bottom of a curve
        last = step
        _move(pose, step, length)
    return False, pose, rows


@compiled
def _step(
    rows: Floats, centre: Floats, grips: Floats, weight: Floats, pull: float, stride: float, length: float
) -> tuple[Floats, float]:
    """The move of at most about a stride, and the pull that gives it."""
    pushes, owners = _pushes(rows, centre, grips, length)
    least, rises, sunk = np.empty(len(pushes)), np.zeros(len(rows)), 0.0
    for row in rows:
        sunk = max(sunk, -row[GAP])
    for _ in range(4):
        for at in range(len(pushes)):
            is_normal = at == 0 or owners[at] != owners[at - 1]
            least[at] = -rows[owners[at], GAP] - (0.0 if is_normal else rises[owners[at]])
        step = nearest_within(pull * weight, pushes, least)
        share, is_same = min(max(stride, 4 * sunk) / max(_size(step), 1e-300), 1.0), True
        # Within a cone of pushes a contact rises as it slips. Taking that off is De Saxcé's correction.
        for first in range(len(pushes)):
            if first == 0 or owners[first] != owners[first - 1]:
                parting, rise, at = _along(pushes[first], step), 0.0, first + 1
                while at < len(pushes) and owners[at] == owners[first]:
                    edge = _along(pushes[at], step)
                    rise = max(rise, parting - edge)
                    is_same &= edge - least[at] > EXACT_MM or parting - least[first] < EXACT_MM
                    at += 1
                rises[owners[first]] = share * rise
        if is_same and share > 0.7:
            break
        pull *= share
    return share * step, pull


@compiled
def _pushes(rows: Floats, centre: Floats, grips: Floats, length: float) -> tuple[Floats, Ints]:
    """As forces and torques, each row's normal and the edges of its cone that bear weight; and whose."""
    pushes = np.empty((len(rows) * (FRICTION_CONE_SIDES + 1), 6))
    owners, count = np.empty(len(pushes), np.int64), 0
    for owner, row in enumerate(rows):
        a, b, c = (row[0] - centre[0]) / length, (row[1] - centre[1]) / length, (row[2] - centre[2]) / length
        lean, up = math.hypot(row[4], row[5]), row[6]
        cos, sin = (row[4] / lean, row[5] / lean) if lean else (1.0, 0.0)
        for side in range(-1, FRICTION_CONE_SIDES * (up > SUPPORTING_NORMAL_Z)):
            grip = grips[int(row[8])] * (side >= 0)
            uphill, across = grip * _COS[side], grip * _SIN[side]
            x, y = row[4] - uphill * up * cos - across * sin, row[5] - uphill * up * sin + across * cos
            z = up + uphill * lean
            if z > SUPPORTING_NORMAL_Z or side < 0:
                for column, part in enumerate((x, y, z, b * z - c * y, c * x - a * z, a * y - b * x)):
                    pushes[count, column] = part
                owners[count] = owner
                count += 1
    return pushes[:count], owners[:count]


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
    return math.sqrt(_along(step[:3], step[:3])) + math.sqrt(_along(step[3:], step[3:])) / _STIFF_TURN


@compiled
def _along(one: Floats, other: Floats) -> float:
    total = 0.0
    for at in range(len(one)):
        total += one[at] * other[at]
    return total
