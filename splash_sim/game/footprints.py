"""What a player sees at a glance: how a piece lies, which way it points, and how much room it offers."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from splash_sim.aiming.lie import pose_index as pose_index
from splash_sim.geometry import polygons
from splash_sim.geometry.arrays import Floats
from splash_sim.physics.model.tower import Body, Tower
from splash_sim.pieces.piece import Piece
from splash_sim.pieces.shapes.shape import RestingPose, Shape


class Footing(NamedTuple):
    """A pose's foot and top as rectangles of the same area: half their sides, along and across its length."""

    foot_mm: tuple[float, float]
    top_mm: tuple[float, float]
    height_mm: float
    heading_deg: float  # the way its length points before any yaw
    room_mm: float  # the least of the four half sides


@lru_cache(maxsize=2048)
def footings(shape: Shape) -> tuple[Footing, ...]:
    """One for each resting pose."""
    found = []
    for pose in shape.poses:
        heading = _heading_deg(shape, pose.rotation)
        # A piece stands on all that lies between its feet, but a gap in its top carries nothing.
        spanned = (polygons.hull(np.vstack(pose.feet)),) if pose.feet else ()
        foot, top = _half_sides(spanned, heading), _half_sides(pose.tops, heading)
        found.append(Footing(foot, top, pose.height_mm, heading, min(*foot, *top)))
    return tuple(found)


def steadiest_pose(piece: Piece) -> int:
    """The playable pose that is best both to stand on and to build on."""
    return steadiest_poses(piece)[0]


def steadiest_poses(piece: Piece) -> list[int]:
    """All its playable poses, in that order."""
    return _steadiest_of(piece.shape, piece.only_poses)


@lru_cache(maxsize=2048)
def _steadiest_of(shape: Shape, only_poses: tuple[int, ...] | None) -> list[int]:
    rooms = [(footing.room_mm, min(footing.foot_mm)) for footing in footings(shape)]
    return sorted(only_poses or range(len(rooms)), key=rooms.__getitem__, reverse=True)


def steadiest(piece: Piece) -> Footing:
    return footings(piece.shape)[steadiest_pose(piece)]


def pose_of(body: Body) -> RestingPose:
    return body.piece.shape.poses[pose_index(body)]


def heading_deg(body: Body) -> float:
    """The way a body's length points, seen from above."""
    return _heading_deg(body.piece.shape, body.rotation)


def top_heading_deg(tower: Tower) -> float:
    return heading_deg(tower.top) if tower.top else 0.0


def _heading_deg(shape: Shape, rotation: Floats) -> float:
    xs, ys, zs = rotation.tolist()
    axis = next(axis for axis in _longest_first(shape) if abs(zs[axis]) < 0.75)
    return math.degrees(math.atan2(ys[axis], xs[axis]))


@lru_cache(maxsize=2048)
def _longest_first(shape: Shape) -> list[int]:
    return [int(axis) for axis in np.argsort(-shape.extent_mm.round(4), kind="stable")]


def _half_sides(patches: tuple[Floats, ...], heading: float) -> tuple[float, float]:
    if not patches:
        return 0.0, 0.0
    cos, sin = math.cos(math.radians(heading)), math.sin(math.radians(heading))
    along, across = np.ptp(np.vstack(patches) @ np.array([[cos, -sin], [sin, cos]]), axis=0).tolist()
    shrink = math.sqrt(sum(map(polygons.area, patches)) / (along * across))
    return round(along * shrink / 2, 4), round(across * shrink / 2, 4)
