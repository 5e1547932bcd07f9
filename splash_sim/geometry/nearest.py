"""Nearest points of convex sets, by non-negative least squares."""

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


def nearest_within(point: Floats, normals: Floats, least: Floats) -> Floats | None:
    """The x nearest to `point` with `normals @ x >= least`. None if there is none, or none is found."""
    from scipy.optimize import nnls

    unit = float(np.abs(point).max()) or 1.0
    rows, target = np.vstack([normals.T, (least - normals @ point) / unit]), np.eye(len(point) + 1)[-1]
    try:
        shares, distance = nnls(rows, target, maxiter=10 * len(least))
    except RuntimeError:
        return None
    if distance < 1e-6:
        return None
    left = rows @ shares - target
    nearest: Floats = point - unit * left[:-1] / left[-1]
    return nearest
