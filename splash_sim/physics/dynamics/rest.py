"""The one test of rest: all that matters is slow, and has been for long enough. It changes nothing."""

import math

import numpy as np

from splash_sim.physics.dynamics.engine import body_at
from splash_sim.physics.dynamics.run import Run
from splash_sim.physics.dynamics.tidying import what_stands
from splash_sim.physics.model.body import TABLE
from splash_sim.physics.model.tower import Tower
from splash_sim.physics.statics.proof import prove
from splash_sim.physics.tolerances import (
    CREEP_MM,
    GRAVITY_MM_S2,
    PROOF_TICKS,
    REST_MM_S,
    REST_TICKS,
    SKIP_SAFETY,
)

Outcome = tuple[set[int], Tower]  # the pieces that are out, and what stands
_PROOF_TIMES = [PROOF_TICKS * 2**doubling for doubling in range(5)]  # a proof that fails is tried less often


def is_slow(run: Run) -> bool:
    """The limit grows in a long run, so that neither jitter nor a glide with no friction goes on for ever."""
    limit = REST_MM_S * run.scenario.root_scale * max(run.ticks / (3 * REST_TICKS), 1.0)
    fast = np.flatnonzero(run.speeds >= limit).tolist()
    return run.ticks >= run.flight_ticks and (not fast or _going_away(run).issuperset(fast))


def outcome_at_rest(run: Run, slow_ticks: int) -> Outcome | None:
    """After REST_TICKS of slowness; or sooner, if statics proves that the motion left cannot tip anything."""
    is_due = slow_ticks >= REST_TICKS
    is_refuted = run.doomed and not run.down
    if not is_due and (run.method.reference or is_refuted or slow_ticks not in _PROOF_TIMES):
        return None
    scenario = run.scenario
    bodies = [
        start if index in run.pinned else body_at(start, run.states[index])
        for index, start in enumerate(scenario.tower.bodies)
    ]
    standing = what_stands(scenario, bodies, run.down)
    if not (is_due or _is_safe(run, standing)):
        return None
    # The rule reads the perches, since a piece that is slow may only be at the top of its swing.
    perched = iter(standing.bodies)
    bodies = [body if index in run.down else next(perched) for index, body in enumerate(bodies)]
    fallen = run.rule.at_rest(bodies, run.down)
    return fallen, standing if fallen == run.down else what_stands(scenario, bodies, fallen)


def _is_safe(run: Run, standing: Tower) -> bool:
    if not standing.bodies:
        return True
    if not (proof := prove(standing)).stands:
        return False
    left = [index for index in range(len(run.states)) if index not in run.down]
    away = run.states[left, :2] - [body.centre_mm[:2] for body in standing.bodies]
    # An inverted pendulum gets as far as its speed would carry it in this time.
    carry_s = math.sqrt(standing.height_mm / GRAVITY_MM_S2)
    reach = SKIP_SAFETY * np.hypot(*away.T) + carry_s * run.drifts(PROOF_TICKS)[left]
    return proof.has_margin(float(reach.max()))


def _going_away(run: Run) -> set[int]:
    """Fallen pieces, and those that only roll along the table, that can no longer reach any other."""
    scenario, under = run.scenario, run.scenario.supports.under
    rolling = {
        index
        for index in run.moving
        if under[index] == {TABLE}
        and scenario.tower.bodies[index].rolls
        and abs(run.states[index, 2] - run.first[index, 2]) < CREEP_MM * scenario.scale
        and not any(index in under[other] for other in run.live if other not in run.down)
    }
    return run.clear_of_the_rest(run.down | rolling) if run.down or rolling else set()
