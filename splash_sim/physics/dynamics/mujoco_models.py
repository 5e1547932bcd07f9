"""Compiled MuJoCo models. Compiling costs as much as a short run, so a model is kept and resized in place."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from splash_sim.physics.dynamics.collider import collider_of
from splash_sim.pieces.shapes.shape import ExactSolid, Shape

UNIT = 0.1  # engine lengths per mm, at the boxed set's size
# MuJoCo's colliders are unreliable for surfaces that only just touch. So each is sunk by half of SKIN, and
# contacts are found up to MARGIN apart. Both are in engine lengths.
SKIN, MARGIN = 0.001, 0.005
_IMPEDANCE = 0.9999  # the most that MuJoCo allows
_UNUSED = ("sensor", "actuation", "spring", "damper", "eulerdamp", "limit", "equality", "frictionloss")


class Slot(NamedTuple):
    """What a body's place in a model fixes: a named solid of any size, or one shape's hulls at one scale."""

    fixed: bool
    kind: str
    shape: Shape | None = None
    unit: float = 0.0

    @property
    def order(self) -> tuple[bool, str]:
        return self.fixed, self.shape.digest if self.shape else self.kind


class Model(NamedTuple):
    model: Any
    data: Any
    geoms: list[slice]  # by slot


def sizes_of(solid: ExactSolid, unit: float) -> list[float]:
    halves = [(length * unit - SKIN) / 2 for length in solid.size_mm]
    return [*halves, 0.0, 0.0][:3]


@lru_cache(maxsize=128)
def model_for(slots: tuple[Slot, ...]) -> Model:
    """Free slots come first. Each is a body with a free joint, and each fixed one a mocap body."""
    import mujoco

    meshes: dict[str, str] = {}
    bodies, geoms, first = [], [], 1
    for slot in slots:
        own = _geoms(slot, meshes)
        joint = "" if slot.fixed else '<freejoint/><inertial pos="0 0 0" mass="1" diaginertia="1 1 1"/>'
        bodies.append(f'<body mocap="{str(slot.fixed).lower()}">{joint}{"".join(own)}</body>')
        geoms.append(slice(first, first := first + len(own)))
    # The trees of bounding boxes are off, as they would not follow a change of size.
    flags = " ".join(f'{name}="disable"' for name in (*_UNUSED, "midphase", "autoreset", "refsafe"))
    model = mujoco.MjModel.from_xml_string(f"""<mujoco>
      <size memory="{1 + first // 4 + len(slots) ** 2 // 40}M"/>
      <option cone="elliptic" fricmix="geometric" integrator="implicitfast" tolerance="1e-7">
        <flag {flags}/>
      </option>
      <default><geom solimp="{_IMPEDANCE} {_IMPEDANCE} 0.001" margin="{MARGIN / 2}"/></default>
      <asset>{"".join(meshes.values())}</asset>
      <worldbody><geom type="plane" size="0 0 1" pos="0 0 {-SKIN / 2}"/>{"".join(bodies)}</worldbody>
    </mujoco>""")
    return Model(model, mujoco.MjData(model), geoms)


def _geoms(slot: Slot, meshes: dict[str, str]) -> list[str]:
    if slot.shape is None:
        return [f'<geom type="{slot.kind}" size="1 1 1"/>']
    names = []
    for number, points in enumerate(collider_of(slot.shape).hulls(SKIN / 2 / slot.unit)):
        names.append(name := f"{slot.shape.digest}_{number}")
        meshes[name] = f'<mesh name="{name}" vertex="{_words((points * slot.unit).ravel().tolist())}"/>'
    return [f'<geom type="mesh" mesh="{name}"/>' for name in names]


def _words(numbers: Sequence[float]) -> str:
    return " ".join(map(repr, numbers))
