"""An engine as the run sees it: in the table's own frame, and with rolling resistance."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial

import numpy as np

from splash_sim.core.compiling import compiled
from splash_sim.geometry.arrays import Floats, Ints
from splash_sim.geometry.rotations import quaternion_of
from splash_sim.physics.dynamics.collider import collider_of
from splash_sim.physics.dynamics.engine import Engine, EngineSpec, Stage
from splash_sim.physics.dynamics.footing import footing_of
from splash_sim.physics.dynamics.rolling import resist_rolling
from splash_sim.physics.model.body import Body
from splash_sim.physics.model.scenario import Scenario
from splash_sim.physics.tolerances import BATCH_S, ROUNDING_MM, TYPICAL_SIZE_MM


@contextmanager
def open_scene(
    spec: EngineSpec,
    scenario: Scenario,
    batch_s: float | None = None,
    reach_mm: float = 0.0,
    *,
    doomed: bool = False,
) -> Iterator["Scene"]:
    """An empty table that suits the scenario's pieces, and reaches at least `reach_mm` beyond them."""
    bodies, table = scenario.starts, scenario.tower.table
    starts = np.array([_state_of(body) for body in bodies])
    masses = np.array([body.piece.mass_g for body in bodies])
    frame = _own_frame(starts, masses)
    spread = float(np.abs(starts[:, :2] - frame[:2]).max()) * 2
    stage = Stage(
        table,
        scenario.scale,
        math.exp(sum(math.log(body.piece.mass_g) for body in bodies) / len(bodies)),
        spread
        + reach_mm
        + 150 * TYPICAL_SIZE_MM * scenario.scale,  # a run stops following a piece far sooner
        batch_s or BATCH_S * scenario.root_scale,
        scenario.is_bouncy,
        cache(partial(footing_of, scenario)),
        doomed,
        scenario.grip,
    )
    with spec.open(stage) as engine:
        yield Scene(engine, stage, bodies, starts, frame)


class Scene:
    """The engine works in a frame that moves with the tower, and gets the bodies from the bottom up.

    So shifting, turning or reordering a tower changes nothing that an engine sees, but for rounding.
    """

    def __init__(
        self, engine: Engine, stage: Stage, bodies: Sequence[Body], starts: Floats, frame: Floats
    ) -> None:
        self.engine, self.stage, self.starts = engine, stage, starts
        self._bodies, self._frame = bodies, frame
        self._own = np.zeros_like(starts)
        self._free: list[int] = []
        self._rolling: list[int] = []
        self._numbers = np.empty(0, np.int64)

    def add(self, numbers: Iterable[int], states: Floats, *, fixed: bool = False) -> None:
        listed = list(numbers)
        _carry(states, np.array(listed, np.int64), self._frame, True, self._own)
        places = self._own[:, 2::-1].round(4).tolist()
        for number in sorted(listed, key=places.__getitem__):
            self.engine.add(number, self._bodies[number], self._own[number], fixed=fixed)
            if not fixed:
                self._free.append(number)
        self._note_free()

    def remove(self, number: int) -> None:
        self.engine.remove(number)
        if number in self._free:
            self._free.remove(number)
            self._note_free()

    def advance(self, batches: int = 1) -> None:
        if not self._rolling:
            return self.engine.advance(batches)
        for _ in range(batches):
            self.engine.advance()
            self.engine.read(self._free, self._own)
            resist_rolling(self.engine, self.stage, self._bodies, self._rolling, self._free, self._own)

    def read(self, states: Floats) -> None:
        """Write the rows of the free bodies."""
        self.engine.read(self._free, self._own)
        _carry(self._own, self._numbers, self._frame, False, states)

    def _note_free(self) -> None:
        self._numbers = np.array(self._free, np.int64)
        self._rolling = [number for number in self._free if self._bodies[number].rolls]


def _state_of(body: Body) -> list[float]:
    turn = quaternion_of(body.rotation @ collider_of(body.piece.shape).axes)
    return [*body.centre_mm.tolist(), *turn, *body.velocity_mm_s, *map(math.radians, body.spin_deg_s)]


@compiled
def _own_frame(states: Floats, masses: Floats) -> Floats:
    """x, y and yaw: the centre of mass, and the way that the tower leans."""
    x, y = (masses * states[:, 0]).sum() / masses.sum(), (masses * states[:, 1]).sum() / masses.sum()
    weights = masses * states[:, 2] ** 2
    lean_x, lean_y = (weights * (states[:, 0] - x)).sum(), (weights * (states[:, 1] - y)).sum()
    leans = math.hypot(lean_x, lean_y) > 1e3 * ROUNDING_MM * weights.sum()
    return np.array([x, y, math.atan2(lean_y, lean_x) if leans else 0.0])


@compiled
def _carry(source: Floats, numbers: Ints, frame: Floats, inwards: bool, target: Floats) -> None:
    """Copy those rows into the engine's frame, or out of it."""
    yaw = -frame[2] if inwards else frame[2]
    cos, sin, half_cos, half_sin = math.cos(yaw), math.sin(yaw), math.cos(yaw / 2), math.sin(yaw / 2)
    for number in numbers:
        old, new = source[number], target[number]
        for at in (0, 7, 10):
            x, y = old[at], old[at + 1]
            if at == 0 and inwards:
                x, y = x - frame[0], y - frame[1]
            new[at], new[at + 1], new[at + 2] = cos * x - sin * y, sin * x + cos * y, old[at + 2]
        if not inwards:
            new[0], new[1] = new[0] + frame[0], new[1] + frame[1]
        w, x, y, z = old[3], old[4], old[5], old[6]
        new[3], new[6] = half_cos * w - half_sin * z, half_cos * z + half_sin * w
        new[4], new[5] = half_cos * x - half_sin * y, half_cos * y + half_sin * x
