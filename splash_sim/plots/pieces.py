"""A piece set, with each resting pose drawn to one scale."""

import numpy as np
from matplotlib.axes import Axes

from splash_sim.geometry.arrays import Floats
from splash_sim.pieces.mesh.solids import drawing_surface
from splash_sim.pieces.piece_set import PieceKind, PieceSet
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


@figure(PieceSet)
def plot_pieces(pieces: PieceSet, ax: Axes | None = None) -> Axes:
    """A row for each kind and a picture for each way it can rest, with its height and tipping angle.

    Args:
        pieces: The set. Its first 24 kinds are drawn.
        ax: The axes to draw on. A new figure by default.

    Example:
        >>> import splash_sim
        >>> ax = splash_sim.plots.plot_pieces(splash_sim.load_pieces())
    """
    kinds = pieces.kinds[:MAX_KINDS_DRAWN]
    columns = min(max(2, *(len(kind.shape.poses) for kind in kinds)), _MAX_COLUMNS)
    rows = [-(-len(kind.shape.poses) // columns) for kind in kinds]
    width, height = columns + _LABEL_CELLS, sum(rows)
    ax = style.axes(ax, size=(width * _CELL_INCHES + 0.2, height * _CELL_INCHES + 0.7))
    # A cell fits the largest piece whichever way it is turned.
    mm_per_cell = max(float(np.linalg.norm(kind.shape.extent_mm)) for kind in kinds) / _PICTURE_SHARE
    for index, kind in enumerate(kinds):
        top = -sum(rows[:index])
        ax.axhline(top, color=style.LIGHT_GREY, linewidth=0.8)
        _label(ax, kind, top)
        for number, pose in enumerate(kind.shape.poses):
            row, column = divmod(number, columns)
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
