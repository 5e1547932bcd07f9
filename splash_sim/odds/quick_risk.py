"""A player's estimate of risk, with no random numbers."""

from functools import lru_cache

import numpy as np
import shapely

from splash_sim.aiming.safe_region import safe_region
from splash_sim.aiming.sites import safe_regions
from splash_sim.core.compiling import compiled
from splash_sim.geometry.arrays import Floats
from splash_sim.geometry.clipping import area_and_centre, normal_mass
from splash_sim.hands.hand import Hand
from splash_sim.hands.model import ErrorModel
from splash_sim.physics.model.placement import Placement
from splash_sim.physics.model.tower import Tower

_scatter = lru_cache(maxsize=256)(ErrorModel.scatter)  # a turn asks about one height many times


def quick_risk(tower: Tower, placement: Placement, hand: Hand, anywhere: bool = False) -> float:
    """The chance that the hand's miss takes the piece out of the safe region. It ignores the release.

    With `anywhere`, any of the tower's safe regions will do.
    """
    if anywhere and tower.bodies:
        return _risk_anywhere(tower, placement, hand)
    region, model = safe_region(tower, placement.piece, placement.pose, placement.yaw_deg), hand.model
    x, y = float(placement.x_mm), float(placement.y_mm)
    if hand.has_own_release:
        return 1.0 - _share_inside(region, x, y, hand.misses(placement, tower))
    if model.round_normal is None:
        return 1.0 - _share_inside(region, x, y, _scatter(model, tower.height_mm))
    return 1.0 - normal_mass(region, len(region), x, y, model.round_normal.at(tower.height_mm))


def _risk_anywhere(tower: Tower, placement: Placement, hand: Hand) -> float:
    dx, dy = hand.misses(placement, tower) if hand.has_own_release else _scatter(hand.model, tower.height_mm)
    regions = safe_regions(tower, placement, float(np.hypot(dx, dy).max()))
    shapely.prepare(regions)
    inside = sum(
        shapely.contains_xy(region, placement.x_mm + dx, placement.y_mm + dy).sum() for region in regions
    )
    return 1.0 - float(inside) / len(dx)


@compiled
def _share_inside(polygon: Floats, x: float, y: float, misses: Floats) -> float:
    """The share of `misses` about (x, y) that lie in a convex, anticlockwise polygon."""
    if area_and_centre(polygon, len(polygon))[0] <= 0:
        return 0.0
    inside = np.ones(misses.shape[1], np.bool_)
    for corner in range(len(polygon)):
        ax, ay = polygon[corner - 1, 0], polygon[corner - 1, 1]
        ex, ey = polygon[corner, 0] - ax, polygon[corner, 1] - ay
        least = ex * (ay - y) - ey * (ax - x) - 1e-10  # an edge of no length cuts nothing
        for at in range(len(inside)):
            inside[at] &= ex * misses[1, at] - ey * misses[0, at] >= least
    return np.count_nonzero(inside) / len(inside)
