"""From the lines of a drawing, whatever its format, to the region of wood that they enclose."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import shapely
from scipy.spatial import KDTree

from splash_sim.core.errors import InputError
from splash_sim.geometry.arrays import Floats
from splash_sim.geometry.rings import winding
from splash_sim.pieces.tolerances import GAP_SHARE, MAX_DRAWN_POINTS, MAX_LOOPS, SPECK_SHARE

WHITE = "#ffffff"


@dataclass
class Figure:
    """One element of a drawing. A closed line ends on its first point."""

    label: str
    lines: list[Floats]
    fill: str | None = None  # a colour; without one its lines are cuts
    even_odd: bool = True


@dataclass
class Drawing:
    """Figures in the drawing's own coordinates."""

    figures: list[Figure]
    mm_per_unit: float | None  # None if it states no unit
    y_down: bool = False
    assumed: tuple[float, str] = (1.0, "mm")  # the mm in a unit if none is stated, and that unit's name
    notes: list[str] = field(default_factory=list)


def check_points(count: int) -> None:
    if count > MAX_DRAWN_POINTS:
        raise InputError(f"it has more than the limit of {MAX_DRAWN_POINTS:,} points; simplify its paths")


def bodies(drawing: Drawing) -> list[shapely.Polygon]:
    """The separate pieces of wood, from left to right. What is passed over goes into the drawing's notes."""
    lines = [line for figure in drawing.figures for line in figure.lines]
    if not lines:
        raise InputError("it holds no outline; draw one as a closed, visible path")
    points = np.concatenate(lines)
    check_points(len(points))
    if not (np.abs(points) < 1e12).all():
        raise InputError("a coordinate is not a number, or is far too large")
    gap = GAP_SHARE * float(np.ptp(points, axis=0).max())
    groups, loose = [], []
    for figure in drawing.figures:
        kept = [line for line in figure.lines if np.ptp(line, axis=0).max() > 0]
        closed = [line for line in kept if (line[0] == line[-1]).all()]
        if figure.fill and len(closed) < len(kept):  # its own lines may still meet
            chains = _joined([(figure.label, line) for line in kept if (line[0] != line[-1]).any()], gap)
            if all((chain[0] == chain[-1]).all() for _, chain in chains):
                kept = closed = closed + [chain for _, chain in chains]
        loose += [(figure.label, line) for line in kept if (line[0] != line[-1]).any()]
        groups += [(figure, closed)] if figure.fill else [(figure, [line]) for line in closed]
    for label, chain in _joined(loose, gap):
        if (chain[0] != chain[-1]).any():
            start, end = (f"({x:.6g}, {y:.6g})" for x, y in chain[[0, -1]] + 0.0)
            raise InputError(
                f"the outline is open: {label} has loose ends at {start} and {end}, in the drawing's "
                "coordinates; close it, or delete it if it is no part of the outline"
            )
        groups.append((Figure(label, []), [chain]))
    if sum(len(loops) for _, loops in groups) > MAX_LOOPS:
        raise InputError(f"it has more than the limit of {MAX_LOOPS} closed lines")
    wood = _painted(
        [(figure, _region(loops, figure.even_odd)) for figure, loops in groups], gap, drawing.notes
    )
    found = [part for part in shapely.get_parts(wood) if isinstance(part, shapely.Polygon) and part.area]
    if not found:
        raise InputError("its lines enclose no area")
    large = [part for part in found if part.area >= SPECK_SHARE * max(one.area for one in found)]
    if len(large) < len(found):
        drawing.notes.append(f"specks beside the outline were dropped: {len(found) - len(large)}")
    return sorted(large, key=lambda part: part.bounds)


def _joined(lines: Sequence[tuple[str, Floats]], gap: float) -> list[tuple[str, Floats]]:
    """Lines chained end to end, and closed where they come round. A line drawn twice counts once."""
    lines = list({shapely.LineString(line).normalize().wkb: (label, line) for label, line in lines}.values())
    ends = np.array([line[at] for _, line in lines for at in (0, -1)]).reshape(-1, 2)
    tree, free, chains = KDTree(ends), set(range(len(lines))), []
    while free:
        label, line = lines[first := min(free)]
        free.remove(first)
        run = [line]
        for _ in range(2):
            while near := [end for end in tree.query_ball_point(run[-1][-1], gap) if end // 2 in free]:
                end = min(near, key=lambda end: float(np.hypot(*(ends[end] - run[-1][-1]))))
                free.remove(end // 2)
                run.append(lines[end // 2][1][:: -1 if end % 2 else 1][1:])
            run = [np.concatenate(run)[::-1]]
        chain = run[0].copy()
        if np.hypot(*(chain[0] - chain[-1])) <= gap:
            chain[-1] = chain[0]
        chains.append((label, chain))
    return chains


def _region(loops: Sequence[Floats], even_odd: bool) -> shapely.Geometry:
    """What a fill would cover."""
    faces = shapely.get_parts(shapely.polygonize([shapely.union_all([shapely.LineString(x) for x in loops])]))
    if len(faces) > 2 * MAX_LOOPS:
        raise InputError("its lines cross each other hundreds of times; draw the outline alone")
    inner = shapely.get_coordinates(shapely.point_on_surface(faces))
    counts = [sum(winding(loop, point) for loop in loops) for point in inner]
    filled = [count % 2 if even_odd else count for count in counts]
    return shapely.union_all([face for face, inside in zip(faces, filled, strict=True) if inside])


def _painted(
    regions: list[tuple[Figure, shapely.Geometry]], gap: float, notes: list[str]
) -> shapely.Geometry:
    """Regions that overlap are joined. One inside another is a hole if it is white or only a line."""
    wood: shapely.Geometry = shapely.Polygon()
    done: list[shapely.Geometry] = []
    fills: set[str | None] = set()
    for figure, region in sorted(regions, key=lambda item: -shapely.area(item[1])):
        slack = gap * shapely.length(region) / 10
        twice = (shapely.area(shapely.symmetric_difference(region, other)) <= slack for other in done[-3:])
        if shapely.is_empty(region) or any(twice):
            continue
        done.append(region)
        inside = shapely.area(shapely.difference(region, wood)) <= slack
        erases = figure.fill == WHITE and fills - {WHITE, None} and shapely.intersects(wood, region)
        if erases or (inside and figure.fill in (None, WHITE)):
            wood = shapely.difference(wood, region)
            notes.append(f"{figure.label} is cut out of it")
        elif inside:
            notes.append(f"{figure.label} is taken for paint; make it white or unfilled if it is a hole")
        else:
            wood = shapely.union(wood, region)
            fills.add(figure.fill)
    return wood
