"""Measures of a closed triangle surface, as plain functions of arrays."""

import hashlib

import numpy as np

from splash_sim.geometry.arrays import Floats, Ints


def area_vectors(corners: Floats) -> Floats:
    """Each of the (t, 3, 3) triangles' normal, scaled by its area."""
    return np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]) / 2


def mass_properties(corners: Floats) -> tuple[float, Floats, Floats]:
    """The volume, centre of mass, and inertia of unit mass about it, inside (t, 3, 3) outward triangles."""
    origin = corners.mean(axis=(0, 1))
    corners = corners - origin
    volumes = np.linalg.det(corners) / 6
    volume = float(volumes.sum())
    sums = corners.sum(axis=1)
    centre = volumes @ sums / (4 * volume)
    second = np.einsum("t,tki,tkj->ij", volumes, corners, corners) + (sums.T * volumes) @ sums
    spread = second / (20 * volume) - np.outer(centre, centre)
    return volume, centre + origin, inertia_of(spread)


def inertia_of(spread: Floats) -> Floats:
    """The inertia of unit mass whose positions have the covariance `spread`."""
    inertia: Floats = np.trace(spread) * np.eye(3) - spread
    return inertia


def fan(faces: tuple[Ints, ...]) -> Ints:
    """Triangles that cover convex faces."""
    rings = [face.tolist() for face in faces]
    return np.array([(ring[0], *ring[at : at + 2]) for ring in rings for at in range(1, len(ring) - 1)])


def digest_of(label: str, *arrays: Floats | Ints) -> str:
    """A hash of geometry, to a millionth of a millimetre."""
    hashed = hashlib.sha256(label.encode())
    for array in arrays:
        hashed.update(np.rint(array * 1e6).astype("<i8").tobytes())
    return hashed.hexdigest()[:20]


def frame(up: Floats, along: Floats | None = None) -> Floats:
    """The rotation that turns the unit vector `up` to +z, and the level part of `along` to +x."""
    if along is None:
        along = np.eye(3)[np.argmin(np.abs(up))]
    x = along - (along @ up) * up
    x = x / np.sqrt(x @ x)
    (a, b, c), (d, e, f) = up.tolist(), x.tolist()
    return np.array([x, (b * f - c * e, c * d - a * f, a * e - b * d), up]) + 0.0
