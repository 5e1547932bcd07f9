"""A tower in the form that the compiled mechanics reads, where it is a column."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from splash_sim.core.compiling import compiled
from splash_sim.geometry import polygons
from splash_sim.geometry.arrays import Floats, Ints
from splash_sim.geometry.clipping import ROOM, area_and_centre, clip, copy_turned, enclose
from splash_sim.physics.model.body import Body
from splash_sim.physics.tolerances import LEAST_AREA_MM2, LEVEL_MM, REACH_MM
from splash_sim.pieces.piece import Piece
from splash_sim.pieces.shapes.shape import RestingPose, Shape

# The columns of `loads`. INERTIA is the least about any axis, and FRICTION that of the contact below.
# RESTITUTION bounds that of any contact of the piece.
MASS, X, Y, Z, FLOOR, INERTIA, FRICTION, RESTITUTION = range(8)
LOAD_FIELDS = 8


@compiled
def seat(
    feet: Floats, foot_starts: Ints, x: float, y: float, yaw: float, tops: Floats, top_starts: Ints,
    out: Floats, work: Floats,
) -> int:  # fmt: skip
    """Write the hull of where `feet`, turned and moved, meet `tops`. Gives its corners: 0 for a miss."""
    count = 0
    patch, spare = work[0], work[1]
    for foot in range(len(foot_starts) - 1):
        for top in range(len(top_starts) - 1):
            size = copy_turned(feet, foot_starts[foot], foot_starts[foot + 1], x, y, yaw, patch)
            size = clip(patch, size, tops[top_starts[top] : top_starts[top + 1]], 1.0, 0.0, 0.0, spare)
            if area_and_centre(patch, size)[0] <= LEAST_AREA_MM2:
                continue
            if count:
                count = enclose(out, count, patch[:size])
            else:
                count = copy_turned(patch, 0, size, 0.0, 0.0, 0.0, out)
    return count


class Patches(NamedTuple):
    """Convex polygons end to end: number i is `points[starts[i]:starts[i + 1]]`."""

    points: Floats
    starts: Ints

    @classmethod
    def of(cls, patches: Sequence[Floats]) -> "Patches":
        starts = np.cumsum([0, *map(len, patches)], dtype=np.int64)
        return cls(np.concatenate([np.empty((0, 2)), *patches]), starts)


class Profile(NamedTuple):
    """What a column needs of a level piece. Polygons are measured from its centre of mass."""

    feet: Patches
    tops: Patches
    deck: Floats  # the hull of the tops
    centre_height_mm: float
    height_mm: float

    @classmethod
    def of(
        cls, feet: Sequence[Floats], tops: Sequence[Floats], centre_height: float, height: float
    ) -> "Profile":
        packed = Patches.of(tops)
        deck = polygons.hull(packed.points) if len(tops) > 1 else packed.points
        return cls(Patches.of(feet), packed, deck, centre_height, height)


@lru_cache(maxsize=1024)
def profile_of(pose: RestingPose) -> Profile:
    return Profile.of(pose.feet, pose.tops, pose.centre_height_mm, pose.height_mm)


@lru_cache(maxsize=1024)
def _least_inertia_mm2(shape: Shape) -> float:
    return float(np.linalg.eigvalsh(shape.inertia_mm2)[0])


def load_row(
    piece: Piece, profile: Profile, x: float, y: float, floor: float, friction_below: float
) -> Floats:
    return load_at(
        piece, x, y, floor + profile.centre_height_mm, floor, math.sqrt(piece.friction * friction_below)
    )


def load_at(piece: Piece, x: float, y: float, z: float, floor: float, friction: float) -> Floats:
    inertia = piece.mass_g * _least_inertia_mm2(piece.shape)
    return np.array([piece.mass_g, x, y, z, floor, inertia, friction, math.sqrt(piece.restitution)])


TABLE_TOP = Patches.of([1e6 * np.array([[1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0], [1.0, -1.0]])])


class Column(NamedTuple):
    """Row i of `loads` describes piece i, and `contacts[i, :corners[i]]` is the polygon that it stands on.

    The other fields describe the top, in the world.
    """

    loads: Floats
    contacts: Floats
    corners: Ints
    tops: Patches
    deck: Floats
    height_mm: float
    friction: float

    @classmethod
    def bare(cls, table_friction: float) -> "Column":
        loads, contacts = np.empty((0, LOAD_FIELDS)), np.empty((0, ROOM, 2))
        return cls(loads, contacts, np.empty(0, np.int64), TABLE_TOP, TABLE_TOP.points, 0.0, table_friction)

    @property
    def arrays(self) -> tuple[Floats, Floats, Ints, int]:
        return self.loads, self.contacts, self.corners, len(self.loads)

    def extended(self, piece: Piece, profile: Profile, x: float, y: float, yaw: float) -> "Column | None":
        """The column with one more piece, or None if its feet find no level top. `yaw` is in radians."""
        size = len(self.loads)
        contacts = np.empty((size + 1, ROOM, 2))
        count = seat(*profile.feet, x, y, yaw, *self.tops, contacts[size], np.empty((2, ROOM, 2)))
        if not count:
            return None
        loads, corners = np.empty((size + 1, LOAD_FIELDS)), np.empty(size + 1, np.int64)
        loads[:size], contacts[:size], corners[:size] = self.loads, self.contacts, self.corners
        loads[size], corners[size] = load_row(piece, profile, x, y, self.height_mm, self.friction), count
        tops, deck = _top(profile, x, y, yaw)
        return Column(
            loads, contacts, corners, tops, deck, self.height_mm + profile.height_mm, piece.friction
        )


def column_of(
    bodies: Sequence[Body], table_friction: float, known: Column | None = None, shared: int = 0
) -> Column | None:
    """`bodies`, lowest first, as a column; or None if they are anything else.

    The first `shared` of them are the lowest of the column `known`, and need not be worked out again.
    """
    column: Column | None = Column.bare(table_friction)
    floor = 0.0
    if known is not None and shared:
        top = bodies[shared - 1]
        profile, (x, y, _), floor = _profile(top), top.centre_mm.tolist(), float(top.bounds[1, 2])
        rows = known.loads[:shared], known.contacts[:shared], known.corners[:shared]
        column = Column(*rows, *_top(profile, x, y, 0.0), floor, top.piece.friction)
    for body in bodies[shared:]:
        if column is None or body.rolls or abs(body.bounds[0, 2] - floor) > REACH_MM:
            return None
        (x, y, _), floor = body.centre_mm.tolist(), float(body.bounds[1, 2])
        column = column.extended(body.piece, _profile(body), x, y, 0.0)
    return column


def _profile(body: Body) -> Profile:
    low, high = body.bounds[:, 2].tolist()
    feet, tops = _level_faces(body, low, -1), _level_faces(body, high, 1)
    return Profile.of(feet, tops, float(body.centre_mm[2]) - low, high - low)


def _top(profile: Profile, x: float, y: float, yaw: float) -> tuple[Patches, Floats]:
    tops = Patches(_placed(profile.tops.points, x, y, yaw), profile.tops.starts)
    return tops, tops.points if profile.deck is profile.tops.points else _placed(profile.deck, x, y, yaw)


def _level_faces(body: Body, level: float, up: int) -> list[Floats]:
    faces = []
    for part in body.piece.shape.parts:
        corners = part.vertices @ body.rotation.T + body.position
        number = int(np.argmax(up * (part.normals @ body.rotation[2])))
        face = part.faces[number]
        if not part.curved[number] and np.abs(corners[face, 2] - level).max() <= LEVEL_MM:
            patch = corners[face[::up], :2] - body.centre_mm[:2]
            faces.append(patch if len(patch) <= polygons.MAX_CORNERS else polygons.hull(patch))
    return faces


def _placed(points: Floats, x: float, y: float, yaw: float) -> Floats:
    moved = np.empty(points.shape)
    copy_turned(points, 0, len(points), x, y, yaw, moved)
    return moved
