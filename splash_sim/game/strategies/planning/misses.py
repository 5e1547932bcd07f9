"""How imagined hands miss, where the miss has no closed form: the hand's own scatter, tabulated by height."""

import math
from functools import lru_cache

import numpy as np

from splash_sim.core.compiling import compiled
from splash_sim.geometry.arrays import Floats
from splash_sim.hands.model import SCATTER_POINTS, ErrorModel

_HEIGHTS = 96
_FIRST_HEIGHT_MM = 0.2  # entry k is for k squared times this, so low towers have the most entries
_BATCH = 32  # each run of this many points of a scatter is evenly spread in itself


@lru_cache(maxsize=8)
def tabulate(models: tuple[ErrorModel, ...]) -> Floats:
    """(seats, heights, 2, points). It is empty if every hand has a closed form."""
    if all(model.round_normal is not None for model in models):
        return np.empty((0, _HEIGHTS, 2, SCATTER_POINTS))
    heights = [_FIRST_HEIGHT_MM * entry**2 for entry in range(_HEIGHTS)]
    return np.array([[model.scatter(height) for height in heights] for model in models])


@compiled
def miss(
    scatters: Floats, seat: int, rise: float, cos: float, sin: float, pick: float
) -> tuple[float, float]:
    """The miss at `pick`, from 0 to 1, along and across a heading, over a tower `rise` mm tall."""
    entry = min(int(math.sqrt(rise / _FIRST_HEIGHT_MM)), _HEIGHTS - 2)
    share, point = (rise / _FIRST_HEIGHT_MM - entry**2) / (2 * entry + 1), int(pick * SCATTER_POINTS)
    x = (1 - share) * scatters[seat, entry, 0, point] + share * scatters[seat, entry + 1, 0, point]
    y = (1 - share) * scatters[seat, entry, 1, point] + share * scatters[seat, entry + 1, 1, point]
    return x * cos + y * sin, y * cos - x * sin


@compiled
def share_outside(
    scatters: Floats, seat: int, rise: float, cos: float, sin: float, pick: float, length: float, width: float
) -> float:
    """The share of one batch of misses that leave a rectangle about the aim. Its mean is the whole risk."""
    first, outside = int(pick * (SCATTER_POINTS // _BATCH)) * _BATCH, 0
    for point in range(first, first + _BATCH):
        along, across = miss(scatters, seat, rise, cos, sin, (point + 0.5) / SCATTER_POINTS)
        outside += 2 * abs(along) >= length or 2 * abs(across) >= width
    return outside / _BATCH
