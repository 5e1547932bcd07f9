"""The motion of a simulation, frame by frame."""

from dataclasses import dataclass

import numpy as np

from splash_sim.core.drawable import Drawable
from splash_sim.geometry.arrays import Floats
from splash_sim.physics.dynamics.engine import SPIN, VELOCITY, Stepping, body_at
from splash_sim.physics.dynamics.engines import OpenEngine
from splash_sim.physics.model.body import Body
from splash_sim.physics.model.scenario import Scenario
from splash_sim.physics.model.tower import Tower
from splash_sim.physics.tolerances import BATCH_S, CODA_FRAMES, CODA_REST_MM_S

_CODA_STEP = Stepping(4000, 15, forgiving=True)  # pieces join it late, and may then overlap


@dataclass(frozen=True, eq=False, repr=False)
class Trajectory(Drawable):
    """Frames `step_s` apart. The first `decided_frames` are the run that gave the verdict.

    Fallen pieces that the run no longer needed are followed on to rest by a second one.
    """

    frames: tuple[tuple[Body, ...], ...]
    fallen: tuple[str, ...]
    decided_frames: int
    step_s: float = BATCH_S

    def __len__(self) -> int:
        return len(self.frames)

    def __repr__(self) -> str:
        return f"Trajectory({len(self)} frames, {len(self.fallen)} pieces fallen)"


class Recorder:
    """Watches a simulation."""

    def __init__(self, open_engine: OpenEngine) -> None:
        self._open_engine = open_engine
        self._states: list[Floats] = []
        self._last_seen: dict[int, int] = {}

    def __call__(self, frame: int, states: Floats, live: list[int]) -> None:
        """A frame that comes again replaces itself and all later ones."""
        self._last_seen.update(dict.fromkeys(live, frame))
        self._states[frame:] = [states.copy()]

    def trajectory(self, scenario: Scenario, fallen: set[int]) -> Trajectory:
        decided = len(self._states)
        if fallen:
            self._follow_to_rest(scenario, fallen)
        frames = tuple(tuple(map(body_at, scenario.starts, states)) for states in self._states)
        return Trajectory(frames, tuple(scenario.tower.ids[index] for index in sorted(fallen)), decided)

    def _follow_to_rest(self, scenario: Scenario, fallen: set[int]) -> None:
        decided, moving = len(self._states), []
        with self._open_engine(scenario.tower.table_friction, 1.0) as engine:
            engine.set_stepping(_CODA_STEP)
            for index in set(self._last_seen) - fallen:
                engine.add(index, body_at(scenario.starts[index], self._states[-1][index]), fixed=True)
            for frame in range(min(self._last_seen[index] for index in fallen), decided + CODA_FRAMES):
                for index in sorted(fallen):
                    if self._last_seen[index] == frame:
                        state = self._states[frame][index]
                        engine.add(index, body_at(scenario.starts[index], state))
                        engine.set_motion(index, state[VELOCITY], state[SPIN])
                        moving.append(index)
                if frame + 1 == len(self._states):
                    recent = np.array(self._states[-4:])[:, moving]
                    if np.abs(recent[..., VELOCITY]).max() < CODA_REST_MM_S:
                        return
                    self._states.append(self._states[-1].copy())
                engine.advance()
                engine.read(moving, self._states[frame + 1])


def still_frame(tower: Tower) -> Trajectory:
    """What there is to show of a verdict that needed no simulation."""
    return Trajectory((tower.bodies,), (), 1)
