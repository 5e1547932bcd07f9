"""The one way to find a piece's *perch*: where it comes to a balance, from where it first touches.

The piece turns and slips downhill too slowly to gather speed. The fingers are assumed to bear its weight
until it is perched, so the tower is held still, and is proved afterwards. A ball or a log may roll any
distance. The same search serves the hand, the players' aim, the workbench, and the tidying after a run.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from splash_sim.geometry import polygons
from splash_sim.geometry.arrays import Floats, Ints
from splash_sim.geometry.clipping import nearest_edge
from splash_sim.geometry.convex import convex_part
from splash_sim.geometry.meetings import GAP, NORMAL, PARTS, first_touch
from splash_sim.geometry.polytopes import Polytopes, moved
from splash_sim.geometry.rotations import tilt_matrix, yaw_matrix
from splash_sim.physics.model.body import TABLE, Body, polytopes_of
from splash_sim.physics.model.descent import descend
from splash_sim.physics.model.placement import Placement, lowered, on_column, stacked
from splash_sim.physics.model.rounding import Core
from splash_sim.physics.model.tower import Tower
from splash_sim.physics.tolerances import (
    KNIFE_EDGE_MM,
    LEVEL_MM,
    REACH_MM,
    SPARE_GRIP,
    SUPPORTING_NORMAL_Z,
    UNPERCHED_RAD,
)
from splash_sim.pieces.piece import Piece
from splash_sim.pieces.shapes.shape import Shape

_ALONE = np.array([0.0, 0.0, 0.0, 1.0])  # the load of a piece that carries nothing


class Ground(NamedTuple):
    """The table and some bodies, held still."""

    solids: Polytopes
    owners: Ints  # of each part: a body's number, or TABLE
    grips: Floats  # the root of each part's friction

    @classmethod
    def of(cls, bodies: Sequence[Body], table_friction: float, near: Body) -> "Ground":
        """Those that `near` could reach. Their numbers are their places among `bodies`."""
        reach, (x, y, _) = 4 * radius_mm(near.piece.shape), near.centre_mm.tolist()
        floor = near.centre_mm[2] - reach
        numbers = [at for at, body in enumerate(bodies) if body.bounds[1, 2] > floor]
        groups = [bodies[at].polytopes for at in numbers]
        frictions = [bodies[at].piece.friction for at in numbers]
        if floor < 0 or not numbers:
            table = moved(_table(), np.eye(3), np.array([x, y, 0.0]))
            numbers, groups, frictions = [*numbers, TABLE], [*groups, table], [*frictions, table_friction]
        counts = [len(group.bounds) for group in groups]
        return cls(Polytopes.joined(groups), np.repeat(numbers, counts), np.sqrt(frictions).repeat(counts))


@dataclass(frozen=True, eq=False)
class Perch:
    piece: Piece
    pose: Floats  # (4, 3): the rotation, and then the centre of mass
    touches: Floats  # rows of `meetings`
    owners: list[int]  # what each of them is with: a body's number, or TABLE

    @property
    def body(self) -> Body:
        return Body.about_centre(self.piece, self.pose[3], self.pose[:3])

    @property
    def touched(self) -> set[int]:
        return set(self.owners)

    @property
    def borne_by(self) -> set[int]:
        """Those of `touched` that are no walls."""
        ups = self.touches[:, NORMAL][:, 2].tolist()
        return {owner for owner, up in zip(self.owners, ups, strict=True) if up > SUPPORTING_NORMAL_Z}

    @property
    def margin_mm(self) -> float:
        """How far inside the points that it touches its centre lies, seen from above."""
        ring = polygons.hull(self.touches[:, :2])
        return nearest_edge(ring, len(ring), *self.pose[3, :2].tolist())[0] if len(ring) > 2 else 0.0

    def is_allowed(self, top: int, *, top_only: bool, anywhere: bool) -> bool:
        """Whether it rests on `top`, or with `anywhere` on any piece, and touches nothing that it may not."""
        is_borne = top in self.borne_by or (anywhere and bool(self.borne_by))
        return is_borne and (self.touched == {top} or not (top_only or TABLE in self.touched))


def perches_of(tower: Tower, placement: Placement, errors: Floats) -> Iterator[Perch | None]:
    """Where the piece ends if it is lowered until it touches, and then turns in the fingers.

    Each row of `errors` adds to the placement's x, y, yaw and two tilts. None is for a piece that turns
    further than UNPERCHED_RAD from its pose, or slides further down than its own radius.
    """
    piece, resting, near = placement.piece, placement.resting_pose, lowered(tower, placement)
    ground, solids = (
        Ground.of(tower.bodies, tower.table_friction, near),
        centred(piece.shape, near.core is not None),
    )
    meant = (placement.x_mm, placement.y_mm, placement.yaw_deg, *placement.tilt_deg)
    for x, y, yaw, about_x, about_y in (errors + meant).tolist():
        pose, turn = np.empty((4, 3)), yaw_matrix(math.radians(yaw)) @ resting.rotation
        pose[:3], pose[3] = tilt_matrix(math.radians(about_x), math.radians(about_y)) @ turn, (x, y, 0.0)
        held = moved(solids, pose[:3], pose[3])
        pose[3, 2] = first_touch(ground.solids, held, -math.inf, KNIFE_EDGE_MM, SUPPORTING_NORMAL_Z)
        is_down = math.isfinite(pose[3, 2])
        yield _descended(near, pose, ground, resting.rotation[2], _ALONE, 1 - SPARE_GRIP) if is_down else None


def perch_of(tower: Tower, placement: Placement) -> Perch | None:
    return next(perches_of(tower, placement, np.zeros((1, 5))))


def set_down(tower: Tower, placement: Placement) -> Tower:
    """The tower with the piece on its perch, or else where it first touches. It may not stand."""
    perch = perch_of(tower, placement)
    return stacked(tower, placement) if perch is None else with_perched(tower, placement.pose, perch.body)


def with_perched(tower: Tower, pose: int, body: Body) -> Tower:
    """The tower with that body. One that has come level in that pose is made exactly so."""
    turn, (x, y, z) = body.rotation @ body.piece.shape.poses[pose].rotation.T, body.centre_mm.tolist()
    if math.hypot(turn[2, 0], turn[2, 1]) * radius_mm(body.piece.shape) < LEVEL_MM:
        level = Placement(body.piece, pose, x, y, math.degrees(math.atan2(turn[1, 0], turn[0, 0])))
        column = on_column(tower, level)
        if column is not None and abs(column.bodies[-1].centre_mm[2] - z) < LEVEL_MM:
            return column
    return tower.with_bodies((*tower.bodies, body))


def perch_near(body: Body, ground: Ground, load_mm: Floats, most_drop_mm: float) -> Body:
    """Where a body that an engine left truly rests. If it has no perch near by, it is only moved clear.

    `load_mm` is the centre of mass of the body and all that it carries.
    """
    pose, load = (
        np.vstack([body.rotation, body.centre_mm]),
        np.append((load_mm - body.centre_mm) @ body.rotation, 1.0),
    )
    # An engine may rely on all of the friction, and on more where it wedges a piece.
    for weight, grip_share in ((1.0, 1 - SPARE_GRIP), (1.0, 1.5), (0.0, 0.0)):
        if perch := _descended(body, pose, ground, body.rotation[2], weight * load, grip_share, most_drop_mm):
            return body if np.array_equal(perch.pose, pose) else perch.body
    return body


def _descended(
    like: Body, pose: Floats, ground: Ground, upright: Floats, load: Floats, grip_share: float,
    most_drop_mm: float = math.inf,
) -> Perch | None:  # fmt: skip
    """From `pose`, for the piece of a body that lies much as it does. See `descend`."""
    piece, radius = like.piece, radius_mm(like.piece.shape)
    solids, grips = (
        centred(piece.shape, like.core is not None),
        ground.grips * (grip_share * math.sqrt(piece.friction)),
    )
    limits = np.array(upright), _least_upright(like), pose[3, 2] - min(most_drop_mm, radius)
    found, pose, rows = descend(solids, radius, load, pose, ground.solids, grips, *limits)
    if not found:
        return None
    rows = rows[rows[:, GAP] <= REACH_MM]
    return Perch(piece, pose, rows, ground.owners[rows[:, PARTS.start].astype(int)].tolist())


def _least_upright(body: Body) -> float:
    """The cosine of the most that it may lean. A ball or a log is as upright however far it has rolled."""
    core = body.core
    return -1.0 if core is not None and core.span[0] == -core.span[1] else math.cos(UNPERCHED_RAD)


@lru_cache(maxsize=1024)
def centred(shape: Shape, is_round: bool) -> Polytopes:
    """Its parts about its centre of mass."""
    solids = moved(polytopes_of(shape), np.eye(3), -shape.centre_mm)
    core = Core.of(shape, np.eye(3), -shape.centre_mm, any_way_up=True) if is_round else None
    return solids if core is None else solids._replace(cores=core.row[None])


@lru_cache(maxsize=1024)
def radius_mm(shape: Shape) -> float:
    return float(np.linalg.norm(centred(shape, False).vertices, axis=1).max())


@lru_cache(maxsize=1)
def _table() -> Polytopes:
    """A block far larger than any piece."""
    corners = [(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 0)]
    return Polytopes.of([convex_part(1e4 * np.array(corners, float), REACH_MM)])
