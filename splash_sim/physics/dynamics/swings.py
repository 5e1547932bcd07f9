"""Telling a piece that only rocks to and fro from one that is on its way down."""

import numpy as np

from splash_sim.geometry.arrays import Floats
from splash_sim.physics.tolerances import TURNING_SHARE


class Swings:
    """Counts peaks of kinetic energy, each the other way from the last and after a near standstill."""

    def __init__(self) -> None:
        self.count = 0
        self._earlier = self._last = self._peak = self._lowest = 0.0
        self._spins: Floats | None = None

    def passed_peak(self, kinetic: float, spins: Floats) -> bool:
        """Take in a tick. Whether the one before it was the fastest of a swing."""
        passed = 0 < self._earlier < self._last > kinetic
        if passed:
            back = self._spins is not None and float(np.vdot(spins, self._spins)) < 0
            if back or self._last > self._peak:
                turned = self._lowest < TURNING_SHARE * self._last
                self.count = self.count + 1 if back and turned else self.count if not back else 0
                self._peak, self._lowest, self._spins = self._last, kinetic, spins.copy()
        self._earlier, self._last, self._lowest = self._last, kinetic, min(self._lowest, kinetic)
        return passed
