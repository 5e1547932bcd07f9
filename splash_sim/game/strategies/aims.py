"""Placements worth considering: the safest, ones that lean the tower, and ones that fell it."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from splash_sim.aiming.glance import Glance, glance
from splash_sim.aiming.risk import is_plain, quick_risk
from splash_sim.aiming.safe_region import Outlook, middle_of, outlook
from splash_sim.aiming.sites import best_sites
from splash_sim.game.footprints import footings, heading_deg, pose_index, steadiest, top_heading_deg
from splash_sim.game.legality import is_legal_aim
from splash_sim.hands.hand import Hand
from splash_sim.physics.model.placement import Placement
from splash_sim.physics.model.tower import Body, Tower
from splash_sim.physics.statics.bases import base_of
from splash_sim.pieces.piece import Piece

LOOK_TRIES = 6  # of a place that a built-in player weighs
_STRIKERS = _FRAIL_STANCES = 3
_COMPASS = [(math.cos(turn * math.pi / 4), math.sin(turn * math.pi / 4)) for turn in (2, 6, 0, 4, 1, 3, 5, 7)]


class Aim(NamedTuple):
    placement: Placement
    outlook: Outlook


def distinct(pieces: Iterable[Piece], *, by_colour: bool = False) -> list[Piece]:
    """The first piece of each kind, or of each kind and colour."""
    firsts: dict[tuple[str, str], Piece] = {}
    for piece in pieces:
        firsts.setdefault((piece.name, piece.colour if by_colour else ""), piece)
    return list(firsts.values())


def stances(pieces: Iterable[Piece]) -> Iterator[tuple[Piece, int]]:
    """Each piece in each playable pose in which it does not roll, if it has one."""
    for piece in pieces:
        for pose in [pose for pose in piece.playable if piece.shape.poses[pose].feet] or piece.playable[:1]:
            yield piece, pose


def strikers(pieces: Iterable[Piece]) -> list[Piece]:
    """The few kinds that would tip hardest over an edge."""
    return sorted(distinct(pieces), key=lambda p: -p.mass_g * max(steadiest(p).foot_mm))[:_STRIKERS]


def frail_stances(pieces: Iterable[Piece]) -> list[tuple[Piece, int]]:
    """The few pieces and poses that tip most easily, and that can be built on."""
    found = [
        (piece, pose)
        for piece, pose in stances(distinct(pieces))
        if piece.shape.poses[pose].feet and piece.shape.poses[pose].tops
    ]
    return sorted(found, key=lambda one: one[0].shape.poses[one[1]].tipping_deg)[:_FRAIL_STANCES]


def best_aim(tower: Tower, piece: Piece, pose: int, hand: Hand, anywhere: bool = False) -> Aim:
    """The middle of the safe region, with the piece turned as it fits the top one best.

    With `anywhere`, it is that of the roomiest of all the safe regions.
    """
    if anywhere and (aims := aims_anywhere(tower, piece, pose, 1)):
        return aims[0]
    yaw = _lined_up_deg(tower, piece, pose)
    if not is_plain(tower, Placement(piece, pose)) and (seen := at_a_glance(tower, piece, pose, hand)):
        yaw = seen.placement.yaw_deg
    found = outlook(tower, piece, pose, yaw)
    return Aim(Placement(piece, pose, *found.aim_mm, yaw), found)


def _lined_up_deg(tower: Tower, piece: Piece, pose: int) -> float:
    return top_heading_deg(tower) - footings(piece.shape)[pose].heading_deg


def at_a_glance(tower: Tower, piece: Piece, pose: int, hand: Hand) -> Glance | None:
    """The best fit on the top piece, by the table alone. None if it has none."""
    if tower.top is None:
        return None
    return glance(tower, pose_index(tower.top), piece, pose, hand)


def prospect(tower: Tower, piece: Piece, pose: int, hand: Hand, anywhere: bool = False) -> Glance:
    """An aim and its rough risk, found without setting the piece down on this tower."""
    level = Placement(piece, pose)
    if tower.top is None or anywhere or is_plain(tower, level):
        aim = (
            over_top(tower, best_aim(tower, piece, pose, hand, anywhere).placement, anywhere)
            if anywhere
            else middle_of(tower, piece, pose, _lined_up_deg(tower, piece, pose))
        )
        return Glance(aim, quick_risk(tower, aim, hand, anywhere, tries=LOOK_TRIES))
    return at_a_glance(tower, piece, pose, hand) or Glance(_over(tower.top, level), 1.0)


def _over(body: Body, placement: Placement) -> Placement:
    x, y, _ = body.centre_mm.tolist()
    return replace(placement, x_mm=x, y_mm=y)


@lru_cache(maxsize=64)
def aims_anywhere(tower: Tower, piece: Piece, pose: int, count: int) -> list[Aim]:
    """The middles of the roomiest safe regions, lined up with the lowest piece or laid across a gap."""
    if not tower.bodies:
        return []
    footing = footings(piece.shape)[pose]
    lined_up = heading_deg(tower.bodies[0]) - footing.heading_deg
    aims = []
    for site in best_sites(tower, piece, pose, lined_up, count):
        margin = min(site.clearance_mm, *footing.foot_mm)
        seen = Outlook(site.aim_mm, site.clearance_mm, margin, np.array(site.region.exterior.coords[:-1]))
        aims.append(Aim(Placement(piece, pose, *site.aim_mm, site.yaw_deg), seen))
    return aims


def leans(tower: Tower, aim: Aim, shares: Iterable[float], anywhere: bool = False) -> list[Placement]:
    """Legal placements moved those shares of the way to the safe region's nearest and furthest side."""
    region = np.asarray(aim.outlook.region)
    if tower.top is None or len(region) < 3:
        return []
    centre = aim.placement
    sides = ((region + np.roll(region, 1, axis=0)) / 2 - (centre.x_mm, centre.y_mm)).tolist()
    sides.sort(key=lambda side: round(math.hypot(*side), 6))
    moved = [
        replace(centre, x_mm=centre.x_mm + share * x, y_mm=centre.y_mm + share * y)
        for share in shares
        for x, y in (sides[0], sides[-1])
    ]
    return [placement for placement in moved if is_legal_aim(tower, placement, anywhere)]


def wrecking(
    tower: Tower, placement: Placement, hand: Hand, *, topple: bool = False, anywhere: bool = False
) -> Placement:
    """The legal aim likeliest to collapse. With `topple`, the piece stays on to bring others down."""
    if tower.top is None:
        return placement
    inset = hand.spread_mm(tower.height_mm) if topple else None
    around = _round_the_edge(tower, tower.top, placement, inset, anywhere)
    if anywhere and not topple and (base := base_of(tower)) is not None:
        # Off the base a piece must reach the table, which is a fall under any rule.
        around = chain(_round_the_edge(tower, base, placement, None, anywhere), around)
    worst, worst_risk = over_top(tower, placement, anywhere), -1.0
    for candidate in around:
        if (risk := quick_risk(tower, candidate, hand, anywhere, tries=LOOK_TRIES)) > worst_risk:
            worst, worst_risk = candidate, risk
        if worst_risk > 0.999:
            break
    return worst


def overhanging(
    tower: Tower, piece: Piece, pose: int, overhang: float, turn_deg: float = 0.0, side: int = 1
) -> Placement:
    """`piece` across the top piece, with its centre past that one's long edge by a share of its half length.

    As it tips off, it pushes the tower the other way. A turn of 45 degrees leads with a corner.
    `side` is 1 or -1.
    """
    assert tower.top is not None
    under, footing = footings(tower.top.piece.shape)[pose_index(tower.top)], footings(piece.shape)[pose]
    heading = top_heading_deg(tower) + (90 if under.top_mm[1] <= under.top_mm[0] else 0)
    reach = side * (min(under.top_mm) + overhang * max(footing.foot_mm))
    x, y, _ = tower.top.centre_mm.tolist()
    x, y = x + reach * math.cos(math.radians(heading)), y + reach * math.sin(math.radians(heading))
    yaw = heading + turn_deg - footing.heading_deg + 90 * (footing.foot_mm[1] > footing.foot_mm[0])
    return Placement(piece=piece, pose=pose, x_mm=x, y_mm=y, yaw_deg=yaw)


def over_top(tower: Tower, placement: Placement, anywhere: bool = False) -> Placement:
    """`placement` if it is legal, or else the same over the middle of the top piece."""
    if tower.top is None or is_legal_aim(tower, placement, anywhere):
        return placement
    return _over(tower.top, placement)


def _round_the_edge(
    tower: Tower, top: Body, start: Placement, inset_mm: float | None, anywhere: bool
) -> Iterator[Placement]:
    """In eight directions, the furthest legal aim, or the aim `inset_mm` inside the edge of `top`."""
    heading = math.radians(heading_deg(top))
    cos, sin = math.cos(heading), math.sin(heading)
    middle_x, middle_y, _ = top.position
    corners = top.corners[:, :2] - (middle_x, middle_y)
    overhang = float(np.hypot(*start.piece.shape.poses[start.pose].outline.T).max())
    for along, across in _COMPASS if inset_mm is None else _COMPASS[:4]:
        x, y = along * cos - across * sin, along * sin + across * cos
        edge = float((corners @ (x, y)).max())
        beyond = [overhang * share for share in (0.6, 0.4, 0.25, 0.1, 0)] if inset_mm is None else [-inset_mm]
        for reach in (max(edge + extra, 0.0) for extra in beyond):
            candidate = replace(start, x_mm=middle_x + reach * x, y_mm=middle_y + reach * y)
            if is_legal_aim(tower, candidate, anywhere):
                yield candidate
                break
