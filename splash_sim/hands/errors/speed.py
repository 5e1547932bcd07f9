"""Moving sideways while letting go."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from splash_sim.hands.deviation import Deviation, Values
from splash_sim.hands.errors.base import HandError

Size = Annotated[float, Field(ge=0, le=500)]


class Speed(HandError):
    draws = 2
    speed_sd_mm_s: Size = 0.0

    def apply(self, deviation: Deviation, normals: Sequence[Values], tower_height_mm: Values) -> None:
        deviation.speed_x_mm_s += normals[0] * self.speed_sd_mm_s
        deviation.speed_y_mm_s += normals[1] * self.speed_sd_mm_s
