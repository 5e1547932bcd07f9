"""The skip rule for a piece that lies on a curve, alone on the table."""

import math
from functools import lru_cache

import numpy as np

from splash_sim.physics.model.body import Body, polytopes_of
from splash_sim.physics.statics.skip_rule import Blow
from splash_sim.physics.tolerances import LEAST_SURVIVING_SHARE, SKIP_SAFETY, UNPERCHED_RAD
from splash_sim.pieces.shapes.shape import Shape


def only_rolls(body: Body, pose: int, blow: Blow) -> bool:
    """Whether it is let go too gently to leave that pose, so that it ends as it began, wherever it rolls."""
    shape, core = body.piece.shape, body.core
    if core is None or not np.allclose(core.points.mean(axis=0), body.centre_mm):
        return not shape.poses[pose].feet and SKIP_SAFETY * blow.lift_mm < _depth_of_rest_mm(shape, pose)
    if len(core.points) == 1:
        return True
    # A log keeps its height as it rolls, and can only tip onto an end. A level drop does not tip it.
    lift = blow.lift_mm - (0.0 if blow.swing_mm else (1 - LEAST_SURVIVING_SHARE) * blow.drop_mm)
    return SKIP_SAFETY * lift < math.hypot(core.radius_mm, math.dist(*core.points) / 2) - core.radius_mm


@lru_cache(maxsize=1024)
def _depth_of_rest_mm(shape: Shape, number: int) -> float:
    """How far its centre must rise for the piece to lean UNPERCHED_RAD, or half way to another pose."""
    pose = shape.poses[number]
    nearest = max(
        (other.rotation[2] @ pose.rotation[2] for other in shape.poses if other is not pose), default=-1
    )
    lean = min(UNPERCHED_RAD, math.acos(min(nearest, 1.0)) / 2)
    turns = np.radians(np.arange(0, 360, 2))
    downs = np.column_stack([np.cos(turns), np.sin(turns), np.full(len(turns), -1 / math.tan(lean or 1e-9))])
    arms = (polytopes_of(shape).vertices - shape.centre_mm) @ pose.rotation.T
    return float((arms @ downs.T).max(axis=0).min()) * math.sin(lean) - pose.centre_height_mm
