"""Stepping an engine a tick at a time."""

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from splash_sim.geometry.arrays import Floats
from splash_sim.physics.dynamics.collider import collider_of
from splash_sim.physics.dynamics.energy import EnergyWatch
from splash_sim.physics.dynamics.engine import CENTRE, SPIN, VELOCITY, EngineSpec, Stepping
from splash_sim.physics.dynamics.fall_rule import FallRule
from splash_sim.physics.dynamics.measures import measure
from splash_sim.physics.dynamics.resting import axles_of
from splash_sim.physics.dynamics.scene import Scene
from splash_sim.physics.dynamics.short_cuts import ShortCuts
from splash_sim.physics.dynamics.short_cuts.pinning import pinning_for
from splash_sim.physics.dynamics.short_cuts.pivoting import Pivot, find_pivot
from splash_sim.physics.dynamics.short_cuts.retiring import find_retiring
from splash_sim.physics.dynamics.short_cuts.rewinding import History, Moment
from splash_sim.physics.dynamics.short_cuts.step_choice import stepping_for
from splash_sim.physics.model.scenario import Scenario
from splash_sim.physics.tolerances import (
    BATCHES_A_TICK,
    ENERGY_SLACK_MM,
    GRAVITY_MM_S2,
    LANDING_TICKS,
    LINGERING_TICKS,
    RETIRING_MM_S,
    SHORT_TOWER_PIECES,
    SLOW_TO_SETTLE_TICKS,
)

# Told of each frame: its number, the states, and which bodies are still in the engine.
Watcher = Callable[[int, Floats, list[int]], None]


class Method(NamedTuple):
    """How a run is made. A `reference` run leaves it to the engine alone whether anything falls."""

    engine: EngineSpec
    short_cuts: ShortCuts
    reference: bool = False
    refinement: int = 1  # divides every step


class Run:
    """`live` bodies are still in the engine, and those `down` are out for good by the `rule`.

    `leans` (radians, from the start) and `moves` (mm, in the last tick) are by body.
    `doomed` says that statics has proved a fall.
    """

    def __init__(
        self,
        scenario: Scenario,
        rule: FallRule,
        scene: Scene,
        method: Method,
        watch: Watcher | None,
    ) -> None:
        self.scenario, self.rule, self.scene, self.method = scenario, rule, scene, method
        self.doomed, self._watch = scene.stage.doomed, watch
        self._going: list[int] = []
        self._pivot: Pivot | None = None
        self.in_flight = False  # whether the pieces that are down are known to touch nothing
        bodies = scenario.tower.bodies
        colliders = [collider_of(body.piece.shape) for body in bodies]
        self.radii = np.array([collider.radius_mm for collider in colliders])
        self.rolls = np.array([body.rolls for body in bodies])
        self._axles = axles_of(bodies)
        masses = np.array([body.piece.mass_g for body in bodies])
        moments = np.array([collider.moments_mm2 for collider in colliders])
        self._sizes = self.radii, np.array([collider.halves_mm for collider in colliders]), moments
        self.tick_s = BATCHES_A_TICK * scene.stage.batch_s
        self.energy = EnergyWatch(masses, moments, ENERGY_SLACK_MM * scenario.scale, self.tick_s)
        self.live, self.down = list(range(len(bodies))), rule.at_start()
        self._pinning = None
        if method.short_cuts.pinning:
            self._pinning = pinning_for(scenario, self.doomed, (masses, moments, self.radii), self.tick_s)
        self.pinned = self._pinning.pinned if self._pinning else []
        self.flight_ticks = math.ceil(round((scenario.flight_s - scenario.free_fall_s) / self.tick_s, 6))
        self.first = self.last = self.states = _after_free_fall(scene.starts, scenario.free_fall_s)
        self.leans = self.moves = np.zeros(len(bodies))
        self._history = History(
            Moment(self.states, self.live, self.down), rewinding=method.short_cuts.rewinding
        )
        self._stepping = Stepping(0, 0)
        self._take_stock()
        scene.add(self.pinned, self.states, fixed=True)
        scene.add(self.moving, self.states)
        # The film shows the free fall too.
        self._skipped = math.ceil(scenario.free_fall_s / scene.stage.batch_s)
        if watch:
            for frame in range(self._skipped + 1):
                seconds = scenario.free_fall_s * frame / max(self._skipped, 1)
                watch(frame, _after_free_fall(scene.starts, seconds), self.live)

    @property
    def ticks(self) -> int:
        return self._history.ticks

    def tick(self) -> bool:
        """Advance. False if it had to go back in time instead, to free some pinned pieces."""
        self.last, self.states, tick = self.states, self.states.copy(), self._history.ticks + 1
        # A film looks at every batch. Otherwise the engine is read only once.
        for batch in range(BATCHES_A_TICK if self._watch or self._pivot else 1):
            if self._pivot:
                self._pivot.advance(self.states, self.scene.stage.batch_s)
            else:
                self.scene.advance(1 if self._watch else BATCHES_A_TICK)
                self.scene.read(self.states)
            if self._watch:
                self._watch(self._skipped + (tick - 1) * BATCHES_A_TICK + batch + 1, self.states, self.live)
        self.energy.check(self.states, self._numbers, self.scene.stage.batch_s / self._stepping.steps)
        if self._pinning and self.pinned:
            since = self._pinning.let_go(self.last, self.states, self._numbers, tick)
            if since is not None:
                self._go_back(since, self._pinning.pinned)
                return False
        self.leans, self.moves = self.since(self.last)
        if (down := self.rule.in_motion(self.states, self.leans, self.down)) is not self.down:
            self.down = down
            self._take_stock()
        if self.method.short_cuts.retiring and self._any_down_live and not self._pivot:
            slow, flight = RETIRING_MM_S * self.scenario.root_scale, (self.states, self.last, self.tick_s)
            clear, self.in_flight = find_retiring(*flight, *self._sizes, self.is_down, self._numbers, slow)
            self.remove([index for index in self.moving if clear[index]])
        self._history.add(Moment(self.states, self.live, self.down))
        if tick in (self.flight_ticks + LANDING_TICKS, LINGERING_TICKS, SLOW_TO_SETTLE_TICKS):
            self._take_stock()
        if self._pivot and (self._any_down_live or not self._pivot.holds(self.states)):
            self._go_back(tick, self.pinned)
        return True

    @property
    def is_pivoting(self) -> bool:
        """Whether the engine is being left out, and knows nothing of where the bodies are."""
        return self._pivot is not None

    def since(self, earlier: Floats) -> tuple[Floats, Floats]:
        """Each body's lean, and how far it has moved since those states."""
        return measure(self.states, self.first, earlier, self.radii, *self._axles)

    def remove(self, indices: Iterable[int]) -> None:
        """Take pieces that are out from the engine."""
        if gone := set(indices):
            for index in gone:
                self.scene.remove(index)
            self.live, self.down = [index for index in self.live if index not in gone], self.down | gone
            self.pinned = [index for index in self.pinned if index not in gone]
            self._take_stock()

    def doom(self, going: list[int]) -> None:
        """Those bodies are going over. If there are any, only what they bring down is still in question."""
        if going != self._going:
            self.doomed, self._going = self.doomed or bool(going), going
            self._take_stock()
        landed = self.ticks >= self.flight_ticks + LANDING_TICKS
        if going and self.method.short_cuts.pivoting and landed and not self._any_down_live:
            free = min(len(going), len(self.moving))
            self._pivot = find_pivot(self.scenario, self.live, free, self.states, self.first, self._sizes)

    def unpin(self, indices: set[int]) -> None:
        """Free those pinned pieces and all that they carry, from now on."""
        assert self._pinning is not None
        self._pinning.free(indices)
        self._go_back(self.ticks, self._pinning.pinned)

    def push(self, indices: list[int], motion: Floats) -> None:
        """Add (n, 6) velocities and spins."""
        for index, twist in zip(indices, motion, strict=True):
            if twist.any() and index in self.moving:
                self.states[index, VELOCITY] += twist[:3]
                self.states[index, SPIN] += twist[3:]
                self.scene.set_motion(index, self.states)
        self.energy.restart(self.states, self._numbers)

    def _go_back(self, tick: int, pinned: list[int]) -> None:
        for index in self.live:
            if index not in pinned:
                self.scene.remove(index)
        if tick < self.ticks or self.states is not self._history.now.states:
            self.doomed, self._going = self.scene.stage.doomed, []
            self.states, self.live, self.down = self._history.back_to(tick)
        self.pinned, self._pivot = pinned, None
        self._take_stock()
        self.scene.add(self.moving, self.states)

    def _take_stock(self) -> None:
        """Note what moves, and choose the step for what it carries."""
        pinned, tower, ticks, engine = set(self.pinned), self.scenario.tower, self.ticks, self.method.engine
        self.moving = [index for index in self.live if index not in pinned]
        self._numbers = np.array(self.moving, np.int64)
        self.is_down = np.array([index in self.down for index in range(len(tower))])
        self._any_down_live = not self.down.isdisjoint(self.moving)
        self.energy.restart(self.states, self._numbers)
        if not self.method.short_cuts.step_choice or ticks >= SLOW_TO_SETTLE_TICKS:
            precision = engine.fine
        elif ticks >= LINGERING_TICKS and not (self._any_down_live or self._going):
            precision = engine.doubtful
        elif self.down:
            precision = engine.falling
        elif self.doomed:
            precision = engine.landing if len(tower) <= SHORT_TOWER_PIECES and not pinned else engine.toppling
        else:
            # A landing on a point or an edge only starts the motion that decides.
            flat = len(tower) - 1 not in self.scenario.supports.unseated
            landing = flat and ticks < self.flight_ticks + LANDING_TICKS
            precision = engine.landing if landing else engine.doubtful
        free = [tower.bodies[at] for at in tower.upwards if at not in pinned and at not in self.down]
        stepping = stepping_for(precision, self.scene.stage, free, self.method.refinement)
        if stepping != self._stepping:
            self._stepping = stepping
            self.scene.engine.set_stepping(stepping)


def _after_free_fall(starts: Floats, seconds: float) -> Floats:
    """The last body's flight in closed form, so that the speed of its landing does not depend on the step."""
    states = starts.copy()
    states[-1, CENTRE] += starts[-1, VELOCITY] * seconds
    states[-1, 2] -= GRAVITY_MM_S2 * seconds**2 / 2
    states[-1, 9] -= GRAVITY_MM_S2 * seconds
    return states
