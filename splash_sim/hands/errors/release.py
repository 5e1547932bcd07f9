"""Guiding the piece to its perch before letting go."""

from collections.abc import Sequence

from splash_sim.hands.deviation import Deviation, Values
from splash_sim.hands.errors.base import HandError
from splash_sim.physics.model.placement import Release


class LettingGo(HandError):
    """A hand that sets a piece down has no use for its `drop_mm`."""

    release: Release = "drop"

    def apply(self, deviation: Deviation, normals: Sequence[Values], tower_height_mm: Values) -> None:
        deviation.drop_mm = 0.0
