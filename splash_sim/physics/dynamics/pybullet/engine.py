"""The PyBullet engine. Its units and its quirks stay in this file.

Bullet has two solvers. The one for maximal coordinates is warm-started and parts overlaps without adding
speed, so it holds loads; but its friction limit is a square, which resists a slip that changes direction.
The one for multibodies has a true cone and no warm start. A body is a multibody while it spins, or if it
starts on a slope too steep to hold it.
"""

import math
import os
import sys
import tempfile
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from splash_sim.geometry.arrays import Floats
from splash_sim.physics.dynamics.collider import collider_of
from splash_sim.physics.dynamics.energy import explicit_gain
from splash_sim.physics.dynamics.engine import SPIN, VELOCITY, EngineSpec, Precision, Stage, Stepping
from splash_sim.physics.dynamics.pybullet.seeds import rocked
from splash_sim.physics.model.body import TABLE, Body
from splash_sim.physics.model.surface import Surface
from splash_sim.physics.tolerances import (
    BATCHES_A_TICK,
    BOUNCE_FLOOR_MM_S,
    EXACT_MM,
    GRAVITY_MM_S2,
    OVERLAP_RECOVERY_S,
    REST_MM_S,
    SPINNING_MM_S,
    SPINNING_SHARE,
    START_ITERATIONS_FACTOR,
    TOUCH_MM,
)
from splash_sim.pieces.shapes.shape import Shape

_UNIT = 0.1  # engine lengths per mm, at the boxed set's size: Bullet's tolerances suit bodies about 1 long
_MARGIN = 0.001  # Bullet pads every hull by this
_RIGID = 1e12  # a stiffness that leaves a contact no give, so that only its ratio to the damping counts
_LOCK = threading.RLock()
_VERTEX_LISTS: dict[int, list[list[float]]] = {}  # by their length


@cache
def _connection() -> tuple[Any, int]:
    """PyBullet and this process's client. Its C code prints a banner on import."""
    with suppress(AttributeError, OSError, ValueError):
        sys.stderr.flush()
    with Path(os.devnull).open("w") as nowhere:
        kept = os.dup(2)
        os.dup2(nowhere.fileno(), 2)
        try:
            import pybullet
        finally:
            os.dup2(kept, 2)
            os.close(kept)
    client = pybullet.connect(pybullet.DIRECT)
    # Otherwise every body also gets a mesh for a renderer that is never used.
    pybullet.configureDebugVisualizer(pybullet.COV_ENABLE_TINY_RENDERER, 0, physicsClientId=client)
    return pybullet, client


@contextmanager
def open_engine(stage: Stage) -> Iterator["PyBullet"]:
    """An empty table. It is built afresh each time, since a reused scene does not repeat its results."""
    with _LOCK, ExitStack() as files:
        yield PyBullet(stage, files)


@dataclass
class _Free:
    body: Body
    has_cone: bool


class PyBullet:
    def __init__(self, stage: Stage, files: ExitStack) -> None:
        self._bullet, self._client = bullet, client = _connection()
        self._stage, self._files, self._unit = stage, files, _UNIT / stage.scale
        self._speed = self._unit * math.sqrt(stage.scale)  # engine speed per mm/s at the boxed set's size
        self._shapes: dict[tuple[str, bool], int] = {}
        self._free: dict[int, _Free] = {}
        self._waiting: dict[int, tuple[Body, list[float]]] = {}  # fixed bodies that nothing has come near
        self._batches, self._step_s, self._stepping = 0, 0.0, Stepping(1, 1)
        self._fresh = False  # whether bodies have come that have no contacts yet
        self._dropping: dict[int, float] = {}  # bodies that fall level, and the heights at which they land
        bullet.resetSimulation(bullet.RESET_USE_DISCRETE_DYNAMICS_WORLD, client)
        bullet.setGravity(0, 0, -GRAVITY_MM_S2 * self._unit, client)
        bullet.setPhysicsEngineParameter(
            contactERP=0.8,
            useSplitImpulse=1,
            splitImpulsePenetrationThreshold=0,
            warmStartingFactor=1.0,
            solverResidualThreshold=1e-7 / stage.scale,
            enableFileCaching=0,
            deterministicOverlappingPairs=1,
            physicsClientId=client,
        )
        half = stage.reach_mm * self._unit
        slab = bullet.createCollisionShape(
            bullet.GEOM_BOX, halfExtents=(half, half, 5), physicsClientId=client
        )
        table = bullet.createMultiBody(
            0, slab, basePosition=(0, 0, -5), useMaximalCoordinates=True, physicsClientId=client
        )
        bullet.changeDynamics(table, -1, **self._contact(stage.table), physicsClientId=client)
        self._handles: dict[int, int] = {TABLE: table}

    def set_stepping(self, stepping: Stepping) -> None:
        # Bullet drops a step if the batch divided by the step rounds down, so the step is kept short in bits.
        self._stepping, self._step_s = stepping, float(np.float32(self._stage.batch_s / stepping.steps))
        floor = max(BOUNCE_FLOOR_MM_S * self._speed, 2 * GRAVITY_MM_S2 * self._unit * self._step_s)
        self._set_steps(*stepping, restitutionVelocityThreshold=floor)

    def add(self, number: int, body: Body, state: Floats, *, fixed: bool = False) -> None:
        if fixed:
            self._waiting[number] = body, state.tolist()
            return
        self._fresh = True
        self._create_fixed(self._lowest_reach_mm(body, state.tolist()))
        self._create(number, body, state, self._needs_cone(number, body, state.tolist(), False))
        footing = self._stage.footing(number)
        if footing and state[2] > footing.lands_at_mm + TOUCH_MM and not state[SPIN].any():
            self._dropping[number] = footing.lands_at_mm

    def remove(self, number: int) -> None:
        if self._waiting.pop(number, None):
            return
        self._free.pop(number, None)
        self._dropping.pop(number, None)
        self._bullet.removeBody(self._handles.pop(number), self._client)

    def set_motion(self, number: int, velocity_mm_s: Floats, spin_rad_s: Floats) -> None:
        velocity, spin = (velocity_mm_s * self._unit).tolist(), spin_rad_s.tolist()
        self._bullet.resetBaseVelocity(self._handles[number], velocity, spin, self._client)

    def advance(self, batches: int = 1) -> None:
        for _ in range(batches):
            if self._batches % BATCHES_A_TICK == 0:
                self._look_ahead()
            if self._fresh or self._dropping:
                self._advance_with_care()
            else:
                self._bullet.stepSimulation(self._client)
            self._batches += 1

    def read(self, numbers: Iterable[int], states: Floats) -> None:
        for number in numbers:
            states[number] = self._state(number)

    def loads(self, number: int) -> dict[int, float]:
        numbers = {handle: other for other, handle in self._handles.items()}
        found: dict[int, float] = {}
        # Bullet divides the impulse of one step by the length of the whole batch.
        size = self._stage.mass_g / self._unit * self._stage.batch_s / self._step_s
        for point in self._bullet.getContactPoints(self._handles[number], physicsClientId=self._client):
            other = numbers[point[2]]
            found[other] = found.get(other, 0.0) + point[9] * size
        return found

    def _lowest_reach_mm(self, body: Body, state: Sequence[float]) -> float:
        """How far down a body could touch anything before it is next looked at, even after a blow."""
        radius, seconds = collider_of(body.piece.shape).radius_mm, 2 * BATCHES_A_TICK * self._stage.batch_s
        speed = math.hypot(*state[VELOCITY]) + math.hypot(*state[SPIN]) * radius + GRAVITY_MM_S2 * seconds
        return state[2] - radius - speed * seconds

    def _create_fixed(self, above_mm: float) -> None:
        """Those that reach above that height. Most runs end before anything comes near the rest."""
        for number, (body, state) in list(self._waiting.items()):
            if body.bounds[1, 2] > above_mm:
                del self._waiting[number]
                handle = self._new_body(number, 0.0, self._shape(body), state, False)
                contact = self._contact(Surface.of(body.piece))
                self._bullet.changeDynamics(handle, -1, **contact, physicsClientId=self._client)

    def _new_body(self, number: int, mass: float, shape: int, state: list[float], has_cone: bool) -> int:
        (px, py, pz, w, x, y, z, *_), unit = state, self._unit
        self._handles[number] = self._bullet.createMultiBody(
            mass,
            shape,
            basePosition=(px * unit, py * unit, pz * unit),
            baseOrientation=(x, y, z, w),
            useMaximalCoordinates=not has_cone,
            physicsClientId=self._client,
        )
        return self._handles[number]

    def _create(self, number: int, body: Body, state: Floats, has_cone: bool) -> None:
        bullet, client, unit, collider = self._bullet, self._client, self._unit, collider_of(body.piece.shape)
        vx, vy, vz, *spin = state[VELOCITY.start :].tolist()
        mass = body.piece.mass_g / self._stage.mass_g
        self._free[number] = _Free(body, has_cone)
        handle = self._new_body(number, mass, self._shape(body), state.tolist(), has_cone)
        options: dict[str, Any] = self._contact(Surface.of(body.piece)) | {
            "mass": mass,  # without it, setting the inertia zeroes the mass
            "localInertiaDiagonal": [mass * moment * unit**2 for moment in collider.moments_mm2],
            "linearDamping": 0,
            "angularDamping": 0,
        }
        if has_cone:
            recovery_s = OVERLAP_RECOVERY_S * math.sqrt(self._stage.scale)
            options |= {"contactStiffness": _RIGID, "contactDamping": _RIGID * recovery_s}
            options["maxJointVelocity"] = 1e9  # it caps a base's speed too
        bullet.changeDynamics(handle, -1, **options, physicsClientId=client)
        if vx or vy or vz or any(spin):
            bullet.resetBaseVelocity(handle, (vx * unit, vy * unit, vz * unit), spin, client)

    def _set_steps(self, steps: int, iterations: int, **options: float) -> None:
        self._bullet.setPhysicsEngineParameter(
            fixedTimeStep=self._step_s * steps,
            numSubSteps=steps,
            numSolverIterations=iterations,
            **options,
            physicsClientId=self._client,
        )

    def _advance_with_care(self) -> None:
        """A batch in which new contacts are seeded, and their first two steps are solved to the end.

        One step is for the landing, and one for the loads. Cut short, either would kick a piece.
        """
        steps, iterations = self._stepping
        waits = {number: self._steps_to_fall(number, height) for number, height in self._dropping.items()}
        starts, done = [0] * self._fresh + sorted(wait for wait in waits.values() if wait < steps), 0
        for start in starts:
            if start >= done:
                self._step(start - done, iterations, 1.0)
                self._dropping = {n: height for n, height in self._dropping.items() if waits[n] > start + 1}
                self._seed_contacts()
                done = min(start + 2, steps)
                self._step(done - start, iterations * START_ITERATIONS_FACTOR, 0.0)
        self._step(steps - done, iterations, 1.0)
        self._fresh = False
        self._set_steps(steps, iterations, warmStartingFactor=1.0)

    def _steps_to_fall(self, number: int, height_mm: float) -> int:
        """The whole steps that a body in flight takes to come down to that height."""
        state = self._state(number)
        drop, rising = max(state[2] - height_mm, 0.0), state[9]
        return int((rising + math.sqrt(rising**2 + 2 * GRAVITY_MM_S2 * drop)) / GRAVITY_MM_S2 / self._step_s)

    def _step(self, steps: int, iterations: int, warm_start: float) -> None:
        if steps:
            self._set_steps(steps, iterations, warmStartingFactor=warm_start)
            self._bullet.stepSimulation(self._client)

    def _seed_contacts(self) -> None:
        bullet, client, unit = self._bullet, self._client, self._unit
        states = {number: self._state(number) for number in self._free if number not in self._dropping}
        upwards = sorted(states, key=lambda number: states[number][2])
        footings = {number: footing for number in upwards if (footing := self._stage.footing(number))}
        if not footings:
            return
        *seeds, start = rocked(
            footings, np.array([states[at] for at in footings]), self._stage.scale
        ).tolist()
        for poses in (*seeds, start):
            for number, (px, py, pz, w, x, y, z) in zip(footings, poses, strict=True):
                place = px * unit, py * unit, pz * unit
                bullet.resetBasePositionAndOrientation(self._handles[number], place, (x, y, z, w), client)
            if poses is not start:
                bullet.performCollisionDetection(client)
        for number in footings:
            velocity, spin = [part * unit for part in states[number][7:10]], states[number][10:]
            bullet.resetBaseVelocity(self._handles[number], velocity, spin, client)

    def _state(self, number: int) -> tuple[float, ...]:
        handle, mm = self._handles[number], 1 / self._unit
        (px, py, pz), (x, y, z, w) = self._bullet.getBasePositionAndOrientation(handle, self._client)
        (vx, vy, vz), spin = self._bullet.getBaseVelocity(handle, self._client)
        return px * mm, py * mm, pz * mm, w, x, y, z, vx * mm, vy * mm, vz * mm, *spin

    def _look_ahead(self) -> None:
        """Make the fixed bodies that the next tick could meet, and choose each free body's solver."""
        for number, free in list(self._free.items()):
            state = self._state(number)
            if self._waiting:
                self._create_fixed(self._lowest_reach_mm(free.body, state))
            if self._needs_cone(number, free.body, state, free.has_cone) != free.has_cone:
                self._bullet.removeBody(self._handles[number], self._client)
                self._create(number, free.body, np.array(state), not free.has_cone)

    def _needs_cone(self, number: int, body: Body, state: Sequence[float], had: bool) -> bool:
        """Whether a body slides down a slope, or slips fast in a direction that its spin keeps turning."""
        collider, stage = collider_of(body.piece.shape), self._stage
        rim = math.hypot(*state[SPIN]) * collider.radius_mm
        least = math.sqrt(stage.scale) * (REST_MM_S if had else SPINNING_MM_S)
        if math.hypot(state[7], state[8]) + rim <= least or rim <= least * SPINNING_SHARE:
            return bool((footing := stage.footing(number)) and footing.slides)
        # The multibody solver turns a body explicitly, which gives energy to one that tumbles fast.
        gain_mm_s = self._step_s * explicit_gain(np.array(state), np.array(collider.moments_mm2))
        return gain_mm_s * stage.batch_s < EXACT_MM * stage.scale

    def _contact(self, surface: Surface) -> dict[str, float]:
        """Bullet multiplies the two bodies' values."""
        options = {"lateralFriction": math.sqrt(self._stage.grip * surface.friction)}
        if self._stage.bouncy:
            options["restitution"] = math.sqrt(surface.restitution)
            # With more, a piece is slowed a step before it touches, and loses part of its bounce. With none,
            # rounding decides which corners of a flat landing strike, and the piece is thrown into a spin.
            options["contactProcessingThreshold"] = EXACT_MM / 4 * _UNIT
        return options

    def _hull(self, corners_mm: Floats) -> int:
        bullet, vertices = self._bullet, _in_reused_lists((corners_mm * self._unit).tolist())
        return int(
            bullet.createCollisionShape(bullet.GEOM_MESH, vertices=vertices, physicsClientId=self._client)
        )

    def _shape(self, body: Body) -> int:
        key = body.piece.shape.digest, body.rolls
        if key not in self._shapes:
            self._shapes[key] = self._new_shape(body)
        return self._shapes[key]

    def _new_shape(self, body: Body) -> int:
        bullet, shape, unit = self._bullet, body.piece.shape, self._unit

        def create(kind: int, **sizes: object) -> int:
            return int(bullet.createCollisionShape(kind, **sizes, physicsClientId=self._client))

        match shape.exact_solid(body.rotation):
            case "box", lengths:
                return create(bullet.GEOM_BOX, halfExtents=[length * unit / 2 for length in lengths])
            case "cylinder", (diameter, length):
                return create(bullet.GEOM_CYLINDER, radius=diameter * unit / 2, height=length * unit)
            case "sphere", (diameter,):
                return create(bullet.GEOM_SPHERE, radius=diameter * unit / 2)
        if len(shape.parts) == 1:
            return self._hull(collider_of(shape).hulls(_MARGIN / unit)[0])
        # PyBullet builds a compound of hulls only from a file, and reads it again for each body.
        handle, name = tempfile.mkstemp(".obj")
        self._files.callback(Path(name).unlink, missing_ok=True)
        with os.fdopen(handle, "w") as file:
            file.write(_as_obj(shape, unit))
        return create(bullet.GEOM_MESH, fileName=name)


SPEC = EngineSpec(
    open_engine,
    fine=Precision(softness=15, least_hz=12_000, most_hz=48_000, iterations=30),
    landing=Precision(softness=10, least_hz=8_000, most_hz=48_000, iterations=20),
    doubtful=Precision(softness=8, least_hz=2_000, most_hz=24_000, iterations=15),
    toppling=Precision(softness=3, least_hz=1_000, most_hz=12_000, iterations=8),
    falling=Precision(softness=2.5, least_hz=600, most_hz=12_000, iterations=8),
)


def _in_reused_lists(points: list[list[float]]) -> list[list[float]]:
    """PyBullet never lets go of the lists in a hull, so fresh ones would pile up with every scene."""
    lists = _VERTEX_LISTS.setdefault(len(points), points)
    for reused, point in zip(lists, points, strict=True):
        reused[:] = point
    return lists


@lru_cache(maxsize=256)
def _as_obj(shape: Shape, unit: float) -> str:
    """An object a hull. The faces only have to name every corner."""
    lines, first = [], 1
    for number, points in enumerate(collider_of(shape).hulls(_MARGIN / unit)):
        lines += [f"o part{number}", *(f"v {x:.9f} {y:.9f} {z:.9f}" for x, y, z in points * unit)]
        corners = np.resize(np.arange(len(points)) + first, (math.ceil(len(points) / 3), 3))
        lines += [f"f {a} {b} {c}" for a, b, c in corners]
        first += len(points)
    return "\n".join(lines) + "\n"
