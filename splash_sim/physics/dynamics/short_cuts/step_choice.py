"""Choosing the engine's step from the load."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from splash_sim.physics.dynamics.collider import collider_of
from splash_sim.physics.dynamics.engine import Stepping
from splash_sim.physics.model.body import Body
from splash_sim.physics.tolerances import BATCH_S, GRAVITY_MM_S2, MAX_TOWER_PIECES, SLOW_TO_SETTLE_S, TICK_S


class Precision(NamedTuple):
    """How finely to step: `steps` for each unit of softness, within limits."""

    steps: float
    least_hz: int
    most_hz: int
    iterations: int
    free: int  # the pieces at the top that are never pinned

    def stepping(self, upwards: Sequence[Body]) -> Stepping:
        hz = min(max(self.steps * softness_hz(upwards), self.least_hz), self.most_hz)
        return Stepping(round(math.ceil(hz * BATCH_S) / BATCH_S), self.iterations)


def softness_hz(upwards: Sequence[Body]) -> float:
    """How hard the loads try to turn the pieces under them.

    An unconverged solver makes each piece a spring whose stiffness is its inertia over the step squared.
    A tall, heavy load buckles such springs, unless the steps come many times faster than this.
    """
    total = mass = moment = 0.0
    for body in reversed(upwards):
        weight, height = body.piece.mass_g, float(body.centre_mm[2])
        total += (moment - mass * height) / (weight * min(collider_of(body.piece.shape).moments_mm2))
        mass, moment = mass + weight, moment + weight * height
    return math.sqrt(GRAVITY_MM_S2 * max(total, 0.0))


REFERENCE = Precision(steps=15, least_hz=12_000, most_hz=48_000, iterations=30, free=MAX_TOWER_PIECES)
# For a tower that statics cannot call.
DOUBTFUL = Precision(steps=8, least_hz=4_000, most_hz=24_000, iterations=15, free=4)
# For one where only what falls is in question.
FALLING = Precision(steps=6, least_hz=4_000, most_hz=12_000, iterations=10, free=3)


def precision_for(ticks: int, landed_tick: int, *, falling: bool) -> Precision:
    if ticks >= round(SLOW_TO_SETTLE_S / TICK_S):
        return REFERENCE
    # How a piece lands decides a close call.
    return FALLING if falling else REFERENCE if ticks < landed_tick else DOUBTFUL
