"""Where the next piece may safely go."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from splash_sim.aiming.decks import Deck, decks_of
from splash_sim.aiming.seat_scan import seated_span
from splash_sim.geometry import polygons
from splash_sim.geometry.arrays import Floats
from splash_sim.geometry.clipping import area_and_centre, common_part, nearest_edge
from splash_sim.geometry.rotations import yaw_matrix
from splash_sim.physics.model.column import profile_of, toes_of
from splash_sim.physics.model.placement import Placement, held_at
from splash_sim.physics.model.tower import Tower
from splash_sim.physics.statics.column import survey
from splash_sim.physics.statics.proof import prove
from splash_sim.physics.tolerances import (
    CREEP_RAD,
)
from splash_sim.pieces.piece import Piece
from splash_sim.pieces.shapes.shape import RestingPose

SOLID_SOLE_SHARE = 0.5  # of their hull, that a piece's feet must cover to be laid across a hollow
NOWHERE_MM = -1.0  # the clearance and margin where no aim is known to be safe
_SQUARE = np.array([[1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0], [1.0, -1.0]])
_TABLE_MM: Floats = 100.0 * _SQUARE


class Outlook(NamedTuple):
    aim_mm: tuple[float, float]  # the centroid of the region
    clearance_mm: float  # how far the aim may be off
    margin_mm: float  # of the tower with the piece at the aim; off a column's level top, an estimate
    region: Floats  # (k, 2): where the piece's centre of mass may be; empty if nowhere


class _Seat(NamedTuple):
    region: Floats
    steadiness_mm: float  # the clearance, or the piece's own margin on that slope if it is less
    yaw_deg: float | None = None


_NO_SEAT = _Seat(np.empty((0, 2)), NOWHERE_MM)


def safe_region(tower: Tower, piece: Piece, pose: int = 0, yaw_deg: float | None = None) -> Floats:
    """The polygon over which the centre of mass of `piece`, lying on the top piece, keeps the balance.

    On a top that is not level it is that of the best seat for the pose, at that turn or else the best.
    """
    if tower.top is None:
        return _TABLE_MM.copy()
    if tower.column is not None and _has_level_top(tower):
        region = _balancing(tower, piece.mass_g, tower.column.deck)
        return _under_toes(region, tower.column.deck, piece.shape.poses[pose], yaw_deg)
    return _best_seat(tower, piece, pose, yaw_deg).region.copy()


def outlook(tower: Tower, piece: Piece, pose: int = 0, yaw_deg: float = 0.0) -> Outlook:
    """The best aim for the next piece, and how safe it is.

    Args:
        tower: The tower so far.
        piece: The next piece.
        pose: The number of its resting pose.
        yaw_deg: Its turn about the vertical.

    Returns:
        The safe `region`, the best `aim_mm`, the `clearance_mm` round it, and the tower's `margin_mm` then.

    Example:
        >>> from splash_sim import Placement, Tower, load_pieces, outlook, stacked
        >>> pieces = load_pieces()
        >>> tower = stacked(Tower(), Placement(pieces.piece("small_cube")))
        >>> outlook(tower, pieces.piece("plate")).clearance_mm
        3.5
    """
    seat = None if tower.top is None or _has_level_top(tower) else _best_seat(tower, piece, pose, yaw_deg)
    region = safe_region(tower, piece, pose, yaw_deg) if seat is None else seat.region.copy()
    area, x, y = area_and_centre(region, len(region))
    if tower.top is not None and area <= 0:
        x, y = tower.top.centre_mm[:2].tolist()
        return Outlook((x, y), NOWHERE_MM, NOWHERE_MM, region[:0])
    margin = clearance = nearest_edge(region, len(region), x, y)[0]
    profile = profile_of(piece.shape, piece.shape.poses[pose])
    if not len(profile.feet.points):
        margin = 0.0  # it rolls
    elif seat is not None:
        margin = seat.steadiness_mm
    elif tower.column is not None:
        column = tower.column.extended(piece, profile, x, y, math.radians(yaw_deg))
        if column is None:
            return Outlook((x, y), NOWHERE_MM, NOWHERE_MM, region[:0])
        margin = survey(*column.arrays, 0.0, 0.0)[0]
        if margin < 0:
            clearance = margin
    return Outlook((x, y), clearance, margin, region)


def seat_yaw_deg(tower: Tower, piece: Piece, pose: int = 0) -> float | None:
    """The turn that the piece needs for its best seat, as across a hollow. None if any will do."""
    return (
        None if tower.top is None or _has_level_top(tower) else _best_seat(tower, piece, pose, None).yaw_deg
    )


def _has_level_top(tower: Tower) -> bool:
    return tower.column is not None and len(tower.column.deck) > 0


@lru_cache(maxsize=256)
def _best_seat(tower: Tower, piece: Piece, pose: int, yaw_deg: float | None) -> _Seat:
    assert tower.top is not None
    friction = math.sqrt(piece.friction * tower.top.piece.friction)
    seats = [_seat_on(deck, tower, piece, pose, yaw_deg) for deck in decks_of(tower.top, friction)]
    # A face or a crown is all that a convex piece offers to one that has no legs.
    if len(tower.top.piece.shape.parts) > 1 or len(toes_of(piece.shape.poses[pose])):
        seats += _scanned_seats(tower, piece, pose, yaw_deg, friction)
    seats = [seat for seat in seats if seat.steadiness_mm > 0]
    return max(seats, key=lambda seat: round(seat.steadiness_mm, 6), default=_NO_SEAT)


def _seat_on(deck: Deck, tower: Tower, piece: Piece, number: int, yaw_deg: float | None) -> _Seat:
    pose, region = piece.shape.poses[number], deck.shadow
    height, lean = pose.centre_height_mm, math.acos(min(float(deck.normal[2]), 1.0))
    if not pose.feet and (deck.rolling is not None or lean > CREEP_RAD):
        return _NO_SEAT
    if deck.rolling is not None:
        # Set down beside the crown, a piece rolls further out before it stops, and a tall one never stops.
        radii = np.square(deck.rolling).sum(axis=1)
        if height >= radii.min():
            return _NO_SEAT
        ways = deck.rolling[:, :2]
        region = region - (region - deck.crown) @ ways.T * (height / radii**2) @ ways
    region = _under_toes(region, deck.shadow, pose, yaw_deg)
    # In turning to a slope, its centre of mass moves downhill.
    region = _balancing(tower, piece.mass_g, region) - height * deck.normal[:2]
    tipping = height * math.tan(math.radians(pose.tipping_deg) - lean) if pose.feet else math.inf
    return _Seat(region, min(_clearance(region), tipping))


def _scanned_seats(
    tower: Tower, piece: Piece, pose: int, yaw_deg: float | None, friction: float
) -> list[_Seat]:
    """Along the top piece and then across it: at that turn, or else lined up with it and square to it."""
    top, resting = tower.top, piece.shape.poses[pose]
    assert top is not None
    if len(bearable := _balancing(tower, piece.mass_g, top.shadow)) < 3:
        return []
    heading, grip, seats = _heading_deg(top.shadow), friction * bool(resting.feet), []
    ways, lined_up = yaw_matrix(math.radians(heading))[:2, :2].T, heading - _heading_deg(resting.outline)
    for yaw in (lined_up, lined_up + 90) if yaw_deg is None else (yaw_deg,):
        held, middle, halves = held_at(Placement(piece, pose, yaw_deg=yaw), 0.0), top.centre_mm[:2], []
        for way in ways:
            if (span := seated_span(top, held, middle, way, bearable, grip)) is None:
                break
            middle = middle + sum(span) / 2 * way
            halves.append((span[1] - span[0]) / 2)
        else:
            seats.append(_Seat(middle + _SQUARE * halves @ ways, min(halves), yaw))
    return seats


def _heading_deg(outline: Floats) -> float:
    """Of the edge along which a polygon is longest."""
    ways = polygons.edge_directions(outline)
    x, y = ways[np.ptp(outline @ ways.T, axis=0).round(6).argmax()]
    return math.degrees(math.atan2(y, x))


class _Sole(NamedTuple):
    outline: Floats
    heading_deg: float  # of its greatest length


@lru_cache(maxsize=1024)
def sole_of(pose: RestingPose) -> _Sole | None:
    """What it stands on. None if that is mostly gaps, as between legs, which would miss a bridge's ends."""
    outline = polygons.hull(np.vstack(pose.feet))
    if sum(map(polygons.area, pose.feet)) < SOLID_SOLE_SHARE * polygons.area(outline):
        return None
    return _Sole(outline, _heading_deg(outline))


def _under_toes(region: Floats, deck: Floats, pose: RestingPose, yaw_deg: float | None) -> Floats:
    """The part of `region` from which a piece on legs has every foot on the deck."""
    for toe in toes_of(pose):
        region = common_part(region, deck - yaw_matrix(math.radians(yaw_deg or 0.0))[:2, :2] @ toe)
    return region


def _clearance(region: Floats) -> float:
    area, x, y = area_and_centre(region, len(region))
    return nearest_edge(region, len(region), x, y)[0] if area > 0 else NOWHERE_MM


def _balancing(tower: Tower, mass_g: float, region: Floats) -> Floats:
    """The part of `region` over which the top piece can bear that mass."""
    assert tower.top is not None
    return prove(tower).bearable(tower.top, mass_g, region)
