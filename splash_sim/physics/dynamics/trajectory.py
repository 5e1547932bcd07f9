"""The motion of a simulation, frame by frame."""

from dataclasses import dataclass

import numpy as np

from splash_sim.core.drawable import Drawable
from splash_sim.geometry.arrays import Floats
from splash_sim.physics.dynamics.engine import VELOCITY, EngineSpec, body_at
from splash_sim.physics.dynamics.scene import open_scene
from splash_sim.physics.dynamics.stepping import stepping_for
from splash_sim.physics.model.body import Body
from splash_sim.physics.model.scenario import Scenario
from splash_sim.physics.model.tower import Tower
from splash_sim.physics.tolerances import BATCH_S, BATCHES_A_TICK, PROOF_TICKS, REST_MM_S, REST_TICKS

_CALM_FRAMES, _MOST_FRAMES = PROOF_TICKS * BATCHES_A_TICK, 2 * REST_TICKS * BATCHES_A_TICK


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
    """Watches a simulation of `scenario`."""

    scenario: Scenario

    def __init__(self, engine: EngineSpec) -> None:
        self._engine = engine
        self._states: list[Floats] = []
        self._last_seen: dict[int, int] = {}

    def __call__(self, frame: int, states: Floats, live: list[int]) -> None:
        """A frame that comes again replaces itself and all later ones."""
        self._last_seen.update(dict.fromkeys(live, frame))
        self._states[frame:] = [states.copy()]

    def trajectory(self, names: tuple[str, ...]) -> Trajectory:
        """`names` are the ids of the pieces that fell."""
        scenario, decided = self.scenario, len(self._states)
        fallen = set(map(scenario.tower.ids.index, names))
        if fallen:
            self._follow_to_rest(scenario, fallen)
        frames = tuple(tuple(map(body_at, scenario.starts, states)) for states in self._states)
        return Trajectory(frames, names, decided, BATCH_S * scenario.root_scale)

    def _follow_to_rest(self, scenario: Scenario, fallen: set[int]) -> None:
        decided, moving = len(self._states), []
        with open_scene(self._engine, scenario) as scene:
            scene.engine.set_stepping(stepping_for(self._engine.doubtful, scene.stage, scenario, (), 1))
            scene.add(set(self._last_seen) - fallen, self._states[-1], fixed=True)
            for frame in range(min(self._last_seen[index] for index in fallen), decided + _MOST_FRAMES):
                joining = [index for index in sorted(fallen) if self._last_seen[index] == frame]
                scene.add(joining, self._states[frame])
                moving += joining
                if frame + 1 == len(self._states):
                    recent = np.array(self._states[-_CALM_FRAMES:])[:, moving, VELOCITY]
                    if (
                        frame >= decided + _CALM_FRAMES
                        and np.abs(recent).max() < REST_MM_S / 4 * scenario.root_scale
                    ):
                        return
                    self._states.append(self._states[-1].copy())
                scene.advance()
                scene.read(self._states[frame + 1])


def still_frame(tower: Tower) -> Trajectory:
    """What there is to show of a verdict that needed no simulation."""
    return Trajectory((tower.bodies,), (), 1)
