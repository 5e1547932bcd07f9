"""The questions that a run leaves to a game."""

from collections.abc import Collection, Sequence
from typing import Protocol

from splash_sim.geometry.arrays import Floats
from splash_sim.physics.model.body import Body


class FallRule(Protocol):
    """A game's reading of the motion. Each method gives the bodies that are out, those `known` included.

    The run uses the answers only to know what it may stop following.
    """

    def at_start(self) -> set[int]: ...

    def in_motion(self, states: Floats, leans_rad: Floats, known: set[int]) -> set[int]:
        """Those that are out whatever happens next."""

    def at_rest(self, bodies: Sequence[Body], known: Collection[int]) -> set[int]: ...
