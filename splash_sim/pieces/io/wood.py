"""The separate pieces of wood in a drawing, each with its marks, its paint and its name."""

from collections.abc import Sequence

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry as Geometry

from splash_sim.core.errors import InputError
from splash_sim.geometry.arrays import Floats
from splash_sim.pieces.io.backdrop import backdrop_of
from splash_sim.pieces.io.board import Area, Board
from splash_sim.pieces.io.conventions import Role, chosen_names, roles_of
from splash_sim.pieces.io.drawing import BLACK, WHITE, Body, Drawing, Figure, alike
from splash_sim.pieces.io.lines import is_closed, polygons, polylines
from splash_sim.pieces.tolerances import (
    GAP_SHARE,
    MAX_LOOPS,
    SPECK_SHARE,
)


def bodies(drawing: Drawing, engrave: Sequence[str] | None = None) -> tuple[list[Body], str]:
    """The pieces of wood from left to right, and a doubt if they are not apart but rival readings.

    `engrave` names layers and colours that are marks. Once it is given, no other colour is taken for one.
    What is passed over goes into the drawing's notes.
    """
    roles = roles_of(drawing.figures, engrave or ())
    figures = _drawn(drawing, roles)
    if not figures:
        raise InputError("it holds no outline; draw one as a closed, visible path")

    def reading(kept: list[Figure], ground: str) -> list[Body]:
        return _separate(Board(kept, roles, ground, by_colour=engrave is None), drawing)

    whole, ground, doubt = figures, WHITE, ""
    while found := backdrop_of([one for one in figures if roles[one] != "mark"], drawing.page):
        backdrop, is_sure = found
        whole, figures, ground = figures, [x for x in figures if x is not backdrop], backdrop.fill or ground
        if not is_sure:
            doubt = f"{backdrop.label} lies round all else, and could be the piece or only its page"
            break
        drawing.notes.append(f"{backdrop.label} is taken for the background")
    return reading(whole, WHITE) + reading(figures, ground) if doubt else reading(figures, ground), doubt


def _drawn(drawing: Drawing, roles: dict[Figure, Role | None]) -> list[Figure]:
    figures = []
    for figure in drawing.figures:
        figure.lines = [line for line in figure.lines if np.ptp(line, axis=0).max() > 0]
        if roles[figure] == "guide":
            drawing.notes.append("layers of guides, construction lines and dimensions are passed over")
        elif figure.text and roles[figure] == "mark":
            drawing.notes.append(
                f"the live text {figure.text!r:.40} is passed over; make it a path to keep it"
            )
        elif figure.text:
            raise InputError(
                f"it holds live text, {figure.text!r:.40} ({figure.label}); delete it, hide it, or turn it "
                "into a path (Object to Path, Create Outlines, or explode it)"
            )
        elif figure.lines:
            figures.append(figure)
    if sum(is_closed(line) for figure in figures for line in figure.lines) > MAX_LOOPS:
        raise InputError(f"it has more than the limit of {MAX_LOOPS:,} closed lines")
    return figures


def _separate(board: Board, drawing: Drawing) -> list[Body]:
    wood = _welded(board.wood)
    if drawing.kerf_mm and drawing.mm_per_unit:
        wood = wood.buffer(-drawing.kerf_mm / 2 / drawing.mm_per_unit, join_style="mitre")
        drawing.notes.append(f"it is a sheet from `cut`, so its {drawing.kerf_mm:g} mm kerf is taken off")
    found = polygons(wood)
    if not found:
        raise InputError("its lines enclose no area")
    if drawing.page is not None and (
        seen := [x for x in found if x.intersects(shapely.box(*drawing.page.flat))]
    ):
        drawing.notes += [f"outlines off the page are passed over: {len(found) - len(seen)}"] * (
            seen != found
        )
        found = seen
    large = [part for part in found if part.area >= SPECK_SHARE * max(one.area for one in found)]
    if len(large) < len(found):
        drawing.notes.append(f"specks beside the outline were dropped: {len(found) - len(large)}")
    if off := [mark.figure for mark in board.marks if not shapely.intersects(mark.shape, large).any()]:
        drawing.notes.append(_listed("passed over, as engraving that is not on the wood", off))
    patches = _patches(board)
    return [_body(board, part, patches) for part in sorted(large, key=lambda part: part.bounds)]


def _patches(board: Board) -> list[Area]:
    """What is left to see of each fill."""
    shapes = np.array([one.shape for one in board.painted], dtype=object)
    tree, patches = shapely.STRtree(shapes), []
    for at, (figure, shape) in enumerate(board.painted):
        above = [other for other in tree.query(shape) if other > at]
        patches.append(Area(figure, shapely.difference(shape, shapely.union_all(shapes[above]))))
    return patches


def _body(board: Board, polygon: shapely.Polygon, patches: list[Area]) -> Body:
    gap = GAP_SHARE * _length_of(polygon)
    inner = polygon.buffer(-gap)
    patches = [one for one in patches if inner.intersects(one.shape)]
    by_colour = {
        colour: shapely.union_all([one.shape for one in patches if one.figure.fill == colour]) & polygon
        for colour in dict.fromkeys(str(one.figure.fill) for one in patches)
    }
    colours = sorted(by_colour, key=lambda colour: -by_colour[colour].area)
    paint = colours.pop(0) if sum(x.area for x in by_colour.values()) > polygon.area / 2 else ""
    marks: list[Floats] = []
    free: Geometry = inner
    for colour in colours:  # two patches share their border, which is engraved once
        border = shapely.union_all([part.boundary for part in polygons(by_colour[colour])])
        marks += polylines(border & free)
        free = free - border.buffer(gap, 2)
    engraved = [one.figure for one in patches if one.figure.fill in colours]
    for figure, lines in board.marks:
        if inner.intersects(lines):
            whole = polygon.covers(lines)  # clipping would also split a line where it crosses itself
            parts = shapely.get_parts(lines if whole else shapely.line_merge(inner & lines))
            marks += [shapely.get_coordinates(part) for part in parts]
            engraved.append(figure)
    filled = shapely.Polygon(polygon.exterior)
    holes = [one.figure for one in board.holes if filled.dwithin(one.shape, gap)]
    wide = [one for one in board.wide if polygon.exterior.dwithin(shapely.MultiLineString(one.lines), gap)]
    told = (
        ("cut out of it", holes),
        ("engraved, and not cut", engraved),
        ("cut along the middle of a wide line", wide),
    )
    main = max(board.outers, key=lambda one: shapely.area(polygon & one.shape)).figure
    is_silhouette = not paint or alike(paint, BLACK) or (alike(paint, WHITE) and board.ground != WHITE)
    return Body(
        polygon,
        [line for line in marks if shapely.LineString(line).length > 2 * gap],
        "" if is_silhouette else paint,
        chosen_names(main),
        [_listed(what, figures) for what, figures in told if figures],
    )


def _length_of(shape: Geometry) -> float:
    return float(np.ptp(shapely.bounds(shape).reshape(2, 2), axis=0).max())


def _welded(wood: Geometry) -> Geometry:
    """With the seams closed between shapes that were meant to abut. Wood that has none is left to the bit."""
    if not (parts := polygons(wood)):
        return wood
    reach = GAP_SHARE / 2 * max(map(_length_of, parts))
    closed = shapely.buffer(shapely.buffer(wood, reach, join_style="mitre"), -reach, join_style="mitre")
    changed = (
        shapely.get_num_interior_rings(polygons(closed)).sum() < shapely.get_num_interior_rings(parts).sum()
    )
    return closed if changed or closed.length < shapely.length(wood) - 40 * reach else wood


def _listed(what: str, figures: list[Figure]) -> str:
    labels = list(dict.fromkeys(figure.label for figure in figures))
    return f"{what}: {', '.join(labels[:4])}" + (f" and {len(labels) - 4} more" if len(labels) > 4 else "")
