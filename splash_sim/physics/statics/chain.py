"""A tower in which each piece is borne by one below, on any slopes, in the form of a column.

Where friction lets every contact push straight up, the mechanics of a column hold for it as they are.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from splash_sim.geometry import polygons
from splash_sim.geometry.arrays import Floats, Ints
from splash_sim.geometry.clipping import ROOM
from splash_sim.physics.model.body import TABLE
from splash_sim.physics.model.column import LOAD_FIELDS, load_at
from splash_sim.physics.model.contacts import Contact
from splash_sim.physics.model.tower import Tower


class Chain(NamedTuple):
    arrays: tuple[Floats, Floats, Ints, int]  # as a column's. Friction is what each slope leaves of it
    order: list[int]  # the body of each row
    points: list[Floats]  # the corners that each row stands on
    is_whole: bool  # whether it has every contact. If not, the tower is at least as steady as the chain


@lru_cache(maxsize=32)
def chain_of(tower: Tower) -> Chain | None:
    gentle: dict[tuple[int, int], list[Contact]] = {}
    for contact in tower.contacts:
        if contact.slope < tower.friction_at(contact):
            gentle.setdefault((contact.lower, contact.upper), []).append(contact)
    above, size = dict(gentle.keys()), len(tower)
    order = [TABLE]
    while order[-1] in above and len(order) <= size:
        order.append(above[order[-1]])
    if len(set(order)) <= size:
        return None
    loads, outlines, corners = (
        np.empty((size, LOAD_FIELDS)),
        np.empty((size, ROOM, 2)),
        np.empty(size, np.int64),
    )
    feet, used = [], 0
    for row in range(size):
        own, body = gentle[order[row], order[row + 1]], tower.bodies[order[row + 1]]
        points = np.concatenate([contact.points for contact in own])
        points = points[polygons.chief_corners(points[:, :2], 1e-9, polygons.MAX_CORNERS)]
        spare = math.atan(tower.friction_at(own[0])) - math.atan(max(contact.slope for contact in own))
        x, y, z = body.centre_mm.tolist()
        floor = min(float(points[:, 2].min()), z)
        loads[row] = load_at(body.piece, x, y, z, floor, math.tan(spare))
        outlines[row, : len(points)], corners[row] = points[:, :2], len(points)
        feet.append(points)
        used += len(own)
    return Chain((loads, outlines, corners, size), order[1:], feet, used == len(tower.contacts))
