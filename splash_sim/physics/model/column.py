"""A tower in the form that the compiled mechanics reads, where it is a column."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from splash_sim.core.compiling import compiled
from splash_sim.geometry import polygons
from splash_sim.geometry.arrays import Floats, Ints
from splash_sim.geometry.clipping import ROOM, area_and_centre, clip, copy_turned, enclose, nearest_edge
from splash_sim.geometry.meetings import SQUARE_SINE
from splash_sim.geometry.polytopes import FACE, VERTEX
from splash_sim.physics.model.body import Body, polytopes_of
from splash_sim.physics.tolerances import CREEP_MM, LEVEL_MM, REACH_MM, ROUNDING_MM, TIPPED_RAD
from splash_sim.pieces.piece import Piece
from splash_sim.pieces.shapes.shape import RestingPose, Shape

# The columns of `loads`. INERTIA is the least about any axis, and FRICTION that of the contact below.
# RESTITUTION bounds that of any contact of the piece. The last two are 1 where its profile says so.
MASS, X, Y, Z, FLOOR, INERTIA, FRICTION, RESTITUTION, PLAIN_FOOT, PLAIN_TOP = range(10)
LOAD_FIELDS = 10
_CURVE_SHARE = 0.05  # of a level face's length: how far past it a rounded edge may still seem to touch


@compiled
def bed(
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
            if area_and_centre(patch, size)[0] <= ROUNDING_MM:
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
    """What a column needs of a level piece. Polygons are measured from its centre of mass.

    A foot or a top is plain if it has nothing beside it that could catch a piece as it starts to tip.
    """

    feet: Patches
    tops: Patches
    deck: Floats  # the hull of the tops
    centre_height_mm: float
    height_mm: float
    plain: tuple[bool, bool]  # the foot and the top

    @classmethod
    def of(cls, shape: Shape, rotation: Floats, feet: Sequence[Floats], tops: Sequence[Floats]) -> "Profile":
        """Level faces count only if they are all that touches there: a curve beside one bears weight too."""
        polytopes, up = polytopes_of(shape), rotation[2]
        heights, leans = polytopes.vertices @ up, np.abs(polytopes.planes[:, :3] @ up)
        low, high = float(heights.min()), float(heights.max())
        places = (polytopes.vertices - shape.centre_mm) @ rotation[:2].T
        feet, tops = (
            patches if _hold(patches, places[np.abs(heights - level) <= LEVEL_MM]) else ()
            for patches, level in ((feet, low), (tops, high))
        )
        packed = Patches.of(tops)
        deck = polygons.hull(packed.points) if len(tops) > 1 else packed.points
        between = heights[(heights > low + REACH_MM) & (heights < high - REACH_MM)]
        reach, sheer = TIPPED_RAD * math.hypot(*shape.extent_mm), (leans * (1 - leans)).max() < SQUARE_SINE
        foot, top = (
            bool((sheer or len(patches) < 2) and np.abs(between - level).min(initial=reach) >= reach)
            for patches, level in ((feet, low), (tops, high))
        )
        return cls(Patches.of(feet), packed, deck, float(shape.centre_mm @ up) - low, high - low, (foot, top))


def _hold(patches: Sequence[Floats], points: Floats) -> bool:
    """Whether the points are within the hull of the patches, or too near it to matter."""
    if not patches:
        return False
    hull = polygons.hull(np.concatenate(patches))
    slack = max(CREEP_MM, _CURVE_SHARE * float(np.ptp(hull, axis=0).max()))
    return all(nearest_edge(hull, len(hull), x, y)[0] >= -slack for x, y in points.tolist())


@lru_cache(maxsize=1024)
def profile_of(shape: Shape, pose: RestingPose) -> Profile:
    profile = Profile.of(shape, pose.rotation, pose.feet, pose.tops)
    return profile._replace(centre_height_mm=pose.centre_height_mm, height_mm=pose.height_mm)


@lru_cache(maxsize=1024)
def toes_of(pose: RestingPose) -> Floats:
    """For a piece whose centre is over none of its feet, the point of each that is nearest to it."""
    nearest = np.array([nearest_edge(np.array(foot), len(foot), 0.0, 0.0) for foot in pose.feet]).reshape(
        -1, 3
    )
    return nearest[: 0 if (nearest[:, 0] > -REACH_MM).any() else None, 1:].copy()


@lru_cache(maxsize=1024)
def _least_inertia_mm2(shape: Shape) -> float:
    return float(np.linalg.eigvalsh(shape.inertia_mm2)[0])


def load_row(
    piece: Piece, profile: Profile, x: float, y: float, floor: float, friction_below: float
) -> Floats:
    friction = math.sqrt(piece.friction * friction_below)
    return load_at(piece, x, y, floor + profile.centre_height_mm, floor, friction, profile.plain)


def load_at(
    piece: Piece,
    x: float,
    y: float,
    z: float,
    floor: float,
    friction: float,
    plain: tuple[bool, bool] = (False, False),
) -> Floats:
    inertia = piece.mass_g * _least_inertia_mm2(piece.shape)
    return np.array([piece.mass_g, x, y, z, floor, inertia, friction, math.sqrt(piece.restitution), *plain])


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
        count = bed(*profile.feet, x, y, yaw, *self.tops, contacts[size], np.empty((2, ROOM, 2)))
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
        profile, (x, y, _), floor = level_profile(top), top.centre_mm.tolist(), float(top.bounds[1, 2])
        rows = known.loads[:shared], known.contacts[:shared], known.corners[:shared]
        column = Column(*rows, *_top(profile, x, y, 0.0), floor, top.piece.friction)
    for body in bodies[shared:]:
        if column is None or body.rolls or abs(body.bounds[0, 2] - floor) > REACH_MM:
            return None
        (x, y, _), floor = body.centre_mm.tolist(), float(body.bounds[1, 2])
        column = column.extended(body.piece, level_profile(body), x, y, 0.0)
    return column


@lru_cache(maxsize=256)
def level_profile(body: Body) -> Profile:
    low, high = body.bounds[:, 2].tolist()
    feet, tops = _level_faces(body, low, -1), _level_faces(body, high, 1)
    return Profile.of(body.piece.shape, body.rotation, feet, tops)


def _top(profile: Profile, x: float, y: float, yaw: float) -> tuple[Patches, Floats]:
    tops = Patches(_placed(profile.tops.points, x, y, yaw), profile.tops.starts)
    return tops, tops.points if profile.deck is profile.tops.points else _placed(profile.deck, x, y, yaw)


def _level_faces(body: Body, level: float, up: int) -> list[Floats]:
    faces = []
    vertices, planes, _, starts, bounds, _ = body.polytopes
    for at in np.flatnonzero(np.abs(bounds[:, int(up > 0), 2] - level) <= LEVEL_MM).tolist():
        part, corners = body.piece.shape.parts[at], vertices[starts[at, VERTEX] :]
        number = int(np.argmax(up * planes[starts[at, FACE] : starts[at + 1, FACE], 2]))
        face = part.faces[number]
        if not part.curved[number] and np.abs(corners[face, 2] - level).max() <= LEVEL_MM:
            patch = corners[face[::up], :2] - body.centre_mm[:2]
            faces.append(patch if len(patch) <= polygons.MAX_CORNERS else polygons.hull(patch))
    return faces


def _placed(points: Floats, x: float, y: float, yaw: float) -> Floats:
    moved = np.empty(points.shape)
    copy_turned(points, 0, len(points), x, y, yaw, moved)
    return moved
