"""Divides a surface's triangles along the lines where it passes through itself.

The surface must be in general position: no corner on another face, and no two faces in one plane.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import shapely
from manifold3d import triangulate

from splash_sim.geometry.arrays import Floats, Ints
from splash_sim.geometry.surface import area_vectors

_COMPARED_AT_ONCE = 500

# The two points between which each other triangle passes through one.
_Cuts = dict[int, tuple[int, int]]


def divided(vertices: Floats, triangles: Ints, max_cuts: int) -> tuple[Floats, Ints, Ints] | None:
    """Vertices, triangles that meet only at their edges, and each one's parent. None past `max_cuts`."""
    points = _Points(vertices)
    cuts: dict[int, _Cuts] = defaultdict(dict)
    for count, (first, second, ends) in enumerate(_crossing_pairs(vertices, triangles, points)):
        if count >= max_cuts:
            return None
        cuts[first][second] = cuts[second][first] = ends
    whole = np.setdiff1d(np.arange(len(triangles)), list(cuts)).astype(np.int64)
    tiles = [_tiles(parent, triangles[parent].tolist(), own, points) for parent, own in cuts.items()]
    parents = np.repeat(np.array(list(cuts), dtype=np.int64), [len(own) for own in tiles])
    return np.array(points.places), np.vstack([triangles[whole], *tiles]), np.concatenate([whole, parents])


class _Points:
    """Each new point is known by what meets there, so that all its triangles share it despite rounding."""

    def __init__(self, vertices: Floats) -> None:
        self.places: list[Floats] = list(vertices)
        self._on_edges: dict[tuple[int, int], dict[int, int]] = defaultdict(dict)
        self._triples: dict[frozenset[int], int] = {}

    def on_edge(self, start: int, end: int, pierced: int, place: Floats) -> int:
        known = self._on_edges[start, end]
        if pierced not in known:
            known[pierced] = self._added(place)
        return known[pierced]

    def between(self, triangles: frozenset[int], place: Floats) -> int:
        if triangles not in self._triples:
            self._triples[triangles] = self._added(place)
        return self._triples[triangles]

    def along_edge(self, start: int, end: int) -> list[int]:
        start, end = sorted((start, end))
        return self.in_order(start, end, list(self._on_edges[start, end].values()))

    def in_order(self, start: int, end: int, inner: list[int]) -> list[int]:
        origin, span = self.places[start], self.places[end] - self.places[start]
        return [start, *sorted(inner, key=lambda point: float((self.places[point] - origin) @ span)), end]

    def _added(self, place: Floats) -> int:
        self.places.append(place)
        return len(self.places) - 1


def _crossing_pairs(
    vertices: Floats, triangles: Ints, points: _Points
) -> Iterator[tuple[int, int, tuple[int, int]]]:
    """Two triangles that pass through each other, and the ends of the line along which they do."""
    for pairs in _near_pairs(vertices[triangles]):
        ends: dict[tuple[int, int], list[int]] = defaultdict(list)
        for own, other in (pairs.T, pairs.T[::-1]):
            for side in ([0, 1], [1, 2], [2, 0]):
                edges = np.sort(triangles[own][:, side], axis=1)
                for at, place in zip(*_piercings(vertices, edges, triangles[other]), strict=True):
                    (start, end), (first, second) = edges[at].tolist(), pairs[at].tolist()
                    ends[first, second].append(points.on_edge(start, end, int(other[at]), place))
        for (first, second), found in ends.items():
            found += set(triangles[first].tolist()) & set(triangles[second].tolist())
            if len(found) == 2:
                yield first, second, (found[0], found[1])


def _near_pairs(corners: Floats) -> Iterator[Ints]:
    """Batches of the (p, 2) pairs of triangles whose bounding boxes overlap."""
    low, high = corners.min(axis=1), corners.max(axis=1)
    shadows = shapely.box(low[:, 0], low[:, 1], high[:, 0], high[:, 1])
    tree = shapely.STRtree(shadows)
    for start in range(0, len(corners), _COMPARED_AT_ONCE):
        first, second = tree.query(shadows[start : start + _COMPARED_AT_ONCE])
        first = first + start
        near = (first < second) & (low[first, 2] <= high[second, 2]) & (low[second, 2] <= high[first, 2])
        yield np.column_stack([first, second])[near]


def _piercings(vertices: Floats, edges: Ints, triangles: Ints) -> tuple[Ints, Floats]:
    """Which edges pass through the triangle that is listed with them, and where."""
    apart = np.flatnonzero((edges[:, :, None] != triangles[:, None, :]).all(axis=(1, 2)))
    ends, corners = vertices[edges[apart]], vertices[triangles[apart]]
    normals = area_vectors(corners)
    before, after = np.vecdot(ends - corners[:, :1], normals[:, None]).T
    through = (before > 0) != (after > 0)
    share = before[through] / (before - after)[through]
    places = ends[through, 0] + share[:, None] * (ends[through, 1] - ends[through, 0])
    arms = corners[through] - places[:, None]
    inside = (np.vecdot(np.cross(arms, np.roll(arms, -1, axis=1)), normals[through, None]) > 0).all(axis=1)
    return apart[through][inside], places[inside]


def _tiles(parent: int, corners: list[int], cuts: _Cuts, points: _Points) -> Ints:
    """Triangles that cover triangle `parent`, wound as it is, with its cuts among their edges."""
    origin, *others = (points.places[corner] for corner in corners)
    to_plane = np.linalg.pinv(np.array(others) - origin)

    def flat(numbers: list[int]) -> Floats:
        # One at a time, so that a point always gets the same coordinates to the last bit.
        return np.array([(points.places[number] - origin) @ to_plane for number in numbers])

    cutters, lines = list(cuts), [shapely.LineString(flat(list(ends))) for ends in cuts.values()]
    met: dict[int, list[int]] = defaultdict(list)
    for a, b in shapely.STRtree(lines).query(lines, "crosses").T.tolist():
        x, y = shapely.get_coordinates(shapely.intersection(lines[a], lines[b]))[0]
        place = origin + x * (others[0] - origin) + y * (others[1] - origin)
        met[cutters[a]].append(points.between(frozenset((parent, cutters[a], cutters[b])), place))
    chains = [points.along_edge(start, end) for start, end in pairwise([*corners, corners[0]])]
    chains += [points.in_order(*ends, met[cutter]) for cutter, ends in cuts.items()]
    numbers = sorted({number for chain in chains for number in chain})
    places = dict(zip(numbers, map(tuple, flat(numbers).tolist()), strict=True))
    number_at = {place: number for number, place in places.items()}
    steps = shapely.linestrings([[places[a], places[b]] for chain in chains for a, b in pairwise(chain)])
    tiles = [np.empty((0, 3), dtype=np.int64)]
    for region in shapely.orient_polygons(shapely.get_parts(shapely.polygonize(steps))):
        rings = [shapely.get_coordinates(ring)[:-1] for ring in shapely.get_rings(region)]
        around = np.array([number_at[tuple(place)] for place in np.vstack(rings).tolist()])
        tiles.append(around[triangulate(rings, epsilon=0, allow_convex=False)])
    return np.vstack(tiles)
