"""What one would write without this package: a tuned PyBullet script, and the same in MuJoCo.

Each simulates a whole tower of convex pieces for a fixed time, and says whether any piece tipped or dropped.
Both work in centimetres and grams, with exact inertia.
"""

import math
import warnings
from functools import cache
from typing import NamedTuple

import mujoco
import numpy as np
import pybullet

from splash_sim.geometry.rotations import matrix_of, quaternion_of
from splash_sim.physics.dynamics.collider import collider_of
from splash_sim.physics.tolerances import GRAVITY_MM_S2

SIMULATED_S = 0.6
UNIT = 0.1
TIPPED_DEG, DROPPED_MM = 3.0, 1.0

mujoco.set_mju_user_warning(warnings.warn)  # or it leaves a log file in the working folder


def collapsed(setting, centres, quaternions):
    for body, centre, quaternion in zip(setting.tower.bodies, centres, quaternions, strict=True):
        rotation = matrix_of(np.array(quaternion)) @ collider_of(body.piece.shape).axes.T
        tipped = rotation[2] @ body.rotation[2] < math.cos(math.radians(TIPPED_DEG))
        if tipped or centre[2] / UNIT < body.centre_mm[2] - DROPPED_MM:
            return True
    return False


def _box_of(body):
    solid = body.piece.shape.exact_solid(body.rotation)
    return solid.size_mm if solid and solid.kind == "box" else None


@cache
def _client():
    client = pybullet.connect(pybullet.DIRECT)
    pybullet.configureDebugVisualizer(pybullet.COV_ENABLE_TINY_RENDERER, 0, physicsClientId=client)
    return {"physicsClientId": client}


def plain_pybullet(setting):
    """4 kHz, 30 iterations and full warm starting, stepped in one call so that Python costs it nothing."""
    at = _client()
    pybullet.resetSimulation(**at)
    pybullet.setGravity(0, 0, -GRAVITY_MM_S2 * UNIT, **at)
    pybullet.setPhysicsEngineParameter(
        fixedTimeStep=SIMULATED_S,
        numSubSteps=round(4000 * SIMULATED_S),
        numSolverIterations=30,
        warmStartingFactor=1.0,
        **at,
    )
    slab = pybullet.createCollisionShape(pybullet.GEOM_BOX, halfExtents=(150, 150, 5), **at)
    table = pybullet.createMultiBody(0, slab, basePosition=(0, 0, -5), useMaximalCoordinates=True, **at)
    pybullet.changeDynamics(table, -1, lateralFriction=math.sqrt(setting.tower.table_friction), **at)
    handles = []
    for body in setting.starts:
        piece, collider = body.piece, collider_of(body.piece.shape)
        if (box_mm := _box_of(body)) is not None:
            half = [UNIT * length / 2 for length in box_mm]
            shape = pybullet.createCollisionShape(pybullet.GEOM_BOX, halfExtents=half, **at)
        else:
            (hull,) = collider.hulls(0.001 / UNIT)
            shape = pybullet.createCollisionShape(pybullet.GEOM_MESH, vertices=(UNIT * hull).tolist(), **at)
        w, *xyz = quaternion_of(body.rotation @ collider.axes)
        place = {"basePosition": (UNIT * body.centre_mm).tolist(), "baseOrientation": (*xyz, w)}
        handle = pybullet.createMultiBody(piece.mass_g, shape, **place, useMaximalCoordinates=True, **at)
        handles.append(handle)
        pybullet.changeDynamics(
            handle,
            -1,
            mass=piece.mass_g,
            localInertiaDiagonal=[piece.mass_g * moment * UNIT**2 for moment in collider.moments_mm2],
            lateralFriction=math.sqrt(piece.friction),
            linearDamping=0,
            angularDamping=0,
            **at,
        )
    pybullet.resetBaseVelocity(
        handles[-1], [UNIT * speed for speed in setting.starts[-1].velocity_mm_s], **at
    )
    pybullet.stepSimulation(**at)
    centres, turns = zip(*(pybullet.getBasePositionAndOrientation(one, **at) for one in handles), strict=True)
    return collapsed(setting, centres, [(w, x, y, z) for x, y, z, w in turns])


class MujocoSettings(NamedTuple):
    hz: int
    impedance: float
    margin_um: float  # contacts are kept this far apart, which stops them flickering


def in_mujoco(setting, settings):
    """Newton's solver, with contacts as stiff as the step allows."""
    model = mujoco.MjModel.from_xml_string(_as_mjcf(setting, settings))
    data = mujoco.MjData(model)
    data.qvel[-6:-3] = UNIT * np.array(setting.starts[-1].velocity_mm_s)
    mujoco.mj_step(model, data, nstep=round(SIMULATED_S * settings.hz))
    poses = data.qpos.reshape(-1, 7)
    return collapsed(setting, poses[:, :3], poses[:, 3:])


def _words(numbers):
    return " ".join(map(repr, np.ravel(numbers).tolist()))


def _as_mjcf(setting, settings):
    meshes, bodies = {}, []
    for body in setting.starts:
        piece, collider = body.piece, collider_of(body.piece.shape)
        if (box_mm := _box_of(body)) is not None:
            geometry = f'type="box" size="{_words(UNIT / 2 * np.array(box_mm))}"'
        else:
            (hull,) = collider.hulls(0.0)
            name = f"m{piece.shape.digest}"
            meshes[name] = f'<mesh name="{name}" vertex="{_words(UNIT * hull)}"/>'
            geometry = f'type="mesh" mesh="{name}"'
        turn = quaternion_of(body.rotation @ collider.axes)
        bodies.append(
            f'<body pos="{_words(UNIT * body.centre_mm)}" quat="{_words(turn)}">'
            f'<freejoint/><geom {geometry} mass="{piece.mass_g}"/></body>'
        )
    return f"""<mujoco>
      <option timestep="{1 / settings.hz}" gravity="0 0 {-GRAVITY_MM_S2 * UNIT}">
        <flag multiccd="enable"/>
      </option>
      <default>
        <geom friction="{setting.tower.table_friction} 0 0" solref="{2 / settings.hz} 1"
              solimp="{settings.impedance} {settings.impedance} 0.001"
              margin="{UNIT * settings.margin_um / 1000}"/>
      </default>
      <asset>{"".join(meshes.values())}</asset>
      <worldbody><geom type="plane" size="0 0 1"/>{"".join(bodies)}</worldbody>
    </mujoco>"""
