"""Stepping an engine a tick at a time."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from splash_sim.geometry.arrays import Floats
from splash_sim.physics.dynamics.collider import collider_of
from splash_sim.physics.dynamics.energy import EnergyWatch
from splash_sim.physics.dynamics.engine import CENTRE, VELOCITY, EngineSpec, Precision, Stepping
from splash_sim.physics.dynamics.fall_rule import FallRule
from splash_sim.physics.dynamics.measures import measure
from splash_sim.physics.dynamics.scene import Scene
from splash_sim.physics.dynamics.short_cuts import ShortCuts
from splash_sim.physics.dynamics.short_cuts.pinning import Pinning
from splash_sim.physics.dynamics.short_cuts.retiring import find_clear
from splash_sim.physics.dynamics.stepping import stepping_for
from splash_sim.physics.dynamics.tidying import axles_of
from splash_sim.physics.model.scenario import Scenario
from splash_sim.physics.tolerances import BATCHES_A_TICK, GRAVITY_MM_S2, HARMLESS_MM_S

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

    `speeds` bounds, for each body, that of its fastest point over the last tick.
    """

    def __init__(
        self, scenario: Scenario, rule: FallRule, scene: Scene, method: Method, watch: Watcher | None
    ) -> None:
        self.scenario, self.rule, self.method, self._scene, self._watch = scenario, rule, method, scene, watch
        bodies, self.tick_s = scenario.tower.bodies, BATCHES_A_TICK * scene.stage.batch_s
        colliders = [collider_of(body.piece.shape) for body in bodies]
        masses = np.array([body.piece.mass_g for body in bodies])
        moments = np.array([collider.moments_mm2 for collider in colliders])
        self.radii, self._axles = np.array([collider.radius_mm for collider in colliders]), axles_of(bodies)
        self._energy = EnergyWatch(masses, moments, scenario.scale, self.tick_s)
        self._pinning, self.doomed = None, scene.stage.doomed
        if method.short_cuts.pinning:
            self._pinning = Pinning(scenario, self.doomed, (masses, moments, self.radii), self.tick_s)
        self.pinned = self._pinning.pinned if self._pinning else []
        self.flight_ticks = math.ceil(round((scenario.flight_s - scenario.free_fall_s) / self.tick_s, 6))
        self.first = self.states = _after_free_fall(scene.starts, scenario.free_fall_s)
        self.live, self.down, self.speeds = list(range(len(bodies))), rule.at_start(), np.zeros(len(bodies))
        self._history, self._stepping = [(self.states, self.live, self.down)], Stepping(0, 0)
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
        return len(self._history) - 1

    def tick(self) -> bool:
        """Advance. False if it had to go back in time instead, to free some pinned pieces."""
        last, self.states = self.states, self.states.copy()
        self._advance()
        self._energy.check(self.states, self._numbers, self._scene.stage.batch_s / self._stepping.steps)
        if self._pinning and self.pinned:
            since = self._pinning.let_go(last, self.states, self._numbers, self.ticks + 1)
            if since is not None:
                self._go_back(since, self._pinning.pinned)
                return False
        leans, moves = measure(self.states, self.first, last, self.radii, *self._axles)
        self.speeds, self.down = moves / self.tick_s, self.rule.in_motion(self.states, leans, self.down)
        if self.method.short_cuts.retiring and self.down:
            self._retire()
        _, live, down = self._history[-1]
        self._history.append((self.states, self.live, self.down))
        if self.live != live or self.down != down or self.ticks == self.flight_ticks + 1:
            self._take_stock()
        return True

    def drifts(self, ticks: int) -> Floats:
        """The mean speed of each centre over the last ticks, in which an engine's jitter cancels."""
        moves: Floats = np.linalg.norm((self.states - self._history[-1 - ticks][0])[:, CENTRE], axis=1)
        return moves / (ticks * self.tick_s)

    def clear_of_the_rest(self, loose: set[int], slow_mm_s: float = 0.0) -> set[int]:
        """Those of `loose` that are going away from all the others, or are that slow on the table."""
        flags = np.zeros(len(self.states), bool)
        flags[list(loose)] = True
        return set(np.flatnonzero(find_clear(self.states, self.radii, flags, slow_mm_s)).tolist())

    def _advance(self) -> None:
        """A film looks at every batch. Otherwise the engine is read only once."""
        for batch in range(BATCHES_A_TICK if self._watch else 1):
            self._scene.advance(1 if self._watch else BATCHES_A_TICK)
            self._scene.read(self.states)
            if self._watch:
                self._watch(self._skipped + self.ticks * BATCHES_A_TICK + batch + 1, self.states, self.live)

    def _retire(self) -> None:
        clear = self.clear_of_the_rest(self.down, HARMLESS_MM_S * self.scenario.root_scale)
        for index in clear.intersection(self.moving):
            self._scene.remove(index)
            self.live = [other for other in self.live if other != index]

    def _go_back(self, tick: int, pinned: list[int]) -> None:
        for index in self.live:
            if index not in pinned:
                self._scene.remove(index)
        del self._history[tick + 1 :]
        (self.states, self.live, self.down), self.pinned = self._history[-1], pinned
        self._take_stock()
        self._scene.add(self.moving, self.states)

    def _take_stock(self) -> None:
        """Note what moves, and choose the step for what it carries."""
        self.moving = sorted(set(self.live).difference(self.pinned))
        self._numbers = np.array(self.moving, np.int64)
        self._energy.restart(self.states, self._numbers)
        loaded, stage = set(self.moving) - self.down, self._scene.stage
        stepping = stepping_for(self._precision(), stage, self.scenario, loaded, self.method.refinement)
        if stepping != self._stepping:
            self._stepping = stepping
            self._scene.engine.set_stepping(stepping)

    def _precision(self) -> Precision:
        engine, last = self.method.engine, len(self.states) - 1
        if not self.method.short_cuts.step_choice:
            return engine.fine
        if self.down:
            # A coarse step feeds a roll with energy, so that a piece which still stands would never rest.
            standing, (under, _) = set(self.moving) - self.down, self.scenario.supports
            unloaded = standing.difference(*(under[index] for index in standing))
            rolls = any(self.scenario.starts[index].rolls for index in unloaded)
            return engine.falling._replace(least_hz=engine.doubtful.least_hz) if rolls else engine.falling
        if self.doomed:
            # A coarse step fells a lone slender base too often.
            return engine.toppling if last > 1 or self.pinned else engine.landing
        # A landing on a point or an edge only starts the motion that decides.
        is_landing = last not in self.scenario.supports.unperched and self.ticks <= self.flight_ticks
        return engine.landing if is_landing else engine.doubtful


def _after_free_fall(starts: Floats, seconds: float) -> Floats:
    """The last body's flight in closed form, so that the speed of its landing does not depend on the step."""
    states = starts.copy()
    states[-1, CENTRE] += starts[-1, VELOCITY] * seconds
    states[-1, 2] -= GRAVITY_MM_S2 * seconds**2 / 2
    states[-1, 9] -= GRAVITY_MM_S2 * seconds
    return states
