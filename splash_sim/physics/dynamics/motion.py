"""A tower let go and followed for a set time, with no short cut."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from splash_sim.core.checks import number
from splash_sim.core.errors import InputError
from splash_sim.core.progress import Progress
from splash_sim.geometry.arrays import Floats
from splash_sim.geometry.rotations import quaternion_of
from splash_sim.physics.dynamics.collider import collider_of
from splash_sim.physics.dynamics.energy import EnergyWatch
from splash_sim.physics.dynamics.engine import STATE_FIELDS, body_at
from splash_sim.physics.dynamics.engines import DEFAULT_ENGINE, ENGINES, checked_engine
from splash_sim.physics.dynamics.scene import open_scene
from splash_sim.physics.dynamics.simulation import with_reruns
from splash_sim.physics.dynamics.stepping import stepping_for
from splash_sim.physics.dynamics.trajectory import Trajectory
from splash_sim.physics.model.scenario import Scenario
from splash_sim.physics.model.tower import Tower
from splash_sim.physics.tolerances import BATCH_S, GRAVITY_MM_S2

if TYPE_CHECKING:
    import pandas as pd

MAX_MOTION_S = 60.0  # bounds the time of a call, at any scale
MAX_MOTION_POSES = 1_000_000  # frames times pieces: bounds its memory


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Motion(Trajectory):
    """A trajectory as data. `energy_uj` is the total in each frame, counted from the table."""

    name: str
    engine: str
    energy_uj: Floats
    reruns: int

    @property
    def time_s(self) -> Floats:
        return np.arange(len(self), dtype=np.float64) * self.step_s

    @property
    def ids(self) -> list[str]:
        return [body.piece.id for body in self.frames[0]]

    @property
    def positions(self) -> Floats:
        """(frames, pieces, 3): the centre of each bounding box, as in a tower file."""
        return np.array([[body.position for body in frame] for frame in self.frames])

    @property
    def quaternions(self) -> Floats:
        """(frames, pieces, 4), as (w, x, y, z). The sign never jumps from one frame to the next."""
        turns = np.array([[quaternion_of(body.rotation) for body in frame] for frame in self.frames])
        flips = np.where((turns[1:] * turns[:-1]).sum(axis=2) < 0, -1, 1)
        turns[1:] *= flips.cumprod(axis=0)[..., None]
        return turns

    def to_dict(self) -> dict[str, Any]:
        positions, quaternions = self.positions, self.quaternions
        return {
            "name": self.name,
            "engine": self.engine,
            "reruns": self.reruns,
            "time_s": self.time_s.tolist(),
            "energy_uj": self.energy_uj.tolist(),
            "pieces": {
                name: {"position": positions[:, at].tolist(), "quaternion": quaternions[:, at].tolist()}
                for at, name in enumerate(self.ids)
            },
        }

    def to_frame(self) -> "pd.DataFrame":
        """A row for each frame and piece."""
        import pandas as pd

        poses = np.concatenate([self.positions, self.quaternions], axis=2).reshape(-1, 7)
        frame = pd.DataFrame(poses, columns=["x_mm", "y_mm", "z_mm", "qw", "qx", "qy", "qz"])
        frame.insert(0, "piece", self.ids * len(self))
        frame.insert(0, "time_s", self.time_s.repeat(len(self.ids)))
        return frame

    def __str__(self) -> str:
        lines = [f"{self.name or 'tower'}: {len(self):,} frames to {self.time_s[-1]:g} s, on {self.engine}"]
        for first, last in zip(self.frames[0], self.frames[-1], strict=True):
            x, y, z = (last.position.round(2) + 0.0).tolist()
            cosine = (np.trace(last.rotation @ first.rotation.T) - 1) / 2
            turned = math.degrees(math.acos(min(max(cosine, -1), 1)))
            moved = (
                f"{math.dist(first.position, last.position):.2f} mm and {turned:.1f} degrees from its start"
            )
            lines.append(f"  {last.piece.id} ends at ({x:.2f}, {y:.2f}, {z:.2f}), {moved}")
        return "\n".join(lines)


def motion(
    tower: Tower,
    seconds: float = 1.0,
    rate: float = 100.0,
    *,
    engine: str = DEFAULT_ENGINE,
    progress: Progress | None = None,
) -> Motion:
    """Let a tower go, with the contact model of the verdicts and no short cut.

    It follows a tower for at most 60 s and a million poses. The result has `time_s`, `positions`,
    `quaternions` and `energy_uj`, and its `.to_frame()` has a row for each frame and piece.

    Args:
        tower: Its pieces start where they are, with any velocity and spin that they have.
        seconds: How long to follow them.
        rate: Frames a second. The first frame is the start.
        engine: "pybullet" or "mujoco".
        progress: Told the frames done, and the frames in all.

    Raises:
        InputError: If the tower is empty, or the time or the number of frames is past its limit.
        RunError: If the engine gains energy even at a finer step.

    Example:
        >>> import numpy as np
        >>> from splash_sim import Body, Tower, load_pieces, motion
        >>> dropped = Tower([Body(load_pieces().piece("plate"), (0, 0, 20), np.eye(3))])
        >>> motion(dropped, seconds=0.2, rate=10).positions[:, 0, 2].round(1).tolist()
        [20.0, 2.0, 2.0]
    """
    engine = checked_engine(engine)
    seconds, rate = number("seconds", seconds, 0, MAX_MOTION_S), number("rate", rate, 0.01, 1e6)
    frames = (
        math.floor(seconds * rate + 0.01) + 1
    )  # so that a time typed to a few digits keeps its last frame
    if not tower.bodies:
        raise InputError("tower: has no piece")
    if frames * len(tower) > MAX_MOTION_POSES:
        raise InputError(
            f"{frames:,} frames of {len(tower)} pieces are past the limit of {MAX_MOTION_POSES:,} poses; "
            "lower the seconds or the rate"
        )
    scenario, spec = Scenario.of_tower(tower), ENGINES[engine]
    batches = math.ceil(1 / (rate * BATCH_S * scenario.root_scale))
    everything, masses = np.arange(len(tower)), np.array([body.piece.mass_g for body in tower.bodies])
    moments = np.array([collider_of(body.piece.shape).moments_mm2 for body in tower.bodies])
    thrown = max(math.hypot(*body.velocity_mm_s) for body in tower.bodies)
    spun = max(
        math.radians(math.hypot(*body.spin_deg_s)) * collider_of(body.piece.shape).radius_mm
        for body in tower.bodies
    )
    reach_mm = (thrown + spun + math.sqrt(2 * GRAVITY_MM_S2 * tower.height_mm)) * seconds

    def attempt(refinement: int) -> tuple[Floats, Floats]:
        states, totals = np.empty((frames, len(tower), STATE_FIELDS)), np.empty(frames)
        with open_scene(spec, scenario, 1 / (rate * batches), reach_mm) as scene:
            stepping = stepping_for(spec.fine, scene.stage, scenario, range(len(tower)), refinement)
            scene.engine.set_stepping(stepping)
            scene.add(range(len(tower)), scene.starts)
            watch = EnergyWatch(masses, moments, scenario.scale, scene.stage.batch_s)
            watch.restart(scene.starts, everything)
            states[0], totals[0] = scene.starts, watch.total
            for frame in range(1, frames):
                for _ in range(batches):
                    scene.advance()
                    scene.read(states[frame])
                    watch.check(states[frame], everything, scene.stage.batch_s / stepping.steps)
                totals[frame] = watch.total
                if progress:
                    progress(frame + 1, frames)
        return states, totals

    (states, totals), reruns = with_reruns(scenario, attempt)
    return Motion(
        tuple(tuple(map(body_at, tower.bodies, frame)) for frame in states),
        (),
        frames,
        1 / rate,
        name=tower.name,
        engine=engine,
        energy_uj=totals * GRAVITY_MM_S2 / 1000,
        reruns=reruns,
    )
