"""A tower in which each piece is borne by one below, on any slopes, in the form of a column.

Where friction lets every contact push straight up, the mechanics of a column hold for it as they are.
"""

import math
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from splash_sim.geometry import polygons
from splash_sim.geometry.arrays import Floats, Ints
from splash_sim.geometry.clipping import ROOM
from splash_sim.physics.model.body import TABLE
from splash_sim.physics.model.column import LOAD_FIELDS, load_at
from splash_sim.physics.model.contacts import Contact
from splash_sim.physics.model.tower import Tower
from splash_sim.physics.statics.substructures import Substructure, split
from splash_sim.physics.statics.support_region import support_region

Arrays = tuple[Floats, Floats, Ints, int]  # as a column's. Friction is what each slope leaves of it


class Chain(NamedTuple):
    arrays: Arrays
    order: list[int]  # the body of each row
    points: list[Floats]  # the corners that each row stands on
    is_whole: bool  # whether it has every contact. If not, the tower is at least as steady as the chain


class Foot(NamedTuple):
    """The lowest pieces of a tower, for as far as each one alone bears the next."""

    arrays: Arrays
    order: list[int]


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
    steps = [gentle[pair] for pair in pairwise(order)]
    feet = [np.concatenate([contact.points for contact in own]) for own in steps]
    feet = [points[polygons.chief_corners(points[:, :2], 1e-9, polygons.MAX_CORNERS)] for points in feet]
    rows = [
        (_load(tower, body, own), points[:, :2])
        for body, own, points in zip(order[1:], steps, feet, strict=True)
    ]
    return Chain(_arrays(rows), order[1:], feet, sum(map(len, steps)) == len(tower.contacts))


@lru_cache(maxsize=32)
def foot_of(tower: Tower) -> Foot:
    """Pieces in a groove, or on a slope, are taken to rock about the edges of their support regions."""
    if tower.column is not None:
        return Foot(tower.column.arrays, tower.upwards)
    borne: dict[int, list[Substructure]] = {}
    for part in split(tower).substructures:
        if part.contacts:
            borne.setdefault(part.base, []).append(part)
    order, rows = [TABLE], []
    while len(parts := borne.get(order[-1], [])) == 1 and len(parts[0].bodies) == 1:
        (part,), (body,) = parts, parts[0].bodies
        outline = support_region(tower, part, 0.0).footprint
        if len(outline) < 3:
            break
        order.append(body)
        rows.append((_load(tower, body, [tower.contacts[number] for number in part.contacts]), outline))
    return Foot(_arrays(rows), order[1:])


def _load(tower: Tower, index: int, contacts: list[Contact]) -> Floats:
    """Its friction is what the steepest contact that could push straight up leaves of it."""
    body, friction = tower.bodies[index], tower.friction_at(contacts[0])
    slope = max((contact.slope for contact in contacts if contact.slope < friction), default=0.0)
    x, y, z = body.centre_mm.tolist()
    floor = min(*(float(contact.points[:, 2].min()) for contact in contacts), z)
    return load_at(body.piece, x, y, z, floor, math.tan(math.atan(friction) - math.atan(slope)))


def _arrays(rows: list[tuple[Floats, Floats]]) -> Arrays:
    size = len(rows)
    loads, outlines, corners = (
        np.empty((size, LOAD_FIELDS)),
        np.empty((size, ROOM, 2)),
        np.empty(size, np.int64),
    )
    for row, (load, outline) in enumerate(rows):
        loads[row], outlines[row, : len(outline)], corners[row] = load, outline, len(outline)
    return loads, outlines, corners, size
