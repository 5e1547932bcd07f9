"""Turning the piece too far, or not far enough."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from splash_sim.hands.deviation import Deviation, Values
from splash_sim.hands.errors.base import HandError

Size = Annotated[float, Field(ge=0, le=360)]


class Yaw(HandError):
    draws = 1
    yaw_sd_deg: Size = 0.0

    def apply(self, deviation: Deviation, normals: Sequence[Values], tower_height_mm: Values) -> None:
        deviation.yaw_deg += normals[0] * self.yaw_sd_deg
