"""Convex solids from points."""

from dataclasses import dataclass, field

import numpy as np

from splash_sim.geometry import polygons
from splash_sim.geometry.arrays import Bools, Floats, Ints
from splash_sim.geometry.surface import area_vectors, fan, frame

_DIRECTIONS = 2000


@dataclass(frozen=True, eq=False)
class ConvexPart:
    """A convex solid: the points x with `normals @ x <= offsets`."""

    vertices: Floats  # (n, 3)
    normals: Floats  # (f, 3), unit and outward; coplanar triangles are one face
    offsets: Floats  # (f,)
    faces: tuple[Ints, ...]  # each face's vertices, anticlockwise seen from outside
    # (f,), whether each face is a facet that stands for a curve. Unless given, none is.
    curved: Bools = field(default_factory=lambda: np.zeros(0, dtype=bool))

    def __post_init__(self) -> None:
        if not len(self.curved):
            object.__setattr__(self, "curved", np.zeros(len(self.faces), dtype=bool))


def convex_part(points: Floats, tolerance: float) -> ConvexPart:
    """The hull of `points`. Triangles that lie within `tolerance` of one plane become one face."""
    from scipy.spatial import ConvexHull

    hull = ConvexHull(points)
    corners = points[hull.simplices]
    areas = np.linalg.norm(area_vectors(corners), axis=1)
    free = np.ones(len(corners), dtype=bool)
    rings, normals = [], []
    for seed in np.argsort(-areas, kind="stable"):
        if not free[seed]:
            continue
        normal = hull.equations[seed, :3]
        on_plane = points @ normal + hull.equations[seed, 3] >= -tolerance
        free &= ~on_plane[hull.simplices].all(axis=1)
        members = hull.vertices[on_plane[hull.vertices]]
        ring = members[polygons.hull_indices(points[members] @ frame(normal)[:2].T, tolerance)]
        if len(ring) >= 3:
            around = points[ring] - points[ring[0]]
            fitted = np.cross(around[:-1], around[1:]).sum(axis=0)
            rings.append(ring)
            normals.append(fitted / np.linalg.norm(fitted) + 0.0)
    used = np.unique(np.concatenate(rings))
    vertices, planes = points[used], np.array(normals)
    faces = tuple(np.searchsorted(used, ring).astype(np.int64) for ring in rings)
    return ConvexPart(vertices, planes, (vertices @ planes.T).max(axis=0), faces)


def thinned(points: Floats, keep: Floats, limit: int) -> Floats:
    """At most `limit` points whose hull is close to that of `points`, starting from those in `keep`."""
    from scipy.spatial import ConvexHull

    points = points[ConvexHull(points).vertices]
    if len(points) <= limit:
        return points
    if len(points) > 2 * _DIRECTIONS:
        points = _extremes(points)
    axes = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)[2]
    directions = np.vstack([axes, np.array([[1, 1, 1], [1, 1, -1], [1, -1, 1], [-1, 1, 1]]) @ axes])
    reach = points @ directions.T
    chosen = np.unique(np.vstack([keep, points[reach.argmax(axis=0)], points[reach.argmin(axis=0)]]), axis=0)
    while len(chosen) < limit:
        planes = ConvexHull(chosen, qhull_options="QJ").equations
        outside = points @ planes[:, :3].T + planes[:, 3]
        worst_planes = np.argsort(-outside.max(axis=0), kind="stable")[: min(4, limit - len(chosen))]
        chosen = np.vstack([chosen, points[np.unique(outside[:, worst_planes].argmax(axis=0))]])
        points = points[outside.max(axis=1) > 0]
        if not len(points):
            break
    return chosen


def _extremes(points: Floats) -> Floats:
    """The points that lie farthest out in directions spread evenly over the sphere."""
    steps = np.arange(_DIRECTIONS)
    height, turn = 1 - (2 * steps + 1) / _DIRECTIONS, steps * np.pi * (3 - 5**0.5)
    across = np.sqrt(1 - height**2)
    directions = np.column_stack([across * np.cos(turn), across * np.sin(turn), height])
    found = [(some @ points.T).argmax(axis=1) for some in np.array_split(directions, 100)]
    return points.take(np.unique(np.concatenate(found)), axis=0)


def part_triangles(part: ConvexPart) -> Floats:
    """The (t, 3, 3) outward triangles of a part."""
    return part.vertices[fan(part.faces)]


def part_volume(part: ConvexPart) -> float:
    return float(np.linalg.det(part_triangles(part) - part.vertices[0]).sum()) / 6


def mapped(part: ConvexPart, matrix: Floats, shift: Floats | float = 0.0) -> ConvexPart:
    """`part` under x -> matrix @ x + shift, which must not mirror."""
    vertices = part.vertices @ matrix.T + shift
    normals = part.normals @ np.linalg.inv(matrix)
    normals /= np.sqrt((normals * normals).sum(axis=1))[:, None]
    return ConvexPart(vertices, normals, (vertices @ normals.T).max(axis=0), part.faces, part.curved)
