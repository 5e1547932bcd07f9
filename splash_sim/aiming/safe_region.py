"""Where the next piece may safely go."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from splash_sim.aiming.scan import runs_along, ways_of
from splash_sim.geometry.arrays import Floats
from splash_sim.geometry.clipping import area_and_centre, common_part, nearest_edge
from splash_sim.geometry.polygons import SQUARE
from splash_sim.geometry.rotations import yaw_matrix
from splash_sim.physics.model.column import toes_of
from splash_sim.physics.model.perching import set_down
from splash_sim.physics.model.placement import Placement, on_column
from splash_sim.physics.model.tower import Tower
from splash_sim.physics.statics.proof import prove
from splash_sim.pieces.piece import Piece

_STEPS, _HALVINGS = 12, 3  # of a scan: the edges of a region are then found to a hundredth of the top piece
NOWHERE_MM = -1.0  # the clearance and margin where no aim is known to be safe
_TABLE_MM: Floats = 100.0 * SQUARE


class Outlook(NamedTuple):
    aim_mm: tuple[float, float]  # the centroid of the region
    clearance_mm: float  # how far the aim may be off
    margin_mm: float  # of the tower with the piece at the aim
    region: Floats  # (k, 2): where the piece's centre of mass may be; empty if nowhere


def safe_region(tower: Tower, piece: Piece, pose: int = 0, yaw_deg: float = 0.0) -> Floats:
    """The polygon over which the centre of mass of `piece`, set down on the top piece, keeps the balance."""
    if tower.top is None:
        return _TABLE_MM.copy()
    region = _on_level_top(tower, piece, pose, yaw_deg)
    return (region if len(region) > 2 else _scanned(tower, piece, pose, yaw_deg)).copy()


def middle_of(tower: Tower, piece: Piece, pose: int, yaw_deg: float) -> Placement:
    """The aim of `outlook`, without the cost of its margin."""
    region = safe_region(tower, piece, pose, yaw_deg)
    area, x, y = area_and_centre(region, len(region))
    if tower.top is not None and area <= 0:
        x, y, _ = tower.top.centre_mm.tolist()
    return Placement(piece, pose, x, y, yaw_deg)


def outlook(tower: Tower, piece: Piece, pose: int = 0, yaw_deg: float = 0.0) -> Outlook:
    """The best aim for the next piece, and how safe it is.

    The safe region is the polygon over which the piece's centre of mass keeps the balance. On a column's
    level top it is exact, with every foot on the top. On any other it is a rectangle: the longest run of aims
    that hold along the top piece, and then the longest across it.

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
    region, aim = safe_region(tower, piece, pose, yaw_deg), middle_of(tower, piece, pose, yaw_deg)
    x, y = aim.x_mm, aim.y_mm
    if area_and_centre(region, len(region))[0] <= 0:
        return Outlook((x, y), NOWHERE_MM, NOWHERE_MM, region[:0])
    clearance = nearest_edge(region, len(region), x, y)[0]
    margin = prove(on_column(tower, aim) or set_down(tower, aim)).statics.margin_mm
    margin = NOWHERE_MM if margin is None else margin
    return Outlook((x, y), margin if margin < 0 else clearance, margin, region)


@lru_cache(maxsize=64)
def _on_level_top(tower: Tower, piece: Piece, pose: int, yaw_deg: float) -> Floats:
    """In closed form: where a piece keeps the balance of a column, with every foot on its level top."""
    resting = piece.shape.poses[pose]
    if tower.column is None or tower.top is None or not resting.feet:
        return np.empty((0, 2))
    region = prove(tower).bearable(tower.top, piece.mass_g, deck := tower.column.deck)
    for toe in toes_of(resting):
        region = common_part(region, deck - yaw_matrix(math.radians(yaw_deg))[:2, :2] @ toe)
    return region


@lru_cache(maxsize=256)
def _scanned(tower: Tower, piece: Piece, pose: int, yaw_deg: float) -> Floats:
    """A rectangle: the longest run of aims that hold along the top piece, and then that across it."""
    assert tower.top is not None
    ways, middle, halves = ways_of(tower.top), tower.top.centre_mm[:2], []
    for way in ways:
        x, y = middle.tolist()
        runs = runs_along(tower, Placement(piece, pose, x, y, yaw_deg), way, _STEPS, _HALVINGS)
        if not runs:
            return np.empty((0, 2))
        middle = middle + runs[0].middle_mm * way
        halves.append(runs[0].room_mm)
    rectangle: Floats = middle + SQUARE * halves @ ways
    return rectangle
