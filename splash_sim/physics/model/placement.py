"""A piece held over a tower, and where it comes down."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from splash_sim.core.errors import InputError
from splash_sim.geometry.clipping import area_and_centre, buffers, clip, copy_turned
from splash_sim.geometry.rotations import tilt_matrix, yaw_matrix
from splash_sim.physics.model.body import Body
from splash_sim.physics.model.column import profile_of
from splash_sim.physics.model.contacts import lift_to_clear
from splash_sim.physics.model.tower import Tower
from splash_sim.physics.tolerances import GRAVITY_MM_S2
from splash_sim.pieces.piece import Piece
from splash_sim.pieces.shapes.shape import RestingPose

Release = Literal["drop", "set_down"]


class BadPlacement(InputError):
    """Values that describe no way of letting a piece go."""


@dataclass(frozen=True)
class Placement:
    """How a piece is let go.

    A piece that is set down, and has no perch that the rules allow, is let go where it first touches.

    Attributes:
        piece: The piece.
        pose: The number of one of its resting poses.
        x_mm, y_mm: Where its centre of mass is, seen from above.
        yaw_deg: Its turn about the vertical.
        drop_mm: Its height above where it would first touch.
        velocity_mm_s: Its sideways velocity.
        tilt_deg: Its tilt about the x and y axes.
        release: With "drop" it is let go as it is held. With "set_down" it is first lowered until it touches,
            and turns in the fingers to its perch. A piece with a `drop_mm` is always dropped.

    Raises:
        InputError: If a number is not finite, the drop is negative, or the piece has no such pose.

    Example:
        >>> from splash_sim import Placement, load_pieces
        >>> Placement(load_pieces().piece("stick"), pose=1, x_mm=2).resting_pose.name
        'upright'
    """

    piece: Piece
    pose: int = 0
    x_mm: float = 0.0
    y_mm: float = 0.0
    yaw_deg: float = 0.0
    drop_mm: float = 0.0
    velocity_mm_s: tuple[float, float] = (0.0, 0.0)
    tilt_deg: tuple[float, float] = (0.0, 0.0)
    release: Release = "drop"

    def __post_init__(self) -> None:
        if not isinstance(self.piece, Piece):
            raise BadPlacement(f"placement: needs a Piece, not {self.piece!r:.60}")
        place, poses = f"placement of {self.piece.id!r}", len(self.piece.shape.poses)
        try:
            (vx, vy), (about_x, about_y) = self.velocity_mm_s, self.tilt_deg
            total = self.x_mm + self.y_mm + self.yaw_deg + self.drop_mm + vx + vy + about_x + about_y
            sound = math.isfinite(total) and self.drop_mm >= 0
        except (TypeError, ValueError):
            sound = False
        if not sound:
            raise BadPlacement(f"{place}: its numbers must be finite, and the drop not negative")
        if self.release not in ("drop", "set_down"):
            raise BadPlacement(
                f'{place}: its release should be "drop" or "set_down", not {self.release!r:.60}'
            )
        if not isinstance(self.pose, int | np.integer) or not 0 <= self.pose < poses:
            raise BadPlacement(f"{place}: it has poses 0 to {poses - 1}, not {self.pose!r:.60}")

    @property
    def resting_pose(self) -> RestingPose:
        return self.piece.shape.poses[self.pose]

    @property
    def is_set_down(self) -> bool:
        return self.release == "set_down" and not self.drop_mm

    def landed(self) -> "Placement":
        """The same piece, level and still, where its flight ends or its foot comes down on a level top."""
        if self.is_set_down:
            height, (about_x, about_y) = self.resting_pose.centre_height_mm, map(math.radians, self.tilt_deg)
            x, y = self.x_mm - height * about_y, self.y_mm + height * about_x
            return Placement(self.piece, self.pose, x, y, self.yaw_deg)
        flight = flight_s(self.drop_mm)
        x, y = self.x_mm + flight * self.velocity_mm_s[0], self.y_mm + flight * self.velocity_mm_s[1]
        return Placement(self.piece, self.pose, x, y, self.yaw_deg)


def flight_s(drop_mm: float) -> float:
    return math.sqrt(2 * drop_mm / GRAVITY_MM_S2)


def swing_mm(pose: RestingPose, tilt_deg: float) -> float:
    """A bound on how far any point of a tilted piece moves in coming level."""
    if not tilt_deg:
        return 0.0
    return math.radians(tilt_deg) * math.hypot(2 * float(np.hypot(*pose.outline.T).max()), pose.height_mm)


def is_over_top(tower: Tower, placement: Placement) -> bool:
    """Whether the piece, seen from above, covers some of the top piece. On a bare table, anywhere will do."""
    if tower.top is None:
        return True
    outline = placement.resting_pose.outline
    shadow, spare = buffers(2)
    place = float(placement.x_mm), float(placement.y_mm), math.radians(placement.yaw_deg)

    def covers(window: np.ndarray) -> bool:
        count = clip(
            shadow, copy_turned(outline, 0, len(outline), *place, shadow), window, 1.0, 0.0, 0.0, spare
        )
        return len(window) > 2 and area_and_centre(shadow, count)[0] > 0

    if tower.column is not None and covers(tower.column.deck):
        return True
    return covers(tower.top.shadow)


def on_column(tower: Tower, placement: Placement) -> Tower | None:
    """The tower with the piece lying level on top, if that is a column."""
    if tower.column is None or any(placement.tilt_deg):
        return None
    place = float(placement.x_mm), float(placement.y_mm), math.radians(placement.yaw_deg)
    column = tower.column.extended(
        placement.piece, profile_of(placement.piece.shape, placement.resting_pose), *place
    )
    return None if column is None else tower.topped(held_at(placement, tower.column.height_mm), column)


def lowered(tower: Tower, placement: Placement) -> Body:
    """The piece, at its tilt, lowered straight down until it touches."""
    return held_at(placement, lift_to_clear(held_at(placement, 0.0), tower.bodies))


def stacked(tower: Tower, placement: Placement) -> Tower:
    """The tower with the piece lowered onto it, whether or not it would stand.

    Args:
        tower: The tower so far.
        placement: The piece is lowered straight down from there until it touches.

    Example:
        >>> from splash_sim import Placement, Tower, load_pieces, stacked
        >>> pieces = load_pieces()
        >>> tower = stacked(Tower(), Placement(pieces.piece("small_cube")))
        >>> stacked(tower, Placement(pieces.piece("plate"))).height_mm
        11.0
    """
    return on_column(tower, placement) or tower.with_bodies((*tower.bodies, lowered(tower, placement)))


def held_at(placement: Placement, floor_mm: float) -> Body:
    """The piece, at its tilt, with its lowest point at that height."""
    pose, piece = placement.resting_pose, placement.piece
    rotation, height = yaw_matrix(math.radians(placement.yaw_deg)) @ pose.rotation, pose.centre_height_mm
    if any(placement.tilt_deg):
        rotation = tilt_matrix(*map(math.radians, placement.tilt_deg)) @ rotation
        height = -float(Body.about_centre(piece, np.zeros(3), rotation).bounds[0, 2])
    return Body.about_centre(piece, np.array([placement.x_mm, placement.y_mm, floor_mm + height]), rotation)
