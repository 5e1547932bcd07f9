"""Stepping a scene a tick at a time, with the short cuts that keep a collapse cheap."""

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from splash_sim.core.errors import RunError
from splash_sim.geometry.arrays import Floats
from splash_sim.physics.dynamics.collider import collider_of
from splash_sim.physics.dynamics.measures import find_clear, measure
from splash_sim.physics.dynamics.pinning import Pinning
from splash_sim.physics.dynamics.pybullet import BATCH_S, SPIN, VELOCITY, Scene, body_at
from splash_sim.physics.dynamics.resting import with_dependants
from splash_sim.physics.dynamics.step_choice import DOUBTFUL, FALLING, REFERENCE, Care
from splash_sim.physics.model.scenario import Setting
from splash_sim.physics.tolerances import GRAVITY_MM_S2

_BATCHES = 2
TICK_S = _BATCHES * BATCH_S
_OVERTURNED_RAD = math.radians(80)
_SLOW_TO_SETTLE_TICK = 150  # after this, the jitter of a coarse step may be what keeps things moving

# Told of each frame: its number, the states, and which bodies are still in the scene.
Watcher = Callable[[int, Floats, list[int]], None]


class SimulationError(RunError):
    """The engine diverged or never came to rest, so there is no verdict."""


class _Moment(NamedTuple):
    states: Floats
    live: list[int]
    down: set[int]


class Playback:
    """`live` bodies are still in the scene, and those `down` have fallen for good.

    `leans` (radians, from the start) and `moves` (mm, in the last tick) are by body.
    """

    def __init__(self, setting: Setting, scene: Scene, care: Care, watch: Watcher | None) -> None:
        self.setting, self.scene, self._care, self._watch = setting, scene, care, watch
        bodies = setting.tower.bodies
        colliders = [collider_of(body.piece.shape) for body in bodies]
        self.radii = np.array([collider.radius_mm for collider in colliders])
        self._rolls = np.array([body.rolls for body in bodies])
        # A centre that sinks below the piece's own underside cannot get back on its support.
        self._floors = np.array([min(body.bounds[0, 2], body.centre_mm[2] - 1) for body in bodies])
        self._pinning, self._spine = None, setting.spine
        if len(bodies) > care.free and self._spine is not None and self._spine.column is not None:
            masses = np.array([body.piece.mass_g for body in bodies])
            moments = np.array([collider.moments_mm2 for collider in colliders])
            self._pinning = Pinning(self._spine.column, len(bodies) - care.free, masses, moments, self.radii)
        self._landed_tick = math.ceil(setting.flight_s / TICK_S) + 1
        self.live = list(range(len(bodies)))
        self.down = with_dependants(setting, setting.fouls)
        self.states = np.empty((len(bodies), 13))
        setting.build(scene, self.pinned)
        scene.read(self.live, self.states)
        self._history = [_Moment(self.states, self.live, self.down)]
        self._take_stock()
        self.first = self.last = self.states
        self.leans = self.moves = np.zeros(len(bodies))
        fall = math.sqrt(2 * GRAVITY_MM_S2 * float(max(self.states[:, 2] + self.radii)))
        self._fastest = 10 * (fall + math.hypot(*setting.velocity_mm_s)) + 1e4
        if watch:
            watch(0, self.states, self.live)

    @property
    def time_s(self) -> float:
        return (len(self._history) - 1) * TICK_S

    @property
    def pinned(self) -> list[int]:
        return self._spine.upwards[: self._pinning.count] if self._spine and self._pinning else []

    def tick(self) -> bool:
        """Advance. False if it had to go back in time instead, to free some pinned pieces."""
        self.last, self.states, tick = self.states, self.states.copy(), len(self._history)
        for batch in range(_BATCHES):
            self.scene.advance()
            if self._watch or batch == _BATCHES - 1:
                self.scene.read(self._moving, self.states)
            if self._watch:
                self._watch((tick - 1) * _BATCHES + batch + 1, self.states, self.live)
        if not np.abs(self.states[:, VELOCITY]).max() < self._fastest or not np.isfinite(self.states.sum()):
            raise SimulationError(f"the simulation diverged after {self.time_s:.2f} simulated seconds")
        if self._pinning:
            since = self._pinning.let_go(
                self.last, self.states, np.array(self._moving, np.int64), tick, TICK_S
            )
            if since is not None:
                self._go_back(since)
                return False
        self.leans, self.moves = self.since(self.last)
        lost = ((self.states[:, 2] < self._floors) | (self.leans > _OVERTURNED_RAD)).nonzero()[0].tolist()
        if not self.down.issuperset(lost):
            self.down = with_dependants(self.setting, {*self.down, *lost})
            self._take_stock()
        if self.down and self._care is not REFERENCE:
            clear = find_clear(self.states, self.radii, self._is_down)
            self.remove([index for index in self.live if clear[index]])
        self._history.append(_Moment(self.states, self.live, self.down))
        if tick in (self._landed_tick, _SLOW_TO_SETTLE_TICK):
            self._take_stock()
        return True

    def since(self, earlier: Floats) -> tuple[Floats, Floats]:
        """Each body's lean, and how far it has moved since those states."""
        return measure(self.states, self.first, earlier, self.radii, self._rolls)

    def remove(self, indices: Iterable[int]) -> None:
        """Take fallen pieces out of the scene."""
        if gone := set(indices):
            for index in sorted(gone):
                self.scene.remove(index)
            self.live, self.down = [index for index in self.live if index not in gone], self.down | gone
            self._take_stock()

    def push(self, indices: list[int], motion: Floats) -> None:
        """Add (n, 6) velocities and spins."""
        for index, twist in zip(indices, motion, strict=True):
            if twist.any() and index in self._moving:
                state = self.states[index]
                self.scene.set_motion(index, state[VELOCITY] + twist[:3], state[SPIN] + twist[3:])

    def _go_back(self, tick: int) -> None:
        for index in self.live:
            if index not in self.pinned:
                self.scene.remove(index)
        del self._history[tick + 1 :]
        self.states, self.live, self.down = self._history[tick]
        self._take_stock()
        for index in self._moving:
            state = self.states[index]
            self.scene.add(index, body_at(self.setting.starts[index], state))
            self.scene.set_motion(index, state[VELOCITY], state[SPIN])

    def _take_stock(self) -> None:
        """Note what moves, and choose the step for what it carries."""
        pinned, tower = set(self.pinned), self.setting.tower
        self._moving = [index for index in self.live if index not in pinned]
        self._is_down = np.array([index in self.down for index in range(len(tower))])
        care, ticks = self._care, len(self._history) - 1
        if care is not REFERENCE and self.down:
            care = FALLING
        elif care is DOUBTFUL and ticks < self._landed_tick:
            care = REFERENCE  # how a piece lands decides a close call
        if ticks >= _SLOW_TO_SETTLE_TICK:
            care = REFERENCE
        free = [index for index in tower.upwards if index not in pinned and index not in self.down]
        self.scene.set_stepping(care.stepping([tower.bodies[index] for index in free]))
