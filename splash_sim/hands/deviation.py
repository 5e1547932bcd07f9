"""How a real release differs from the intended one."""

from dataclasses import dataclass
from typing import Any

# A float for one placement, or an array for many. Arithmetic and NumPy's functions serve both.
Values = Any

# The columns of an array of deviations.
X_MM, Y_MM, YAW_DEG, SPEED_X, SPEED_Y, TILT_X, TILT_Y, DROP_MM = range(8)
COLUMNS = DROP_MM + 1


@dataclass(slots=True)
class Deviation:
    """What the errors of a hand add up to, in the table's frame."""

    x_mm: Values = 0.0
    y_mm: Values = 0.0
    yaw_deg: Values = 0.0
    speed_x_mm_s: Values = 0.0
    speed_y_mm_s: Values = 0.0
    tilt_x_deg: Values = 0.0
    tilt_y_deg: Values = 0.0
    drop_mm: Values = 0.0  # a negative sum counts as 0

    def columns(self) -> tuple[Values, ...]:
        return (
            self.x_mm, self.y_mm, self.yaw_deg, self.speed_x_mm_s, self.speed_y_mm_s,
            self.tilt_x_deg, self.tilt_y_deg, self.drop_mm,
        )  # fmt: skip
