"""How any piece goes on any other, as imagined games read it. Blocks and figures come out alike."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from splash_sim.aiming.fits import fits_on
from splash_sim.aiming.glance import LEAN_DOUBT
from splash_sim.aiming.scan import heading_of
from splash_sim.aiming.trials import hand_errors
from splash_sim.game.footprints import footings
from splash_sim.game.strategies.planning.column import chance_within
from splash_sim.game.strategies.planning.records import MOVE, Records
from splash_sim.geometry import polygons
from splash_sim.geometry.arrays import Floats
from splash_sim.geometry.rotations import yaw_matrix
from splash_sim.hands.hand import Hand
from splash_sim.physics.model.perching import Perch, perch_of
from splash_sim.physics.model.placement import Placement, stacked
from splash_sim.physics.model.tower import Body, Tower
from splash_sim.pieces.piece import Piece
from splash_sim.pieces.piece_set import PieceKind, PieceSet
from splash_sim.pieces.shapes.primitives import box

WIDE_MM = 1e3  # half the table
TRAP_WORTH = 0.7  # of the next builder's risk, against a player's own: the one after may suffer too
_TALL_MM = 100.0


class Stance(NamedTuple):
    piece: Piece
    pose: int

    @property
    def is_block(self) -> bool:
        """Whether it is convex with a level foot and top, so that two rectangles describe it."""
        resting = self.piece.shape.poses[self.pose]
        return len(self.piece.shape.parts) == 1 and bool(resting.feet and resting.tops)

    @property
    def heading_deg(self) -> float:
        """The first axis of its frame, before any yaw."""
        return footings(self.piece.shape)[self.pose].heading_deg

    @property
    def deck_mm(self) -> Floats:
        """Half the sides of what another piece may rest on."""
        if self.is_block:
            return np.array(footings(self.piece.shape)[self.pose].top_mm)
        deck: Floats = abs(along(self.piece.shape.poses[self.pose].outline, self.heading_deg)).max(axis=0)
        return deck


def along(points: Floats, heading_deg: float) -> Floats:
    """Points seen from above, in a frame whose first axis has that heading."""
    return points[..., :2] @ yaw_matrix(math.radians(heading_deg))[:2, :2]


def rectangle_of(points: Floats) -> tuple[Floats, Floats]:
    """The middle and the half sides of the rectangle round some points, shrunk to the area that they span."""
    low, high = points.min(axis=0), points.max(axis=0)
    area, bound = polygons.area(polygons.hull(points)) if len(points) > 2 else 0.0, float(np.prod(high - low))
    return (low + high) / 2, (high - low) / 2 * (math.sqrt(area / bound) if area > 0 else 1.0)


@lru_cache(maxsize=32)
def miss_of(hand: Hand) -> tuple[float, float]:
    """The round normal miss that is as large as the hand's: on the table, and what each mm of tower adds."""
    post, probe = PieceSet((PieceKind("post", box((15, 15, _TALL_MM)), 2, poses=("upright",)),)).pieces()
    low, high = (
        float(np.square(hand_errors(hand, tower, Placement(probe), 256)[:, :2]).mean())
        for tower in (Tower(), stacked(Tower(), Placement(post, post.playable[0])))
    )
    return math.sqrt(low), math.sqrt(max(high - low, 0.0)) / _TALL_MM


def sway_mm(upper: Stance, hand: Hand) -> float:
    """A tilted block comes level about its foot, which moves its centre by about this much."""
    tilt = math.radians(hand.scale * hand.tilt_sd_deg) * hand.sets_down * upper.is_block
    return tilt * upper.piece.shape.poses[upper.pose].centre_height_mm


@lru_cache(maxsize=32_768)
def chance_on(lower: Stance | None, upper: Stance, hand: Hand) -> tuple[float, Floats, Floats, float]:
    """The best place on a piece that stands alone, or on the table: its chance, aim, room and yaw."""
    spread = math.hypot(miss_of(hand)[0], sway := sway_mm(upper, hand))
    if lower is None or (lower.is_block and upper.is_block):
        room = np.full(2, WIDE_MM) if lower is None else lower.deck_mm
        foot = footings(upper.piece.shape)[upper.pose].foot_mm if upper.is_block else (1.0, 1.0)
        yaw_deg = (0.0 if lower is None else lower.heading_deg) - upper.heading_deg
        return within(room, spread) * within(foot, sway), np.zeros(2), room, yaw_deg
    for fit in fits_on(*lower, *upper, hand)[:1]:
        room, length_deg = lower.deck_mm, heading_of(lower.piece.shape.poses[lower.pose].outline)
        room[quarters_of(length_deg - lower.heading_deg) & 1] = fit.room_mm
        return 1 - fit.risk, np.array([fit.x_mm, fit.y_mm]), room, fit.yaw_deg
    return 0.0, np.zeros(2), np.zeros(2), 0.0


def within(halves: Sequence[float] | Floats, spread: float) -> float:
    return math.prod(chance_within(float(half), spread) for half in halves)


def upright_share(body: Body, pose: int) -> float:
    """What is left of the table's chances on a body that leans from that pose."""
    return 1 - LEAN_DOUBT * math.acos(min(body.rotation[2] @ body.piece.shape.poses[pose].rotation[2], 1.0))


def quarters_of(turn_deg: float) -> int:
    return round(turn_deg / 90) & 3


def move_of(placement: Placement, heading_deg: float, hand: Hand, perch: Perch | None = None) -> Records:
    """What a placement's own piece brings to a move, in the frame that has that heading."""
    upper, move = Stance(placement.piece, placement.pose), np.zeros(1, MOVE)
    footing = footings(upper.piece.shape)[upper.pose]
    move["quarters"] = quarters = quarters_of(placement.yaw_deg + upper.heading_deg - heading_deg)
    order = slice(None, None, -1 if quarters & 1 else 1)
    move["deck"], move["foot"] = upper.deck_mm[order], footing.foot_mm[order]
    move["height"], move["sway"], move["sound"] = footing.height_mm, sway_mm(upper, hand), 1.0
    if perch is not None:
        move["sound"] = upright_share(perch.body, upper.pose)
        move["heel"], move["foot"] = rectangle_of(
            along(perch.touches[:, :2] - perch.pose[3, :2], heading_deg)
        )
    return move


@lru_cache(maxsize=32_768)
def _move_on(lower: Stance | None, upper: Stance, hand: Hand) -> Records:
    chance, aim, room, yaw_deg = chance_on(lower, upper, hand)
    placement, perch = Placement(*upper, aim[0], aim[1], yaw_deg), None
    if lower is not None and chance > 0 and not (lower.is_block and upper.is_block):
        perch = perch_of(stacked(Tower(), Placement(*lower)), placement)
    heading_deg = 0.0 if lower is None else lower.heading_deg
    move = move_of(placement, heading_deg, hand, perch)
    # The game works out the miss for itself, so what is left of the chance is all else that can go wrong.
    aimed = within(room, math.hypot(miss_of(hand)[0], sway_mm(upper, hand)))
    move["hold"], move["aim"], move["room"] = min(chance / max(aimed, 1e-9), 1), along(aim, heading_deg), room
    return move


@lru_cache(maxsize=16)
def table_of_moves(
    lowers: tuple[Stance, ...], played: int, hands: tuple[Hand, ...], traps: bool, is_given: bool
) -> Records:
    """(seats, stances, kinds): how each kind is put on each stance. The first `played` may be chosen.

    With `traps`, a pose is chosen for the risk that it leaves too. That is the risk of one of the easier
    kinds, or of one of the harder if the piece `is_given`.
    """
    below, uppers = (None, *lowers), lowers[:played]
    names = list(dict.fromkeys(upper.piece.name for upper in uppers))
    kinds = [np.flatnonzero([upper.piece.name == name for upper in uppers]) for name in names]
    chances = np.array(
        [[[chance_on(one, upper, hand)[0] for upper in uppers] for one in below] for hand in hands]
    )
    risks = 1 - np.stack([chances[..., poses].max(axis=-1) for poses in kinds], axis=-1)
    left = (
        traps
        * np.roll(np.quantile(risks, 0.75 if is_given else 0.25, axis=-1), -1, axis=0)[:, 1 : played + 1]
    )
    moves = np.zeros((len(hands), len(below), len(kinds)), MOVE)
    for seat, at, kind in np.ndindex(moves.shape):
        worth = chances[seat, at] * (1 + TRAP_WORTH * left[seat])
        best = kinds[kind][worth[kinds[kind]].argmax()]
        moves[seat, at, kind] = _move_on(below[at], uppers[best], hands[seat])[0]
        moves["stance"][seat, at, kind], moves["trap"][seat, at, kind] = best + 1, left[seat, best]
    return moves
