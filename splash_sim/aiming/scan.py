"""Looking along a line for the aims at which a piece holds."""

import math
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

import numpy as np

from splash_sim.aiming.trials import bearable, holding
from splash_sim.geometry import polygons
from splash_sim.geometry.arrays import Floats
from splash_sim.geometry.rotations import yaw_matrix
from splash_sim.physics.model.body import Body
from splash_sim.physics.model.placement import Placement
from splash_sim.physics.model.tower import Tower

_ASKEW_DEG = 0.05  # no piece is held quite level, so a balance on a knife's edge is no place to aim at


class Span(NamedTuple):
    middle_mm: float  # along the line, from where it began
    room_mm: float  # half its length


def runs_along(tower: Tower, start: Placement, way: Floats, steps: int, halvings: int = 0) -> list[Span]:
    """The unbroken spans of aims that hold, the longest first, on the line through `start` along `way`.

    It takes that many steps over as much of the top piece as could bear the piece, and then halves the
    doubt about each end of the longest span.
    """
    assert tower.top is not None
    origin = start.x_mm, start.y_mm
    borne = bearable(tower, frozenset({tower.bodies.index(tower.top)}), start.piece.mass_g)
    if len(borne) < 3:
        return []
    top, limits = (tower.top.corners[:, :2] - origin) @ way, (borne - origin) @ way
    low, high = max(top.min(), limits.min()), min(top.max(), limits.max())
    if low >= high:
        return []
    step = float(high - low) / steps

    def hold(places: Floats) -> list[bool]:
        errors = np.zeros((len(places), 5))
        errors[:, :2], errors[:, 3:] = np.outer(places, way), _ASKEW_DEG
        return [perch is not None for perch in holding(tower, start, errors)]

    places, runs = low + step * (np.arange(steps) + 0.5), []
    for held, run in groupby(zip(places.tolist(), hold(places), strict=True), key=lambda entry: entry[1]):
        ends = [place for place, _ in run]
        runs += [np.array([ends[0] - step / 2, ends[-1] + step / 2])] * held
    runs.sort(key=lambda ends: (-round(ends[1] - ends[0], 6), abs(ends.sum())))
    for halving in range(halvings if runs else 0):
        runs[0] += np.where(hold(runs[0]), 1, -1) * (-1, 1) * step / 2 ** (halving + 2)
    return [Span(float(ends.mean()), float(np.ptp(ends)) / 2) for ends in runs]


@lru_cache(maxsize=64)
def ways_of(body: Body) -> Floats:
    """(2, 2): along a body's greatest length, seen from above, and across it."""
    return yaw_matrix(math.radians(length_deg(body)))[:2, :2].T


def length_deg(body: Body) -> float:
    return heading_of(body.shadow)


def heading_of(outline: Floats) -> float:
    """The way that the longer side of the least rectangle round a polygon points."""
    ways = polygons.edge_directions(outline)
    lengths, widths = (np.ptp(outline @ sides.T, axis=0) for sides in (ways, ways[:, ::-1] * (-1, 1)))
    x, y = ways[(lengths * widths).round(4).argmin()]
    along, across = np.ptp(outline @ np.array([[x, -y], [y, x]]), axis=0).round(4)
    return math.degrees(math.atan2(y, x)) + 90 * bool(across > along)
