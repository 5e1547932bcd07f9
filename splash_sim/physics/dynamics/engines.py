"""The engines by name.

A new engine is a folder beside this file, with the methods of `Engine` and an `EngineSpec`, and a line in
`ENGINES`.
"""

from importlib.util import find_spec

from splash_sim.core.errors import InputError, match_name
from splash_sim.physics.dynamics.engine import EngineSpec
from splash_sim.physics.dynamics.mujoco import engine as mujoco
from splash_sim.physics.dynamics.pybullet import engine as pybullet

DEFAULT_ENGINE = "pybullet"
ENGINES: dict[str, EngineSpec] = {
    "pybullet": pybullet.SPEC,
    "mujoco": mujoco.SPEC,
}


def checked_engine(name: str, key: str = "engine") -> str:
    """The engine that `name` means, if it is installed."""
    name = match_name(key, str(name), ENGINES)
    if name == "mujoco" and find_spec(name) is None:
        raise InputError(f'{key}: MuJoCo is not installed; run pip install ".[mujoco]" in the project')
    return name
