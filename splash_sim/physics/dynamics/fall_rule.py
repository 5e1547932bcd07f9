"""What the physics reports of a run, and the questions that it leaves to a game."""

from collections.abc import Collection
from typing import NamedTuple, Protocol

from splash_sim.geometry.arrays import Floats
from splash_sim.physics.dynamics.engine import Engine, body_at
from splash_sim.physics.model.body import Body
from splash_sim.physics.model.scenario import Scenario


class Rest(NamedTuple):
    """Where the pieces have come to rest, and on what."""

    scenario: Scenario
    states: Floats
    engine: Engine

    def body(self, index: int) -> Body:
        return body_at(self.scenario.tower.bodies[index], self.states[index])

    def touches(self, index: int, other: int, reach_mm: float) -> list[float]:
        """For each place where the two are that near, the upward part of the push from `other`."""
        return self.engine.touches(index, other, reach_mm)


class FallRule(Protocol):
    """A game's reading of the motion. Each method gives the bodies that are out, those `known` included.

    The run uses the answers only to know what it may stop following.
    """

    def at_start(self) -> set[int]: ...

    def in_motion(self, states: Floats, leans_rad: Floats, known: set[int]) -> set[int]:
        """Those that are out whatever happens next."""

    def at_rest(self, rest: Rest, known: Collection[int]) -> set[int]: ...
