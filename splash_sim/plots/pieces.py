"""A piece set, with each resting pose drawn to one scale, and what was read from its drawings."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from splash_sim.geometry.arrays import Floats
from splash_sim.pieces.io.drawing import Ambiguous
from splash_sim.pieces.mesh.solids import drawing_surface
from splash_sim.pieces.piece_set import PieceKind, PieceSet
from splash_sim.pieces.shapes.outline import Outline
from splash_sim.pieces.shapes.shape import RestingPose
from splash_sim.plots import style
from splash_sim.plots.raster import Camera, Solid, pale, picture, view_from, visible
from splash_sim.plots.registry import figure

MAX_KINDS_DRAWN = 24
_VIEW = view_from(30, 27)
_PIXELS = 260
_MAX_COLUMNS = 6
_CELL_INCHES = 1.45
_LABEL_CELLS = 1.25  # the width of the column of names
_PICTURE_SHARE = 0.7  # of a cell's height; the caption takes the rest
_CUT, _MARK, _WOOD = "#D00000", "#0040D0", "#EADBC0"


@figure(PieceSet)
def plot_pieces(pieces: PieceSet, ax: Axes | None = None) -> Axes:
    """A row for each kind and a picture for each way it can rest, with its height and tipping angle.

    An outline's row starts with what is cut, in red, and what is engraved, in blue.

    Args:
        pieces: The set. Its first 24 kinds are drawn.
        ax: The axes to draw on. A new figure by default.

    Example:
        >>> import splash_sim
        >>> ax = splash_sim.plots.plot_pieces(splash_sim.load_pieces())
    """
    kinds = pieces.kinds[:MAX_KINDS_DRAWN]
    cells = [len(kind.shape.poses) + isinstance(kind.shape, Outline) for kind in kinds]
    columns = min(max(2, *cells), _MAX_COLUMNS)
    rows = [-(-count // columns) for count in cells]
    width, height = columns + _LABEL_CELLS, sum(rows)
    ax = style.axes(ax, size=(width * _CELL_INCHES + 0.2, height * _CELL_INCHES + 0.7))
    # A cell fits the largest piece whichever way it is turned.
    mm_per_cell = max(float(np.linalg.norm(kind.shape.extent_mm)) for kind in kinds) / _PICTURE_SHARE
    for index, kind in enumerate(kinds):
        top = -sum(rows[:index])
        ax.axhline(top, color=style.LIGHT_GREY, linewidth=0.8)
        _label(ax, kind, top)
        if isinstance(kind.shape, Outline):
            _draw_cuts(ax, kind.shape, top, mm_per_cell)
        for number, pose in enumerate(kind.shape.poses):
            row, column = divmod(number + isinstance(kind.shape, Outline), columns)
            middle = np.array([column + 0.5, top - row - _PICTURE_SHARE / 2 - 0.02])
            _draw_pose(ax, kind, pose, middle, mm_per_cell, style.colour(index % 7))
            fate = f"tips at {pose.tipping_deg:.0f}°" if pose.feet else "rolls"
            unplayed = "" if number in kind.playable else " (not played)"
            caption = f"{number}: {style.plain(pose.name)}{unplayed}\n{pose.height_mm:.3g} mm high, {fate}"
            ax.text(column + 0.5, top - row - 0.95, caption, ha="center", va="bottom", fontsize=7.5)
    shown = f", first {len(kinds)} of {len(pieces.kinds)} kinds" if len(kinds) < len(pieces.kinds) else ""
    ax.set_title(f"Resting poses, to one scale{shown}")
    ax.set(xlim=(-_LABEL_CELLS, columns), ylim=(-height, 0.01), aspect="equal")
    ax.set_axis_off()
    return ax


@figure(Ambiguous)
def plot_candidates(error: Ambiguous, ax: Axes | None = None) -> Axes:
    """Each outline that an ambiguous drawing could mean, over the others, under the number that picks it.

    Args:
        error: What reading the drawing raised. Its first 24 candidates are drawn.
        ax: The axes to draw on. A new figure by default.
    """
    bodies, upright = error.candidates[:MAX_KINDS_DRAWN], (1, -1 if error.y_down else 1)
    outlines = [[ring * upright for ring in body.rings] for body in bodies]
    points = np.vstack([rings[0] for rings in outlines])
    middle, cell = (points.min(axis=0) + points.max(axis=0)) / 2, np.ptp(points, axis=0).max() / 0.85
    columns = min(max(2, len(bodies)), 4)
    rows, height = -(-len(bodies) // columns), np.ptp(points[:, 1]) / cell + 0.25
    ax = style.axes(ax, size=(2.6 * columns, 2.6 * height * rows + 0.5))
    for number, body in enumerate(bodies):
        row, column = divmod(number, columns)
        shift = np.array([column + 0.5, -(row + 0.5) * height - 0.05]) - middle / cell
        others = [rings[0] / cell + shift for rings in outlines]
        ax.add_collection(LineCollection(others, colors="#BBBBBB", linewidths=0.6, zorder=0))
        marks = [line * upright / cell + shift for line in body.marks]
        _draw_outline(ax, [ring / cell + shift for ring in outlines[number]], marks)
        name = "".join(f": {style.plain(name, 24)}" for name in body.names[-1:])
        ax.text(column + 0.5, -row * height - 0.08, f"{number + 1}{name}", ha="center", fontweight="bold")
    shown = f", first {len(bodies)} of {len(error.candidates)}" * (len(bodies) < len(error.candidates))
    ax.set_title(f"Which body is the piece{shown}? Red is cut, blue engraved", fontsize=10)
    ax.set(xlim=(0, columns), ylim=(-rows * height, 0), aspect="equal")
    ax.set_axis_off()
    return ax


def _draw_cuts(ax: Axes, shape: Outline, top: float, mm_per_cell: float) -> None:
    middle = np.array([0.5, top - _PICTURE_SHARE / 2 - 0.02])
    rings, marks = ([line / mm_per_cell + middle for line in lines] for lines in (shape.rings, shape.marks))
    _draw_outline(ax, [np.vstack([ring, ring[:1]]) for ring in rings], marks)
    holes = f"{len(rings) - 1} hole{'s' * (len(rings) != 2)}"
    caption = f"cut in red: {holes}\nmarks in blue: {len(marks)}"
    ax.text(0.5, top - 0.95, caption, ha="center", va="bottom", fontsize=7.5)


def _draw_outline(ax: Axes, rings: Sequence[Floats], marks: Sequence[Floats]) -> None:
    """Each ring ends on its first point, and the holes run against the outline."""
    whole = Path.make_compound_path(*(Path(ring, closed=True) for ring in rings))
    ax.add_patch(PathPatch(whole, facecolor=_WOOD, edgecolor=_CUT, linewidth=0.8))
    ax.add_collection(LineCollection(marks, colors=_MARK, linewidths=0.6))


def _label(ax: Axes, kind: PieceKind, top: float) -> None:
    size = " \u00d7 ".join(f"{length:.3g}" for length in kind.shape.extent_mm)
    left = 0.03 - _LABEL_CELLS
    ax.text(left, top - 0.4, style.plain(kind.name, 20), fontsize=9, fontweight="bold", va="bottom")
    ax.text(left, top - 0.44, f"{size} mm\n{kind.count} of {kind.mass_g:.3g} g", fontsize=8, va="top")


def _draw_pose(
    ax: Axes, kind: PieceKind, pose: RestingPose, middle: Floats, mm_per_cell: float, colour: str
) -> None:
    vertices, triangles = drawing_surface(kind.shape)
    points = vertices @ pose.rotation.T / mm_per_cell
    camera = Camera.framing(points, _VIEW, (_PIXELS, _PIXELS), margin=0.01)
    marks = kind.shape.mark_segments() @ pose.rotation.T / mm_per_cell
    shade = visible(kind.paint) if kind.paint else pale(colour)
    image = picture([Solid(points[triangles], shade, marks=marks)], camera)
    reach = camera.pixel_mm * _PIXELS / 2
    (left, bottom), (right, top) = middle - reach, middle + reach
    ax.imshow(image, extent=(left, right, bottom, top), origin="lower")
