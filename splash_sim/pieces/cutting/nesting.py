"""Lays outlines on as few sheets as it can.

The library, sparrow, packs a strip of one height as short as it can. A sheet is filled by packing a batch,
keeping the stretch of the strip that holds the most, and bisecting on the batch's area. Each search ends
on a count of trials and never on the clock, so the layout does not depend on the machine's speed.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import shapely
import spyrrow

from splash_sim.geometry.arrays import Floats
from splash_sim.geometry.rings import edges
from splash_sim.pieces.cutting.blanks import quarter_chords

_SIMPLER_MM = 0.04  # how far the outline that is packed may stray from the true one
_SLACK_MM = _SIMPLER_MM + 0.01  # covers that, chords, and the library's single precision
_TRIALS_A_PIECE, _MOST_TRIALS = 25_000, 600_000
_BATCHES = 4  # tried for each sheet
_MOST_TURNS = 72
_NEVER_S = 10**7
_OBLONG_SHARE = 0.98  # of its bounding box; a shape that fills this much packs best square to the sheet


class Spot(NamedTuple):
    """Where a copy of outline number `part` lies: turned anticlockwise about the origin, then shifted."""

    part: int
    turn_deg: float
    shift: tuple[float, float]

    def place(self, points: Floats) -> Floats:
        cos, sin = math.cos(math.radians(self.turn_deg)), math.sin(math.radians(self.turn_deg))
        x, y = points.T
        return np.column_stack([cos * x - sin * y + self.shift[0], sin * x + cos * y + self.shift[1]])


def turns_that_fit(outline: Floats, room: Sequence[float], turns: Sequence[float] | None) -> list[float]:
    """Those of `turns` at which it fits `room`. None stands for any turn, of which many are tried."""
    hull = shapely.get_coordinates(shapely.Polygon(outline).convex_hull)[:-1]
    if turns is None:
        square = -np.degrees(np.arctan2(*edges(hull).T[::-1]))[:, None] + [0, 90, 180, 270]
        turns = np.unique(np.round([*np.arange(0, 360, 0.5), *square.flat], 9) % 360).tolist()
    sizes = (np.ptp(Spot(0, turn, (0, 0)).place(hull), axis=0) for turn in turns)
    return [turn for turn, size in zip(turns, sizes, strict=True) if (size <= np.add(room, 1e-6)).all()]


def nest(
    outlines: Sequence[Floats],
    counts: Sequence[int],
    room: tuple[float, float],
    gap: float,
    turns: Sequence[float] | None = None,
) -> Iterator[list[Spot]]:
    """The spots on each sheet, `gap` apart and between the origin and `room`. Each outline must fit alone."""
    packer = _Packer(outlines, room, gap, turns)
    left = Counter(dict(enumerate(counts)))
    while left := +left:
        spots = packer.fill(left)
        left.subtract(spot.part for spot in spots)
        yield spots


class _Packer:
    def __init__(
        self, outlines: Sequence[Floats], room: tuple[float, float], gap: float, turns: Sequence[float] | None
    ) -> None:
        self._outlines, self._room, self._turns = outlines, room, turns
        pad = gap / 2 + _SLACK_MM
        padded = (shapely.Polygon(line).buffer(pad, quad_segs=quarter_chords(pad)) for line in outlines)
        solids = [shapely.Polygon(polygon.exterior).simplify(_SIMPLER_MM) for polygon in padded]
        self._padded = [shapely.get_coordinates(solid) for solid in solids]
        self._areas = [solid.area for solid in solids]
        self._size, self._corner = np.add(room, gap), -gap / 2
        self._allowed = [self._allowed_turns(part) for part in range(len(outlines))]
        self._packed: dict[tuple[tuple[int, int], ...], list[Spot]] = {}

    def fill(self, left: Counter[int]) -> list[Spot]:
        """One sheet of the copies that are `left`."""
        largest_first = sorted(left.elements(), key=lambda part: -self._areas[part])
        best = [self._alone(largest_first[0])]
        if self._allowed[best[0].part] == []:  # it spans the sheet too nearly to be packed
            return best
        aim = too_much = float(self._size.prod())
        for _ in range(_BATCHES):
            batch = Counter(spot.part for spot in best)
            spare, area = left - batch, self._area(best)
            for part in largest_first:
                if spare[part] and self._allowed[part] != [] and area + self._areas[part] <= aim:
                    batch[part], spare[part], area = (
                        batch[part] + 1,
                        spare[part] - 1,
                        area + self._areas[part],
                    )
            kept = self._fullest_stretch(self._pack(batch)) if batch.total() > len(best) else best
            best = max(best, kept, key=self._area)
            if len(kept) == batch.total():
                aim = (aim + too_much) / 2
            else:
                aim, too_much = (self._area(best) + area) / 2, area
        return best

    def _area(self, spots: list[Spot]) -> float:
        return math.fsum(self._areas[spot.part] for spot in spots)

    def _allowed_turns(self, part: int) -> list[float] | None:
        outline, padded, room = self._outlines[part], self._padded[part], (self._size - 0.01).tolist()
        oblong = shapely.Polygon(outline).area >= _OBLONG_SHARE * np.ptp(outline, axis=0).prod()
        if self._turns is None and oblong and (square := turns_that_fit(padded, room, (0, 90))):
            return square
        if self._turns is None and np.hypot(*np.ptp(padded, axis=0)) <= min(room):
            return None
        fitting = turns_that_fit(padded, room, self._turns)
        square = [turn for turn in fitting if turn % 90 == 0]
        return sorted({*square, *fitting[:: 1 + len(fitting) // _MOST_TURNS]})

    def _alone(self, part: int) -> Spot:
        """In the corner, turned so that it takes the least length."""
        outline = self._outlines[part]
        spots = [Spot(part, turn, (0, 0)) for turn in turns_that_fit(outline, self._room, self._turns)]
        spot = min(spots, key=lambda spot: round(float(np.ptp(spot.place(outline)[:, 0])), 6))
        x, y = -spot.place(outline).min(axis=0)
        return spot._replace(shift=(x, y))

    def _pack(self, batch: Counter[int]) -> list[Spot]:
        """The batch on a strip. It is remembered, as the sheets of a long run are alike."""
        if (key := tuple(sorted(batch.items()))) not in self._packed:
            items = [
                spyrrow.Item(str(part), [(x, y) for x, y in self._padded[part]], count, self._allowed[part])
                for part, count in key
            ]
            search = spyrrow.StripPackingConfig(
                max_evaluations=min(_TRIALS_A_PIECE * batch.total(), _MOST_TRIALS),
                total_computation_time=_NEVER_S,
                num_workers=1,
                seed=0,
                poly_simpl_tolerance=None,
                iter_no_imprv_limit=50,
            )
            # No higher than one column of them: the library fails on a strip that is a mere sliver.
            column = sum(count * np.ptp(self._padded[part], axis=0).sum() for part, count in key)
            strip = spyrrow.StripPackingInstance("", min(self._size[1], column), items).solve(search)
            self._packed[key] = [
                Spot(int(one.id), one.rotation, (one.translation[0], one.translation[1] + self._corner))
                for one in strip.placed_items
            ]
        return self._packed[key]

    def _fullest_stretch(self, strip: list[Spot]) -> list[Spot]:
        """Those within the sheet's length of the strip that holds the most, moved to the sheet's start."""
        along = [spot.place(self._outlines[spot.part])[:, 0] for spot in strip]
        starts, ends = np.array([(x.min(), x.max()) for x in along]).T

        def stretch(start: float) -> list[Spot]:
            within = np.flatnonzero((starts >= start) & (ends <= start + self._room[0]))
            spots = [strip[at] for at in within]
            return [spot._replace(shift=(spot.shift[0] - start, spot.shift[1])) for spot in spots]

        return max(map(stretch, sorted(starts)), key=self._area)
