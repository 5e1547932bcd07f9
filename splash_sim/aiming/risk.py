"""A player's estimate of the chance of a collapse, with no random numbers and no engine."""

import math
from functools import lru_cache
from itertools import pairwise

import numpy as np
import shapely

from splash_sim.aiming.safe_region import safe_region
from splash_sim.aiming.sites import safe_regions
from splash_sim.aiming.trials import hand_errors, holding
from splash_sim.core.compiling import compiled
from splash_sim.geometry import polygons
from splash_sim.geometry.arrays import Bools, Floats
from splash_sim.geometry.clipping import area_and_centre
from splash_sim.geometry.rotations import yaw_matrix
from splash_sim.hands.hand import Hand
from splash_sim.hands.model import SCATTER_POINTS
from splash_sim.physics.model.body import Body
from splash_sim.physics.model.column import Patches, level_profile
from splash_sim.physics.model.placement import Placement
from splash_sim.physics.model.tower import Tower
from splash_sim.pieces.shapes.shape import RestingPose

TRIES = 64  # where each one is a descent. The standard error is then at most 6 points


def quick_risk(
    tower: Tower,
    placement: Placement,
    hand: Hand,
    anywhere: bool = False,
    *,
    top_only: bool = False,
    tries: int = TRIES,
) -> float:
    """The share of the hand's errors of aim, yaw and tilt with which the piece, set down, does not hold.

    With `anywhere` it may rest on any pieces, and with `top_only` touch none but the top one.

    The errors are a fixed, even spread. A flat foot on a flat top takes 1,024 of them in closed form, and
    anything else takes `tries` on the real tower. The hand's nudge and a dropping hand's impact are left out,
    and so is a tower that shifts under the piece and still stands.
    """
    if is_plain(tower, placement, anywhere):
        return _plain_risk(tower, placement, hand, anywhere)
    errors = hand_errors(hand, tower, placement, tries)
    return (
        sum(
            perch is None for perch in holding(tower, placement, errors, anywhere=anywhere, top_only=top_only)
        )
        / tries
    )


def is_plain(tower: Tower, placement: Placement, anywhere: bool = False) -> bool:
    """Whether a flat foot comes down on a flat top, with nothing beside either that could catch the piece."""
    if not _fills(placement.resting_pose) and tower.bodies:
        return False
    if anywhere or tower.top is None:
        return bool(placement.resting_pose.feet) and all(map(_is_flat_topped, tower.bodies))
    return _has_flat_top(tower)


@lru_cache(maxsize=1024)
def _fills(pose: RestingPose) -> bool:
    return sum(map(polygons.area, pose.feet)) > 0.99 * polygons.area(pose.outline)


@lru_cache(maxsize=16)
def _has_flat_top(tower: Tower) -> bool:
    return tower.column is not None and tower.top is not None and _cover(tower.column.tops, tower.top)


@lru_cache(maxsize=256)
def _is_flat_topped(body: Body) -> bool:
    return _cover(level_profile(body).tops, body)


def _cover(tops: Patches, body: Body) -> bool:
    area = sum(
        area_and_centre(tops.points[start:], stop - start)[0]
        for start, stop in pairwise(tops.starts.tolist())
    )
    return area > 0.99 * area_and_centre(body.shadow, len(body.shadow))[0]


def _plain_risk(tower: Tower, placement: Placement, hand: Hand, anywhere: bool) -> float:
    """The centre must be over both foot and top as it touches, and in the region once it is level."""
    pose, aim = placement.resting_pose, (float(placement.x_mm), float(placement.y_mm))
    errors = hand_errors(hand, tower, placement, SCATTER_POINTS)
    held, sway = errors[:, :2] + aim, pose.centre_height_mm * np.radians(errors[:, [4, 3]]) * (-1, 1)
    foot = _foot(pose) @ yaw_matrix(math.radians(placement.yaw_deg))[:2, :2].T
    holds = _are_inside(foot, -sway)
    if anywhere and tower.bodies:
        regions = safe_regions(tower, placement, float(np.hypot(*(held + sway - aim).T).max()))
        shapely.prepare(regions)
        holds &= np.any([shapely.contains_xy(one, *(held + sway).T) for one in regions], axis=0)
    elif tower.column is not None and tower.bodies:
        region = safe_region(tower, placement.piece, placement.pose, placement.yaw_deg)
        holds &= _are_inside(region, held + sway) & _are_inside(tower.column.deck, held)
    return 1.0 - float(holds.mean())


@lru_cache(maxsize=1024)
def _foot(pose: RestingPose) -> Floats:
    return polygons.hull(np.vstack(pose.feet))


@compiled
def _are_inside(polygon: Floats, points: Floats) -> Bools:
    """Which points lie in a convex, anticlockwise polygon."""
    inside = np.full(len(points), area_and_centre(polygon, len(polygon))[0] > 0)
    for corner in range(len(polygon)):
        ax, ay = polygon[corner - 1, 0], polygon[corner - 1, 1]
        ex, ey = polygon[corner, 0] - ax, polygon[corner, 1] - ay
        least = ex * ay - ey * ax - 1e-9  # an edge of no length cuts nothing
        for at in range(len(inside)):
            inside[at] &= ex * points[at, 1] - ey * points[at, 0] >= least
    return inside
