"""Small changes to an outline that make it easier to stack, and leave it the figure that was drawn.

An outline stands as drawn, with y up. No point of it moves by more than a given share of its size, which is
the greater of its width and height.
"""

from collections.abc import Callable, Sequence

import numpy as np
import shapely

from splash_sim.core.checks import number
from splash_sim.core.errors import InputError
from splash_sim.geometry.arrays import Floats
from splash_sim.pieces.cutting.narrows import THIN_WOOD_MM, thinnest_neck_mm

MOST_SHARE = 0.2

# Shares of the outline's size.
_BEND_STEP = 0.04  # a straight edge is bent at corners this far apart
_SLOPE_REACH = 0.03  # a notch narrower than twice this does not end a back
_SOLE = 0.02  # whatever is this near the ground is a foot
_NECK_LENGTH = 0.15
_STEEPEST_BACK = 0.75  # about 37 degrees; an ear, a tail or a neck rises faster
_COST_OF_MOVING = 0.5  # of a stretch of level back, if the top must move all that it may
_SHOULDER = 0.25  # how far the end of a filled back leans in, for each mm that it rises
_LEG_SHARE = 0.35  # of the height
_COLUMNS = 200

Warp = Callable[[Floats], Floats]
Changed = tuple[shapely.Geometry, Warp]  # the new figure, and where its marks go


def reshaped(
    rings: Sequence[Floats], marks: Sequence[Floats], change: str, share: float
) -> tuple[list[Floats], list[Floats]]:
    """The rings and marks after one of `RESHAPINGS`. They stay as they are if it finds nothing to do.

    Raises InputError if the change would part the figure, open a hole, or leave a new thin neck.
    """
    old = shapely.Polygon(rings[0], rings[1:])
    reach_mm = number(change, share, 0, MOST_SHARE) * _size(old)
    if not reach_mm or (changed := RESHAPINGS[change](old, reach_mm)) is None:
        return list(rings), list(marks)
    new, warp = changed
    if not isinstance(new, shapely.Polygon) or not new.is_valid or len(new.interiors) != len(old.interiors):
        raise InputError(f"{change} = {share:g} would part the figure, or cut into a hole; try less")
    found = [shapely.get_coordinates(ring)[:-1] for ring in shapely.get_rings(new)]
    if (neck_mm := thinnest_neck_mm(found)) < min(THIN_WOOD_MM, 0.95 * thinnest_neck_mm(rings)):
        raise InputError(f"{change} = {share:g} would leave a neck of {neck_mm:.1f} mm; try less")
    lines = (shapely.LineString(warp(mark)).intersection(new) for mark in marks)
    kept = [part for line in lines for part in shapely.get_parts(shapely.line_merge(line))]
    return found, [shapely.get_coordinates(line) for line in kept if line.length]


def _flatten_back(figure: shapely.Polygon, reach_mm: float) -> Changed | None:
    """Cut and fill the top, over the centre of mass, to a long level stretch."""
    xs, tops = _skyline(figure)
    middle, reach = int(np.searchsorted(xs, figure.centroid.x)), _SLOPE_REACH * _size(figure)
    rise = np.interp(xs + reach, xs, tops) - np.interp(xs - reach, xs, tops)
    # An ear, a tail or a neck climbs steeply on the way out from the middle, and ends the back.
    is_feature, choices = rise * np.sign(xs - xs[middle]) > 2 * reach * _STEEPEST_BACK, []
    for level in tops[middle] + reach_mm * np.linspace(-0.98, 0.98, 41):
        moved = np.abs(tops - level) / reach_mm
        (ends,) = np.nonzero((moved > 0.98) | (is_feature & (tops > level)))
        first, last = ends[ends < middle].max(initial=-1) + 1, ends[ends > middle].min(initial=len(xs)) - 1
        worth = np.where(is_feature, -1, 1) - _COST_OF_MOVING * moved
        choices.append((float(worth[first : last + 1].sum()), level, first, last))
    _, level, first, last = max(choices)
    back = tops[first : last + 1]
    if first == last or np.quantile(np.abs(back - np.median(back)), 0.8) < reach / 15:
        return None
    left, right = xs[first], xs[last]
    # The fill's shoulders slope, and it reaches just into the wood, so that it closes no hole.
    span = xs[first : last + 1]
    falls = np.maximum(level - back[[0, -1]], 0)
    inset = np.minimum(_SHOULDER * falls, (right - left) / 4)
    shoulders = [(right, level - falls[1]), (right - inset[1], level), (left + inset[0], level)]
    under = np.column_stack([span, np.minimum(back, level) - reach])
    fill = shapely.Polygon([*shoulders, (left, level - falls[0]), *under]).buffer(0)
    return figure.union(fill).difference(shapely.box(left, level, right, tops.max() + reach)), _unmoved


def _widen_stance(figure: shapely.Polygon, reach_mm: float) -> Changed:
    """Splay the legs, or flare a single foot."""
    left, bottom, right, top = figure.bounds
    heel, _, toe, _ = figure.intersection(
        shapely.box(left, bottom, right, bottom + _SOLE * _size(figure))
    ).bounds

    def warp(points: Floats) -> Floats:
        sideways = np.interp(points[:, 0], [heel, toe], [-reach_mm, reach_mm])
        low = np.interp(points[:, 1], [bottom, bottom + _LEG_SHARE * (top - bottom)], [1, 0])
        return points + np.outer(sideways * low, (1, 0))

    return _warped(figure, warp)


def _level_head(figure: shapely.Polygon, reach_mm: float) -> Changed | None:
    """Lower the higher end, and raise the rest, until a piece could lie level across the two."""
    xs, tops = _skyline(figure)
    (centre_x, centre_y), size = figure.centroid.coords[0], _size(figure)
    head = int(tops.argmax())
    way = np.sign(xs[head] - centre_x)
    rump_y = tops[way * (xs - centre_x) <= 0].max()
    if (gap := tops[head] - rump_y) < _SOLE * size:
        return None
    # The neck starts where the top, on its way to the head, last rises above the rump.
    neck_x = way * (way * xs)[(tops <= rump_y) & (way * xs < way * xs[head])].max()
    neck_mm = min(_NECK_LENGTH * size, abs(xs[head] - neck_x))
    down = min(gap, reach_mm)
    up = min(gap - down, reach_mm)

    def warp(points: Floats) -> Floats:
        shift = np.interp(way * (points[:, 0] - neck_x), [0, neck_mm], [up, -down])
        high = np.interp(points[:, 1], [figure.bounds[1], centre_y], [0, 1])
        return points + np.outer(shift * high, (0, 1))

    return _warped(figure, warp)


RESHAPINGS: dict[str, Callable[[shapely.Polygon, float], Changed | None]] = {
    "flatten_back": _flatten_back,
    "widen_stance": _widen_stance,
    "level_head": _level_head,
}


def _unmoved(points: Floats) -> Floats:
    return points


def _warped(figure: shapely.Polygon, warp: Warp) -> Changed:
    return shapely.transform(figure.segmentize(_BEND_STEP * _size(figure)), warp), warp


def _size(figure: shapely.Polygon) -> float:
    left, bottom, right, top = figure.bounds
    return float(max(right - left, top - bottom))


def _skyline(figure: shapely.Polygon) -> tuple[Floats, Floats]:
    """The height of the top, at evenly spaced places from left to right."""
    left, bottom, right, top = figure.bounds
    xs = left + (right - left) * (np.arange(_COLUMNS) + 0.5) / _COLUMNS
    plumbs = shapely.linestrings([[(x, bottom), (x, top)] for x in xs])
    return xs, shapely.bounds(shapely.intersection(plumbs, figure))[:, 3]
