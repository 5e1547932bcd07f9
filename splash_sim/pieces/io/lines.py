"""From a drawing's lines to the regions that they enclose."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from splash_sim.core.errors import InputError
from splash_sim.geometry.arrays import Floats, Ints
from splash_sim.geometry.rings import winding
from splash_sim.pieces.tolerances import MAX_LOOPS


def is_closed(line: Floats) -> bool:
    return len(line) > 3 and bool((line[0] == line[-1]).all())


def polygons(geometry: shapely.Geometry) -> list[shapely.Polygon]:
    return [part for part in shapely.get_parts(geometry) if isinstance(part, shapely.Polygon) and part.area]


def polylines(geometry: shapely.Geometry) -> list[Floats]:
    """Its lines, joined where they meet end to end."""
    return [shapely.get_coordinates(part) for part in shapely.get_parts(shapely.line_merge(geometry))]


def region(lines: Sequence[Floats], even_odd: bool = True) -> shapely.MultiPolygon:
    """What a fill would cover. It closes each line that is open."""
    loops = [line if is_closed(line) else np.vstack([line, line[:1]]) for line in lines]
    faces = _faces(loops)
    inner = shapely.get_coordinates(shapely.point_on_surface(faces))
    counts = np.zeros(len(faces), dtype=int)
    for loop in loops:
        near = ((inner >= loop.min(axis=0)) & (inner <= loop.max(axis=0))).all(axis=1)
        counts[near] += np.array([winding(loop, point) for point in inner[near]], dtype=int)
    filled = counts % 2 if even_odd else counts
    return shapely.MultiPolygon(polygons(shapely.union_all([faces[at] for at in np.flatnonzero(filled)])))


def enclosed(lines: Sequence[Floats]) -> list[shapely.Polygon]:
    """Each separate area that lines go round, whether they meet end to end or cross."""
    return [shapely.Polygon(part.exterior) for part in polygons(shapely.union_all(_faces(lines)))]


def _faces(lines: Sequence[Floats]) -> list[shapely.Polygon]:
    # Crossings can grow as the square of the points, so they are counted in batches before they are made.
    whole = shapely.MultiLineString(list(lines))
    if not whole.is_simple:
        edges: Any = shapely.linestrings(np.vstack([np.stack([x[:-1], x[1:]], axis=1) for x in lines]))
        tree, crossings = shapely.STRtree(edges), 0
        for start in range(0, len(edges), 100):
            crossings += tree.query(edges[start : start + 100], "crosses").shape[1]
            if crossings > 10 * MAX_LOOPS:
                raise InputError("its lines cross each other thousands of times; draw the outline alone")
    return polygons(shapely.polygonize([shapely.union_all(shapely.get_parts(whole))]))


def joined(
    lines: Sequence[Floats], gap: float
) -> tuple[list[tuple[int, shapely.Polygon]], dict[int, Floats]]:
    """What open lines enclose by meeting end to end, each with the number of one of them, and the rest.

    Ends within `gap` are moved together. A line drawn twice counts once.
    """
    if not lines:
        return [], {}
    ends = np.array([line[at] for line in lines for at in (0, -1)])
    nodes = _gathered(ends, gap).reshape(-1, 2)
    moved: dict[int, Floats] = {}
    between: dict[frozenset[int], list[shapely.LineString]] = {}
    for number, (line, (first, last)) in enumerate(zip(lines, nodes, strict=True)):
        own = np.vstack([ends[first], line[1:-1], ends[last]])
        twins, drawn = between.setdefault(frozenset((first, last)), []), shapely.LineString(own)
        if drawn.length and not any(drawn.dwithin(x, gap) and x.buffer(gap).covers(drawn) for x in twins):
            twins.append(drawn)
            moved[number] = own
    looped = np.array(list(moved), dtype=int)
    while not (held := (np.bincount(nodes[looped].ravel())[nodes[looped]] > 1).all(axis=1)).all():
        looped = looped[held]
    links = coo_array((np.ones(len(looped)), tuple(nodes[looped].T)), shape=(len(ends), len(ends)))
    groups = connected_components(links, directed=False)[1][nodes[looped, 0]]
    loops = []
    for group in np.unique(groups):
        members = looped[groups == group]
        found = enclosed([moved[number] for number in members])
        loops += [(int(members[0]), one) for one in found]
        rims = shapely.union_all([one.exterior for one in found]).buffer(gap)
        shapely.prepare(rims)
        for number in members:
            if rims.covers(shapely.LineString(moved[number])):
                del moved[number]
    return loops, moved


def _gathered(ends: Floats, gap: float) -> Ints:
    """For each end, the end that stands for it. The nearest pair first, so short lines keep their length."""
    _, firsts, copies = np.unique(ends, axis=0, return_index=True, return_inverse=True)
    nodes = firsts[copies.ravel()]
    counts, tree = np.bincount(nodes, minlength=len(ends)), KDTree(ends)
    nearest = min(8, len(ends))
    distances, others = tree.query(ends, k=nearest, distance_upper_bound=gap)
    for flat in np.argsort(distances, axis=None, kind="stable")[: np.isfinite(distances).sum()]:
        end, other = flat // nearest, np.ravel(others)[flat]
        keep, drop = sorted((nodes[end], nodes[other]))
        # Two sound joints stay two, however near.
        if keep != drop and (counts[keep] % 2 or counts[drop] % 2):
            nodes[nodes == drop] = keep
            counts[keep] += counts[drop]
    return np.asarray(nodes)
