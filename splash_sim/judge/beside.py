"""On a fixed base, a placement concerns only the pieces that it comes near."""

import math

from splash_sim.physics.model.body import Body
from splash_sim.physics.model.contacts import near_points
from splash_sim.physics.model.placement import Placement, set_down, swing_mm
from splash_sim.physics.model.tower import Tower
from splash_sim.physics.statics.bases import base_of, part_with, parts_of
from splash_sim.physics.tolerances import GRAVITY_MM_S2, NEAR_MM


def part_concerned(tower: Tower, placement: Placement) -> Tower:
    """The base, and every part of the tower that the piece could touch as it lands, levels and stops."""
    if base_of(tower) is None or len(tower) == 1:
        return tower
    landed = placement.landed()
    body = set_down(tower, landed)
    friction = min(other.piece.friction for other in (*tower.bodies, body))
    if not friction:
        return tower
    reach = (
        NEAR_MM
        + swing_mm(placement.resting_pose, math.hypot(*placement.tilt_deg))
        + math.hypot(landed.x_mm - placement.x_mm, landed.y_mm - placement.y_mm)
        + math.hypot(*placement.velocity_mm_s) ** 2 / (2 * friction * GRAVITY_MM_S2)
    )
    concerned = {
        other
        for part in parts_of(tower)
        if any(_is_near(body, other, reach) for other in part.bodies[1:])
        for other in part.bodies[1:]
    }
    if len(concerned) == len(tower) - 1:
        return tower
    return part_with(tower, *(other for other in tower.bodies if other in concerned))


def _is_near(body: Body, other: Body, reach_mm: float) -> bool:
    (low, high), (other_low, other_high) = body.bounds, other.bounds
    if (low > other_high + reach_mm).any() or (other_low[:2] > high[:2] + reach_mm).any():
        return False
    # It comes down past whatever is higher.
    return bool(other_high[2] > high[2] or len(near_points(body, [other], reach_mm)))
