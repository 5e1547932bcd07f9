"""Missing the point aimed at, and misjudging where the tower balances."""

import math
from collections.abc import Sequence
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from splash_sim.hands.deviation import Deviation, Values
from splash_sim.hands.errors.base import HandError

Size = Annotated[float, Field(ge=0, le=100)]
Noise = Literal["normal", "uniform"]
Axes = Literal["xy", "x"]


class Aim(HandError):
    """The two make one miss, whose shape is `aim_noise`."""

    draws = 2
    aim_sd_mm: Size = 0.0
    judgement_sd_mm: Size = 0.0  # per 100 mm of tower
    aim_noise: Noise = "normal"
    aim_axes: Axes = "xy"

    def apply(self, deviation: Deviation, normals: Sequence[Values], tower_height_mm: Values) -> None:
        x, y = normals
        if self.aim_noise == "uniform":
            from scipy.special import erf

            x, y = math.sqrt(3) * erf(x / math.sqrt(2)), math.sqrt(3) * erf(y / math.sqrt(2))
        spread = self.spread_mm(tower_height_mm)
        deviation.x_mm += x * spread
        if self.aim_axes == "xy":
            deviation.y_mm += y * spread

    def spread_mm(self, tower_height_mm: Values) -> Values:
        if isinstance(tower_height_mm, np.ndarray):  # np.hypot rounds differently on each platform
            return np.array([self.spread_mm(height) for height in tower_height_mm.tolist()])
        return math.hypot(self.aim_sd_mm, self.judgement_sd_mm * tower_height_mm / 100)
