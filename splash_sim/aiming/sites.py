"""Where a piece that may rest on any pieces can safely go: beside the top, on a ledge, or across a gap.

Every level top face is a place. Its region is where the piece's centre keeps the tower's balance, less where
its outline would first meet something higher. Two faces at one height add a region across the gap, where the
centre lies between the parts of them that its foot covers. The aim is the point of a region that is farthest
from its edge.

Uneven places are looked for on the top piece alone, and bridges only between two faces of equal height. The
judge has no such limits.
"""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

import numpy as np
import shapely
from shapely import Polygon
from shapely.geometry.base import BaseGeometry

from splash_sim.aiming.safe_region import safe_region
from splash_sim.aiming.scan import heading_of
from splash_sim.geometry import polygons
from splash_sim.geometry.arrays import Floats
from splash_sim.geometry.rotations import yaw_matrix
from splash_sim.physics.model.body import Body
from splash_sim.physics.model.column import level_profile
from splash_sim.physics.model.placement import Placement, stacked
from splash_sim.physics.model.tower import Tower
from splash_sim.physics.statics.bases import base_of, parts_of
from splash_sim.physics.statics.proof import prove
from splash_sim.physics.tolerances import AIM_MM, LEVEL_MM, ROUNDING_MM
from splash_sim.pieces.piece import Piece
from splash_sim.pieces.shapes.shape import RestingPose

_BRIDGE_SHARES = (1.0, 0.8, 0.6, 0.4, 0.2)  # a bridge's region is shrunk by each until its corners hold


class Site(NamedTuple):
    """A safe region, and the point of it that is farthest from its edge."""

    region: Polygon
    aim_mm: tuple[float, float]
    clearance_mm: float
    yaw_deg: float


class _Deck(NamedTuple):
    body: Body
    face: Polygon
    height_mm: float


class _Sole(NamedTuple):
    outline: Floats
    heading_deg: float  # of its greatest length


@lru_cache(maxsize=1024)
def sole_of(pose: RestingPose) -> _Sole | None:
    """What it stands on. None if that is mostly gaps, as between legs, which would miss a bridge's ends."""
    outline = polygons.hull(np.vstack(pose.feet))
    if sum(map(polygons.area, pose.feet)) < polygons.area(outline) / 2:
        return None
    return _Sole(outline, heading_of(outline))


def safe_regions(tower: Tower, placement: Placement, within_mm: float = math.inf) -> list[Polygon]:
    """Where the centre of mass of the piece, in that pose and at that yaw, keeps the balance.

    The regions need not be convex, and may have holes. Those farther than `within_mm` from the aim may be
    left out.
    """
    aim = shapely.Point(placement.x_mm, placement.y_mm)
    found = [
        region
        for free, decks in _free_places(tower, placement.resting_pose, placement.yaw_deg)
        if free.distance(aim) <= within_mm
        for region in _balanced(tower, placement, free, decks)
    ]
    return _pieces_of(shapely.union_all([*found, *_uneven_top(tower, placement)]))


def best_sites(tower: Tower, piece: Piece, pose: int, yaw_deg: float, count: int = 1) -> list[Site]:
    """The `count` regions with the most clearance the best first: at that yaw, or laid across a gap."""
    sites: list[Site] = []
    across = _bridging_yaw_deg(tower, piece.shape.poses[pose])

    def offer(regions: Sequence[Polygon], placement: Placement) -> None:
        for region in regions:
            if could_count(region) and (site := _site(tower, region, placement)):
                sites[:] = sorted([*sites, site], key=lambda one: -round(one.clearance_mm, 6))[:count]

    def could_count(region: Polygon) -> bool:
        left, low, right, high = region.bounds
        most = min(math.sqrt(region.area / math.pi), (right - left) / 2, (high - low) / 2)
        return len(sites) < count or most > sites[-1].clearance_mm + AIM_MM

    for yaw in dict.fromkeys([yaw_deg, yaw_deg if across is None else across]):
        placement = Placement(piece, pose, yaw_deg=yaw)
        places = sorted(_free_places(tower, placement.resting_pose, yaw), key=lambda place: -place[0].area)
        for free, decks in places:
            if (len(decks) > 1 or yaw == yaw_deg) and could_count(free):
                offer(_balanced(tower, placement, free, decks), placement)
    first = Placement(piece, pose, yaw_deg=yaw_deg)
    offer(_uneven_top(tower, first), first)
    return sites


def _bridging_yaw_deg(tower: Tower, pose: RestingPose) -> float | None:
    """The yaw that lays the piece along the narrowest gap that it could span. None if there is none."""
    if not pose.feet or (sole := sole_of(pose)) is None:
        return None
    if not (gaps := [line for _, _, line in _gaps(tower, pose)]):
        return None
    (x, y), (other_x, other_y) = min(gaps, key=lambda line: round(math.dist(*line), 6))
    return math.degrees(math.atan2(other_y - y, other_x - x)) - sole.heading_deg


def _site(tower: Tower, region: Polygon, placement: Placement) -> Site | None:
    radius = shapely.maximum_inscribed_circle(region, AIM_MM)
    (x, y), clearance = radius.coords[0], radius.length
    # Along a strip any point is as clear as the middle, but the middle is the one to aim at.
    middle = region.centroid
    if region.contains(middle) and (own := region.boundary.distance(middle)) >= clearance - AIM_MM:
        x, y, clearance = middle.x, middle.y, own
    # A piece on legs may straddle what its centre is over.
    if (
        len(placement.resting_pose.feet) > 1
        and not prove(
            stacked(tower, Placement(placement.piece, placement.pose, x, y, placement.yaw_deg))
        ).stands
    ):
        return None
    return Site(region, (x, y), clearance, placement.yaw_deg)


def _uneven_top(tower: Tower, placement: Placement) -> list[Polygon]:
    """Slopes, hollows and crowns are looked for on the top piece alone."""
    if tower.top is None or _deck_of(tower.top) is not None:
        return []
    part = next(part for part in parts_of(tower) if tower.top in part.bodies)
    region = safe_region(part, placement.piece, placement.pose, placement.yaw_deg)
    return _pieces_of(_polygon(region))


@lru_cache(maxsize=64)
def _free_places(tower: Tower, pose: RestingPose, yaw_deg: float) -> list[tuple[Polygon, tuple[_Deck, ...]]]:
    """Where the piece would come down on one deck, or across two, clear of everything higher."""
    spans: list[tuple[BaseGeometry, tuple[_Deck, ...]]] = [(deck.face, (deck,)) for deck in _decks(tower)]
    if pose.feet and (sole := sole_of(pose)) is not None:
        foot = _turned(sole.outline, yaw_deg)
        for one, other, _ in _gaps(tower, pose):
            reaches = [_swept(shapely.get_coordinates(deck.face), foot) for deck in (one, other)]
            between = shapely.union(one.face, other.face).convex_hull
            spans.append((shapely.intersection_all([between, *reaches]), (one, other)))
    heights = np.array([body.bounds[1, 2] for body in tower.bodies])
    blocked = np.array([_swept_body(body, pose, yaw_deg) for body in tower.bodies])
    places = []
    for span, decks in spans:
        higher = blocked[heights > decks[0].height_mm + LEVEL_MM]
        free = span.difference(shapely.union_all(higher[shapely.intersects(higher, span)]))
        places += [(piece, decks) for piece in _pieces_of(free)]
    return places


def _balanced(tower: Tower, placement: Placement, free: Polygon, decks: tuple[_Deck, ...]) -> list[Polygon]:
    bearing = [_bearing(tower, deck, placement.piece.mass_g) for deck in decks]
    if len(decks) == 1:
        return _pieces_of(free.intersection(bearing[0]))
    sole = sole_of(placement.resting_pose)
    assert sole is not None
    foot = _turned(sole.outline, placement.yaw_deg)

    def holds(centre: Floats) -> bool:
        # Each pier could bear the whole piece there, so any sharing of it between them balances too.
        borne = shapely.intersection(Polygon(foot + centre), bearing)
        return bool(shapely.union_all(borne).convex_hull.distance(shapely.Point(centre)) <= LEVEL_MM)

    if any(part.is_empty for part in bearing):
        return []
    reaches = [_swept(shapely.get_coordinates(part), foot) for part in bearing]
    whole = shapely.intersection_all([shapely.union_all(bearing).convex_hull, *reaches])
    if whole.area <= ROUNDING_MM:
        return []
    corners, middle = shapely.get_coordinates(whole)[:-1], shapely.get_coordinates(whole.centroid)
    for share in _BRIDGE_SHARES:
        if all(map(holds, shrunk := middle + share * (corners - middle))):
            return _pieces_of(free.intersection(Polygon(shrunk)))
    return []


def _bearing(tower: Tower, deck: _Deck, mass_g: float) -> BaseGeometry:
    """The part of a deck that could bear that mass."""
    if deck.body is base_of(tower):
        return deck.face
    return _polygon(
        prove(tower).bearable(deck.body, mass_g, polygons.hull(shapely.get_coordinates(deck.face)))
    )


def _decks(tower: Tower) -> list[_Deck]:
    return [deck for body in tower.bodies if (deck := _deck_of(body)) is not None]


@lru_cache(maxsize=512)
def _deck_of(body: Body) -> _Deck | None:
    if not len(face := level_profile(body).deck):
        return None
    return _Deck(body, _polygon(face + body.centre_mm[:2]), float(body.bounds[1, 2]))


def _gaps(tower: Tower, pose: RestingPose) -> Iterator[tuple[_Deck, _Deck, Floats]]:
    """Pairs of decks at one height that the piece could reach across, and the line between their middles."""
    length = 2 * float(np.hypot(*np.vstack(pose.feet).T).max())
    for one, other in combinations(_decks(tower), 2):
        if abs(one.height_mm - other.height_mm) <= LEVEL_MM and one.face.distance(other.face) < length:
            yield one, other, shapely.get_coordinates([one.face.centroid, other.face.centroid])


@lru_cache(maxsize=2048)
def _swept_body(body: Body, pose: RestingPose, yaw_deg: float) -> Polygon:
    return _swept(polygons.hull(body.corners[:, :2]), _turned(pose.outline, yaw_deg))


def _swept(obstacle: Floats, outline: Floats) -> Polygon:
    """Where the centre of `outline` is when it overlaps `obstacle`."""
    return _polygon((obstacle[:, None] - outline).reshape(-1, 2))


def _turned(points: Floats, yaw_deg: float) -> Floats:
    return points @ yaw_matrix(math.radians(yaw_deg))[:2, :2].T


def _polygon(corners: Floats) -> Polygon:
    """The hull of the points. It is empty if they enclose nothing."""
    ring = shapely.convex_hull(shapely.linestrings(corners)) if len(corners) > 2 else None
    return ring if isinstance(ring, Polygon) else Polygon()


def _pieces_of(shape: BaseGeometry) -> list[Polygon]:
    return [
        part for part in shapely.get_parts(shape) if isinstance(part, Polygon) and part.area > ROUNDING_MM
    ]
