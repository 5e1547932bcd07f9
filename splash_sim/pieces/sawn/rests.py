"""The ways in which an outline can stand on its edge."""

import math
from typing import NamedTuple

import numpy as np
import shapely

from splash_sim.geometry.arrays import Floats
from splash_sim.geometry.rings import edges, flat_edges
from splash_sim.pieces.tolerances import (
    AS_DRAWN_COSINE,
    LEVEL_SHARE,
    MAX_POSES,
    MIN_TIPPING_DEG,
    NEARBY_FACET_DEG,
    SAME_POSE_SHARE,
    SMOOTH_DEG,
)


class Rest(NamedTuple):
    name: str
    down: Floats  # in the drawing
    rocks: bool  # whether it stands on a curve


def rests(ring: Floats, centre: Floats) -> list[Rest]:
    """The stable rests of an outer ring. Of those that a symmetry makes equal, the most upright is listed."""
    points = ring - centre
    length = float(np.ptp(points, axis=0).max())
    hull = shapely.MultiPoint(points).convex_hull.normalize().simplify(LEVEL_SHARE / 4 * length)
    corners = shapely.get_coordinates(hull.normalize())[:0:-1]
    widths = np.hypot(*edges(corners).T)
    along = edges(corners) / widths[:, None]
    downs = along[:, ::-1] * (1, -1)
    heights, behind = (corners * downs).sum(axis=1), -(corners * along).sum(axis=1)
    tipping = np.degrees(np.arctan2(np.minimum(behind, widths - behind), heights))
    flat = np.isin(np.arange(len(corners)), flat_edges(corners, 0, math.radians(SMOOTH_DEG)))
    # No curve is drawn with facets that are wide enough to stand on.
    flat = (flat & (tipping >= MIN_TIPPING_DEG)) | (tipping > SMOOTH_DEG / 2)
    found: list[tuple[int, Floats]] = []
    for edge in np.argsort(downs[:, 1], kind="stable").tolist():
        if tipping[edge] <= 0:
            continue
        nearby = downs @ downs[edge] > math.cos(math.radians(NEARBY_FACET_DEG))
        if not flat[edge]:
            lowest = heights[edge] <= heights[nearby].min() + LEVEL_SHARE * length
            on_curve = nearby.sum() >= 3 and not any(nearby[other] for other, _ in found)
            if not (lowest and (on_curve or (not found and -downs[edge, 1] > AS_DRAWN_COSINE))):
                continue
            flat[edge] = not on_curve  # drawn on a narrow foot
        across = corners @ along[edge]
        foot = [behind[edge], widths[edge] - behind[edge]] if flat[edge] else [0, 0]
        top = -(corners @ downs[edge]).min()
        measures = np.array([heights[edge], top, *sorted(foot), *sorted([-across.min(), across.max()])])
        if not any(np.abs(measures - known).max() < SAME_POSE_SHARE * length for _, known in found):
            found.append((edge, measures))
    upright, *others = [edge for edge, _ in found] or [int(np.argmax(tipping))]
    kept = [upright, *sorted(others, key=lambda edge: -tipping[edge])][: MAX_POSES - 1]
    settled = {edge: downs[edge] if flat[edge] else _bottom_of_curve(corners, downs[edge]) for edge in kept}
    return [Rest(_name(-down[1], edge == upright), down, not flat[edge]) for edge, down in settled.items()]


def _bottom_of_curve(corners: Floats, down: Floats) -> Floats:
    """The direction near a facet's in which the true curve is nearest the centre of mass."""
    angle = math.atan2(down[1], down[0])
    offsets = np.radians(np.linspace(-SMOOTH_DEG, SMOOTH_DEG, 201))
    for _ in range(4):
        heights = (corners @ np.array([np.cos(angle + offsets), np.sin(angle + offsets)])).max(axis=0)
        bend, slope, _ = np.polyfit(offsets, heights, 2)
        if abs(slope) >= bend * offsets[-1]:  # a disc rests anywhere
            break
        angle -= slope / (2 * bend)
    return np.array([math.cos(angle), math.sin(angle)])


def _name(upwards: float, most_upright: bool) -> str:
    if upwards > AS_DRAWN_COSINE:
        return "as_drawn" if most_upright else "tilted"
    if upwards < -AS_DRAWN_COSINE:
        return "upside_down"
    return "on_side" if upwards**2 < 1 - AS_DRAWN_COSINE**2 else "tilted"
