"""Points on balls and cones about the z axis, and the convex solids that they span."""

import math
from dataclasses import replace

import numpy as np

from splash_sim.geometry.arrays import Floats
from splash_sim.geometry.convex import ConvexPart, convex_part
from splash_sim.geometry.extrusions import ring
from splash_sim.geometry.surface import area_vectors

_ROUNDING = 1e-9


def circle(sides: int, radius: float, height: float) -> Floats:
    """Points round the z axis, the first towards +x. A radius of 0 gives one point."""
    around = ring(sides if radius else 1, radius, 0.0)
    return np.column_stack([around, np.full(len(around), height)])


def dome(sides: int, rings: int) -> Floats:
    """Points on the upper half of the unit sphere: `sides` on its rim, fewer higher up, and the pole."""
    latitudes = [math.pi / 2 * step / rings for step in range(rings)]
    circles = [circle(4 * round(sides / 4 * math.cos(up)), math.cos(up), math.sin(up)) for up in latitudes]
    return np.vstack([*circles, circle(1, 0.0, 1.0)])


def ball(sides: int, rings: int) -> Floats:
    """A `dome` and its mirror image."""
    upper = dome(sides, rings)
    return np.vstack([upper, upper[sides:] * (1, 1, -1)])


def octant(steps: int) -> Floats:
    """Points on the unit sphere with no negative coordinate, `steps` apart along each of its three arcs."""
    shares = [(a, b, steps - a - b) for a in range(steps + 1) for b in range(steps + 1 - a)]
    points = np.sin(np.array(shares) * math.pi / 2 / steps)
    on_sphere: Floats = points / np.linalg.norm(points, axis=1)[:, None]
    return on_sphere


def triangulated(points: Floats) -> ConvexPart:
    """The hull of points on a curve with a face for each triangle, which is quick and serves for drawing."""
    from scipy.spatial import ConvexHull

    hull = ConvexHull(points)
    normals, triangles = hull.equations[:, :3], hull.simplices.astype(np.int64)
    inward = (area_vectors(points[triangles]) * normals).sum(axis=1) < 0
    triangles[inward] = triangles[inward, ::-1]
    return ConvexPart(points, normals, -hull.equations[:, 3], tuple(triangles))


def faceted(points: Floats, flats: Floats) -> ConvexPart:
    """The hull of points on a curve. Only the faces whose normals are among `flats` (n, 3) are true."""
    part = convex_part(points, _ROUNDING)
    return replace(part, curved=np.asarray((part.normals @ flats.T < 1 - _ROUNDING).all(axis=1)))
