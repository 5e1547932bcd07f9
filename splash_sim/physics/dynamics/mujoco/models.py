"""Compiled MuJoCo models. Compiling costs as much as a run, so a model is kept and its geoms are recast."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from splash_sim.geometry.arrays import Floats
from splash_sim.physics.dynamics.collider import collider_of
from splash_sim.physics.dynamics.footing import Footing
from splash_sim.physics.tolerances import CENTRAL_SHARE
from splash_sim.pieces.shapes.shape import ExactSolid, Shape

UNIT = 0.1  # engine lengths per mm, at the boxed set's size
# MuJoCo's colliders are unreliable for surfaces that only just touch. So each is sunk by half of SKIN, and
# contacts are found up to MARGIN apart. Both are in engine lengths.
SKIN, MARGIN = 0.001, 0.005
# The columns of a table of geoms.
TYPE, MESH, SIZE, BOUND, PLACE, TURN = 0, 1, slice(2, 5), 5, slice(6, 9), slice(9, 13)
_TYPES = {"sphere": 2, "cylinder": 5, "box": 6, "mesh": 7}
_KEPT, _FEET = 4, 6  # the corners of a contact that MuJoCo keeps, and the balls that stand for the others
_IMPEDANCE = 0.9999  # the most that MuJoCo allows
_UNUSED = ("sensor", "actuation", "spring", "damper", "eulerdamp", "limit", "equality", "frictionloss")


class Model(NamedTuple):
    model: Any
    data: Any
    hulls: dict[Shape, Floats]  # a table of geoms for each shape that has no exact solid


@lru_cache(maxsize=1024)
def geom_of(solid: ExactSolid, unit: float) -> Floats:
    """A table of one geom."""
    halves = [(length * unit - SKIN) / 2 for length in solid.size_mm]
    return np.array(
        [[_TYPES[solid.kind], -1, *[*halves, 0, 0][:3], np.linalg.norm(halves), 0, 0, 0, 1, 0, 0, 0]]
    )


def feet_of(footing: Footing | None, unit: float) -> Floats:
    """A table of tiny balls, one in each corner of a hull's footing and flush with its face, or none.

    MuJoCo keeps four corners of such a contact, so a load near any other corner would tip over.
    """
    balls = geom_of(ExactSolid("sphere", (2 * SKIN / unit,)), unit)
    if footing is None or len(footing.corners) <= _KEPT or footing.centrality > CENTRAL_SHARE:
        return balls[:0]
    # Always as many, so that few models are needed.
    feet, rows = balls.repeat(_FEET, axis=0), np.arange(_FEET) % len(footing.corners)
    feet[:, PLACE] = footing.corners[rows] * unit + (footing.up - footing.outwards[rows]) * SKIN
    return feet


@lru_cache(maxsize=256)
def model_for(free: tuple[int, ...], fixed: int, shapes: tuple[Shape, ...], unit: float) -> Model:
    """A free body for each count of geoms in `free`, then `fixed` mocap bodies of one geom each."""
    import mujoco

    clouds = [collider_of(shape).hulls(SKIN / 2 / unit) for shape in shapes]
    meshes = [
        f'<mesh name="m{number}" vertex="{" ".join(map(repr, (points * unit).ravel().tolist()))}"/>'
        for number, points in enumerate(points for own in clouds for points in own)
    ]
    geom, loose = (
        '<geom type="box" size="1 1 1"/>',
        '<freejoint/><inertial pos="0 0 0" mass="1" diaginertia="1 1 1"/>',
    )
    bodies = [f"<body>{loose}{geom * count}</body>" for count in free] + [
        f'<body mocap="true">{geom}</body>'
    ] * fixed
    # MuJoCo works out a hull only for a mesh that some geom collides with. These are then switched off.
    samples = [f'<geom type="mesh" mesh="m{number}"/>' for number in range(len(meshes))]
    # The trees of bounding boxes are off, as they would not follow a change of size.
    flags = " ".join(f'{name}="disable"' for name in (*_UNUSED, "midphase", "autoreset", "refsafe", "island"))
    model = mujoco.MjModel.from_xml_string(f"""<mujoco>
      <size memory="{256 + 64 * sum(free) + 16 * len(free) * (sum(free) + fixed) + len(meshes) * 64}K"/>
      <option cone="elliptic" fricmix="geometric" integrator="implicitfast" tolerance="1e-7">
        <flag {flags}/>
      </option>
      <default><geom solimp="{_IMPEDANCE} {_IMPEDANCE} 0.001" margin="{MARGIN / 2}"/></default>
      <asset>{"".join(meshes)}</asset>
      <worldbody>
        <geom type="plane" size="0 0 1" pos="0 0 {-SKIN / 2}"/>
        {"".join(bodies)}<body>{"".join(samples)}</body>
      </worldbody>
    </mujoco>""")
    own = slice(model.ngeom - len(samples), None)
    fields = ("type", "dataid", "size", "rbound", "pos", "quat")
    table = np.column_stack([getattr(model, f"geom_{name}")[own] for name in fields])
    for switch in (
        model.geom_contype[own],
        model.geom_conaffinity[own],
        model.body_contype[-1:],
        model.body_conaffinity[-1:],
    ):
        switch[:] = 0
    model.geom_sameframe[:] = 0
    tables = np.split(table, np.cumsum([len(own) for own in clouds]))
    return Model(model, mujoco.MjData(model), dict(zip(shapes, tables, strict=False)))
