import math

import numpy as np
import pytest
from scipy.spatial import ConvexHull, HalfspaceIntersection
from scipy.stats import ncx2, norm

from splash_sim.geometry.clipping import area_and_centre, buffers, clip, enclose, nearest_edge, normal_mass

SQUARE = np.array([[1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0], [1.0, -1.0]])


def blob(rng):
    points = np.vstack([rng.normal(size=(12, 2)), 0.2 * SQUARE])
    return points[ConvexHull(points).vertices]


@pytest.mark.parametrize("seed", range(10))
def test_clipping_and_enclosing_agree_with_qhull(seed):
    rng = np.random.default_rng(seed)
    one, other = blob(rng), blob(rng)
    planes = np.vstack([ConvexHull(one).equations, ConvexHull(2 * other + (0.1, 0)).equations])
    polygon, spare = buffers(2)
    polygon[: len(one)] = one
    count = clip(polygon, len(one), other, 2.0, 0.1, 0.0, spare)
    expected = ConvexHull(HalfspaceIntersection(planes, np.zeros(2)).intersections).volume
    assert area_and_centre(polygon, count)[0] == pytest.approx(expected)

    polygon[: len(one)] = one
    count = enclose(polygon, len(one), other + 3)
    assert area_and_centre(polygon, count)[0] == pytest.approx(ConvexHull(np.vstack([one, other + 3])).volume)


@pytest.mark.parametrize(("x", "y", "distance"), [(0.25, 0, 0.75), (3, 0, -2), (4, 5, -5), (1, 0, 0)])
def test_distance_to_a_square(x, y, distance):
    assert nearest_edge(SQUARE, 4, float(x), float(y))[0] == pytest.approx(distance)


@pytest.mark.parametrize(("x", "spread"), [(0, 0.5), (0.9, 0.3), (1.5, 0.7), (0.2, 4)])
def test_normal_mass_of_a_square_and_a_disk(x, spread):
    square = (norm.cdf(1, x, spread) - norm.cdf(-1, x, spread)) * (2 * norm.cdf(1 / spread) - 1)
    assert normal_mass(SQUARE, 4, float(x), 0.0, float(spread)) == pytest.approx(square, abs=3e-3)
    angles = np.linspace(0, 2 * math.pi, 128, endpoint=False)
    disk = np.column_stack([np.cos(angles), np.sin(angles)])
    inside = ncx2.cdf(spread**-2, 2, (x / spread) ** 2 + 1e-12)
    assert normal_mass(disk, 128, float(x), 0.0, float(spread)) == pytest.approx(inside, abs=3e-3)
