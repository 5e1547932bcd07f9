"""Where the next piece may safely go."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from splash_sim.geometry import polygons
from splash_sim.geometry.arrays import Floats
from splash_sim.geometry.clipping import area_and_centre, buffers, common_part, nearest_edge
from splash_sim.geometry.rotations import yaw_matrix
from splash_sim.physics.model.body import Body
from splash_sim.physics.model.column import profile_of, toes_of
from splash_sim.physics.model.decks import Deck, decks_of, hollows_of
from splash_sim.physics.model.placement import Placement, set_down
from splash_sim.physics.model.seating import find_seat
from splash_sim.physics.model.tower import Tower
from splash_sim.physics.statics.analysis import stands, trusted_balances
from splash_sim.physics.statics.chain import chain_of
from splash_sim.physics.statics.column import cut_to_balance, survey
from splash_sim.physics.tolerances import (
    LEVEL_RAD,
    MOST_HOLLOWS,
    NEAR_MM,
    REACH_MM,
    SEATING_RAD,
    SOLID_SOLE_SHARE,
)
from splash_sim.pieces.piece import Piece
from splash_sim.pieces.shapes.shape import RestingPose

NOWHERE_MM = -1.0  # the clearance and margin where no aim is known to be safe
_WIDE_MM = 1e4
_TABLE_MM: Floats = 100.0 * np.array([[1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0], [1.0, -1.0]])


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
    best = max(seats, key=lambda seat: round(seat.steadiness_mm, 6), default=_NO_SEAT)
    return best if best.steadiness_mm > 0 else _seat_in_hollow(tower, piece, pose, yaw_deg or 0.0, friction)


def _seat_on(deck: Deck, tower: Tower, piece: Piece, number: int, yaw_deg: float | None) -> _Seat:
    pose, region, needed = piece.shape.poses[number], deck.shadow, None
    height, lean = pose.centre_height_mm, math.acos(min(float(deck.normal[2]), 1.0))
    if not pose.feet and (deck.gap is not None or deck.rolling is not None or lean > LEVEL_RAD):
        return _NO_SEAT
    if deck.rolling is not None:
        # Set down beside the crown, a piece rolls further out before it stops, and a tall one never stops.
        radii = np.square(deck.rolling).sum(axis=1)
        if height >= radii.min():
            return _NO_SEAT
        ways = deck.rolling[:, :2]
        region = region - (region - deck.crown) @ ways.T * (height / radii**2) @ ways
    if deck.gap is None:
        region = _under_toes(region, deck.shadow, pose, yaw_deg)
    else:
        foot = sole_of(pose)
        (dx, dy), length = deck.gap[1] - deck.gap[0], math.dist(*deck.gap)
        if foot is None:
            return _NO_SEAT
        needed = math.degrees(math.atan2(dy, dx)) - foot.heading_deg
        along = np.array([dx, dy]) / length
        reach = foot.outline @ (
            along @ yaw_matrix(math.radians(needed if yaw_deg is None else yaw_deg))[:2, :2]
        )
        low, high = length - reach.max(), -reach.min()
        if low >= high:
            return _NO_SEAT
        strip = np.array([[low, -_WIDE_MM], [high, -_WIDE_MM], [high, _WIDE_MM], [low, _WIDE_MM]])
        region = common_part(region, deck.gap[0] + strip @ np.array([along, (-along[1], along[0])]))
    # In turning to a slope, its centre of mass moves downhill.
    region = _balancing(tower, piece.mass_g, region) - height * deck.normal[:2]
    tipping = height * math.tan(math.radians(pose.tipping_deg) - lean) if pose.feet else math.inf
    return _Seat(region, min(_clearance(region), tipping), needed)


@lru_cache(maxsize=256)
def _seat_in_hollow(tower: Tower, piece: Piece, pose: int, yaw_deg: float, friction: float) -> _Seat:
    """Whether a piece fits cannot be told from a shadow, so it is set down there."""
    assert tower.top is not None
    for shadow in hollows_of(tower.top, friction)[:MOST_HOLLOWS]:
        if _clearance(_balancing(tower, piece.mass_g, shadow)) <= 0:
            continue  # the tower could not bear it there
        _, x, y = area_and_centre(shadow, len(shadow))
        seat = find_seat(set_down(tower, Placement(piece, pose, x, y, yaw_deg)), tower.bodies, SEATING_RAD)
        if seat is None or seat.body.bounds[0, 2] <= REACH_MM:
            continue
        if stands(taller := tower.with_bodies((*tower.bodies, seat.body))):
            feet = np.vstack(
                [contact.points[:, :2] for contact in taller.contacts if contact.upper == len(tower)]
            )
            # Two lines or points of contact may enclose nothing, and a hollow takes in what lands near.
            around = (feet[:, None] + _TABLE_MM * NEAR_MM / _TABLE_MM.max()).reshape(-1, 2)
            region = _balancing(tower, piece.mass_g, common_part(shadow, polygons.hull(around)))
            if (clearance := _clearance(region)) > 0:
                return _Seat(region, clearance, yaw_deg)
    return _NO_SEAT


class _Sole(NamedTuple):
    outline: Floats
    heading_deg: float  # of its greatest length


@lru_cache(maxsize=1024)
def sole_of(pose: RestingPose) -> _Sole | None:
    """What it stands on. None if that is mostly gaps, as between legs, which would miss a bridge's ends."""
    outline = polygons.hull(np.vstack(pose.feet))
    if sum(map(polygons.area, pose.feet)) < SOLID_SOLE_SHARE * polygons.area(outline):
        return None
    ways = polygons.edge_directions(outline)
    x, y = ways[np.ptp(outline @ ways.T, axis=0).round(6).argmax()]
    return _Sole(outline, math.degrees(math.atan2(y, x)))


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
    if len(region) < 3:
        return region[:0]
    if (column := tower.column) is not None:
        arrays = column.arrays
    elif (chain := chain_of(tower)) and chain.is_whole and tower.bodies[chain.order[-1]] is tower.top:
        arrays = chain.arrays
    else:
        assert tower.top is not None
        return bearable_part(tower, tower.top, mass_g, region)
    work = buffers(2)
    work[0, : len(region)] = region
    return work[0, : cut_to_balance(*arrays, mass_g, work[0], len(region), work[1])]


def bearable_part(tower: Tower, bearer: Body, mass_g: float, region: Floats) -> Floats:
    """The part of `region` over which `bearer` can take that mass."""
    for balance in trusted_balances(tower):
        if len(found := balance.places_for(tower.bodies.index(bearer), mass_g, region)) > 2:
            break
    return found
