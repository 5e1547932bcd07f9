"""One pool of samples for all the aims of a map.

A piece's fate depends on where it is let go, and not on where it was aimed. So the pool is spread as the
misses of all the aims together, and each aim weighs a sample by how likely it is to send a piece there.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from splash_sim.geometry.arrays import Floats
from splash_sim.hands.deviation import X_MM, Y_MM
from splash_sim.hands.hand import Hand

_PROBES = 20_000  # a slip too rare to show in so many is too rare to show on a map
_SCORES = np.linspace(-6, 6, 241)  # where the pool's distribution is tabulated, about each aim


def has_round_miss(hand: Hand, height_mm: float) -> bool:
    """Whether its miss is round and normal, and owes nothing to its other errors."""
    if hand.has_own_errors or not (spread := hand.spread_mm(height_mm)):
        return False
    normals = np.random.default_rng(0).standard_normal((_PROBES, 1, hand.model.draws))
    misses = hand.deviations(normals, np.array([height_mm]))[..., [X_MM, Y_MM]]
    return np.allclose(misses, spread * normals[..., :2])


@dataclass(frozen=True, eq=False)
class AimGrid:
    """Aims at each of `offsets_mm` along x and along y, x changing fastest, for a round and normal miss."""

    offsets_mm: Floats
    spread_mm: float

    @property
    def aims(self) -> int:
        return len(self.offsets_mm) ** 2

    @property
    def crowd(self) -> int:
        """About how many samples of the pool are worth one that an aim had to itself."""
        step = float(self.offsets_mm[1] - self.offsets_mm[0])
        across = len(self.offsets_mm) * min(step / (2 * math.sqrt(math.pi) * self.spread_mm), 1.0)
        return math.ceil(max(across, 1.0) ** 2)

    def spread_out(self, deviations: Floats) -> Floats:
        """The same samples, with the misses of one aim turned into those of the pool."""
        from scipy.special import ndtr

        pooled = deviations.copy()
        for axis in (X_MM, Y_MM):
            pooled[..., axis] = np.interp(ndtr(deviations[..., axis] / self.spread_mm), *self._quantiles)
        return pooled

    def shares(self, deviations: Floats) -> Floats:
        """(samples, aims): the density of each aim's misses at each sample, over that of the pool."""
        along_x, along_y = (self._ratios(deviations[:, 0, axis]) for axis in (X_MM, Y_MM))
        return (along_y[:, :, None] * along_x[:, None, :]).reshape(len(deviations), self.aims)

    def _ratios(self, places_mm: Floats) -> Floats:
        squares = ((places_mm[:, None] - self.offsets_mm) / self.spread_mm) ** 2
        densities = np.exp((squares.min(axis=1, keepdims=True) - squares) / 2)
        return np.asarray(densities / densities.mean(axis=1, keepdims=True))

    @cached_property
    def _quantiles(self) -> tuple[Floats, Floats]:
        from scipy.special import ndtr

        places = np.unique(self.offsets_mm[:, None] + self.spread_mm * _SCORES)
        return ndtr((places[:, None] - self.offsets_mm) / self.spread_mm).mean(axis=1), places
