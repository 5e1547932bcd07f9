"""The table of fits, read against a real tower: its top may lean, and it may bear a piece only in part."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from splash_sim.aiming.fits import carried, fits_on
from splash_sim.aiming.scan import ways_of
from splash_sim.aiming.trials import bearable
from splash_sim.geometry.clipping import area_and_centre, common_part, normal_mass
from splash_sim.geometry.polygons import SQUARE
from splash_sim.hands.hand import Hand
from splash_sim.physics.model.placement import Placement
from splash_sim.physics.model.tower import Tower
from splash_sim.pieces.piece import Piece

LEAN_DOUBT = 0.5  # assumed: the risk that a top adds for each radian that it leans from the table's pose


class Glance(NamedTuple):
    placement: Placement
    risk: float


def glance(tower: Tower, top_pose: int, piece: Piece, pose: int, hand: Hand) -> Glance | None:
    """The best fit of `piece` on the top piece, which lies near `top_pose`. None if it has none."""
    top = tower.top
    assert top is not None
    borne = bearable(tower, frozenset({tower.bodies.index(top)}), piece.mass_g)
    lean = np.arccos(min(top.rotation[2] @ top.piece.shape.poses[top_pose].rotation[2], 1.0))
    spread, glances = max(hand.spread_mm(tower.height_mm), 0.1), []
    for fit in fits_on(top.piece, top_pose, piece, pose, hand):
        aim = carried(fit, top, top_pose, piece, pose)
        # Of the fit's room, the aim goes to the middle of the part that the tower can bear.
        room = (aim.x_mm, aim.y_mm) + fit.room_mm * SQUARE @ ways_of(top)
        area, x, y = area_and_centre(shared := common_part(room, borne), len(shared))
        if area > 0:
            chance = (1 - fit.risk) * (1 - LEAN_DOUBT * lean) * normal_mass(borne, len(borne), x, y, spread)
            glances.append(Glance(replace(aim, x_mm=x, y_mm=y), 1 - float(chance)))
    return min(glances, key=lambda one: one.risk, default=None)
