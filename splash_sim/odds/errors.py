"""The error of an estimate, and how far its 95% interval reaches."""

from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np

from splash_sim.geometry.arrays import Floats
from splash_sim.hands.hand import Hand
from splash_sim.odds.luck import REPLICATES

Z = NormalDist().inv_cdf(0.975)
_STUDENT = 2.131  # its t for REPLICATES - 1 degrees of freedom
_SKEW_SHIFT = (Z**2 + 2) / 6  # of both ends, as for a Poisson count

Values = Any  # a float, or an array with one for each chance


class Spread(NamedTuple):
    """The error of one phase."""

    variance: Values
    third: Values  # its third cumulant
    # The most that one sample, of a kind that has not turned up, could move the estimate.
    step_down: Values
    step_up: Values

    def reaches(self) -> tuple[Values, Values]:
        """Below and above. Each side allows for one such sample, so that no event in n gives about 3 / n."""
        return self._reach(-self.third, self.step_down), self._reach(self.third, self.step_up)

    def _reach(self, third: Values, step: Values) -> Values:
        variance = self.variance + step**2
        skew = (third + step**3) / np.maximum(variance, 1e-300)
        return np.maximum(Z * np.sqrt(variance) + _SKEW_SHIFT * skew, np.sqrt(variance))


class Errors(NamedTuple):
    """Where the error of one chance came from. Two chances with one seed share some of it."""

    seed: int
    hand: Hand
    replicates: Floats  # what each adds to the error of the screening
    screening: Spread
    surprises: dict[int, float]  # by the number of each simulated sample, what it adds to the runs' error
    runs: Spread
    bounds: tuple[float, float]  # how far the unsimulated samples could take it, down and up
    moves: tuple[float, ...] = ()  # to each end of the hand's own interval, if that is carried


def replicate_variance(replicates: Floats) -> Values:
    """Of their sum. It is enlarged, since so few replicates measure it roughly."""
    return (_STUDENT / Z) ** 2 * REPLICATES / (REPLICATES - 1) * (replicates**2).sum(axis=0)
