"""Counter-based random numbers (SplitMix64) for compiled code."""

import numpy as np

from splash_sim.core.compiling import compiled
from splash_sim.core.streams import FIRST_MULTIPLIER, GAMMA, SECOND_MULTIPLIER


@compiled
def splitmix(key: np.uint64, index: int) -> np.uint64:
    """Number `index` of the stream `key`."""
    bits = key + np.uint64(index + 1) * np.uint64(GAMMA)
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(FIRST_MULTIPLIER)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(SECOND_MULTIPLIER)
    return bits ^ bits >> np.uint64(31)
