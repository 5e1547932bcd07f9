"""The random numbers of an estimate. Sample j has the same ones in every question with the same seed.

They are Sobol's points, which cover the hand's errors more evenly than chance would. Sample j belongs to
replicate j % REPLICATES, and each replicate has a random digital shift of its own. So each is unbiased,
they are independent, and their spread measures the error.
"""

from functools import lru_cache

import numpy as np

from splash_sim.geometry.arrays import Floats, Ints

REPLICATES = 16
_NET, _BITS = 1024, 30  # a replicate is shifted afresh after this many points
BLOCK = REPLICATES * _NET


def even_normals(seed: int, first: int, count: int, pieces: int, draws: int) -> Floats:
    """(count, pieces, draws) standard normal numbers, of one BLOCK. More pieces leave the first alone."""
    from scipy.special import ndtri

    block, start = divmod(first, BLOCK)
    shifts = np.random.default_rng([seed, block, 1]).integers(1 << _BITS, size=(pieces, REPLICATES, draws))
    points, replicates = np.divmod(np.arange(start, start + count), REPLICATES)
    shifted = _net(draws)[_orders(seed, pieces)[:, replicates, points].T] ^ shifts.swapaxes(0, 1)[replicates]
    return np.asarray(ndtri((shifted + 0.5) / (1 << _BITS)))


@lru_cache(maxsize=4)
def tickets(seed: int, block: int) -> Floats:
    """An independent uniform number for each sample of a block: its place in the lottery for the engine."""
    return np.random.default_rng([seed, block, 2]).random(BLOCK)


@lru_cache(maxsize=4)
def _orders(seed: int, pieces: int) -> Ints:
    """(pieces, REPLICATES, _NET). Each piece takes the same points in its own order.

    Sobol's later dimensions would pair badly. The first 2, 4, 8... points stay together, as they are even.
    """
    octaves = np.array([number.bit_length() for number in range(_NET)])
    return np.argsort(octaves + np.random.default_rng([seed, 0, 4]).random((pieces, REPLICATES, _NET)))


@lru_cache(maxsize=4)
def _net(draws: int) -> Ints:
    from scipy.stats.qmc import Sobol

    return np.asarray(Sobol(draws, scramble=False, bits=_BITS).random(_NET) * (1 << _BITS), np.int64)
