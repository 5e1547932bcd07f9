"""Whether a drawing's lowest shape is the piece, or only the page behind it."""

import numpy as np
import shapely

from splash_sim.geometry.arrays import Floats
from splash_sim.pieces.io.conventions import is_cutting_red
from splash_sim.pieces.io.drawing import WHITE, Figure, alike, spans_page
from splash_sim.pieces.io.lines import is_closed, region
from splash_sim.pieces.tolerances import GAP_SHARE

_RECTANGLE, _ROUNDED_RECTANGLE, _DISC = 0.99, 0.93, 0.78  # the least share of its box that each fills


def backdrop_of(figures: list[Figure], page: Floats | None) -> tuple[Figure, bool] | None:
    """A figure that may be the page behind the others, and whether it surely is."""
    if len(figures) < 2:
        return None
    if lowest := next((figure for figure in figures if figure.fill), None):
        verdict = _as_page(lowest, [one for one in figures if one is not lowest], page)
        if verdict is not None:
            return lowest, verdict
    widest = max(figures, key=lambda figure: np.ptp(np.vstack(figure.lines), axis=0).sum())
    return (widest, False) if _is_frame(widest, [one for one in figures if one is not widest], page) else None


def _as_page(figure: Figure, others: list[Figure], page: Floats | None) -> bool | None:
    """True if the lowest fill is surely the page, False if it may be, and None if it is not."""
    if alike(figure.fill, WHITE) and not figure.stroke:
        seen = any(one.stroke or not alike(one.fill, WHITE) for one in others)
        return True if seen and _fullness(figure) > _RECTANGLE else None
    if not spans_page(figure, page) or is_cutting_red(figure.stroke):
        return None
    fullness = _fullness(figure)
    if shown := [one for one in others if one.fill and not alike(one.fill, str(figure.fill))]:
        # A plate with drilled holes fills its page too, once the page is fitted to the drawing.
        white = all(alike(one.fill, WHITE) for one in shown)
        drilled = white and all(map(_fullness, shown))
        if fullness > _ROUNDED_RECTANGLE:
            return not drilled and not figure.stroke
        return False if fullness and white and not drilled else None
    loops = [one for one in others if not one.fill and any(map(is_closed, one.lines))]
    return False if fullness > _RECTANGLE and not figure.stroke and not all(map(_fullness, loops)) else None


def _is_frame(figure: Figure, others: list[Figure], page: Floats | None) -> bool:
    """Whether it may be a sheet's border: a rectangle of its own colour, at the page or round red lines."""
    if figure.fill or is_cutting_red(figure.stroke) or any(one.stroke == figure.stroke for one in others):
        return False
    closed = [one for one in others if one.fill or any(map(is_closed, one.lines))]
    round_red = any(is_cutting_red(one.stroke) and not _fullness(one) for one in closed)
    if not (closed and (round_red or spans_page(figure, page)) and _fullness(figure) > _RECTANGLE):
        return False
    return region(figure.lines).intersects(shapely.MultiPoint([one.lines[0][0] for one in closed]))


def _fullness(figure: Figure) -> float:
    """The share of its box that it fills if it is as plain as a rectangle or a disc, and else 0."""
    shape = region(figure.lines, figure.even_odd)
    if not shape.area or shape.area < 0.999 * shape.convex_hull.area:
        return 0.0
    box = shape.envelope
    centred = shape.centroid.distance(box.centroid) < GAP_SHARE * box.length
    return float(shape.area / box.area) if centred and shape.area > _DISC * box.area else 0.0
