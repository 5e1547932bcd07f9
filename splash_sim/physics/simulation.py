"""Running the engine until the outcome is fixed."""

import math
from collections.abc import Callable

import numpy as np

from lighthouse.support.errors import RunError
from splash_sim.physics import stepping
from splash_sim.physics.aftermath import fallen_at_rest, what_stands, with_dependants
from splash_sim.physics.collider import collider_of
from splash_sim.physics.constants import GRAVITY_MM_S2
from splash_sim.physics.motion import find_clear, measure
from splash_sim.physics.scene import BATCH_S, SPIN, VELOCITY, Scene, open_scene
from splash_sim.physics.setting import Setting
from splash_sim.physics.statics import Statics, analyse, mechanism
from splash_sim.physics.tower import Tower
from splash_sim.pieces.arrays import Floats

_BATCHES = 4  # between looks
_TICK_S = _BATCHES * BATCH_S
_LONGEST_S = 20.0
_CALM_MM_S = 4.0
_STILL_MM, _STILL_S = 0.01, 0.3  # with no help from statics, rest is moving less than this in so long
_PUSH_MM_S = 8.0
_OVERTURNED_RAD = math.radians(80)

Watcher = Callable[[Floats, list[int]], None]


class SimulationError(RunError):
    """The engine diverged or never came to rest, so there is no verdict."""


def simulate(
    setting: Setting,
    *,
    reference: bool,
    doomed: bool = False,
    first_fall: bool = False,
    watch: Watcher | None = None,
) -> tuple[set[int], Tower]:
    """The fallen pieces and what stands.

    A `reference` run takes no short cut, and leaves it to the engine alone whether anything falls.
    `doomed` says that statics has proved a fall. With `first_fall`, the run ends once any piece is down.
    """
    care = stepping.REFERENCE if reference else stepping.FALLING if doomed else stepping.DOUBTFUL
    upwards = [setting.tower.bodies[index] for index in setting.tower.upwards]
    with open_scene(setting.tower.table_friction, care.stepping(upwards)) as scene:
        setting.build(scene)
        return _Run(setting, scene, reference, doomed, watch).finish(first_fall)


class _Run:
    def __init__(
        self, setting: Setting, scene: Scene, reference: bool, doomed: bool, watch: Watcher | None
    ) -> None:
        self.setting, self.scene, self.reference, self.doomed, self.watch = (
            setting,
            scene,
            reference,
            doomed,
            watch,
        )
        bodies = setting.tower.bodies
        self.live = list(range(len(bodies)))  # still in the scene
        self.down = with_dependants(setting, setting.fouls)
        self.states = np.empty((len(bodies), 13))
        scene.read(self.live, self.states)
        self.first, self.last, self.anchor = self.states.copy(), self.states.copy(), self.states.copy()
        self.radii = np.array([collider_of(body.piece.shape).radius_mm for body in bodies])
        self.rolls = np.array([body.rolls for body in bodies])
        # A centre that sinks below the piece's own underside cannot get back on its support.
        self.floors = np.array([min(body.bounds[0, 2], body.centre_mm[2] - 1) for body in bodies])
        top = max(self.first[:, 2] + self.radii)
        self.fastest = 10 * (math.sqrt(2 * GRAVITY_MM_S2 * top) + math.hypot(*setting.velocity_mm_s)) + 1e4
        self.sway_s = math.sqrt(setting.tower.height_mm / GRAVITY_MM_S2)
        self.landed_s = math.sqrt(
            2 * max(self.first[:, 2] - [b.centre_mm[2] for b in bodies]).clip(0) / GRAVITY_MM_S2
        )
        self.time_s = self.anchor_s = 0.0
        self.calm_ticks = self.pushes = 0
        self.judged: tuple[frozenset[int], float, Statics] | None = None

    def finish(self, first_fall: bool) -> tuple[set[int], Tower]:
        if self.watch:
            self.watch(self.states, self.live)
        while self.time_s < _LONGEST_S:
            leans, moves = self._advance()
            self._mark_down(leans)
            if len(self.down) == len(self.states) or (first_fall and self.down):
                return self.down, self.setting.tower.with_bodies(())
            if self.down and not self.reference:
                self._retire()
            speed = max(moves[self.live]) / _TICK_S
            self.calm_ticks = self.calm_ticks + 1 if speed < _CALM_MM_S and self.time_s > self.landed_s else 0
            if self.calm_ticks >= 2 and (outcome := self._conclude(leans, moves)):
                return outcome
        raise SimulationError(f"the pieces were still moving after {_LONGEST_S:g} simulated seconds")

    def _advance(self) -> tuple[Floats, Floats]:
        """Run one tick. Gives how far each body leans, and how far it has just moved."""
        self.last[:] = self.states
        if self.watch is None:
            self.scene.advance(_BATCHES)
            self.scene.read(self.live, self.states)
        else:
            for _ in range(_BATCHES):
                self.scene.advance()
                self.scene.read(self.live, self.states)
                self.watch(self.states, self.live)
        self.time_s += _TICK_S
        if not np.abs(self.states[:, VELOCITY]).max() < self.fastest or not np.isfinite(self.states.sum()):
            raise SimulationError(f"the simulation diverged after {self.time_s:.2f} simulated seconds")
        return measure(self.states, self.first, self.last, self.radii, self.rolls)

    def _mark_down(self, leans: Floats) -> None:
        lost = (self.states[:, 2] < self.floors) | (leans > _OVERTURNED_RAD)
        if not self.down.issuperset(down := lost.nonzero()[0].tolist()):
            self.down = with_dependants(self.setting, {*self.down, *down})
            if not self.reference:
                tower = self.setting.tower
                standing = [tower.bodies[index] for index in tower.upwards if index not in self.down]
                self.scene.set_stepping(stepping.FALLING.stepping(standing))

    def _retire(self) -> None:
        """Take out the fallen pieces that can no longer reach what stands."""
        down = np.zeros(len(self.states), np.bool_)
        down[list(self.down)] = True
        clear = find_clear(self.states, self.radii, down)
        self._remove([index for index in self.live if clear[index]])

    def _remove(self, indices: list[int]) -> None:
        for index in indices:
            self.scene.remove(index)
            self.live.remove(index)

    def _conclude(self, leans: Floats, moves: Floats) -> tuple[set[int], Tower] | None:
        """The outcome, if this lull is the end."""
        still = self._is_still()
        if self.reference and not self.down and not still:
            return None
        if self.judged and not still and self.time_s < self.judged[1]:
            return None
        fallen = fallen_at_rest(self.setting, self.scene, self.states, self.down)
        standing = what_stands(self.setting, self.states, fallen)
        if self.reference and not fallen:
            return fallen, standing
        if fallen != self.down and not still:
            return None  # a piece at the top of its swing is calm too
        unmoved = self.doomed and not fallen and self.setting.tower.column is not None
        statics = analyse(self.setting.tower if unmoved else standing)
        if standing.column is None:
            self.judged = frozenset(fallen), self.time_s + _STILL_S, statics
        kept = [index for index in self.live if index not in fallen]
        if statics.stands and kept:
            sway = max(leans[kept]) * standing.height_mm + max(moves[kept]) / _TICK_S * self.sway_s
            return (fallen, standing) if still or 2 * sway < (statics.margin_mm or 0) else None
        if propping := [index for index in self.live if index in fallen]:
            # Fallen pieces are cleared away, so the rest must stand without them.
            self.down = fallen
            self._remove(propping)
            self.anchor_s, self.calm_ticks = self.time_s, 0
            return None if kept else (fallen, standing)
        if statics.stands is False and (still or standing.column is not None):
            return (
                None if self._push(self.setting.tower if unmoved else standing, kept) else (fallen, standing)
            )
        return (fallen, standing) if still else None

    def _is_still(self) -> bool:
        moves = measure(self.states, self.first, self.anchor, self.radii, self.rolls)[1]
        if max(moves[self.live]) > _STILL_MM * (1 + 10 * self.time_s / _LONGEST_S) * max(1, self.time_s):
            self.anchor[:], self.anchor_s = self.states, self.time_s
        return self.time_s - self.anchor_s >= _STILL_S

    def _push(self, tower: Tower, indices: list[int]) -> bool:
        """Start a topple that statics proves and the engine is slow to find. False if pushing is no use."""
        motion = mechanism(tower)
        if motion is None or (tower.column is None and self.pushes >= 3):
            return False
        pace = (
            np.linalg.norm(motion[:, :3], axis=1)
            + np.linalg.norm(motion[:, 3:], axis=1) * self.radii[indices]
        )
        motion *= _PUSH_MM_S * 2 ** min(self.pushes, 5) / pace.max()
        for index, twist in zip(indices, motion, strict=True):
            if twist.any():
                self.scene.set_motion(
                    index, self.states[index, VELOCITY] + twist[:3], self.states[index, SPIN] + twist[3:]
                )
        self.pushes, self.calm_ticks, self.anchor_s = self.pushes + 1, 0, self.time_s
        return True
