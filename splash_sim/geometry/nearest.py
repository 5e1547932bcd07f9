"""Nearest points of convex sets, by non-negative least squares. SciPy's cannot be called by compiled code."""

import math

import numpy as np

from splash_sim.core.compiling import compiled
from splash_sim.geometry.arrays import Floats, Ints

_ROUNDING = 1e-13  # of the target's length
_DEPENDENT = 1e-9  # the sine of the angle from a column to the span of others, where it adds nothing


@compiled
def nonnegative_fit(columns: Floats, target: Floats) -> tuple[Floats, Floats]:
    """Shares of the rows of `columns`, none negative, whose sum is nearest to `target`; and what is left.

    This is Lawson and Hanson's method, for a target of a few numbers.
    """
    count, size = columns.shape
    shares, left, used = np.zeros(count), target.copy(), 0
    chosen, passed = np.empty(size + 1, np.int64), np.zeros(count, np.bool_)
    basis, triangle, fit = np.empty((size + 1, size)), np.empty((size + 1, size + 1)), np.empty(size + 1)
    for _ in range(20 * size):
        best, most = -1, _ROUNDING
        for at in range(count):
            gain = 0.0
            for row in range(size):
                gain += columns[at, row] * left[row]
            if gain > most and not passed[at]:
                best, most = at, gain
        if best < 0 or used == size:
            break
        chosen[used], passed[best] = best, True
        if not _fit(columns, chosen, used, used + 1, target, basis, triangle, fit) or fit[used] <= 0:
            continue
        used += 1
        while True:
            # Go towards the fit for as long as no share is negative, and drop the one that reaches zero.
            reach, first = 1.0, -1
            for slot in range(used):
                own = shares[chosen[slot]]
                if fit[slot] <= 0 and own <= reach * (own - fit[slot]):
                    reach, first = own / max(own - fit[slot], 1e-300), slot
            for slot in range(used):
                shares[chosen[slot]] += reach * (fit[slot] - shares[chosen[slot]])
            if first < 0:
                break
            shares[chosen[first]], used = 0.0, used - 1
            for slot in range(first, used):
                chosen[slot] = chosen[slot + 1]
            _fit(columns, chosen, first, used, target, basis, triangle, fit)
        passed[:] = False
        for row in range(size):
            left[row] = target[row]
            for slot in range(used):
                left[row] -= shares[chosen[slot]] * columns[chosen[slot], row]
                passed[chosen[slot]] = True
    return shares, left


@compiled
def _fit(
    columns: Floats, chosen: Ints, known: int, used: int, target: Floats, basis: Floats, triangle: Floats,
    fit: Floats,
) -> bool:  # fmt: skip
    """Least squares over the chosen columns, `known` of them factored. False if the last adds nothing."""
    size = len(target)
    for slot in range(known, used):
        whole = rest = 0.0
        for row in range(size):
            basis[slot, row] = columns[chosen[slot], row]
            whole += basis[slot, row] ** 2
        for earlier in range(slot):
            along = 0.0
            for row in range(size):
                along += basis[earlier, row] * basis[slot, row]
            triangle[earlier, slot] = along
            for row in range(size):
                basis[slot, row] -= along * basis[earlier, row]
        for row in range(size):
            rest += basis[slot, row] ** 2
        if rest <= _DEPENDENT**2 * whole:
            return False
        triangle[slot, slot] = math.sqrt(rest)
        for row in range(size):
            basis[slot, row] /= triangle[slot, slot]
    for slot in range(used - 1, -1, -1):
        along = 0.0
        for row in range(size):
            along += basis[slot, row] * target[row]
        for later in range(slot + 1, used):
            along -= triangle[slot, later] * fit[later]
        fit[slot] = along / triangle[slot, slot]
    return True


@compiled
def nearest_points(one: Floats, other: Floats) -> Floats:
    """(2, 3): a point in the hull of each set, as near each other as any. One of the sets should be small."""
    columns, target, ends = np.ones((len(one) * len(other), 4)), np.zeros(4), np.zeros((2, 3))
    for at in range(len(columns)):
        for axis in range(3):
            columns[at, axis] = other[at % len(other), axis] - one[at // len(other), axis]
    # Whatever the shares sum to, they are in the proportions of the point nearest the origin.
    target[3] = 1.0
    shares = nonnegative_fit(columns, target)[0]
    total = shares.sum()
    for at in range(len(columns)):
        for axis in range(3):
            ends[0, axis] += shares[at] / total * one[at // len(other), axis]
            ends[1, axis] += shares[at] / total * other[at % len(other), axis]
    return ends


@compiled
def nearest_within(point: Floats, normals: Floats, least: Floats) -> Floats:
    """The x nearest to `point` with `normals @ x >= least`. It is not finite if there is none."""
    size, unit = len(point), 1e-9
    columns, target = np.empty((len(least), size + 1)), np.zeros(size + 1)
    for at in range(len(least)):
        columns[at, size] = least[at]
        for row in range(size):
            columns[at, row] = normals[at, row]
            columns[at, size] -= normals[at, row] * point[row]
        unit = max(unit, columns[at, size])
    for at in range(len(least)):
        columns[at, size] /= unit
    target[size] = 1.0
    left, nearest = nonnegative_fit(columns, target)[1], point.copy()
    for row in range(size):
        nearest[row] -= unit * left[row] / left[size] if left[size] > _DEPENDENT else math.nan
    return nearest
