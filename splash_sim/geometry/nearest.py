"""The nearest points of two convex hulls."""

import numpy as np

from splash_sim.geometry.arrays import Floats


def nearest_points(one: Floats, other: Floats) -> tuple[Floats, Floats]:
    """A point in the hull of each set, as near each other as any. One of the sets should be small."""
    from scipy.optimize import nnls

    between = (other[None] - one[:, None]).reshape(-1, 3)
    # Whatever the shares sum to, they are in the proportions of the point nearest the origin.
    shares = nnls(np.vstack([between.T, np.ones(len(between))]), np.array([0.0, 0.0, 0.0, 1.0]))[0]
    table = shares.reshape(len(one), len(other)) / shares.sum()
    return table.sum(axis=1) @ one, table.sum(axis=0) @ other
