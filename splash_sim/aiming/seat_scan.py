"""Where a piece would find a seat on an uneven one, as a player judges it: by eye, from the side.

The piece's outline is let down on a section of the other at even steps. From each it tips and slides downhill
until it stops or falls off. This is an estimate for choosing an aim, and no verdict depends on it.
"""

import math

import numpy as np

from splash_sim.core.compiling import compiled
from splash_sim.geometry.arrays import Floats
from splash_sim.geometry.profiles import section_tops, undersides
from splash_sim.physics.model.body import Body
from splash_sim.physics.tolerances import UNPERCHED_RAD

SCAN_STEPS = 200  # across a top piece and the piece on it: about 0.25 mm each
SCAN_RAD = math.radians(3)  # and the step of turning
SCAN_OVERSHOOT = 0.25  # assumed: the share of its drop to a seat that could lift a piece out again
_LEVEL = int(UNPERCHED_RAD / SCAN_RAD)
_ANGLES = SCAN_RAD * np.arange(-_LEVEL, _LEVEL + 1.0)
_STRIDE = 4
_PLACE, _TURN, _HEIGHT, _TOUCH = range(4)  # the fields of a state


def seated_span(
    top: Body, held: Body, through: Floats, along: Floats, bearable: Floats, friction: float
) -> tuple[float, float] | None:
    """On that line, the longest span of aims from which `held` ends in a seat over the polygon `bearable`.

    `held` is the piece as it is let go, at any place. With no friction it slides, as one that rolls would.
    """
    arms = held.corners - held.centre_mm
    side = np.column_stack([arms[:, :2] @ along, arms[:, 2]])
    reach, extent = float(np.hypot(*side.T).max()), (top.corners[:, :2] - through) @ along
    low, high = float(extent.min()), float(extent.max())
    step = (high - low + 2 * reach) / SCAN_STEPS
    half, aims = int(reach / step) + 2, int((high - low) / step) + 1
    # The aims are centred on the top piece, and the section runs on for as far as `held` could hang.
    first = (low + high - (aims - 1) * step) / 2 - 2 * half * step
    tops = section_tops(top.polytopes, through + first * along, step * along, aims + 4 * half)
    lows = undersides(side, held.polytopes.edges, _ANGLES, step, half)
    ends = _seats(tops, lows, half, step, friction, float(top.bounds[0, 2]))
    limits, seats = (bearable - through) @ along, first + ends * step
    good = np.concatenate([[False], (seats > limits.min()) & (seats < limits.max()), [False]])
    if not len(runs := np.flatnonzero(good[1:] != good[:-1]).reshape(-1, 2)):
        return None
    start, stop = (runs[np.ptp(runs, axis=1).argmax()] + 2 * half - 0.5) * step + first
    return float(start), float(stop)


@compiled
def _seats(tops: Floats, lows: Floats, half: int, step: float, friction: float, floor: float) -> Floats:
    """For each aim, the step over which the centre stops. It is NaN if the piece falls."""
    heights = np.full((len(lows), len(tops), 2), math.nan)  # of the centre and of the touch, once known
    ends, gain = np.full(len(tops) - 4 * half, math.nan), 1e-6 * step
    # Every fourth aim is tried first. Those between two that end alike are taken to end so too.
    for aim in list(range(0, len(ends), _STRIDE)) + [at for at in range(len(ends)) if at % _STRIDE]:
        before = aim - aim % _STRIDE
        if before < aim and before + _STRIDE < len(ends):
            one, other = ends[before], ends[before + _STRIDE]
            if (math.isnan(one) and math.isnan(other)) or abs(other - one) < 2 * _STRIDE:
                ends[aim] = one + (other - one) * (aim - before) / _STRIDE
                continue
        now = _lowered(tops, lows, half, heights, float(aim + 2 * half), _LEVEL)
        start, way = now[_HEIGHT], 0
        while now[_HEIGHT] + lows[int(now[_TURN])].min() > floor and 0 < now[_TURN] < len(lows) - 1:
            best, most, best_way = now, gain, way
            for turn in range(-1, 2):
                for slip in range(-1, 2):
                    moved = _moved(tops, lows, half, heights, now, turn, slip, step)
                    drop = now[_HEIGHT] - moved[_HEIGHT] - friction * step * abs(slip)
                    if drop > most:
                        best, most, best_way = moved, drop, turn or way
            if most > gain:
                now, way = best, best_way
                continue
            # It arrives with some of the energy that it lost, and must not tip on over its new edge.
            seat = now
            while way and 0 < now[_TURN] < len(lows) - 1:
                onward = _moved(tops, lows, half, heights, now, way, 0, step)
                if onward[_HEIGHT] < now[_HEIGHT]:
                    break
                now = onward
            if not way or now[_HEIGHT] - seat[_HEIGHT] >= SCAN_OVERSHOOT * (start - seat[_HEIGHT]):
                ends[aim] = seat[_PLACE]
            break
    return ends


@compiled
def _moved(
    tops: Floats, lows: Floats, half: int, heights: Floats, state: tuple[float, float, float, float],
    turn: int, slip: int, step: float,
) -> tuple[float, float, float, float]:  # fmt: skip
    """Turned by one angle about where it touches, and slid by one step."""
    place = state[_PLACE] + slip + turn * SCAN_RAD * (state[_HEIGHT] - state[_TOUCH]) / step
    return _lowered(tops, lows, half, heights, place, int(state[_TURN]) + turn)


@compiled
def _lowered(
    tops: Floats, lows: Floats, half: int, heights: Floats, place: float, turn: int
) -> tuple[float, float, float, float]:
    """The state at that place and turn, between the two nearest steps."""
    if not half <= place < len(tops) - half - 1:
        return place, float(turn), -math.inf, 0.0
    left, known = int(place), heights[turn]
    for cell in (left, left + 1):
        if math.isnan(known[cell, 0]):
            known[cell, 0] = -math.inf
            for at in range(2 * half + 1):
                height = tops[cell - half + at] - lows[turn, at]
                if height > known[cell, 0]:
                    known[cell, 0], known[cell, 1] = height, tops[cell - half + at]
    if min(known[left, 0], known[left + 1, 0]) == -math.inf:
        return place, float(turn), -math.inf, 0.0
    share = place - left
    return place, float(turn), (1 - share) * known[left, 0] + share * known[left + 1, 0], known[left, 1]
