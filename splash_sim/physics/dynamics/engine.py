"""All that the physics asks of a rigid-body engine."""

from collections.abc import Iterable
from typing import NamedTuple, Protocol

from splash_sim.core.errors import RunError
from splash_sim.geometry.arrays import Floats
from splash_sim.geometry.rotations import matrix_of
from splash_sim.physics.dynamics.collider import collider_of
from splash_sim.physics.model.body import Body

# The columns of a state: centre of mass in mm, the principal axes as (w, x, y, z), mm/s and rad/s.
CENTRE, TURN, VELOCITY, SPIN = slice(0, 3), slice(3, 7), slice(7, 10), slice(10, 13)
STATE_FIELDS = 13


class SimulationError(RunError):
    """The engine diverged or never came to rest, so there is no verdict."""


class Stepping(NamedTuple):
    hz: int  # a multiple of 1 / BATCH_S
    iterations: int
    forgiving: bool = False  # parts overlapping bodies without throwing them, at a cost in accuracy


class Engine(Protocol):
    """A table with bodies on it, each known by the number that the caller gives it."""

    def set_stepping(self, stepping: Stepping) -> None: ...

    def add(self, number: int, body: Body, *, fixed: bool = False) -> None: ...

    def remove(self, number: int) -> None: ...

    def set_motion(self, number: int, velocity_mm_s: Floats, spin_rad_s: Floats) -> None: ...

    def advance(self, batches: int = 1) -> None:
        """Go on by that many times BATCH_S."""

    def read(self, numbers: Iterable[int], states: Floats) -> None:
        """Write those rows of `states`."""

    def touches(self, number: int, other: int, reach_mm: float) -> list[float]:
        """For each place where the two are that near, the upward part of the push from `other`."""


def body_at(body: Body, state: Floats) -> Body:
    """`body` where a row of states has it."""
    rotation = matrix_of(state[TURN]) @ collider_of(body.piece.shape).axes.T
    return Body.about_centre(body.piece, state[CENTRE], rotation)
