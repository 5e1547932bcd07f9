"""The engines by name."""

from collections.abc import Callable
from contextlib import AbstractContextManager

from splash_sim.physics.dynamics import pybullet
from splash_sim.physics.dynamics.engine import Engine

# Opens an empty table, given its friction and a factor on all friction.
OpenEngine = Callable[[float, float], AbstractContextManager[Engine]]

DEFAULT_ENGINE = "pybullet"
ENGINES: dict[str, OpenEngine] = {
    "pybullet": pybullet.open_engine,
}
