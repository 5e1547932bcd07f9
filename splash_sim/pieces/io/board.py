"""What a drawing's fills and lines add to the wood, cut out of it, or engrave on it."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry as Geometry

from splash_sim.core.errors import InputError
from splash_sim.geometry.arrays import Floats
from splash_sim.pieces.io.conventions import Role, is_cutting_red
from splash_sim.pieces.io.drawing import Figure, alike
from splash_sim.pieces.io.lines import enclosed, is_closed, joined, polygons, polylines, region
from splash_sim.pieces.tolerances import (
    GAP_SHARE,
    MAX_LOOPS,
    NEARLY_CLOSED_SHARE,
    OVERSHOOT_SHARE,
    WIDE_STROKE_SHARE,
)


class Area(NamedTuple):
    figure: Figure
    shape: Geometry


class Board:
    """The wood as it takes shape: fills are painted in their order, and then lines cut, the largest first."""

    def __init__(
        self,
        figures: list[Figure],
        roles: dict[Figure, Role | None],
        ground: str,
        *,
        by_colour: bool,
    ) -> None:
        self._roles, self.ground, self._by_colour = roles, ground, by_colour
        self.wood: Geometry = shapely.Polygon()
        self.outers: list[Area] = []  # what gave wood
        self.painted: list[Area] = []
        self.marks: list[Area] = []
        self.holes: list[Area] = []
        cut = [figure for figure in figures if roles[figure] != "mark"]
        if not cut:
            raise InputError("all of it is engraved, which leaves nothing to cut")
        self._length = float(np.ptp(np.vstack([x for one in cut for x in one.lines]), axis=0).max())
        self._gap = GAP_SHARE * self._length
        fills = [Area(one, self._filled(one)) for one in cut if one.fill]
        for figure, shape in fills:  # a straight line has a fill by default, which shows nowhere
            figure.fill = None if shape.is_empty else figure.fill
        lined = [one for one in cut if one.stroke and not one.fill]
        if not all(map(self._is_unseen, cut)):
            lined = [one for one in lined if roles[one] or not self._is_unseen(one)]
        for figure in figures:
            if figure.fill and roles[figure] == "mark":
                rim = region(figure.lines, figure.even_odd).boundary
                self.marks.append(Area(figure, rim or shapely.MultiLineString(figure.lines)))
            elif figure.stroke and not figure.fill and figure not in lined:
                self.marks.append(Area(figure, shapely.MultiLineString(figure.lines)))
        loops, loose = self._loops(lined)
        loops += self._paint([fill for fill in fills if not fill.shape.is_empty], has_lines=bool(loops))
        loops += self._crossing(loose, loops)
        for loop in sorted(loops, key=lambda loop: -shapely.area(loop.shape)):
            self._cut(loop)
        self.wide = [one for one in cut if one.width > WIDE_STROKE_SHARE * self._length]
        self._place_open_lines(loose)

    def _is_unseen(self, figure: Figure) -> bool:
        return all(alike(one, self.ground) for one in (figure.fill, figure.stroke) if one)

    def _within(self, shape: Geometry, other: Geometry) -> bool:
        """Whether no more than a sliver of `shape` lies outside `other`."""
        slack = min(self._gap * shapely.length(shape), shapely.area(shape)) / 10
        return bool(shapely.area(shapely.difference(shape, other)) <= slack)

    def _filled(self, figure: Figure) -> Geometry:
        """CAD programs write an outline as separate strokes of one path, and leave it the default fill."""
        loops, loose = joined([line for line in figure.lines if not is_closed(line)], self._gap)
        if loose or len(loops) == sum(not is_closed(line) for line in figure.lines):
            return region(figure.lines, figure.even_odd)
        rims = [shapely.get_coordinates(loop) for _, loop in loops]
        return region([*filter(is_closed, figure.lines), *rims])

    def _loops(self, figures: list[Figure]) -> tuple[list[Area], list[tuple[Figure, Floats]]]:
        """What lines enclose, and the open lines left over. Those of one colour join before the others."""
        lines = [(figure, line) for figure in figures for line in figure.lines]
        loops = [Area(figure, region([line])) for figure, line in lines if is_closed(line)]
        loose = [(figure, line) for figure, line in lines if not is_closed(line)]
        for colour in [*dict.fromkeys(figure.stroke for figure, _ in loose), "any"]:
            own = [item for item in loose if colour in (item[0].stroke, "any")]
            found, rest = joined([line for _, line in own], self._gap)
            loops += [Area(own[number][0], loop) for number, loop in found]
            loose = [item for item in loose if colour not in (item[0].stroke, "any")]
            loose += [(own[number][0], line) for number, line in rest.items()]
        if len(loops) > MAX_LOOPS:
            raise InputError(f"it has more than the limit of {MAX_LOOPS:,} closed lines")
        return [loop for loop in loops if not shapely.is_empty(loop.shape)], loose

    def _crossing(self, loose: list[tuple[Figure, Floats]], loops: list[Area]) -> list[Area]:
        """Outlines whose lines overlap or overshoot at the corners, and so do not meet end to end."""
        known = shapely.union_all([self.wood, *(loop.shape for loop in loops)]).buffer(self._gap)
        shapely.prepare(known)
        out = [(figure, line) for figure, line in loose if not known.covers(shapely.LineString(line))]
        return [Area(out[0][0], one) for one in enclosed([line for _, line in out])] if out else []

    def _paint(self, fills: list[Area], *, has_lines: bool) -> list[Area]:
        """Lay on the fills. Those that act as lines come back: white ones that have a rim, or stand alone."""
        blank = [alike(figure.fill, self.ground) for figure, _ in fills]
        as_lines: list[Area] = []
        pale: Geometry = shapely.Polygon()  # wood that has the page's colour
        for at, (figure, shape) in enumerate(fills):
            if blank[at]:
                if figure.opacity < 1 and not all(blank):  # a highlight
                    continue
                later = [one for one, skip in zip(fills[at:], blank[at:], strict=True) if not skip]
                if not self._carries(shape, later, is_rimmed=bool(figure.stroke)):
                    over = not self._within(shape, shapely.difference(shape, self.wood))
                    if over and (not figure.stroke or self._within(shape, self.wood)):
                        self._take_out(Area(figure, shapely.difference(shape, pale)))
                    elif figure.stroke or has_lines or all(blank):
                        rims = shapely.get_rings(polygons(shape))
                        own = figure if figure.stroke or not has_lines else replace(figure, opacity=0)
                        as_lines += [Area(own, shapely.Polygon(rim)) for rim in rims]
                    continue
                pale = shapely.union(pale, shape)
            self.wood = shapely.union(self.wood, shape)
            self.outers.append(Area(figure, shape))
            self.painted.append(Area(figure, shape))
        return as_lines

    def _carries(self, blank: Geometry, later: list[Area], *, is_rimmed: bool) -> bool:
        """Whether a shape of the page's colour is wood: as a hole, it would drop what is drawn on it."""
        near = [one for one in later if shapely.intersects(one.shape, blank)]
        joined_up = polygons(shapely.union_all([one.shape for one in near]))
        carried = [part for part in joined_up if shapely.contains_properly(blank, part)]
        if beneath := {one.figure.fill for one in self.painted if self._within(blank, one.shape)}:
            # An eye on a face that reaches the rim, but not a window's bars, which have the wall's colour.
            drawn_on = (x for x in near if x.figure.fill not in beneath and shapely.contains(blank, x.shape))
            return bool(carried) or any(drawn_on)
        is_halo = len(carried) == 1 and carried[0].area > 0.1 * shapely.area(blank)
        return bool(carried) and (is_rimmed or not is_halo or self._within(blank, self.wood))

    def _take_out(self, hole: Area) -> None:
        self.wood = shapely.difference(self.wood, hole.shape)
        self.holes.append(hole)

    def _cut(self, loop: Area) -> None:
        figure, shape = loop
        spot, rim = shapely.point_on_surface(shape), shapely.boundary(shape)
        near = shapely.intersection(
            shapely.boundary(self.wood), shapely.buffer(shapely.envelope(shape), self._gap)
        )
        around = [one.figure for one in self.outers if shapely.intersects(one.shape, spot)]
        if shapely.dwithin(near, rim, self._gap) and shapely.buffer(near, self._gap, quad_segs=2).covers(rim):
            self.outers.append(loop)  # it goes over an edge that is there already
        elif self._within(shape, self.wood):
            colours = {one.stroke or one.fill for one in around}
            if self._is_told_to_cut(figure) or not self._by_colour or figure.stroke in (None, *colours):
                self._take_out(loop)
            else:
                self.marks.append(Area(figure, rim))
        elif self._is_second_colour(figure, rim) and any(
            is_cutting_red(x.figure.stroke) for x in self.outers
        ):
            self.marks.append(Area(figure, rim))
        elif figure.opacity:
            self.wood = shapely.union(self.wood, shape)
            self.outers.append(loop)
            self.painted[:0] = [loop] if figure.fill and figure.stroke else []

    def _is_second_colour(self, figure: Figure, line: Geometry) -> bool:
        """Whether a line that runs off the wood is engraving: much is on wood that another colour cuts."""
        cutting = {one.figure.stroke for one in self.outers if not one.figure.fill}
        if not self._by_colour or not cutting or figure.stroke in cutting or self._is_told_to_cut(figure):
            return False
        return bool((line & self.wood).length > line.length / 3)

    def _is_told_to_cut(self, figure: Figure) -> bool:
        return self._roles.get(figure) == "cut" or is_cutting_red(figure.stroke)

    def _place_open_lines(self, loose: list[tuple[Figure, Floats]]) -> None:
        """On the wood they are marks. Beyond it they are a fault, unless they are a picture's ink."""
        reach, wide = shapely.buffer(self.wood, self._gap), self.wide
        shapely.prepare(reach)

        def strays(figure: Figure, line: Floats) -> bool:
            drawn = shapely.LineString(line)
            if reach.covers(drawn) or self._is_second_colour(figure, drawn):
                return False
            return drawn.difference(reach).length > OVERSHOOT_SHARE * drawn.length

        stray = [(figure, line) for figure, line in loose if strays(figure, line)]
        if self.painted and any(figure in wide for figure, _ in stray):
            grown = shapely.union_all([self.wood, *map(_ink, wide)])
            if grown.area < 2 * shapely.area(self.wood):
                self.wood, self.wide = grown, []
                stray = [(figure, line) for figure, line in stray if figure not in wide]
        cutting = {one.figure.stroke for one in self.outers if not one.figure.fill}
        for chain in polylines(shapely.MultiLineString([line for _, line in stray])):
            raise _open_line(chain, stray)
        meant = [(figure, line) for figure, line in loose if figure.stroke in cutting and not self.painted]
        for chain in polylines(shapely.MultiLineString([line for _, line in meant])):
            drawn, opening = shapely.LineString(chain), np.hypot(*(chain[0] - chain[-1]))
            if 0 < opening < NEARLY_CLOSED_SHARE * drawn.length and shapely.contains_properly(
                self.wood, drawn
            ):
                raise _open_line(chain, meant)
        self.marks += [Area(figure, shapely.LineString(line)) for figure, line in loose]


def _ink(figure: Figure) -> Geometry:
    ends: Any = "round" if figure.round_ends else "flat"
    return shapely.MultiLineString(figure.lines).buffer(figure.width / 2, cap_style=ends)


def _open_line(chain: Floats, lines: list[tuple[Figure, Floats]]) -> InputError:
    figure = next(one for one, line in lines if (line[[0, -1]] == chain[0]).all(axis=1).any())
    start, end = (f"({x:.6g}, {y:.6g})" for x, y in chain[[0, -1]] + 0.0)
    return InputError(
        f"the outline is open: {figure.label} has loose ends at {start} and {end}, in the drawing's "
        "coordinates; close it, delete it, or put it on a layer named engrave"
    )
