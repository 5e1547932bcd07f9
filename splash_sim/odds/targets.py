"""Where the odds aim a piece: by the table of fits, moved to where the tower can bear it."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from splash_sim.aiming.fits import Fit, carried, fits_on
from splash_sim.aiming.glance import glance
from splash_sim.aiming.lie import pose_index
from splash_sim.aiming.risk import is_plain
from splash_sim.aiming.safe_region import outlook
from splash_sim.aiming.scan import heading_of, length_deg
from splash_sim.geometry.arrays import Floats
from splash_sim.geometry.clipping import area_and_centre
from splash_sim.geometry.polygons import SQUARE
from splash_sim.geometry.rotations import yaw_matrix
from splash_sim.hands.hand import Hand
from splash_sim.physics.model.column import profile_of
from splash_sim.physics.model.placement import Placement
from splash_sim.physics.model.tower import Tower
from splash_sim.physics.statics.proof import prove


class Target(NamedTuple):
    """The best fit of one piece on another, and the room about it. The lower piece lies as in the table."""

    fit: Fit
    room: Floats  # (k, 2). It is empty where the table has no fit, and the aim is then the lower one's centre


def target_on(lower: Placement, upper: Placement, hand: Hand) -> Target:
    """Only the pieces and their poses count."""
    resting = lower.resting_pose
    if not (fits := fits_on(lower.piece, lower.pose, upper.piece, upper.pose, hand)):
        return Target(Fit(0.0, 0.0, 0.0, 0.0, resting.centre_height_mm, 0.0, 0), SQUARE[:0])
    if not (best := fits[0]).tries:  # a flat foot may go anywhere on a flat top
        return Target(best, profile_of(lower.piece.shape, resting).deck)
    square = best.room_mm * _turned(SQUARE, heading_of(resting.outline))
    return Target(best, square + np.array([best.x_mm, best.y_mm]))


def aimed_at(target: Target, tower: Tower, top_pose: int, step: Placement) -> Placement:
    """The middle of that part of the room which the tower can bear, or else the fit itself."""
    assert tower.top is not None
    fit, aim = target.fit, carried(target.fit, tower.top, top_pose, step.piece, step.pose)
    room = _turned(target.room - (fit.x_mm, fit.y_mm), aim.yaw_deg - fit.yaw_deg)
    borne = prove(tower).bearable(tower.top, step.piece.mass_g, room + np.array([aim.x_mm, aim.y_mm]))
    area, x, y = area_and_centre(borne, len(borne))
    return replace(aim, x_mm=x, y_mm=y) if area > 0 else aim


def careful_aim(tower: Tower, step: Placement, hand: Hand) -> Placement:
    """For a tower of any making: the best fit on its top piece, or else the middle of the safe region."""
    if tower.top is None:
        return step
    if not is_plain(tower, step) and (
        seen := glance(tower, pose_index(tower.top), step.piece, step.pose, hand)
    ):
        return seen.placement
    return centred(tower, step)


def centred(tower: Tower, step: Placement) -> Placement:
    """Lined up with the top piece, in the middle of the safe region."""
    assert tower.top is not None
    yaw = length_deg(tower.top) - heading_of(step.resting_pose.outline)
    return Placement(step.piece, step.pose, *outlook(tower, step.piece, step.pose, yaw).aim_mm, yaw)


def _turned(points: Floats, yaw_deg: float) -> Floats:
    return points @ yaw_matrix(math.radians(yaw_deg))[:2, :2].T
