"""The forces that a contact may give: where, and in which directions."""

import math
from enum import Enum, auto

import numpy as np

from splash_sim.geometry.arrays import Floats
from splash_sim.geometry.surface import frame
from splash_sim.physics.model.contacts import UP, Contact
from splash_sim.physics.model.tower import Tower
from splash_sim.physics.tolerances import BALANCED_SHARE, FRICTION_CONE_SIDES, SUPPORTING_NORMAL_Z, TOUCH_MM

_TURNS = 2 * np.pi * np.arange(FRICTION_CONE_SIDES) / FRICTION_CONE_SIDES
_HALF_SIDE = math.pi / FRICTION_CONE_SIDES
_INSIDE_CONE = np.column_stack([np.cos(_TURNS), np.sin(_TURNS)])
_ROUND_CONE = np.column_stack([np.cos(_TURNS + _HALF_SIDE), np.sin(_TURNS + _HALF_SIDE)]) / math.cos(
    _HALF_SIDE
)


class Pushes(Enum):
    """Which forces a contact may give. Each allows more than the one before."""

    SURE = auto()  # along the normal, and straight up where friction allows it
    BEARING = auto()  # also those within the friction cone that bear weight, and so cannot wedge
    POSSIBLE = auto()  # a little more than the whole cone, but flat walls side by side are smooth
    WEDGING = auto()  # and walls grip too


def pushes_up(tower: Tower, contact: Contact) -> bool:
    """Whether friction lets it push straight up."""
    return contact.slope < max(tower.friction_at(contact), BALANCED_SHARE)


def places_of(contact: Contact, roll_rad: float) -> Floats:
    """Where a contact may push. On a true curve, that is a little to each side of each point."""
    if contact.rolling is None or (contact.faceted and len(contact.points) > 2):
        return contact.points
    roots = np.linalg.norm(contact.rolling, axis=1, keepdims=True)
    steps = contact.rolling * (TOUCH_MM / roots + roots * roll_rad * (not contact.faceted))
    places: Floats = contact.points[:, None] + np.concatenate([steps, -steps])
    return places.reshape(-1, 3)


def directions_of(tower: Tower, contact: Contact, kind: Pushes) -> Floats:
    normal, level = contact.normal, contact.slope < BALANCED_SHARE
    sure = UP[None] if level else np.array([normal, UP]) if pushes_up(tower, contact) else normal[None]
    smooth = not contact.supports and (
        kind is Pushes.BEARING or (kind is Pushes.POSSIBLE and contact.is_flat)
    )
    if kind is Pushes.SURE or smooth:
        return sure
    # The pyramid is set by the slope, or else by the piece, so that it turns with the tower.
    axes = tower.bodies[contact.upper].rotation.T
    across = frame(normal, axes[int(abs(axes[0, 2]) > 0.8)] if level else UP)[:2] * tower.friction_at(contact)
    if kind is Pushes.BEARING:
        cone = normal + _INSIDE_CONE @ across
        return np.concatenate([sure, cone[cone[:, 2] > SUPPORTING_NORMAL_Z]])
    whole: Floats = normal + _ROUND_CONE @ across
    return whole
