"""All that the physics asks of a rigid-body engine."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager
from typing import NamedTuple, Protocol

from splash_sim.core.errors import RunError
from splash_sim.geometry.arrays import Floats
from splash_sim.geometry.rotations import matrix_of
from splash_sim.physics.dynamics.collider import collider_of
from splash_sim.physics.dynamics.footing import Footing
from splash_sim.physics.model.body import Body
from splash_sim.physics.model.surface import Surface
from splash_sim.physics.model.tower import Tower

# The columns of a state: centre of mass in mm, the principal axes as (w, x, y, z), mm/s and rad/s.
CENTRE, TURN, VELOCITY, SPIN = slice(0, 3), slice(3, 7), slice(7, 10), slice(10, 13)
STATE_FIELDS = 13


class SimulationError(RunError):
    """The engine diverged or never came to rest, so there is no verdict.

    `tower` is the start of that run, with each piece where and as it was let go.
    """

    tower: Tower | None = None


class StepTooLong(SimulationError):
    """The run cannot be trusted, and one at a finer step may be."""


class Stage(NamedTuple):
    """What an engine is told before any body is added."""

    table: Surface
    scale: float  # how many times the boxed set's size the pieces are
    mass_g: float  # of a typical piece
    reach_mm: float  # the table must reach this far from the origin
    batch_s: float
    bouncy: bool  # whether any surface has restitution
    footing: Callable[[int], Footing | None]  # by the number of a body
    doomed: bool  # whether a fall is sure, so that no verdict hangs on the last corner of a contact
    grip: float = 1.0  # scales all friction


class Stepping(NamedTuple):
    steps: int  # in a batch
    iterations: int


class Engine(Protocol):
    """A table with bodies on it, each known by the number that the caller gives it.

    Contacts are rigid, with Coulomb friction and Newton's restitution. A pair takes the geometric mean.
    """

    def set_stepping(self, stepping: Stepping) -> None: ...

    def add(self, number: int, body: Body, state: Floats, *, fixed: bool = False) -> None:
        """`body` gives the piece, and whether it starts on a curve. `state` says where it is."""

    def remove(self, number: int) -> None: ...

    def set_motion(self, number: int, velocity_mm_s: Floats, spin_rad_s: Floats) -> None: ...

    def advance(self, batches: int = 1) -> None: ...

    def read(self, numbers: Iterable[int], states: Floats) -> None:
        """Write those rows of `states`."""

    def loads(self, number: int) -> Mapping[int, float]:
        """The normal force, in g mm/s², between a free body and each that it pressed on in the last step."""


class Precision(NamedTuple):
    """How finely to step at the boxed set's size: `softness` times the load's own rate, within limits."""

    softness: float
    least_hz: int
    most_hz: int
    iterations: int


class EngineSpec(NamedTuple):
    """How to open an engine, and the steps that it needs."""

    open: Callable[[Stage], AbstractContextManager[Engine]]
    fine: Precision  # with no short cut
    landing: Precision  # while a piece lands on a tower that statics cannot call
    doubtful: Precision  # after it has landed
    toppling: Precision  # where only what falls is in question
    falling: Precision  # once a piece is down


def body_at(body: Body, state: Floats) -> Body:
    """`body`, at rest, where a row of states has it."""
    rotation = matrix_of(state[TURN]) @ collider_of(body.piece.shape).axes.T
    return Body.about_centre(body.piece, state[CENTRE], rotation)
