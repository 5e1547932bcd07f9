"""When the outcome of a run is fixed."""

import math
from itertools import takewhile

import numpy as np

from splash_sim.physics.dynamics.engine import SPIN, VELOCITY
from splash_sim.physics.dynamics.fall_rule import Rest
from splash_sim.physics.dynamics.measures import RECOVERING, UNSURE, Flags, fate_of_column
from splash_sim.physics.dynamics.resting import what_stands
from splash_sim.physics.dynamics.run import Run
from splash_sim.physics.dynamics.short_cuts.pushing import push_for
from splash_sim.physics.dynamics.short_cuts.retiring import find_clear
from splash_sim.physics.dynamics.swings import Swings
from splash_sim.physics.model.body import TABLE
from splash_sim.physics.model.tower import Tower
from splash_sim.physics.statics.analysis import has_margin, mechanism, moved_by, stands
from splash_sim.physics.statics.chain import Arrays, foot_of
from splash_sim.physics.tolerances import (
    CALM_MM_S,
    CALM_TICKS,
    CREEPING_TICKS,
    EARLIEST_QUENCH_TICKS,
    EARLY_LULL_TICKS,
    GRAVITY_MM_S2,
    LEVEL_RAD,
    NEAR_MM,
    PATIENT_TICKS,
    QUENCH_SWINGS,
    QUENCH_TICKS,
    RECOVERING_CARRY,
    RECOVERING_TICKS,
    SKIP_SAFETY,
    SLACKEN_TICKS,
    STILL_MM,
    STILL_RAD,
    STILL_TICKS,
)

Outcome = tuple[set[int], Tower]  # the pieces that are out, and what stands


class Ending:
    """Looks at each tick for a sign that nothing more will fall."""

    def __init__(self, run: Run) -> None:
        self._run, self._scenario, self._reference = run, run.scenario, run.method.reference
        # A reference run is pushed only after a fall, when no verdict hangs on it.
        self._may_push = run.method.short_cuts.pushing or self._reference
        self._calm_mm = CALM_MM_S * run.scenario.root_scale * run.tick_s
        under = run.scenario.supports.under
        self._rollers = [at for at in np.flatnonzero(run.rolls).tolist() if under[at] == {TABLE}]
        self._pushes = 0
        self._start_over()

    def _start_over(self) -> None:
        self._calm_ticks = self._recovering_ticks = 0
        self._anchor = self._run.states, self._run.leans, self._run.ticks
        self._swings = Swings()

    def look(self) -> Outcome | None:
        run = self._run
        if run.ticks < run.flight_ticks or run.is_pivoting:
            return None
        # The engine's own jitter must not keep a run going for ever, so the tests slacken as time passes.
        slack = max(run.ticks / SLACKEN_TICKS, 1.0)
        watched, moves, calm_mm = self._watched(), run.moves.tolist(), self._calm_mm * slack
        restless = [index for index in watched if moves[index] >= calm_mm]
        self._calm_ticks = 0 if restless else self._calm_ticks + 1
        if run.down or not self._reference:
            over = run.down.isdisjoint(restless)
            fate, going = self._fate()
            if not self._reference:
                run.doom(going)
            if run.is_pivoting:
                self._start_over()
                return None
            if not (over or run.in_flight) or (run.doomed and not run.down):
                fate = UNSURE
            self._recovering_ticks = self._recovering_ticks + 1 if fate == RECOVERING else 0
            if over and self._recovering_ticks >= RECOVERING_TICKS:
                standing = what_stands(self._scenario, run.states, run.down, run.pinned)
                if stands(standing):
                    return run.down, standing
                self._recovering_ticks = 0
        self._quench()
        if self._calm_ticks == EARLY_LULL_TICKS and not run.down and self._scenario.tower.column is None:
            return self._if_seated()
        return self._at_lull(self._is_still(watched, slack)) if self._calm_ticks >= CALM_TICKS else None

    def _watched(self) -> list[int]:
        """The moving bodies, less those that are going away over the table and can change nothing."""
        run = self._run
        if not self._rollers and (run.method.short_cuts.retiring or not run.down):
            return run.moving
        loose: Flags = run.is_down.copy()
        under, near = self._scenario.supports.under, NEAR_MM * self._scenario.scale
        for at in self._rollers:
            carries = any(at in under[other] and other not in run.down for other in run.live)
            loose[at] |= not carries and abs(run.states[at, 2] - run.first[at, 2]) < near
        clear = find_clear(run.states, run.radii, loose, 0.0)
        return [index for index in run.moving if not clear[index]]

    def _quench(self) -> None:
        """Stop what has rocked to and fro without falling, at the bottom of its swing."""
        run, swings = self._run, self._swings
        peaked = swings.passed_peak(run.energy.kinetic, run.states[:, SPIN])
        proved = run.method.short_cuts.quenching and swings.count >= QUENCH_SWINGS
        due = run.ticks > (run.flight_ticks + EARLIEST_QUENCH_TICKS if proved else QUENCH_TICKS)
        # A glide with no friction has no swing, and would never end.
        if due and (peaked or run.ticks % QUENCH_TICKS == 0):
            run.push(run.moving, -run.states[run.moving, VELOCITY.start :])

    def _fate(self) -> tuple[int, list[int]]:
        """Of what is left, if that is a column; and which of it is going over. Only the upright recover."""
        run, scenario = self._run, self._scenario
        whole = scenario.tower.column is not None
        if scenario.is_bouncy or not (whole or run.down):
            return UNSURE, []
        foot = foot_of(scenario.tower if whole else scenario.before or scenario.tower)
        leans = run.leans.tolist()
        order = list(takewhile(lambda index: index not in run.down, foot.order))
        if len(order) + len(run.down) < len(leans):
            return UNSURE, []
        fate, row = self._fate_of(foot.arrays, order)
        leaning = fate == RECOVERING and any(leans[index] > LEVEL_RAD for index in order)
        return (UNSURE if leaning else fate), order[row:]

    def _fate_of(self, arrays: Arrays, order: list[int]) -> tuple[int, int]:
        run, rows = self._run, np.array(order, np.int64)
        return fate_of_column(*arrays[:3], rows, run.states, run.last, run.tick_s, self._scenario.scale)

    def _is_still(self, watched: list[int], slack: float) -> bool:
        run, (states, leans, since) = self._run, self._anchor
        if self._calm_ticks >= CREEPING_TICKS and not self._reference:
            return True
        moved = run.since(states)[1][watched].max(initial=0)
        tilted = np.abs(run.leans - leans)[watched].max(initial=0)
        if moved > STILL_MM * self._scenario.scale * slack or tilted > STILL_RAD * slack**2:
            self._anchor = run.states, run.leans, run.ticks
            return False
        return not watched or run.ticks - since >= STILL_TICKS

    def _if_seated(self) -> Outcome | None:
        run, scenario = self._run, self._scenario
        if self._reference or run.rule.at_rest(Rest(scenario, run.states, run.scene.engine), ()):
            return None
        standing = what_stands(scenario, run.states, (), run.pinned)
        return (set(), standing) if self._is_seated(standing, set()) else None

    def _at_lull(self, still: bool) -> Outcome | None:
        run, scenario = self._run, self._scenario
        if not still and (self._calm_ticks % CALM_TICKS or (self._reference and not run.down)):
            return None
        fallen = run.rule.at_rest(Rest(scenario, run.states, run.scene.engine), run.down)
        standing = what_stands(scenario, run.states, fallen, run.pinned)
        if not still and fallen != run.down:
            # A piece at the top of its swing is calm too.
            still = self._is_seated(what_stands(scenario, run.states, run.down, run.pinned), run.down)
            if not still:
                return None
        elif not still and standing.column is None:
            if self._is_seated(standing, fallen):
                return fallen, standing
            if not (still := self._has_waited and stands(standing) is False):
                return None
        if (self._reference and not fallen) or not standing.bodies:
            return fallen, standing
        upright, balanced = [index for index in run.live if index not in fallen], stands(standing)
        if balanced:
            # A calm column may yet be creeping over the top of its swing.
            column, order = standing.column, [upright[at] for at in standing.upwards]
            return (
                (fallen, standing)
                if still or (column and self._fate_of(column.arrays, order)[0] == RECOVERING)
                else None
            )
        if propping := [index for index in run.live if index in fallen]:
            run.remove(propping)  # fallen pieces are cleared away, so the rest must stand without them
        elif balanced is None or not self._help_to_fall(standing, upright):
            return (fallen, standing) if still else None
        self._start_over()
        return None

    def _is_seated(self, standing: Tower, fallen: set[int]) -> bool:
        """Whether calm pieces are so near a balance that swinging through it could not use up its margin."""
        run = self._run
        if self._reference or self._scenario.is_bouncy or not stands(standing):
            return False
        if self._calm_ticks >= PATIENT_TICKS:
            return True
        left = [index for index in range(len(run.states)) if index not in fallen]
        away = run.states[left, :2] - [body.centre_mm[:2] for body in standing.bodies]
        carry_ticks = RECOVERING_CARRY * math.sqrt(standing.height_mm / GRAVITY_MM_S2) / run.tick_s
        swing = float(np.hypot(*away.T).max() + carry_ticks * run.moves[left].max())
        return has_margin(standing, SKIP_SAFETY * swing)

    @property
    def _has_waited(self) -> bool:
        return not self._reference and (self._pushes > 0 or self._calm_ticks >= PATIENT_TICKS)

    def _help_to_fall(self, tower: Tower, indices: list[int]) -> bool:
        """Free or push what statics proves to fall, and the engine is slow to find. False if it is no use."""
        run = self._run
        if (motion := mechanism(tower)) is None:
            return False
        if held := {indices[at] for at in moved_by(motion)}.intersection(run.pinned):
            run.unpin(held)
            return True
        push = push_for(tower, motion, run.radii[indices], self._pushes) if self._may_push else None
        if push is not None:
            run.push(indices, push * self._scenario.root_scale)
            self._pushes += 1
        return push is not None
