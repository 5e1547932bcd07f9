"""Tests whether the facets of a mesh stand for a round surface."""

import math

import numpy as np

from splash_sim.geometry.arrays import Floats
from splash_sim.geometry.surface import area_vectors
from splash_sim.pieces.tolerances import UNEVEN_FACETS_RATIO

_FITS = 7
_EXACT_SHARE = 0.02  # of the tolerance; a fit this close is preferred
_TRIED_POINTS = 100


def outer_sphere(points: Floats, tolerance: float, rim: Floats | None = None) -> tuple[Floats, float] | None:
    """The centre and radius of the sphere, or circle, that holds all the points and touches the outer ones.

    Points within it are allowed, as a facet that was divided has corners off the curve. A `rim`,
    where a cut went through facets, bounds the points but has no say in the fit.
    """
    outer = points
    fits: list[tuple[float, Floats, float]] = []  # the worst miss, the centre and the radius
    while len(fits) < _FITS and len(outer) > 2 * points.shape[1]:
        terms = np.column_stack([2 * outer, np.ones(len(outer))])
        centre = np.linalg.lstsq(terms, (outer * outer).sum(axis=1), rcond=None)[0][:-1]
        reach = np.linalg.norm(outer - centre, axis=1)
        fits.append((float(np.abs(reach - reach.mean()).max()), centre, float(reach.mean())))
        outer = outer[reach >= reach.mean()]
    for within in (tolerance * _EXACT_SHARE, tolerance):
        for miss, centre, radius in fits:
            if miss <= within and _spanned(points, rim, centre, radius, tolerance):
                return centre, radius
    return None


def _spanned(points: Floats, rim: Floats | None, centre: Floats, radius: float, tolerance: float) -> bool:
    """Whether those of the points that lie on a sphere, and the rim, hold the others in their hull."""
    heights = np.linalg.norm(points - centre, axis=1) - radius
    on, under = points[heights >= -tolerance], points[heights < -tolerance]
    if heights.max() > tolerance or not len(under):
        return bool(heights.max() <= tolerance)
    from scipy.spatial import ConvexHull, QhullError

    try:
        planes = ConvexHull(on if rim is None else np.vstack([on, rim])).equations
    except QhullError:
        return False
    under = under[:: 1 + len(under) // _TRIED_POINTS]
    return bool((under @ planes[:, :-1].T + planes[:, -1]).max() <= tolerance)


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
