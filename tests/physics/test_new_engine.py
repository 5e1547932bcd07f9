"""A new engine is one file and one line of registration. This file is such an engine."""

from contextlib import nullcontext

import numpy as np

from splash_sim import Judge, Placement, play
from splash_sim.physics.dynamics.engine import SPIN, VELOCITY, EngineSpec, Precision, body_at
from splash_sim.physics.dynamics.engines import ENGINES
from splash_sim.physics.model.body import TABLE
from splash_sim.physics.tolerances import BATCH_S
from tests.physics.builders import cubes, piece


class Lifts:
    """Nothing turns. A body sinks at a steady speed until its centre is over the top of another."""

    def __init__(self):
        self.bodies, self.states = {}, {}

    def set_stepping(self, stepping):
        pass

    def add(self, number, body, state, *, fixed=False):
        self.bodies[number], self.states[number] = body_at(body, state), state.copy()

    def remove(self, number):
        del self.bodies[number], self.states[number]

    def set_motion(self, number, velocity_mm_s, spin_rad_s):
        self.states[number][VELOCITY] = self.states[number][SPIN] = 0

    def advance(self, batches=1):
        for number, state in self.states.items():
            gap = min(self.gap(number, other) for other in (TABLE, *self.states) if other != number)
            state[2] -= min(gap, 200 * BATCH_S * batches)
            self.bodies[number] = body_at(self.bodies[number], state)

    def gap(self, number, other):
        body = self.bodies[number]
        if other == TABLE:
            return body.bounds[0, 2]
        (low, high), centre = self.bodies[other].bounds, body.centre_mm
        over = (low[:2] < centre[:2]).all() and (centre[:2] < high[:2]).all() and high[2] < centre[2]
        return body.bounds[0, 2] - high[2] if over else np.inf

    def read(self, numbers, states):
        for number in numbers:
            states[number] = self.states[number]

    def loads(self, number):
        return {}


def test_a_registered_engine_judges_films_and_plays(monkeypatch):
    monkeypatch.setitem(
        ENGINES, "lifts", EngineSpec(lambda stage: nullcontext(Lifts()), *[Precision(0, 200, 200, 1)] * 5)
    )

    judge, cube = Judge("bullet", engine="lifts"), piece("new", (10, 10, 10))
    verdict, film = judge.film(cubes(0), Placement(cube, x_mm=7))
    assert (verdict.fallen, verdict.decided_by) == (("new",), "lifts")
    assert film.frames[-1][1].position.round(6).tolist() == [7, 0, 5]
    # PyBullet would topple this one.
    assert not judge.settle(cubes(0, 4, 8)).collapsed
    game = play(players=2, rules={"max_turns": 6}, referee=judge)
    assert {step.verdict.decided_by for step in game.steps} == {"lifts"}
