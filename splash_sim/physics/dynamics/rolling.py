"""Rolling resistance: a torque of the normal force times an arm, against the turning of a curved contact.

It is applied here, once a batch, because each engine's own depends on the mass, the step or the friction.
"""

import math
from collections.abc import Sequence

import numpy as np

from splash_sim.geometry.arrays import Floats
from splash_sim.geometry.rotations import matrix_of
from splash_sim.physics.dynamics.collider import collider_of
from splash_sim.physics.dynamics.engine import SPIN, TURN, VELOCITY, Engine, Stage
from splash_sim.physics.model.body import TABLE, Body


def resist_rolling(
    engine: Engine, stage: Stage, bodies: Sequence[Body], rolling: list[int], free: list[int], states: Floats
) -> None:
    for number in rolling:
        for other, force in engine.loads(number).items():
            if other in rolling[: rolling.index(number)]:
                continue  # that pair is done
            theirs = stage.table if other == TABLE else bodies[other].piece
            arm = math.sqrt(bodies[number].piece.rolling_resistance_mm * theirs.rolling_resistance_mm)
            pair = [(number, 1.0), (other, -1.0)] if other in free else [(number, 1.0)]
            turning = np.sum([sign * states[one, SPIN] for one, sign in pair], axis=0)
            if not (force * arm and turning.any()):
                continue
            rate = math.sqrt(turning @ turning)
            gives = [_give(bodies[one], states[one], turning / rate) for one, _ in pair]
            # No more than stops the turning, so that it can only take energy away.
            impulse = min(arm * force * stage.batch_s, rate * rate / float(sum(gives) @ turning))
            for (one, sign), give in zip(pair, gives, strict=True):
                states[one, SPIN] -= sign * impulse * give
                engine.set_motion(one, states[one, VELOCITY], states[one, SPIN])


def _give(body: Body, state: Floats, axis: Floats) -> Floats:
    """The spin that a unit of angular impulse about `axis` gives."""
    rotation, moments = matrix_of(state[TURN]), collider_of(body.piece.shape).moments_mm2
    spin: Floats = rotation @ (axis @ rotation / moments) / body.piece.mass_g
    return spin
