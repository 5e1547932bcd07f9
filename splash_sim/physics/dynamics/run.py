"""Stepping an engine a tick at a time."""

import math
from collections.abc import Callable, Iterable

import numpy as np

from splash_sim.geometry.arrays import Floats
from splash_sim.physics.dynamics.collider import collider_of
from splash_sim.physics.dynamics.engine import SPIN, STATE_FIELDS, VELOCITY, Engine, SimulationError, body_at
from splash_sim.physics.dynamics.fall_rule import FallRule
from splash_sim.physics.dynamics.measures import measure
from splash_sim.physics.dynamics.short_cuts import ShortCuts
from splash_sim.physics.dynamics.short_cuts.pinning import Pinning
from splash_sim.physics.dynamics.short_cuts.retiring import find_clear
from splash_sim.physics.dynamics.short_cuts.rewinding import History, Moment
from splash_sim.physics.dynamics.short_cuts.step_choice import DOUBTFUL, FALLING, REFERENCE, precision_for
from splash_sim.physics.model.scenario import Scenario
from splash_sim.physics.tolerances import (
    BATCHES_A_TICK,
    DIVERGED_FACTOR,
    DIVERGED_FLOOR_MM_S,
    GRAVITY_MM_S2,
    SLOW_TO_SETTLE_S,
    TICK_S,
)

# Told of each frame: its number, the states, and which bodies are still in the engine.
Watcher = Callable[[int, Floats, list[int]], None]


def populate(engine: Engine, scenario: Scenario, pinned: Iterable[int] = ()) -> None:
    fixed = set(pinned)
    for number, body in enumerate(scenario.starts):
        engine.add(number, body, fixed=number in fixed)
    if any(scenario.velocity_mm_s):
        engine.set_motion(len(scenario.starts) - 1, np.array([*scenario.velocity_mm_s, 0.0]), np.zeros(3))


class Run:
    """`live` bodies are still in the engine, and those `down` are out for good by the `rule`.

    `leans` (radians, from the start) and `moves` (mm, in the last tick) are by body.
    `doomed` says that statics has proved a fall.
    """

    def __init__(
        self,
        scenario: Scenario,
        rule: FallRule,
        engine: Engine,
        short_cuts: ShortCuts,
        doomed: bool,
        watch: Watcher | None,
    ) -> None:
        self.scenario, self.rule, self.engine = scenario, rule, engine
        self.short_cuts, self.doomed, self._watch = short_cuts, doomed, watch
        bodies = scenario.tower.bodies
        colliders = [collider_of(body.piece.shape) for body in bodies]
        self.radii = np.array([collider.radius_mm for collider in colliders])
        self._rolls = np.array([body.rolls for body in bodies])
        self._pinning, self._spine = None, scenario.spine
        most = len(bodies) - (FALLING if doomed else DOUBTFUL).free
        if short_cuts.pinning and most > 0 and self._spine is not None and self._spine.column is not None:
            masses = np.array([body.piece.mass_g for body in bodies])
            moments = np.array([collider.moments_mm2 for collider in colliders])
            self._pinning = Pinning(self._spine.column, most, masses, moments, self.radii)
        self._landed_tick = math.ceil(scenario.flight_s / TICK_S) + 1
        self.live, self.down = list(range(len(bodies))), rule.at_start()
        self.states = np.empty((len(bodies), STATE_FIELDS))
        populate(engine, scenario, self.pinned)
        engine.read(self.live, self.states)
        self._history = History(Moment(self.states, self.live, self.down), rewinding=short_cuts.rewinding)
        self._take_stock()
        self.first = self.last = self.states
        self.leans = self.moves = np.zeros(len(bodies))
        fall = math.sqrt(2 * GRAVITY_MM_S2 * float(max(self.states[:, 2] + self.radii)))
        self._fastest = DIVERGED_FACTOR * (fall + math.hypot(*scenario.velocity_mm_s)) + DIVERGED_FLOOR_MM_S
        if watch:
            watch(0, self.states, self.live)

    @property
    def time_s(self) -> float:
        return self._history.ticks * TICK_S

    @property
    def pinned(self) -> list[int]:
        return self._spine.upwards[: self._pinning.count] if self._spine and self._pinning else []

    def tick(self) -> bool:
        """Advance. False if it had to go back in time instead, to free some pinned pieces."""
        self.last, self.states, tick = self.states, self.states.copy(), self._history.ticks + 1
        for batch in range(BATCHES_A_TICK):
            self.engine.advance()
            if self._watch or batch == BATCHES_A_TICK - 1:
                self.engine.read(self._moving, self.states)
            if self._watch:
                self._watch((tick - 1) * BATCHES_A_TICK + batch + 1, self.states, self.live)
        if not np.abs(self.states[:, VELOCITY]).max() < self._fastest or not np.isfinite(self.states.sum()):
            raise SimulationError(f"the simulation diverged after {self.time_s:.2f} simulated seconds")
        if self._pinning:
            moving = np.array(self._moving, np.int64)
            if (since := self._pinning.let_go(self.last, self.states, moving, tick, TICK_S)) is not None:
                self._go_back(since)
                return False
        self.leans, self.moves = self.since(self.last)
        if (down := self.rule.in_motion(self.states, self.leans, self.down)) != self.down:
            self.down = down
            self._take_stock()
        if self.down and self.short_cuts.retiring:
            clear = find_clear(self.states, self.radii, self._is_down)
            self.remove([index for index in self.live if clear[index]])
        self._history.add(Moment(self.states, self.live, self.down))
        if tick in (self._landed_tick, round(SLOW_TO_SETTLE_S / TICK_S)):
            self._take_stock()
        return True

    def since(self, earlier: Floats) -> tuple[Floats, Floats]:
        """Each body's lean, and how far it has moved since those states."""
        return measure(self.states, self.first, earlier, self.radii, self._rolls)

    def remove(self, indices: Iterable[int]) -> None:
        """Take pieces that are out from the engine."""
        if gone := set(indices):
            for index in sorted(gone):
                self.engine.remove(index)
            self.live, self.down = [index for index in self.live if index not in gone], self.down | gone
            self._take_stock()

    def push(self, indices: list[int], motion: Floats) -> None:
        """Add (n, 6) velocities and spins."""
        for index, twist in zip(indices, motion, strict=True):
            if twist.any() and index in self._moving:
                state = self.states[index]
                self.engine.set_motion(index, state[VELOCITY] + twist[:3], state[SPIN] + twist[3:])

    def _go_back(self, tick: int) -> None:
        for index in self.live:
            if index not in self.pinned:
                self.engine.remove(index)
        self.states, self.live, self.down = self._history.back_to(tick)
        self._take_stock()
        for index in self._moving:
            state = self.states[index]
            self.engine.add(index, body_at(self.scenario.starts[index], state))
            self.engine.set_motion(index, state[VELOCITY], state[SPIN])

    def _take_stock(self) -> None:
        """Note what moves, and choose the step for what it carries."""
        pinned, tower, ticks = set(self.pinned), self.scenario.tower, self._history.ticks
        self._moving = [index for index in self.live if index not in pinned]
        self._is_down = np.array([index in self.down for index in range(len(tower))])
        precision = REFERENCE
        if self.short_cuts.step_choice:
            precision = precision_for(ticks, self._landed_tick, falling=self.doomed or bool(self.down))
        free = [index for index in tower.upwards if index not in pinned and index not in self.down]
        self.engine.set_stepping(precision.stepping([tower.bodies[index] for index in free]))
