"""Running the engine until the outcome is fixed."""

import numpy as np

from splash_sim.physics.dynamics import step_choice as stepping
from splash_sim.physics.dynamics.measures import is_recovering
from splash_sim.physics.dynamics.pybullet import FINE_STEP, open_scene
from splash_sim.physics.dynamics.resting import LEVEL_RAD, fallen_at_rest, what_stands
from splash_sim.physics.dynamics.run import TICK_S, Playback, SimulationError, Watcher
from splash_sim.physics.model.scenario import Setting
from splash_sim.physics.model.tower import Tower
from splash_sim.physics.statics.analysis import analyse, mechanism

_LONGEST_S = 20.0
_CALM_MM_S, _CALM_TICKS = 5.0, 6
_STILL_MM, _STILL_RAD, _STILL_S = 0.3, 5e-4, 0.3  # rest is moving and tilting less than this in so long
_RECOVERING_TICKS = 3
_PUSH_MM_S = 8.0

Outcome = tuple[set[int], Tower]  # the fallen pieces, and what stands


def simulate(
    setting: Setting, *, reference: bool, doomed: bool, first_fall: bool = False, watch: Watcher | None = None
) -> Outcome:
    """A `reference` run takes no short cut, and leaves it to the engine alone whether anything falls.

    `doomed` says that statics has proved a fall. With `first_fall`, the run ends once any piece is down.
    """
    care = stepping.REFERENCE if reference else stepping.FALLING if doomed else stepping.DOUBTFUL
    with open_scene(setting.tower.table_friction, FINE_STEP, setting.grip) as scene:
        run = Playback(setting, scene, care, watch)
        watch_for_end = _Ending(run, reference, doomed)
        while run.time_s < _LONGEST_S:
            if not run.tick():
                watch_for_end = _Ending(run, reference, doomed)
            elif len(run.down) == len(setting.starts) or (first_fall and run.down):
                return run.down, setting.tower.with_bodies(())
            elif outcome := watch_for_end.look():
                return outcome
    raise SimulationError(f"the pieces were still moving after {_LONGEST_S:g} simulated seconds")


class _Ending:
    """Looks at each tick for a sign that nothing more will fall."""

    def __init__(self, run: Playback, reference: bool, doomed: bool) -> None:
        self._run, self._setting, self._reference, self._doomed = run, run.setting, reference, doomed
        self._pushes = 0
        self._start_over()

    def _start_over(self) -> None:
        self._calm_ticks = self._recovering_ticks = 0
        self._anchor = self._run.states, self._run.leans, self._run.time_s

    def look(self) -> Outcome | None:
        run = self._run
        if run.time_s <= self._setting.flight_s:
            return None
        # The engine's own jitter must not keep a run going for ever, so the tests slacken as time passes.
        slack = max(run.time_s, 1.0)
        calm = run.moves < _CALM_MM_S * slack * TICK_S
        self._calm_ticks = self._calm_ticks + 1 if calm[run.live].all() else 0
        if run.down or not self._reference:
            settled = all(calm[index] for index in run.live if index in run.down)
            self._recovering_ticks = self._recovering_ticks + 1 if settled and self._is_recovering() else 0
            if self._recovering_ticks >= _RECOVERING_TICKS:
                standing = what_stands(self._setting, run.states, run.down, run.pinned)
                if analyse(standing).stands:
                    return run.down, standing
                self._recovering_ticks = 0
        return self._at_lull(self._is_still(slack)) if self._calm_ticks >= _CALM_TICKS else None

    def _is_recovering(self) -> bool:
        """Whether all that is left is a column, nearly upright and falling back into place."""
        run, spine = self._run, self._setting.spine
        if spine is None or spine.column is None:
            return False
        order = np.array([index for index in spine.upwards if index not in run.down], np.int64)
        if len(order) + len(run.down) < len(run.states) or run.leans[order].max() > LEVEL_RAD:
            return False
        return is_recovering(*spine.column.arrays[:3], order, run.states, run.last, TICK_S)

    def _is_settling(self, standing: Tower, fallen: set[int]) -> bool:
        """Whether a calm column is going back into place, and not creeping over the top of its swing."""
        run, column = self._run, standing.column
        order = np.array([index for index in range(len(run.states)) if index not in fallen])[standing.upwards]
        return column is not None and is_recovering(*column.arrays[:3], order, run.states, run.last, TICK_S)

    def _is_still(self, slack: float) -> bool:
        run, (states, leans, since_s) = self._run, self._anchor
        moved, tilted = run.since(states)[1][run.live].max(), np.abs(run.leans - leans)[run.live].max()
        if moved > _STILL_MM * slack or tilted > _STILL_RAD * slack**2:
            self._anchor = run.states, run.leans, run.time_s
            return False
        return run.time_s - since_s >= _STILL_S

    def _at_lull(self, still: bool) -> Outcome | None:
        run, setting = self._run, self._setting
        if not still and (self._calm_ticks % _CALM_TICKS or (self._reference and not run.down)):
            return None
        fallen = fallen_at_rest(setting, run.scene, run.states, run.down)
        standing = what_stands(setting, run.states, fallen, run.pinned)
        if not still and (fallen != run.down or standing.column is None):
            return None  # a piece at the top of its swing is calm too
        if (self._reference and not fallen) or not standing.bodies:
            return fallen, standing
        judged = setting.tower if self._doomed and not fallen else standing
        stands = analyse(judged).stands
        if stands:
            return (fallen, standing) if still or self._is_settling(standing, fallen) else None
        if propping := [index for index in run.live if index in fallen]:
            run.remove(propping)  # fallen pieces are cleared away, so the rest must stand without them
        elif stands is None or not self._push(judged, [index for index in run.live if index not in fallen]):
            return (fallen, standing) if still else None
        self._start_over()
        return None

    def _push(self, tower: Tower, indices: list[int]) -> bool:
        """Start a topple that statics proves and the engine is slow to find. False if pushing is no use."""
        motion = mechanism(tower)
        if motion is None or (tower.column is None and self._pushes >= 3):
            return False
        speeds, spins = np.linalg.norm(motion.reshape(-1, 2, 3), axis=2).T
        pace = float((speeds + spins * self._run.radii[indices]).max())
        self._run.push(indices, motion * _PUSH_MM_S * 2 ** min(self._pushes, 5) / pace)
        self._pushes += 1
        return True
