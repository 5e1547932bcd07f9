"""The PyBullet engine. Its units and its quirks stay in this file."""

import math
import os
import sys
import tempfile
import threading
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from splash_sim.geometry.arrays import Floats
from splash_sim.geometry.rotations import quaternion_of
from splash_sim.physics.dynamics.collider import collider_of
from splash_sim.physics.dynamics.engine import Stepping
from splash_sim.physics.model.body import TABLE, Body
from splash_sim.physics.tolerances import BATCH_S, GRAVITY_MM_S2, ROLLING_ARM_MM

_UNIT = 0.1  # engine lengths per mm: Bullet's tolerances suit bodies about 1 long
_MARGIN_MM = 0.001 / _UNIT  # Bullet pads every hull by this
_TABLE_HALF_MM = (1500.0, 1500.0, 50.0)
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
def open_engine(table_friction: float, grip: float = 1.0) -> Iterator["PyBullet"]:
    """An empty table. It is built afresh each time, since a reused scene does not repeat its results."""
    with _LOCK, ExitStack() as files:
        yield PyBullet(table_friction, grip, files)


class PyBullet:
    def __init__(self, table_friction: float, grip: float, files: ExitStack) -> None:
        self._bullet, self._client = _connection()
        self._grip, self._files = grip, files
        bullet, client = self._bullet, self._client
        bullet.resetSimulation(physicsClientId=client)
        bullet.setGravity(0, 0, -GRAVITY_MM_S2 * _UNIT, physicsClientId=client)
        self.set_stepping(Stepping(12_000, 30))
        self._shapes: dict[tuple[str, bool], int] = {}
        half = [length * _UNIT for length in _TABLE_HALF_MM]
        slab = bullet.createCollisionShape(bullet.GEOM_BOX, halfExtents=half, physicsClientId=client)
        table = bullet.createMultiBody(
            0, slab, basePosition=(0, 0, -half[2]), useMaximalCoordinates=True, physicsClientId=client
        )
        bullet.changeDynamics(
            table, -1, lateralFriction=math.sqrt(grip * table_friction), physicsClientId=client
        )
        self._handles = {TABLE: table}

    def set_stepping(self, stepping: Stepping) -> None:
        self._bullet.setPhysicsEngineParameter(
            fixedTimeStep=BATCH_S,
            numSubSteps=round(BATCH_S * stepping.hz),
            numSolverIterations=stepping.iterations,
            contactERP=0.8,
            warmStartingFactor=1.0,
            useSplitImpulse=int(stepping.forgiving),
            splitImpulsePenetrationThreshold=-_MARGIN_MM * _UNIT,
            enableFileCaching=0,
            deterministicOverlappingPairs=1,
            physicsClientId=self._client,
        )

    def add(self, number: int, body: Body, *, fixed: bool = False) -> None:
        bullet, piece, collider = self._bullet, body.piece, collider_of(body.piece.shape)
        w, x, y, z = quaternion_of(body.rotation @ collider.axes)
        mass = 0.0 if fixed else piece.mass_g
        self._handles[number] = handle = bullet.createMultiBody(
            mass,
            self._shape(body),
            basePosition=(body.centre_mm * _UNIT).tolist(),
            baseOrientation=(x, y, z, w),
            useMaximalCoordinates=True,
            physicsClientId=self._client,
        )
        bullet.changeDynamics(
            handle,
            -1,
            mass=mass,  # without it, setting the inertia zeroes the mass
            localInertiaDiagonal=[mass * moment * _UNIT**2 for moment in collider.moments_mm2],
            lateralFriction=math.sqrt(self._grip * piece.friction),  # Bullet multiplies the two
            rollingFriction=ROLLING_ARM_MM * _UNIT if body.rolls else 0.0,
            spinningFriction=ROLLING_ARM_MM * _UNIT if body.rolls else 0.0,
            linearDamping=0,
            angularDamping=0,
            physicsClientId=self._client,
        )

    def remove(self, number: int) -> None:
        self._bullet.removeBody(self._handles.pop(number), physicsClientId=self._client)

    def set_motion(self, number: int, velocity_mm_s: Floats, spin_rad_s: Floats) -> None:
        velocity, spin = (velocity_mm_s * _UNIT).tolist(), spin_rad_s.tolist()
        self._bullet.resetBaseVelocity(self._handles[number], velocity, spin, physicsClientId=self._client)

    def advance(self, batches: int = 1) -> None:
        for _ in range(batches):
            self._bullet.stepSimulation(self._client)

    def read(self, numbers: Iterable[int], states: Floats) -> None:
        bullet, client = self._bullet, self._client
        for number in numbers:
            (px, py, pz), (x, y, z, w) = bullet.getBasePositionAndOrientation(self._handles[number], client)
            (vx, vy, vz), spin = bullet.getBaseVelocity(self._handles[number], client)
            states[number] = (
                px / _UNIT, py / _UNIT, pz / _UNIT, w, x, y, z, vx / _UNIT, vy / _UNIT, vz / _UNIT, *spin
            )  # fmt: skip

    def touches(self, number: int, other: int, reach_mm: float) -> list[float]:
        points = self._bullet.getClosestPoints(
            self._handles[number], self._handles[other], reach_mm * _UNIT, physicsClientId=self._client
        )
        return [point[7][2] for point in points]

    def _shape(self, body: Body) -> int:
        key = body.piece.shape.digest, body.rolls
        if key not in self._shapes:
            self._shapes[key] = self._new_shape(body)
        return self._shapes[key]

    def _new_shape(self, body: Body) -> int:
        bullet, shape = self._bullet, body.piece.shape

        def create(kind: int, **sizes: object) -> int:
            return int(bullet.createCollisionShape(kind, **sizes, physicsClientId=self._client))

        match shape.exact_solid(body.rotation):
            case "box", lengths:
                return create(bullet.GEOM_BOX, halfExtents=[length * _UNIT / 2 for length in lengths])
            case "cylinder", (diameter, length):
                return create(bullet.GEOM_CYLINDER, radius=diameter * _UNIT / 2, height=length * _UNIT)
            case "sphere", (diameter,):
                return create(bullet.GEOM_SPHERE, radius=diameter * _UNIT / 2)
        hulls = [(points * _UNIT).tolist() for points in collider_of(shape).hulls(_MARGIN_MM)]
        if len(hulls) == 1:
            return create(bullet.GEOM_MESH, vertices=_in_reused_lists(hulls[0]))
        # PyBullet builds a compound of hulls only from a file, and reads it again for each body.
        path = Path(self._files.enter_context(tempfile.TemporaryDirectory()), "parts.obj")
        path.write_text(_as_obj(hulls))
        return create(bullet.GEOM_MESH, fileName=str(path))


def _in_reused_lists(points: list[list[float]]) -> list[list[float]]:
    """PyBullet never lets go of the lists in a hull, so fresh ones would pile up with every scene."""
    lists = _VERTEX_LISTS.setdefault(len(points), points)
    for reused, point in zip(lists, points, strict=True):
        reused[:] = point
    return lists


def _as_obj(hulls: list[list[list[float]]]) -> str:
    """An object a hull. The faces only have to name every corner."""
    lines, first = [], 1
    for number, points in enumerate(hulls):
        lines += [f"o part{number}", *(f"v {x:.9f} {y:.9f} {z:.9f}" for x, y, z in points)]
        corners = np.resize(np.arange(len(points)) + first, (math.ceil(len(points) / 3), 3))
        lines += [f"f {a} {b} {c}" for a, b, c in corners]
        first += len(points)
    return "\n".join(lines) + "\n"
