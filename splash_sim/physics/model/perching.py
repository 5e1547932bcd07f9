"""The one way to find a piece's *perch*: where it comes to a balance, from where it first touches."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from splash_sim.geometry.arrays import Floats, Ints
from splash_sim.geometry.convex import convex_part
from splash_sim.geometry.meetings import GAP, NORMAL, PARTS
from splash_sim.geometry.polytopes import Polytopes, moved
from splash_sim.physics.model.body import TABLE, Body, polytopes_of
from splash_sim.physics.model.descent import descend
from splash_sim.physics.model.placement import Placement, lowered, on_column
from splash_sim.physics.model.rounding import Core
from splash_sim.physics.model.tower import Tower
from splash_sim.physics.tolerances import LEVEL_MM, REACH_MM, SPARE_GRIP, SUPPORTING_NORMAL_Z, UNPERCHED_RAD
from splash_sim.pieces.shapes.shape import Shape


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


class Perch(NamedTuple):
    body: Body
    touched: frozenset[int]  # numbers of bodies, or TABLE
    borne_by: frozenset[int]  # those of them that are no walls


def find_perch(
    body: Body,
    ground: Ground,
    *,
    upright: Floats | None = None,
    most_drop_mm: float = math.inf,
    load_mm: Floats | None = None,
    grip_share: float = 1 - SPARE_GRIP,
    weight: float = 1.0,
) -> Perch | None:
    """Where `body` stops, if it turns and slips downhill too slowly to gather speed.

    None if its own direction `upright`, by default the one that points up, leans past `UNPERCHED_RAD` on the
    way, or if its centre drops too far. `load_mm` is the centre of the piece and all that it carries.
    """
    shape, centre = body.piece.shape, body.centre_mm
    arm = np.zeros(3) if load_mm is None else (load_mm - centre) @ body.rotation
    found, pose, rows = descend(
        centred(shape, body.core is not None),
        radius_mm(shape),
        np.append(arm, 1.0) * weight,
        np.vstack([body.rotation, centre]),
        ground.solids,
        ground.grips * (grip_share * math.sqrt(body.piece.friction)),
        np.array(body.rotation[2] if upright is None else upright),
        least_upright(body),
        centre[2] - min(most_drop_mm, radius_mm(shape)),
    )
    if not found:
        return None
    rows = rows[rows[:, GAP] <= REACH_MM]
    owners, bears = (
        ground.owners[rows[:, PARTS.start].astype(int)],
        rows[:, NORMAL][:, 2] > SUPPORTING_NORMAL_Z,
    )
    stayed = np.array_equal(pose[3], centre) and np.array_equal(pose[:3], body.rotation)
    perched = body if stayed else Body.about_centre(body.piece, pose[3], pose[:3])
    return Perch(perched, frozenset(owners.tolist()), frozenset(owners[bears].tolist()))


def perch_of(tower: Tower, placement: Placement) -> Perch | None:
    """Where a piece ends that is lowered at its tilt until it touches, and then turns in the fingers."""
    start = lowered(tower, placement)
    ground = Ground.of(tower.bodies, tower.table_friction, start)
    return find_perch(start, ground, upright=placement.resting_pose.rotation[2])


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
    """Where a body that an engine left truly rests. If it has no perch near by, it is only moved clear."""
    # An engine may rely on all of the friction, and on more where it wedges a piece.
    for grip_share in (1 - SPARE_GRIP, 1.5):
        if perch := find_perch(
            body, ground, most_drop_mm=most_drop_mm, load_mm=load_mm, grip_share=grip_share
        ):
            return perch.body
    perch = find_perch(body, ground, grip_share=0.0, weight=0.0)
    return body if perch is None else perch.body


def least_upright(body: Body) -> float:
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
