"""The narrowest wood, and the narrowest air, of an outline.

Every corner narrows to nothing, so a place counts only if a line across it parts a long stretch of the edge
from the rest. That holds for a neck, a leg, a spike sharper than 14 degrees, and the wall beside a hole.
"""

import math
from collections.abc import Sequence

import numpy as np
import shapely

from splash_sim.geometry.arrays import Floats
from splash_sim.geometry.rings import cross, edges

THIN_WOOD_MM = 2.0  # assumed: no wood was broken to find it

_DETOUR_RATIO = 8  # the way round by the edge is at least this many times the way across
_PARALLEL_RATIO = 4  # or this many, between parallel sides
_PARALLEL_SINE = 0.17  # sides within 10 degrees are parallel
_LEG_MM = 3.0  # a shorter stub of wood has no lever to snap it
_SLOT_MM = 1.0  # a shallower nick is lost in the char
_STEP_MM = 0.1  # between the points from which the edge is measured
_MOST_POINTS = 1500  # besides the corners
_PAIRS_AT_ONCE = 200_000


def thinnest_neck_mm(rings: Sequence[Floats]) -> float:
    """The width of its thinnest neck, leg or wall, or else the least width of the whole.

    `rings` holds the outline and then its holes, as (n, 2) corners in mm.
    """
    wood = shapely.Polygon(rings[0], rings[1:])
    hull = shapely.get_coordinates(wood.convex_hull)[:-1]
    width = min(np.ptp(cross(step, hull)) / np.hypot(*step) for step in edges(hull))
    return _shortest_crossing(wood, _LEG_MM, float(width))


def narrowest_slot_mm(rings: Sequence[Floats], below_mm: float) -> float:
    """The width of its narrowest slot or hole, or infinity if none is narrower than `below_mm`."""
    wood = shapely.Polygon(rings[0], rings[1:])
    air = wood.envelope.buffer(wood.length, join_style="mitre").difference(shapely.Polygon(rings[0]))
    holes = [shapely.Polygon(hole) for hole in rings[1:]]
    widths = [_shortest_crossing(space, _SLOT_MM, below_mm) for space in (air, *holes)]
    widths += [2 * shapely.maximum_inscribed_circle(hole).length for hole in holes]
    return least if (least := min(widths)) < below_mm else math.inf


def _shortest_crossing(region: shapely.Geometry, depth: float, best: float) -> float:
    """The shortest line within `region` that parts something `depth` long, if it is shorter than `best`."""
    region = shapely.orient_polygons(region)
    shapely.prepare(region)
    outlines = shapely.get_rings(region)
    starts, steps, start_at, start_ring = _sides(outlines)
    spacing = np.maximum(_STEP_MM, shapely.length(outlines) / _MOST_POINTS)
    points, onward, point_at, point_ring = _sides(shapely.segmentize(outlines, spacing))
    lengths, laps = np.hypot(*steps.T), shapely.length(outlines)
    sides = shapely.STRtree(np.asarray(shapely.linestrings(np.stack([starts, starts + steps], axis=1))))
    for chunk in np.array_split(np.arange(len(points)), 1 + len(points) * len(starts) // _PAIRS_AT_ONCE):
        near, side = sides.query(shapely.box(*(points[chunk] - best).T, *(points[chunk] + best).T))
        point = chunk[near]
        offset = points[point] - starts[side]
        share = np.clip((offset * steps[side]).sum(axis=1) / lengths[side] ** 2, 0, 1)
        across = offset - share[:, None] * steps[side]
        width = np.hypot(*across.T)
        along = np.abs(point_at[point] - start_at[side] - share * lengths[side])
        detour = np.minimum(along, laps[start_ring[side]] - along)
        skew = np.abs(cross(onward[point], steps[side])) / np.hypot(*onward[point].T) / lengths[side]
        ratio = np.where(skew < _PARALLEL_SINE, _PARALLEL_RATIO, _DETOUR_RATIO)
        parts = (point_ring[point] != start_ring[side]) | (detour >= np.maximum(ratio * width, 2 * depth))
        found = np.flatnonzero(parts & (width < best) & (cross(steps[side], offset) > 0))
        found = found[np.argsort(width[found])]
        for batch in np.array_split(found, 1 + len(found) // 200):
            ends = points[point[batch], None] - across[batch, None] * [[0.001], [0.999]]
            if (within := shapely.contains_properly(region, shapely.linestrings(ends))).any():
                best = float(width[batch[within]].min())
                break
    return best


def _sides(outlines: np.ndarray) -> tuple[Floats, Floats, Floats, np.ndarray]:
    """Each side's start, its step, how far along its ring it starts, and the number of that ring."""
    rings = [shapely.get_coordinates(ring)[:-1] for ring in shapely.remove_repeated_points(outlines)]
    steps = [edges(ring) for ring in rings]
    along = [np.cumsum([0.0, *np.hypot(*step[:-1].T)]) for step in steps]
    numbers = np.repeat(np.arange(len(rings)), [len(ring) for ring in rings])
    return np.concatenate(rings), np.concatenate(steps), np.concatenate(along), numbers
