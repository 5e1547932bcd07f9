"""Solids seen from the side, as heights at even steps along a level line."""

import math

import numpy as np

from splash_sim.core.compiling import compiled
from splash_sim.geometry.arrays import Floats, Ints
from splash_sim.geometry.polytopes import FACE, Polytopes

_UPRIGHT = 1e-9  # a face whose normal rises by less is a wall


@compiled
def section_tops(solids: Polytopes, start: Floats, step: Floats, count: int) -> Floats:
    """How high the solids reach over each of `count` points. Minus infinity where there is none."""
    tops, planes = np.full(count, -math.inf), solids.planes
    for at in range(count):
        x, y = start[0] + at * step[0], start[1] + at * step[1]
        for part in range(len(solids.bounds)):
            box = solids.bounds[part]
            if not (box[0, 0] <= x <= box[1, 0] and box[0, 1] <= y <= box[1, 1]):
                continue
            low, high = -math.inf, math.inf
            for face in range(solids.starts[part, FACE], solids.starts[part + 1, FACE]):
                room, rise = planes[face, 3] - planes[face, 0] * x - planes[face, 1] * y, planes[face, 2]
                if rise > _UPRIGHT:
                    high = min(high, room / rise)
                elif rise < -_UPRIGHT:
                    low = max(low, room / rise)
                elif room < -_UPRIGHT:
                    low = math.inf
            if low <= high:
                tops[at] = max(tops[at], high)
    return tops


@compiled
def undersides(points: Floats, edges: Ints, angles: Floats, step: float, half: int) -> Floats:
    """For each clockwise turn of the plane `points`, how low their edges come over `2 * half + 1` steps.

    The middle step is under the origin, and a corner counts for the step that it is nearest to.
    """
    lows, places = np.full((len(angles), 2 * half + 1), math.inf), np.empty(points.shape)
    for turn in range(len(angles)):
        cos, sin, low = math.cos(angles[turn]), math.sin(angles[turn]), lows[turn]
        for at in range(len(points)):
            places[at, 0] = (cos * points[at, 0] + sin * points[at, 1]) / step + half
            places[at, 1] = cos * points[at, 1] - sin * points[at, 0]
            nearest = int(places[at, 0] + 0.5)
            low[nearest] = min(low[nearest], places[at, 1])
        for edge in range(len(edges)):
            a, b = edges[edge, 0], edges[edge, 1]
            left, right = min(places[a, 0], places[b, 0]), max(places[a, 0], places[b, 0])
            for cell in range(int(left) + 1, int(right) + 1):
                share = (cell - places[a, 0]) / (places[b, 0] - places[a, 0])
                low[cell] = min(low[cell], places[a, 1] + share * (places[b, 1] - places[a, 1]))
    return lows
