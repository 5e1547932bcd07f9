"""MuJoCo keeps four corners of a hull's flat contact, so a load near any other corner would tip over.

Such a contact gets a tiny ball in each corner, inside the upper piece and flush with its face.
"""

from collections.abc import Mapping

import numpy as np

from splash_sim.geometry.arrays import Floats
from splash_sim.geometry.clipping import nearest_edge
from splash_sim.physics.dynamics.collider import collider_of
from splash_sim.physics.dynamics.mujoco_models import PLACE, SKIN, geom_of
from splash_sim.physics.model.body import TABLE, Body
from splash_sim.physics.model.contacts import find_contacts
from splash_sim.pieces.shapes.shape import ExactSolid

_KEPT, _FEET = 4, 8  # corners that MuJoCo keeps, and balls for a contact
_CENTRAL = 0.6  # a load this share of the way in from the edge is inside any four corners that it keeps
_LEVEL = 0.99  # the least upward part of the normal of a contact that bears a load


def feet_for(bodies: Mapping[int, Body], hulls: set[int], free: set[int], unit: float) -> dict[int, Floats]:
    """A table of further geoms for each `free` body that needs them. `hulls` have no exact solid."""
    numbers, listed = [*bodies, TABLE], list(bodies.values())
    centres, masses = (
        np.array([body.centre_mm for body in listed]),
        np.array([b.piece.mass_g for b in listed]),
    )
    feet: dict[int, Floats] = {}
    for contact in find_contacts(listed):
        lower, upper, points = numbers[contact.lower], numbers[contact.upper], contact.points
        if (
            len(points) <= _KEPT
            or contact.normal[2] < _LEVEL
            or upper not in free
            or not {lower, upper} & hulls
        ):
            continue
        above = centres[:, 2] >= centres[contact.upper, 2]
        load, middle = np.average(centres[above], 0, masses[above]), points.mean(axis=0)
        ring = points[np.argsort(np.arctan2(*(points - middle).T[1::-1])), :2]
        room, *margins = (
            nearest_edge(ring, len(ring), *at[:2])[0]
            for at in (middle, load, centres[centres[:, 2].argmax()])
        )
        if min(margins) > _CENTRAL * room or upper in feet:
            continue
        # Always as many, so that few models are needed: the corners nearest the load, or some twice.
        corners = np.resize(points[np.argsort(np.linalg.norm(points - load, axis=1))[:_FEET]], (_FEET, 3))
        inwards = (middle - corners) / np.linalg.norm(middle - corners, axis=1)[:, None]
        body, radius_mm = listed[contact.upper], SKIN / unit
        balls = corners + (inwards + contact.normal) * radius_mm
        feet[upper] = geom_of(ExactSolid("sphere", (2 * radius_mm,)), unit).repeat(_FEET, axis=0)
        feet[upper][:, PLACE] = (
            (balls - body.centre_mm) @ body.rotation @ collider_of(body.piece.shape).axes * unit
        )
    return feet
