"""The MuJoCo engine.

MuJoCo's contacts are springs, on which a sliding piece hops and whose bounce depends on the step. So between
the two halves of each step, the reference acceleration of every contact is set to that of a rigid one.
"""

import math
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from splash_sim.core.compiling import compiled
from splash_sim.geometry.arrays import Floats, Ints
from splash_sim.physics.dynamics.collider import collider_of
from splash_sim.physics.dynamics.engine import (
    EngineSpec,
    Precision,
    SimulationError,
    Stage,
    Stepping,
    StepTooLong,
)
from splash_sim.physics.dynamics.measures import turned
from splash_sim.physics.dynamics.mujoco.models import (
    BOUND,
    MESH,
    PLACE,
    SIZE,
    SKIN,
    TURN,
    TYPE,
    UNIT,
    feet_of,
    geom_of,
    model_for,
)
from splash_sim.physics.model.body import TABLE, Body
from splash_sim.physics.tolerances import BOUNCE_FLOOR_MM_S, GRAVITY_MM_S2, OVERLAP_RECOVERY_S

_FIXED_BATCH = 8
_PARKED = (0.0, 0.0, -1000.0)  # far under the table, which a fixed geom does not touch
_LOCK = threading.RLock()  # models are shared


@contextmanager
def open_engine(stage: Stage) -> Iterator["MuJoCo"]:
    import mujoco

    with _LOCK:
        handler = mujoco.get_mju_user_warning()
        # Left alone, MuJoCo writes a log file into the working folder. `advance` reads its counts instead.
        mujoco.set_mju_user_warning(lambda message: None)
        try:
            yield MuJoCo(stage, mujoco)
        except mujoco.FatalError as error:
            raise SimulationError(f"MuJoCo gave up: {error}") from None
        finally:
            mujoco.set_mju_user_warning(handler)


class _Entry(NamedTuple):
    body: Body
    fixed: bool
    geom: Floats | None  # None for a shape that collides as hulls
    feet: Floats
    parts: int  # its geoms, the feet among them
    state: Floats  # as of the last change of model


class MuJoCo:
    """Adding or removing a body changes the model, which is put off until it is needed."""

    def __init__(self, stage: Stage, mujoco: Any) -> None:
        self._mujoco, self._stage, self._unit = mujoco, stage, UNIT / stage.scale
        self._entries: dict[int, _Entry] = {}
        self._stepping = Stepping(1, 1)
        self._model: Any = None
        self._data: Any = None
        self._free = self._owners = np.empty(0, np.int64)  # the numbers of the free bodies, and by geom
        self._surfaces = np.empty((0, 2))  # by geom: friction and restitution
        self._alike = True  # then one row of surfaces stands for all

    def set_stepping(self, stepping: Stepping) -> None:
        self._stepping = stepping

    def add(self, number: int, body: Body, state: Floats, *, fixed: bool = False) -> None:
        self._put_away()
        shape = body.piece.shape
        solid = shape.exact_solid(body.rotation)
        geom, parts = (geom_of(solid, self._unit), 1) if solid else (None, len(shape.parts))
        footing = None if fixed or self._stage.doomed else self._stage.footing(number)
        lower = footing and self._entries.get(footing.lower)
        on_hull = geom is None or (lower is not None and lower.geom is None)
        feet = feet_of(footing if on_hull else None, self._unit)
        self._entries[number] = _Entry(body, fixed, geom, feet, parts + len(feet), state.copy())

    def remove(self, number: int) -> None:
        self._put_away()
        del self._entries[number]

    def set_motion(self, number: int, velocity_mm_s: Floats, spin_rad_s: Floats) -> None:
        self._build()
        row = self._free.tolist().index(number)
        spin = turned(self._data.qpos[7 * row : 7 * row + 7], -1.0, *spin_rad_s.tolist())
        self._data.qvel[6 * row : 6 * row + 6] = *(velocity_mm_s * self._unit), *spin

    def advance(self, batches: int = 1) -> None:
        self._build()
        if not len(self._free):
            return
        model, data, surfaces, root = self._model, self._data, self._surfaces, math.sqrt(self._stage.scale)
        step_s = model.opt.timestep = self._stage.batch_s / self._stepping.steps
        model.opt.iterations = self._stepping.iterations
        floor = self._unit * max(BOUNCE_FLOOR_MM_S * root, 2 * GRAVITY_MM_S2 * step_s)
        law = np.array([step_s, 1 / (step_s + OVERLAP_RECOVERY_S * root), floor])
        first_half, second_half, alike = self._mujoco.mj_step1, self._mujoco.mj_step2, self._alike
        for _ in range(batches * self._stepping.steps):
            first_half(model, data)
            pairs = surfaces if alike else np.sqrt(surfaces[data.contact.geom[data.efc_id[::3]]].prod(axis=1))
            _make_rigid(data.efc_aref, data.efc_vel, data.efc_pos, pairs, law)
            second_half(model, data)
        if (counts := data.warning.number).any():
            warning = self._mujoco.mjtWarning(int(counts.argmax())).name
            # A finer step can mend a bad acceleration, but gives no more room for contacts.
            raise (SimulationError if "FULL" in warning else StepTooLong)(f"MuJoCo warned of {warning}")

    def read(self, numbers: Iterable[int], states: Floats) -> None:
        if self._model is None:
            for number in numbers:
                states[number] = self._entries[number].state
        else:
            _read(self._data.qpos, self._data.qvel, self._free, 1 / self._unit, states)

    def loads(self, number: int) -> dict[int, float]:
        found: dict[int, float] = {}
        if self._model is not None and self._data.nefc:
            data, size = self._data, self._stage.mass_g / self._unit
            pairs = self._owners[data.contact.geom[data.efc_id[::3]]].tolist()
            for (one, other), force in zip(pairs, data.efc_force[::3].tolist(), strict=True):
                if number in (one, other):
                    found[one + other - number] = found.get(one + other - number, 0.0) + force * size
        return found

    def _put_away(self) -> None:
        """Take the states out of a model that is about to change."""
        if self._model is not None:
            states = np.empty((len(self._free), 13))
            _read(self._data.qpos, self._data.qvel, np.arange(len(self._free)), 1 / self._unit, states)
            for number, state in zip(self._free.tolist(), states, strict=True):
                self._entries[number].state[:] = state
            self._model = None

    def _build(self) -> None:
        if self._model is not None:
            return
        stage, unit = self._stage, self._unit
        order = sorted(self._entries.items(), key=lambda item: (item[1].fixed, item[1].parts))
        numbers, entries = zip(*order, strict=True)
        pieces, parts = [entry.body.piece for entry in entries], [entry.parts for entry in entries]
        free = sum(not entry.fixed for entry in entries)
        shapes = sorted(
            {e.body.piece.shape for e in entries if e.geom is None}, key=lambda shape: shape.digest
        )
        # Spare fixed geoms let one model serve towers of several heights.
        fixed = sum(parts[free:])
        model, data, hulls = model_for(
            tuple(parts[:free]), fixed + -fixed % _FIXED_BATCH, tuple(shapes), unit
        )
        shaped = [(hulls[e.body.piece.shape] if e.geom is None else e.geom, e.feet) for e in entries]
        geoms = np.concatenate([table for tables in shaped for table in tables])
        own = slice(1, 1 + len(geoms))
        model.geom_type[own], model.geom_dataid[own] = geoms[:, TYPE], geoms[:, MESH]
        model.geom_size[own], model.geom_rbound[own] = geoms[:, SIZE], geoms[:, BOUND]
        model.geom_pos[own], model.geom_quat[own] = geoms[:, PLACE], geoms[:, TURN]
        model.geom_aabb[own, 3:] = geoms[:, BOUND, None]
        surfaces = np.repeat(
            [stage.table[:2], *[(p.friction, p.restitution) for p in pieces]], [1, *parts], axis=0
        )
        surfaces[:, 0] *= stage.grip
        model.geom_friction[: own.stop, 0] = surfaces[:, 0]
        if free:
            masses = np.array([piece.mass_g / stage.mass_g for piece in pieces[:free]])
            moments = np.array([collider_of(piece.shape).moments_mm2 for piece in pieces[:free]])
            model.body_mass[1 : 1 + free], model.body_inertia[1 : 1 + free] = (
                masses,
                moments * masses[:, None] * unit**2,
            )
        model.opt.gravity[2] = -GRAVITY_MM_S2 * unit
        self._mujoco.mj_setConst(model, data)
        self._mujoco.mj_resetData(model, data)
        states = np.array([entry.state for entry in entries])
        _write(states[:free], unit, data.qpos, data.qvel)
        places = states[free:, :7].repeat(parts[free:], axis=0)
        data.mocap_pos[:fixed], data.mocap_quat[:fixed] = places[:, :3] * unit, places[:, 3:]
        data.mocap_pos[fixed:] = _PARKED
        self._alike = bool((surfaces == surfaces[0]).all())
        self._model, self._data, self._owners = model, data, np.repeat([TABLE, *numbers], [1, *parts])
        self._free, self._surfaces = (
            np.array(numbers[:free], np.int64),
            surfaces[:1] if self._alike else surfaces,
        )


@compiled
def _make_rigid(reference: Floats, velocities: Floats, distances: Floats, pairs: Floats, law: Floats) -> None:
    """Rows come in threes: a normal and two tangents. `pairs` has a row a contact, or one for all."""
    step_s, recovery_hz, floor = law[0], law[1], law[2]
    for row in range(0, len(reference), 3):
        friction, restitution = pairs[min(row // 3, len(pairs) - 1)]
        gap, approach = distances[row] - SKIN, -velocities[row]
        parting = -gap / step_s if gap > 0 else -gap * recovery_hz
        if restitution and approach > floor and gap < approach * step_s:
            parting = restitution * approach
        # The convex solver lifts a slipping contact by this much. Taking it off is De Saxcé's correction.
        parting -= friction * math.hypot(velocities[row + 1], velocities[row + 2])
        reference[row] = (parting + approach) / step_s
        reference[row + 1], reference[row + 2] = -velocities[row + 1] / step_s, -velocities[row + 2] / step_s


@compiled
def _read(positions: Floats, velocities: Floats, numbers: Ints, mm: float, states: Floats) -> None:
    for row, number in enumerate(numbers):
        state, at = states[number], 6 * row
        for axis in range(3):
            state[axis], state[7 + axis] = positions[7 * row + axis] * mm, velocities[at + axis] * mm
        for part in range(3, 7):
            state[part] = positions[7 * row + part]
        state[10], state[11], state[12] = turned(
            state, 1.0, velocities[at + 3], velocities[at + 4], velocities[at + 5]
        )


@compiled
def _write(states: Floats, unit: float, positions: Floats, velocities: Floats) -> None:
    for row, state in enumerate(states):
        at = 6 * row
        for axis in range(3):
            positions[7 * row + axis], velocities[at + axis] = state[axis] * unit, state[7 + axis] * unit
        for part in range(3, 7):
            positions[7 * row + part] = state[part]
        velocities[at + 3], velocities[at + 4], velocities[at + 5] = turned(
            state, -1.0, state[10], state[11], state[12]
        )


SPEC = EngineSpec(
    open_engine,
    fine=Precision(softness=4, least_hz=4_000, most_hz=24_000, iterations=200),
    landing=Precision(softness=2, least_hz=2_000, most_hz=12_000, iterations=200),
    doubtful=Precision(softness=1, least_hz=600, most_hz=6_000, iterations=200),
    toppling=Precision(softness=0.7, least_hz=600, most_hz=4_000, iterations=200),
    falling=Precision(softness=0.5, least_hz=400, most_hz=4_000, iterations=200),
)
