"""Where a logged game's pieces rest: stored exactly, or rebuilt for a log that holds no poses.

A log's `poses` has an entry a turn. Its `moved` gives each standing piece that is new or has moved, by id, as
12 exact numbers: its position in mm, then its rotation matrix by rows. `order` lists the tower's pieces if
they are not in the order placed, and `approximate` marks rebuilt poses.
"""

from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from splash_sim.core.errors import InputError, RunError
from splash_sim.core.settings import Settings
from splash_sim.game.footprints import pose_index
from splash_sim.migrations.pose_names import present_pose_name
from splash_sim.physics.model.placement import Placement, held_at, stacked
from splash_sim.physics.model.tower import Body, Tower
from splash_sim.physics.tolerances import TOUCH_MM
from splash_sim.pieces.piece import Piece
from splash_sim.pieces.shapes.shape import Shape

# The name of a tower whose poses are a guess. Figures show a tower's name, so they say so too.
APPROXIMATE = "Approximate poses"

_ROUNDING = 1e-6
_Pose = Annotated[list[Annotated[float, Field(ge=-1e6, le=1e6)]], Field(min_length=12, max_length=12)]


class TurnPoses(Settings):
    """What one turn changed. A pose is a position and then a rotation matrix, row by row."""

    moved: dict[str, _Pose]
    order: list[str] | None = None  # of the tower's pieces, if not that in which they were placed
    approximate: bool = False


def is_approximate(tower: Tower) -> bool:
    return tower.name == APPROXIMATE


def same_pose(one: Body, other: Body) -> bool:
    return np.array_equal(one.position, other.position) and np.array_equal(one.rotation, other.rotation)


def poses_called(shape: Shape, name: object) -> list[int]:
    """The poses that a log may mean by a name."""
    try:
        return shape.pose_named(present_pose_name(str(name), shape.form, shape.poses))
    except InputError:
        return []


def changes_between(before: Tower, placed: Piece, after: Tower) -> dict[str, Any]:
    """The plain data of a `TurnPoses`."""
    earlier = dict(zip(before.ids, before.bodies, strict=True))
    changes: dict[str, Any] = {
        "moved": {
            name: [*body.position.tolist(), *body.rotation.ravel().tolist()]
            for name, body in zip(after.ids, after.bodies, strict=True)
            if name not in earlier or not same_pose(body, earlier[name])
        }
    }
    if list(after.ids) != [name for name in (*before.ids, placed.id) if name in after.ids]:
        changes["order"] = list(after.ids)
    if is_approximate(after):
        changes["approximate"] = True
    return changes


def stored_tower(before: Tower, placed: Piece, fallen: Collection[str], poses: TurnPoses) -> Tower:
    """The tower that `changes_between` described."""
    bodies = dict(zip(before.ids, before.bodies, strict=True))
    pieces = {name: body.piece for name, body in bodies.items()} | {placed.id: placed}
    standing = [name for name in pieces if name not in fallen]
    for name, pose in poses.moved.items():
        rotation = np.reshape(pose[3:], (3, 3))
        if name not in standing:
            raise InputError(f"poses: {name!r:.60} has a pose, but is not standing")
        if not np.allclose(rotation @ rotation.T, np.eye(3), atol=1e-4) or np.linalg.det(rotation) < 0:
            raise InputError(f"poses: the last nine numbers of {name!r} are not a rotation")
        bodies[name] = Body(pieces[name], np.array(pose[:3]), rotation)
    if placed.id in standing and placed.id not in bodies:
        raise InputError(f"poses: {placed.id!r} stands, but has no pose")
    if poses.order is not None and sorted(poses.order) != sorted(standing):
        raise InputError("poses: order should list each standing piece once")
    return _tower(before, (bodies[name] for name in poses.order or standing), poses.approximate)


def rebuilt_tower(
    before: Tower,
    placement: Placement,
    fallen: Collection[str],
    *,
    simulated: bool,
    height_mm: float,
    top: object,
    top_pose: object,
) -> Tower:
    """The piece set down and the fallen ones taken away, fitted to the logged height and top piece.

    That is exact until a simulation has moved something, and again once the table is bare.
    """
    landed = placement.landed()
    tower = with_piece_on(before, landed)
    if simulated and top == landed.piece.id:
        logged = poses_called(landed.piece.shape, top_pose)
        if logged and pose_index(tower.bodies[-1]) not in logged:  # it tipped over, and stayed on
            tower = with_piece_on(before, replace(landed, pose=logged[0]))
    if fallen:
        tower = tower.with_bodies(body for body in tower.bodies if body.piece.id not in fallen)
    if tower.top is None:
        return _tower(before, (), approximate=False)
    if not (simulated or is_approximate(before) or abs(tower.height_mm - height_mm) > _ROUNDING):
        return tower
    highest = next((body for body in tower.bodies if body.piece.id == top), tower.top)
    # The rules ask which piece is on top, so no other may tie with the logged one.
    ceiling_mm = height_mm - 2 * TOUCH_MM
    fitted = (
        _reaching(body, height_mm if body is highest else min(float(body.bounds[1, 2]), ceiling_mm))
        for body in tower.bodies
    )
    return _tower(before, fitted, approximate=True)


def with_piece_on(tower: Tower, placement: Placement) -> Tower:
    """As `stacked`, but it cannot fail: a piece whose first touch is not found is held at the top."""
    try:
        return stacked(tower, placement)
    except RunError:
        return tower.with_bodies((*tower.bodies, held_at(placement, tower.height_mm)))


def _reaching(body: Body, height_mm: float) -> Body:
    lift_mm = height_mm - body.bounds[1, 2]
    return replace(body, position=body.position + np.array([0, 0, lift_mm])) if lift_mm else body


def _tower(like: Tower, bodies: Iterable[Body], approximate: bool) -> Tower:
    return replace(like, bodies=tuple(bodies), name=APPROXIMATE if approximate else "")
