"""Where the next piece may safely go."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from splash_sim.geometry import polygons
from splash_sim.geometry.arrays import Floats
from splash_sim.geometry.clipping import area_and_centre, buffers, clip, nearest_edge
from splash_sim.physics.model.body import Body
from splash_sim.physics.model.column import profile_of
from splash_sim.physics.model.tower import Tower
from splash_sim.physics.statics.column import cut_to_balance, survey
from splash_sim.physics.statics.programme import Equilibrium, Pushes
from splash_sim.physics.tolerances import SAME_HEIGHT_MM
from splash_sim.pieces.piece import Piece

NOWHERE_MM = -1.0  # the clearance and margin where no aim is known to be safe
_TABLE_MM: Floats = 100.0 * np.array([[1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0], [1.0, -1.0]])


class Outlook(NamedTuple):
    aim_mm: tuple[float, float]  # the centroid of the region
    clearance_mm: float  # how far the aim may be off
    margin_mm: float  # of the tower with the piece at the aim; off a column, the clearance stands in for it
    region: Floats  # (k, 2): where the piece's centre of mass may be; empty if nowhere


def safe_region(tower: Tower, piece: Piece) -> Floats:
    """The polygon over which the centre of mass of `piece`, lying on the top piece, keeps the balance."""
    if tower.top is None:
        return _TABLE_MM.copy()
    if (column := tower.column) is None:
        return _region_by_programme(tower, piece.mass_g, piece.friction)
    deck, work = column.deck if len(column.deck) else _slope(tower.top, piece.friction), buffers(2)
    work[0, : len(deck)] = deck
    return work[0, : cut_to_balance(*column.arrays, piece.mass_g, work[0], len(deck), work[1])]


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
    region = safe_region(tower, piece)
    area, x, y = area_and_centre(region, len(region))
    if tower.top is not None and area <= 0:
        x, y = tower.top.centre_mm[:2].tolist()
        return Outlook((x, y), NOWHERE_MM, NOWHERE_MM, region[:0])
    margin = clearance = nearest_edge(region, len(region), x, y)[0]
    profile = profile_of(piece.shape.poses[pose])
    if not len(profile.feet.points):
        margin = 0.0  # it rolls
    elif tower.column is not None and len(tower.column.deck):
        column = tower.column.extended(piece, profile, x, y, math.radians(yaw_deg))
        if column is None:
            return Outlook((x, y), NOWHERE_MM, NOWHERE_MM, region[:0])
        margin = survey(*column.arrays, 0.0, 0.0)[0]
        if margin < 0:
            clearance = margin
    return Outlook((x, y), clearance, margin, region)


def _slope(top: Body, friction: float) -> Floats:
    """The shadow of the highest face that is gentle enough to hold a piece."""
    least_up = math.cos(math.atan(math.sqrt(friction * top.piece.friction)))
    faces = [
        part.vertices[face]
        for part in top.parts
        for face, normal in zip(part.faces, part.normals, strict=True)
        if normal[2] > least_up
    ]
    if top.rolls or not faces:
        return np.empty((0, 2))
    highest = max(face[:, 2].max() for face in faces)
    return polygons.hull(
        np.vstack([face[:, :2] for face in faces if face[:, 2].max() > highest - SAME_HEIGHT_MM])
    )


@lru_cache(maxsize=64)
def _region_by_programme(tower: Tower, mass_g: float, friction: float) -> Floats:
    top = tower.top
    if top is None or not len(deck := _slope(top, friction)):
        return np.empty((0, 2))
    added = np.array([mass_g * (body is top) for body in tower.bodies])
    shifts = Equilibrium(tower, Pushes.SURE, added).shifts()
    if len(shifts) < 3:
        return np.empty((0, 2))
    work = buffers(2)
    work[0, : len(deck)] = deck
    return work[0, : clip(work[0], len(deck), shifts, 1.0, top.centre_mm[0], top.centre_mm[1], work[1])]
