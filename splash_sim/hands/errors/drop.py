"""Letting go before the piece touches."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from splash_sim.hands.deviation import Deviation, Values
from splash_sim.hands.errors.base import HandError

Size = Annotated[float, Field(ge=0, le=100)]


class Drop(HandError):
    drop_mm: Size = 0.0

    def apply(self, deviation: Deviation, normals: Sequence[Values], tower_height_mm: Values) -> None:
        deviation.drop_mm += self.drop_mm
