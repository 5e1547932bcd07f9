"""Holding the piece off level while letting go."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from splash_sim.hands.deviation import Deviation, Values
from splash_sim.hands.errors.base import HandError

Size = Annotated[float, Field(ge=0, le=15)]


class Tilt(HandError):
    draws = 2
    tilt_sd_deg: Size = 0.0

    def apply(self, deviation: Deviation, normals: Sequence[Values], tower_height_mm: Values) -> None:
        deviation.tilt_x_deg += normals[0] * self.tilt_sd_deg
        deviation.tilt_y_deg += normals[1] * self.tilt_sd_deg
