"""The lowest pieces of any tower in the form of a column, so that a column's mechanics hold for them."""

import math
from typing import NamedTuple

import numpy as np

from splash_sim.geometry.arrays import Floats, Ints
from splash_sim.geometry.clipping import ROOM
from splash_sim.physics.model.body import TABLE
from splash_sim.physics.model.column import LOAD_FIELDS, load_at
from splash_sim.physics.model.contacts import Contact
from splash_sim.physics.model.tower import Tower
from splash_sim.physics.statics.substructures import Substructure, split
from splash_sim.physics.statics.support_region import support_region

Arrays = tuple[Floats, Floats, Ints, int]  # as a column's. Friction is what each slope leaves of it


class Foot(NamedTuple):
    """The lowest pieces of a tower, for as far as each one alone bears the next."""

    arrays: Arrays
    order: list[int]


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
