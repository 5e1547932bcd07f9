"""The table of fits as imagined games read it, for the pieces and poses that no rectangle describes.

A *stance* is a kind in a pose. An entry says how a kind goes on a stance, in its pose of least risk, along
and across the length of the lower piece.
"""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from splash_sim.aiming.fits import fits_on
from splash_sim.aiming.scan import heading_of
from splash_sim.game.footprints import footings, pose_index, steadiest_pose
from splash_sim.game.strategies.aims import distinct, stances
from splash_sim.geometry.arrays import Floats
from splash_sim.geometry.rotations import yaw_matrix
from splash_sim.hands.hand import Hand
from splash_sim.physics.model.tower import Tower
from splash_sim.pieces.piece import Piece
from splash_sim.pieces.shapes.shape import RestingPose

# The risk, which is negative where rectangles serve; the stance that results; the aim; half the sides of
# the room about it; the cosine and sine of the turn; and the upper piece's sides, as `column.put` takes them.
RISK, STANCE, AIM, ROOM, TURN, SIDES, FIELDS = 0, 1, 2, 4, 6, 8, 13


def is_block(piece: Piece, pose: int) -> bool:
    """Whether it is convex with a level foot and top, so that two rectangles describe it."""
    resting = piece.shape.poses[pose]
    return len(piece.shape.parts) == 1 and bool(resting.feet and resting.tops)


def is_block_on_block(tower: Tower, piece: Piece, pose: int) -> bool:
    return is_block(piece, pose) and (tower.top is None or is_block(tower.top.piece, pose_index(tower.top)))


def is_figure(piece: Piece) -> bool:
    return not is_block(piece, steadiest_pose(piece))


class Figures:
    """`entries[seat, stance, kind]` is filled only for the stances that have been reached."""

    def __init__(self, pieces: Sequence[Piece], hands: Sequence[Hand]) -> None:
        self._kinds, self._hands = distinct(pieces), hands
        self.kind_of = {piece.name: number for number, piece in enumerate(self._kinds)}
        self._poses = max(len(piece.shape.poses) for piece in self._kinds)
        every = ((piece, pose) for piece in self._kinds for pose in range(len(piece.shape.poses)))
        seats = 0 if all(is_block(*stance) for stance in every) else len(hands)
        self.entries: Floats = np.zeros((seats, len(self._kinds) * self._poses, len(self._kinds), FIELDS))
        self._reached: set[int] = set()

    def reach(self, piece: Piece, pose: int) -> int:
        """The number of that stance. Its entries are filled, and those of all that could follow from it."""
        waiting = [first := self.kind_of[piece.name] * self._poses + pose]
        while waiting and len(self.entries):
            if (stance := waiting.pop()) in self._reached:
                continue
            self._reached.add(stance)
            lower, lower_pose = self._kinds[stance // self._poses], stance % self._poses
            for hand, line in zip(self._hands, self.entries[:, stance], strict=True):
                line[:] = [_entry(lower, lower_pose, upper, hand) for upper in self._kinds]
                line[:, STANCE] += self._poses * np.arange(len(self._kinds))
                waiting += line[line[:, RISK] >= 0, STANCE].astype(int).tolist()
        return first


def sides_of(piece: Piece, pose: int) -> Floats:
    """Half the sides of the foot and of the top, and the height."""
    footing = footings(piece.shape)[pose]
    return np.array([*footing.foot_mm, *footing.top_mm, footing.height_mm])


@lru_cache(maxsize=1024)
def length_of(pose: RestingPose) -> tuple[float, float]:
    """The heading of its length before any yaw, and half its width."""
    heading = heading_of(pose.outline)
    return heading, float(np.ptp(pose.outline @ yaw_matrix(math.radians(heading))[:2, 1])) / 2


@lru_cache(maxsize=32_768)
def _entry(lower: Piece, lower_pose: int, upper: Piece, hand: Hand) -> Floats:
    """With the upper piece's pose in the place of its stance."""
    entry = np.zeros(FIELDS)
    if is_block(lower, lower_pose) and not is_figure(upper):
        entry[RISK] = -1.0
        return entry
    poses = [pose for _, pose in stances([upper])]
    found = [(fit, pose) for pose in poses for fit in fits_on(lower, lower_pose, upper, pose, hand)[:1]]
    if not found:
        entry[RISK], entry[STANCE], entry[TURN], entry[SIDES:] = 1.0, poses[0], 1.0, sides_of(upper, poses[0])
        return entry
    fit, pose = min(found, key=lambda one: one[0].risk)
    heading, half_width = length_of(lower.shape.poses[lower_pose])
    turn = math.radians(fit.yaw_deg + length_of(upper.shape.poses[pose])[0] - heading)
    aim = (fit.x_mm, fit.y_mm) @ yaw_matrix(math.radians(heading))[:2, :2]
    entry[:SIDES] = fit.risk, pose, *aim, fit.room_mm, half_width, math.cos(turn), math.sin(turn)
    entry[SIDES:] = sides_of(upper, pose)
    return entry
