"""Watching that a run makes no energy."""

import math

from splash_sim.core.compiling import compiled
from splash_sim.geometry.arrays import Floats, Ints
from splash_sim.physics.dynamics.engine import StepTooLong
from splash_sim.physics.dynamics.measures import turned
from splash_sim.physics.tolerances import ENERGY_SLACK_MM, GRAVITY_MM_S2


@compiled
def energy(states: Floats, numbers: Ints, masses: Floats, moments: Floats) -> tuple[float, float, float]:
    """The potential and the kinetic energy of those bodies, in g mm of lift, and their greatest speed."""
    potential = kinetic = fastest = 0.0
    for number in numbers:
        state = states[number]
        a, b, c = turned(state, -1.0, state[10], state[11], state[12])
        speed = state[7] ** 2 + state[8] ** 2 + state[9] ** 2
        spin = moments[number, 0] * a * a + moments[number, 1] * b * b + moments[number, 2] * c * c
        potential += masses[number] * state[2]
        kinetic += masses[number] * (speed + spin) / (2 * GRAVITY_MM_S2)
        fastest = max(fastest, speed + spin)
    return potential, kinetic, math.sqrt(fastest)


@compiled
def explicit_gain(state: Floats, moments: Floats) -> float:
    """The energy, in mm of lift, that an explicit step gives a tumbling body, over that step squared."""
    a, b, c = turned(state, -1.0, state[10], state[11], state[12])
    x, y, z = moments[0], moments[1], moments[2]
    gain: float = (b * c * (y - z)) ** 2 / x + (c * a * (z - x)) ** 2 / y + (a * b * (x - y)) ** 2 / z
    return gain / (2 * GRAVITY_MM_S2)


class EnergyWatch:
    """Keeps the rise in energy since its lowest point, as a height to lift all that moves by."""

    def __init__(self, masses: Floats, moments: Floats, scale: float, interval_s: float) -> None:
        self._bodies, self._gained = (masses, moments), GRAVITY_MM_S2 * interval_s
        self._slack_mm = ENERGY_SLACK_MM * scale * math.sqrt(len(masses))  # the errors of a stack add up
        self._rise = self.total = self._overlap_mm = self._mass = 0.0
        self.kinetic = self._fastest = 0.0

    def restart(self, states: Floats, moving: Ints) -> None:
        """After a change that is not the engine's doing, such as another set of moving bodies."""
        potential, self.kinetic, self._fastest = energy(states, moving, *self._bodies)
        self.total, self._mass = potential + self.kinetic, float(self._bodies[0][moving].sum())
        self._rise = min(self._rise, self._mass * self._slack_mm)

    def check(self, states: Floats, moving: Ints, step_s: float) -> None:
        potential, self.kinetic, fastest = energy(states, moving, *self._bodies)
        change, self.total = potential + self.kinetic - self.total, potential + self.kinetic
        # A piece sinks up to a step's travel into what it hits. Lifting it out gives back what that took.
        self._overlap_mm = max(self._overlap_mm, step_s * (self._fastest + self._gained))
        if not self._rise + change <= self._mass * (self._slack_mm + self._overlap_mm):
            raise StepTooLong("the simulation diverged: it gained energy")
        self._rise, self._fastest = max(self._rise + change, 0.0), fastest
