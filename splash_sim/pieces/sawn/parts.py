"""The few convex parts that stand for an outline."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import shapely

from splash_sim.core.errors import InputError
from splash_sim.geometry.arrays import Bools, Floats, Ints
from splash_sim.geometry.coarsening import coarsened
from splash_sim.geometry.convex import ConvexPart, mapped
from splash_sim.geometry.extrusions import extruded
from splash_sim.geometry.partition import convex_partition
from splash_sim.geometry.rings import edges, flat_edges, turns
from splash_sim.pieces.tolerances import (
    FILLET_DEG,
    FLAT_EDGE_SHARE,
    LEVEL_SHARE,
    LOOSEST_OUTLINE_SHARE,
    MAX_PARTS,
    OUTLINE_ERROR_MM,
    SMOOTH_DEG,
)


class Split(NamedTuple):
    profiles: list[Floats]  # convex and anticlockwise
    curved: list[Bools]  # which edges of each stand for a curve
    error_mm: float  # the farthest that their boundary is from the outline
    error_share: float  # the area that they add or miss, as a share of the outline's

    def parts(self, thickness: float, turn: Floats, shift: Floats | float = 0.0) -> tuple[ConvexPart, ...]:
        return tuple(
            replace(mapped(extruded(profile, thickness), turn, shift), curved=np.append(walls, [False] * 2))
            for profile, walls in zip(self.profiles, self.curved, strict=True)
        )

    def notes(self) -> tuple[str, ...]:
        count = f"{len(self.profiles)} convex part{'s' * (len(self.profiles) > 1)}"
        fit = f"within {self.error_mm:.2g} mm of" if self.error_mm else "exactly filling"
        return (f"it collides as {count}, {fit} its outline",)


def rings_of(polygon: shapely.Polygon) -> list[Floats]:
    """The outer ring and then the holes, with no corner on a straight run, whichever way it was drawn."""
    left, bottom, right, top = polygon.bounds
    plain = polygon.normalize().simplify(LEVEL_SHARE / 4 * max(right - left, top - bottom)).normalize()
    return [shapely.get_coordinates(ring)[:0:-1].copy() for ring in shapely.get_rings(plain)]


def split(rings: Sequence[Floats], downs: Sequence[Floats]) -> Split:
    """Parts that keep the flat edges, and whatever is lowest and highest in each direction of `downs`."""
    length = float(np.ptp(rings[0], axis=0).max())
    true = shapely.Polygon(rings[0], rings[1:])
    pins = [_extremes(rings[0], downs, LEVEL_SHARE * length), *(np.empty(0, int) for _ in rings[1:])]
    flats = [flat_edges(ring, FLAT_EDGE_SHARE * length, math.radians(SMOOTH_DEG)) for ring in rings]
    # A small piece is kept as near in proportion as one of 10 mm.
    tolerance = min(OUTLINE_ERROR_MM, LOOSEST_OUTLINE_SHARE * length)
    while True:
        coarse, error_mm = _coarse(rings, true, tolerance, pins, flats)
        # One cut settles two hollow corners at most.
        if sum(int((turns(ring) < 0).sum()) for ring in coarse) <= 2 * (MAX_PARTS + len(rings)):
            profiles = convex_partition(coarse)
            if len(profiles) <= MAX_PARTS:
                wrong = true.symmetric_difference(shapely.Polygon(coarse[0], coarse[1:])).area / true.area
                return Split(profiles, _curved(profiles, coarse, rings), round(error_mm, 9), round(wrong, 9))
        if tolerance >= LOOSEST_OUTLINE_SHARE * length:
            raise InputError(
                f"its outline needs more than the limit of {MAX_PARTS} convex parts, even to within "
                f"{tolerance:.2g} mm; leave out holes and notches that no other piece could enter"
            )
        tolerance = min(2 * tolerance, LOOSEST_OUTLINE_SHARE * length)


def exact_split(rings: Sequence[Floats]) -> Split:
    """Parts that keep every corner, however many that takes."""
    profiles = convex_partition(rings)
    return Split(profiles, _curved(profiles, rings, rings), 0.0, 0.0)


def _curved(profiles: list[Floats], coarse: Sequence[Floats], rings: Sequence[Floats]) -> list[Bools]:
    """The edges that are neither cuts between parts nor on a straight edge of the true outline."""
    length = float(np.ptp(rings[0], axis=0).max())
    straight = []
    for ring in rings:
        long = flat_edges(ring, FLAT_EDGE_SHARE * length, math.radians(SMOOTH_DEG))
        short = flat_edges(ring, FLAT_EDGE_SHARE / 4 * length, math.radians(FILLET_DEG))
        straight += [[ring[edge], ring[(edge + 1) % len(ring)]] for edge in np.union1d(long, short)]
    flats, boundary = shapely.MultiLineString(straight), shapely.Polygon(coarse[0], coarse[1:]).boundary
    middles = [shapely.points(profile + edges(profile) / 2) for profile in profiles]
    near = LEVEL_SHARE / 100 * length
    return [
        np.asarray(shapely.dwithin(boundary, at, near) & ~shapely.dwithin(flats, at, near)) for at in middles
    ]


def _extremes(ring: Floats, downs: Sequence[Floats], level: float) -> Ints:
    depths = ring @ np.reshape(downs, (-1, 2)).T
    outermost = (depths >= depths.max(axis=0) - level) | (depths <= depths.min(axis=0) + level)
    return np.flatnonzero(outermost.any(axis=1))


def _coarse(
    rings: Sequence[Floats], true: shapely.Polygon, tolerance: float, pins: list[Ints], flats: list[Ints]
) -> tuple[Sequence[Floats], float]:
    """Coarse rings and their measured error. Finer ones are tried if they cross, as at a thin neck."""
    for share, sink in ((0.99, True), (0.99, False), (0.5, False), (0.1, False)):
        coarse = [
            coarsened(ring, share * tolerance, pinned, flat, sink=sink)
            for ring, pinned, flat in zip(rings, pins, flats, strict=True)
        ]
        if min(map(len, coarse)) >= 3 and (polygon := shapely.Polygon(coarse[0], coarse[1:])).is_valid:
            error = max(_farthest(true, polygon, tolerance), _farthest(polygon, true, tolerance))
            if error <= tolerance:
                return coarse, error
    return rings, 0.0


def _farthest(polygon: shapely.Polygon, other: shapely.Polygon, step: float) -> float:
    points = shapely.points(shapely.get_coordinates(polygon.boundary.segmentize(step)))
    return float(shapely.distance(points, other.boundary).max())
