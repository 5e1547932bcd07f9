"""One convex solid in place of the many parts of a piece that lies within a column.

An engine's cost goes with the pairs of parts that touch. The stand-in is the piece's hull, bevelled back to
the polygons on which the piece touches its neighbours, so the column balances and tips as it truly would.
"""

import numpy as np

from splash_sim.geometry import polygons
from splash_sim.geometry.arrays import Floats
from splash_sim.physics.dynamics.collider import collider_of
from splash_sim.physics.model.scenario import Scenario
from splash_sim.physics.tolerances import BEVEL_SHARE, LEAST_STAND_IN_PARTS, REACH_MM, STAND_IN_CORNERS


def stand_in_for(scenario: Scenario, number: int, inset_mm: float) -> Floats | None:
    """Its corners in the body's principal frame. None if the piece must keep its own shape."""
    spine, body = scenario.spine, scenario.tower.bodies[number]
    if spine is None or spine.column is None or len(body.piece.shape.parts) < LEAST_STAND_IN_PARTS:
        return None
    # The top piece, and the one that it lands on or slides off, decide the verdict.
    if number not in spine.upwards[: len(scenario.tower) - 2] or scenario.starts[number] is not body:
        return None
    (low, high), row = body.bounds[:, 2].tolist(), spine.upwards.index(number)
    if min(one.bounds[0, 2] for one in (scenario.tower.bodies[-1], scenario.starts[-1])) < high - REACH_MM:
        return None
    bevel, points = BEVEL_SHARE * (high - low), []
    is_upper = body.corners[:, 2] > (low + high) / 2
    for at, level, half in ((row, low + inset_mm, ~is_upper), (row + 1, high - inset_mm, is_upper)):
        contact, rim = spine.column.contacts[at, : spine.column.corners[at]], body.corners[half]
        rim = rim[polygons.chief_corners(rim[:, :2], REACH_MM, STAND_IN_CORNERS)]
        rim[:, 2] = rim[:, 2].clip(low + bevel, high - bevel)
        points += [np.column_stack([contact, np.full(len(contact), level)]), rim]
    axes = body.rotation @ collider_of(body.piece.shape).axes
    corners: Floats = (np.concatenate(points) - body.centre_mm) @ axes
    return corners
