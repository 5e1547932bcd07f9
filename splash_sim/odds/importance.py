"""Importance sampling: errors drawn wider than they are, and the weights that undo it."""

import math

import numpy as np

from splash_sim.geometry.arrays import Floats

PLAIN_SHARE = 0.25  # of the samples are left as drawn, so no weight is over 4

# The shares with one piece's aim widened, with all of one piece's errors, and with every piece's aim.
_SHARES = (PLAIN_SHARE, 0.4, 0.15, 0.2)
_ONE_AIM, _ONE_PIECE = 2.8, 1.8
_AIM = slice(0, 2)  # the normal numbers that the aim takes


def widen(normals: Floats, rng: np.random.Generator) -> Floats:
    """Widen (samples, pieces, draws) standard normal numbers in place, and give each sample's weight."""
    samples, pieces, draws = normals.shape
    every_aim = 1 + 1.5 / math.sqrt(pieces)
    way = np.asarray(rng.choice(len(_SHARES), samples, p=_SHARES))
    piece = np.asarray(rng.integers(pieces, size=samples))
    normals[way == 1, piece[way == 1], _AIM] *= _ONE_AIM
    normals[way == 2, piece[way == 2]] *= _ONE_PIECE
    normals[way == 3, :, _AIM] *= every_aim
    squares = normals**2
    aims = squares[..., _AIM].sum(axis=2)
    ratios = (
        np.ones(samples),
        _density_ratio(aims, 2, _ONE_AIM).mean(axis=1),
        _density_ratio(squares.sum(axis=2), draws, _ONE_PIECE).mean(axis=1),
        _density_ratio(aims.sum(axis=1), 2 * pieces, every_aim),
    )
    return np.asarray(1 / np.average(ratios, axis=0, weights=_SHARES))


def _density_ratio(squares: Floats, dimensions: int, factor: float) -> Floats:
    """Of a normal distribution `factor` times as wide to the standard one, at these squared radii."""
    return np.asarray(np.exp(squares * (1 - factor**-2) / 2 - dimensions * math.log(factor)))
