"""Choosing the engine's step from the load, and from how much hangs on it."""

import math
from collections.abc import Collection

from splash_sim.physics.dynamics.collider import collider_of
from splash_sim.physics.dynamics.engine import Precision, Stage, Stepping
from splash_sim.physics.model.scenario import Scenario
from splash_sim.physics.tolerances import BOUNCY_HZ, GRAVITY_MM_S2


def stepping_for(
    precision: Precision, stage: Stage, scenario: Scenario, free: Collection[int], refinement: int
) -> Stepping:
    """The step for those free bodies, divided by `refinement`."""
    root = math.sqrt(stage.scale)
    hz = min(
        max(precision.softness * softness_hz(scenario, free) * root, precision.least_hz), precision.most_hz
    )
    if stage.bouncy:
        hz = max(hz, BOUNCY_HZ)
    return Stepping(math.ceil(round(hz * stage.batch_s / root, 6)) * refinement, precision.iterations)


def softness_hz(scenario: Scenario, free: Collection[int]) -> float:
    """How hard the loads try to turn the pieces under them.

    An engine makes each contact a spring whose stiffness is the piece's inertia over the step squared.
    A tall, heavy load buckles such springs, unless the steps come many times faster than this.
    Springs on top of each other add their softness, and those side by side do not.
    """
    tower, worst = scenario.tower, 0.0
    # The mass that each bears, that times its height, and the softness of the softest path up from it.
    loads = {index: [0.0, 0.0, 0.0] for index in free}
    for index in filter(loads.__contains__, reversed(tower.upwards)):
        body, (mass, moment, path), under = tower.bodies[index], loads[index], scenario.supports.under[index]
        weight, height = body.piece.mass_g, float(body.centre_mm[2])
        path += (moment - mass * height) / (weight * min(collider_of(body.piece.shape).moments_mm2))
        worst = max(worst, path)
        for lower in under & loads.keys():
            loads[lower][0] += (mass + weight) / len(under)
            loads[lower][1] += (moment + weight * height) / len(under)
            loads[lower][2] = max(loads[lower][2], path)
    return math.sqrt(GRAVITY_MM_S2 * worst)
