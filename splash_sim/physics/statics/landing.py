"""The skip rule off a column: whether a release provably ends on its seat. See docs/reference/statics.md."""

import math
from dataclasses import replace
from functools import lru_cache

import numpy as np

from splash_sim.physics.model.body import TABLE, Body, polytopes_of
from splash_sim.physics.model.placement import Placement, set_down, swing_mm
from splash_sim.physics.model.seating import find_seat
from splash_sim.physics.model.tower import Tower
from splash_sim.physics.statics.analysis import analyse, stands
from splash_sim.physics.statics.chain import chain_of
from splash_sim.physics.statics.skip_rule import STANDS, outcome_of_release
from splash_sim.physics.statics.stability import rolls_freely
from splash_sim.physics.tolerances import (
    GRAVITY_MM_S2,
    LEAST_SURVIVING_SHARE,
    SEATED_MM,
    SEATING_RAD,
    SKIP_SAFETY,
    TIPPED_RAD,
    UNSEATED_RAD,
)
from splash_sim.pieces.shapes.shape import Shape


def sure_rest(
    tower: Tower, placement: Placement, lowered: Tower, *, top_only: bool, anywhere: bool = False
) -> Tower | None:
    """The tower as the release leaves it, if that is sure without an engine.

    `lowered` has the piece level and touching, where its flight ends. It must rest on the top piece, or with
    `anywhere` on any.
    """
    level, tilted = lowered.bodies[-1], any(placement.tilt_deg)
    if not tower.bodies and _only_rolls(level, placement):
        return lowered  # wherever it rolls to, it lies on the table as it did
    if placement.drop_mm and tower.column is None and rolls_freely(tower):
        return None  # it rocks at any blow
    landed = placement.landed()
    start = set_down(tower, replace(landed, tilt_deg=placement.tilt_deg)) if tilted else level
    bearers = tower.bodies if anywhere else filter(None, [tower.top])
    below = min((body.piece.friction for body in bearers), default=tower.table_friction)
    friction = math.sqrt(level.piece.friction * below)
    if (seat := find_seat(start, tower.bodies, SEATING_RAD, friction)) is None:
        return None
    seated = lowered if seat.body is level else tower.with_bodies((*tower.bodies, seat.body))
    touched, top = _touched(seated), TABLE if tower.top is None else tower.bodies.index(tower.top)
    if not (top in touched or (anywhere and touched)) or (
        touched != {top} and (top_only or TABLE in touched)
    ):
        return None
    lean = math.acos(min(float(seat.body.rotation[2] @ level.rotation[2]), 1.0))
    if not touched >= _touched(lowered) or (lean > TIPPED_RAD and _lies_flat(lowered)):
        return None
    shift = start.centre_mm - seat.body.centre_mm
    drop, speed = placement.drop_mm + max(float(shift[2]), 0.0), math.hypot(*placement.velocity_mm_s)
    if drop or speed or seat.turn_rad:
        sway = max(math.hypot(*shift[:2]), SEATED_MM) if seat.turn_rad else 0.0
        if not _outlasts(seated, drop, speed, sway):
            return None
    return seated if stands(seated) else None


def _outlasts(seated: Tower, drop_mm: float, speed_mm_s: float, sway_mm: float) -> bool:
    """Whether the energy of the release is too little to tip any part of the tower, or to slide it off."""
    chain = chain_of(seated)
    if chain is not None and chain.order[-1] == len(seated) - 1:
        return outcome_of_release(*chain.arrays, float(drop_mm), speed_mm_s, sway_mm)[0] == STANDS
    # Any load may be the one that tips, so take the lightest piece at the greatest height.
    pieces = [body.piece for body in seated.bodies]
    lift = (
        pieces[-1].mass_g
        / min(piece.mass_g for piece in pieces)
        * (drop_mm + sway_mm + speed_mm_s**2 / (2 * GRAVITY_MM_S2))
    )
    spare = min(
        (
            math.atan(seated.friction_at(one)) - math.atan(one.slope)
            for one in seated.contacts
            if one.supports
        ),
        default=0.0,
    )
    bounce = math.sqrt(max(piece.restitution for piece in pieces))
    if spare <= 0 or bounce >= 1 or not stands(seated):
        return False
    left = (
        (analyse(seated).margin_mm or 0.0)
        - sway_mm
        - lift * (1 / math.tan(spare) + 4 * bounce / (1 - bounce))
    )
    height = max(float(body.centre_mm[2]) for body in seated.bodies)
    return left > 0 and SKIP_SAFETY * lift < math.hypot(left, height) - height


def _only_rolls(body: Body, placement: Placement) -> bool:
    """Whether it lies on a curve, and is let go too gently to leave that pose."""
    pose, tilt_deg, core = placement.resting_pose, math.hypot(*placement.tilt_deg), body.core
    lift = swing_mm(pose, tilt_deg) + math.hypot(*placement.velocity_mm_s) ** 2 / (2 * GRAVITY_MM_S2)
    if core is None or not np.allclose(core.points.mean(axis=0), body.centre_mm):
        depth = 0.0 if pose.feet else _depth_of_rest_mm(body.piece.shape, placement.pose)
        return SKIP_SAFETY * (lift + placement.drop_mm) < depth
    if len(core.points) == 1:
        return True
    # A log keeps its height as it rolls, and can only tip onto an end. A level drop does not tip it.
    lift += placement.drop_mm * (1.0 if tilt_deg else LEAST_SURVIVING_SHARE)
    return SKIP_SAFETY * lift < math.hypot(core.radius_mm, math.dist(*core.points) / 2) - core.radius_mm


@lru_cache(maxsize=1024)
def _depth_of_rest_mm(shape: Shape, number: int) -> float:
    """How far its centre must rise for the piece to lean UNSEATED_RAD, or half way to another pose."""
    pose = shape.poses[number]
    nearest = max(
        (other.rotation[2] @ pose.rotation[2] for other in shape.poses if other is not pose), default=-1
    )
    lean = min(UNSEATED_RAD, math.acos(min(nearest, 1.0)) / 2)
    turns = np.radians(np.arange(0, 360, 2))
    downs = np.column_stack([np.cos(turns), np.sin(turns), np.full(len(turns), -1 / math.tan(lean or 1e-9))])
    arms = (polytopes_of(shape).vertices - shape.centre_mm) @ pose.rotation.T
    return float((arms @ downs.T).max(axis=0).min()) * math.sin(lean) - pose.centre_height_mm


def _touched(tower: Tower) -> set[int]:
    last = len(tower) - 1
    return {
        end for contact in tower.contacts if last in contact[:2] for end in (contact.lower, contact.upper)
    } - {last}


def _lies_flat(tower: Tower) -> bool:
    return any(one.upper == len(tower) - 1 and one.supports and one.is_flat for one in tower.contacts)
