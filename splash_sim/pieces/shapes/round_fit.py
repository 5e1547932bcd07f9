"""Tests whether the facets of a mesh stand for a round surface."""

import math

import numpy as np

from splash_sim.geometry.arrays import Floats
from splash_sim.geometry.surface import area_vectors
from splash_sim.pieces.tolerances import UNEVEN_FACETS_RATIO

_FITS = 5


def outer_sphere(points: Floats, tolerance: float) -> tuple[Floats, float] | None:
    """The centre and radius of the sphere, or circle, that holds all the points and touches the outer ones.

    Points within it are allowed, as a facet that was divided has corners off the curve.
    """
    outer = points
    for _ in range(_FITS):
        if len(outer) <= 2 * points.shape[1]:
            return None
        terms = np.column_stack([2 * outer, np.ones(len(outer))])
        centre = np.linalg.lstsq(terms, (outer * outer).sum(axis=1), rcond=None)[0][:-1]
        reach = np.linalg.norm(outer - centre, axis=1)
        radius = float(reach.mean())
        if np.abs(reach - radius).max() <= tolerance:
            holds = np.linalg.norm(points - centre, axis=1).max() <= radius + tolerance
            return (centre, radius) if holds else None
        outer = outer[reach >= radius]
    return None


def samples(corners: Floats) -> Floats:
    """(t, 7, 3): each triangle's corners, the middles of its edges, and its centre."""
    middles = (corners + np.roll(corners, 1, axis=1)) / 2
    return np.concatenate([corners, middles, corners.mean(axis=1, keepdims=True)], axis=1)


def sides_around(
    corners: Floats, depths: Floats, radius: float, tolerance: float, least_sides: int
) -> int | None:
    """How many sides a circle as coarse as these triangles has, if they are facets of one curve.

    `depths` is how far the `samples` lie under it. One facet much deeper than the rest is a flat or a dent.
    """
    if not len(corners) or depths.min() < -tolerance:
        return None
    sags, sizes = depths.max(axis=1), np.linalg.norm(area_vectors(corners), axis=1)
    order = np.argsort(sags)
    usual = sags[order[np.searchsorted(np.cumsum(sizes[order]), sizes.sum() / 2)]]
    if sags.max() > UNEVEN_FACETS_RATIO * usual + tolerance:
        return None
    sides = round(math.pi / math.acos(1 - np.clip(usual / radius, 1e-9, 1)))
    return sides if sides >= least_sides else None
