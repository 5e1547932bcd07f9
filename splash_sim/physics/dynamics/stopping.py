"""When the outcome of a run is fixed."""

import numpy as np

from splash_sim.physics.dynamics.fall_rule import Rest
from splash_sim.physics.dynamics.measures import is_recovering
from splash_sim.physics.dynamics.resting import what_stands
from splash_sim.physics.dynamics.run import Run
from splash_sim.physics.dynamics.short_cuts.pushing import push_for
from splash_sim.physics.model.tower import Tower
from splash_sim.physics.statics.analysis import analyse
from splash_sim.physics.tolerances import (
    CALM_MM_S,
    CALM_TICKS,
    LEVEL_RAD,
    RECOVERING_TICKS,
    STILL_MM,
    STILL_RAD,
    STILL_S,
    TICK_S,
)

Outcome = tuple[set[int], Tower]  # the pieces that are out, and what stands


class Ending:
    """Looks at each tick for a sign that nothing more will fall."""

    def __init__(self, run: Run, *, reference: bool) -> None:
        self._run, self._scenario, self._reference = run, run.scenario, reference
        # A reference run is pushed only after a fall, when no verdict hangs on it.
        self._may_push = run.short_cuts.pushing or reference
        self._pushes = 0
        self._start_over()

    def _start_over(self) -> None:
        self._calm_ticks = self._recovering_ticks = 0
        self._anchor = self._run.states, self._run.leans, self._run.time_s

    def look(self) -> Outcome | None:
        run = self._run
        if run.time_s <= self._scenario.flight_s:
            return None
        # The engine's own jitter must not keep a run going for ever, so the tests slacken as time passes.
        slack = max(run.time_s, 1.0)
        calm = run.moves < CALM_MM_S * slack * TICK_S
        self._calm_ticks = self._calm_ticks + 1 if calm[run.live].all() else 0
        if run.down or not self._reference:
            settled = all(calm[index] for index in run.live if index in run.down)
            self._recovering_ticks = self._recovering_ticks + 1 if settled and self._is_recovering() else 0
            if self._recovering_ticks >= RECOVERING_TICKS:
                standing = what_stands(self._scenario, run.states, run.down, run.pinned)
                if analyse(standing).stands:
                    return run.down, standing
                self._recovering_ticks = 0
        return self._at_lull(self._is_still(slack)) if self._calm_ticks >= CALM_TICKS else None

    def _is_recovering(self) -> bool:
        """Whether all that is left is a column, nearly upright and falling back into place."""
        run, spine = self._run, self._scenario.spine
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
        if moved > STILL_MM * slack or tilted > STILL_RAD * slack**2:
            self._anchor = run.states, run.leans, run.time_s
            return False
        return run.time_s - since_s >= STILL_S

    def _at_lull(self, still: bool) -> Outcome | None:
        run, scenario = self._run, self._scenario
        if not still and (self._calm_ticks % CALM_TICKS or (self._reference and not run.down)):
            return None
        fallen = run.rule.at_rest(Rest(scenario, run.states, run.engine), run.down)
        standing = what_stands(scenario, run.states, fallen, run.pinned)
        if not still and (fallen != run.down or standing.column is None):
            return None  # a piece at the top of its swing is calm too
        if (self._reference and not fallen) or not standing.bodies:
            return fallen, standing
        judged = scenario.tower if run.doomed and not fallen else standing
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
        run = self._run
        push = push_for(tower, run.radii[indices], self._pushes) if self._may_push else None
        if push is not None:
            run.push(indices, push)
            self._pushes += 1
        return push is not None
