"""The edges of a picture as polygons, with straight sides and sharp corners."""

from itertools import pairwise
from typing import Any

import numpy as np
import shapely
from contourpy import contour_generator

from splash_sim.geometry.arrays import Floats, Ints

_NOISE_PIXELS = 0.8  # how far the edge of a straight side may wander, as coverage comes in steps
_STRAY_PIXELS = 0.3  # how far a chord may stray from a curve
_BLUR_PIXELS = 2  # so near to a corner, the edge is rounded off
_TIP_PIXELS = 12  # how much a sharp tip may have lost


def traced(coverage: Any) -> list[Floats]:
    """Closed rings, as (column, row), round the pixels that are over half covered, inside a clear border."""
    edges: Any = contour_generator(z=coverage, line_type="Separate").lines(0.5)
    return [_sharpened(edge) for edge in edges if len(edge) > 4 * _BLUR_PIXELS]


def _sharpened(edge: Floats) -> Floats:
    """Each straight stretch is fitted by a line, and the corners go where those lines meet."""
    edge = np.roll(edge[:-1], -int(np.hypot(*(edge - edge.mean(axis=0))[:-1].T).argmax()), axis=0)
    ring, found = np.vstack([edge, edge[:1]]), [0]
    for start, end in pairwise(_bends(ring, _NOISE_PIXELS)):
        stretch = ring[start : end + 1]
        found += [end] if _is_straight(stretch) else list(start + _bends(stretch, _STRAY_PIXELS)[1:])
    marks = np.array(found)
    spans = [(a, b) for a, b in pairwise(marks) if b - a > 3 * _BLUR_PIXELS]
    if len(spans) < 3:
        return np.asarray(ring[marks])
    fits = []
    for start, end in spans:
        points = edge[start + _BLUR_PIXELS : end - _BLUR_PIXELS + 1]
        fits.append((points.mean(axis=0), np.linalg.eigh(np.cov(points.T))[1][:, 1]))
    corners: list[Floats] = []
    for at, (start, _) in enumerate(spans):
        (before, along), (after, onward), end = fits[at - 1], fits[at], spans[at - 1][1] % len(edge)
        between = edge[np.arange(end, end + (start - end) % len(edge) + 1) % len(edge)]
        (step, _), *_ = np.linalg.lstsq(np.column_stack([along, -onward]), after - before, rcond=None)
        meeting = before + step * along
        is_tip = len(between) <= 2 * _TIP_PIXELS and np.hypot(*(between - meeting).T).max() <= _TIP_PIXELS
        rim = shapely.LineString([edge[end - 1], *between, edge[(start + 1) % len(edge)]])
        if is_tip and rim.distance(shapely.Point(meeting)) * abs(np.linalg.det([along, onward])) < 1.5:
            corners.append(meeting)
        else:
            left = marks[:-1][(marks[:-1] - end) % len(edge) < len(between)]
            corners += list(edge[left[np.argsort((left - end) % len(edge))]])
    return np.array([*corners, corners[0]])


def _bends(line: Floats, tolerance: float) -> Ints:
    """The numbers of the points that give the line within `tolerance`."""
    numbered = shapely.LineString(np.column_stack([line, np.arange(len(line))]))
    return shapely.get_coordinates(numbered.simplify(tolerance), include_z=True)[:, 2].astype(np.int64)


def _is_straight(stretch: Floats) -> bool:
    """Whether a parabola through it hardly sags, which the noise does not sway."""
    inner = stretch[_BLUR_PIXELS:-_BLUR_PIXELS]
    if len(inner) < 2 * _TIP_PIXELS:
        return False
    across, along = ((inner - inner.mean(axis=0)) @ np.linalg.eigh(np.cov(inner.T))[1]).T
    return bool(abs(np.polyfit(along / np.abs(along).max(), across, 2)[0]) < _STRAY_PIXELS)
