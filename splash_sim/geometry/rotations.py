"""Quaternions (w, x, y, z) and rotation matrices. SciPy's cost too much to call for each body."""

import math

import numpy as np

from splash_sim.geometry.arrays import Floats


def cross(one: Floats, other: Floats) -> Floats:
    """Of two single vectors, for which NumPy's takes twenty times as long."""
    (a, b, c), (x, y, z) = one.tolist(), other.tolist()
    return np.array([b * z - c * y, c * x - a * z, a * y - b * x])


def yaw_matrix(radians: float) -> Floats:
    cos, sin = math.cos(radians), math.sin(radians)
    return np.array([[cos, -sin, 0.0], [sin, cos, 0.0], [0.0, 0.0, 1.0]])


def tilt_matrix(about_x: float, about_y: float) -> Floats:
    """The turn by the level rotation vector with those parts, in radians."""
    return turn_matrix(np.array([about_x, about_y, 0.0]))


def turn_matrix(vector: Floats) -> Floats:
    """The turn about a vector by its length, in radians."""
    x, y, z = vector.tolist()
    angle = math.hypot(x, y, z)
    scale = math.sin(angle / 2) / angle if angle else 0.0
    return matrix_of(np.array([math.cos(angle / 2), scale * x, scale * y, scale * z]))


def matrix_of(quaternion: Floats) -> Floats:
    w, x, y, z = (quaternion / math.sqrt(quaternion @ quaternion)).tolist()
    return np.array(
        [
            [1 - 2 * (y * y + z * z), 2 * (x * y - w * z), 2 * (x * z + w * y)],
            [2 * (x * y + w * z), 1 - 2 * (x * x + z * z), 2 * (y * z - w * x)],
            [2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y)],
        ]
    )


def quaternion_of(matrix: Floats) -> tuple[float, float, float, float]:
    (a, b, c), (d, e, f), (g, h, i) = matrix.tolist()
    # Each row is the quaternion times one of its own parts. The longest is the best conditioned.
    rows = (
        (1 + a + e + i, h - f, c - g, d - b),
        (h - f, 1 + a - e - i, b + d, c + g),
        (c - g, b + d, 1 - a + e - i, f + h),
        (d - b, c + g, f + h, 1 - a - e + i),
    )
    w, x, y, z = rows[max(range(4), key=lambda at: rows[at][at])]
    length = math.hypot(w, x, y, z)
    return w / length, x / length, y / length, z / length
