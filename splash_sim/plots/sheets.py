"""A sheet for the laser, with its pieces named."""

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.patches import Rectangle

from splash_sim.pieces.cutting.sheet_files import CUT_COLOUR, ENGRAVE_COLOUR
from splash_sim.pieces.cutting.sheets import Sheet
from splash_sim.plots import style
from splash_sim.plots.registry import figure

_LONG_INCHES = 9.0
_WOOD, _WASTE = "#EBD3A6", "#F7F4EE"


@figure(Sheet)
def plot_sheet(sheet: Sheet, ax: Axes | None = None) -> Axes:
    """The pieces on a sheet, with cuts in red and engraving in blue.

    Args:
        sheet: One of the `sheets` that `cut` gives.
        ax: The axes to draw on. A new figure by default.

    Example:
        >>> import splash_sim
        >>> ax = splash_sim.plots.plot_sheet(splash_sim.cut("workshop", "to_cut", boards=9).sheets[0])
    """
    (width, height), inches_a_mm = sheet.size_mm, _LONG_INCHES / max(sheet.size_mm)
    ax = style.axes(ax, size=(max(width * inches_a_mm, 5.5) + 0.8, height * inches_a_mm + 1))
    ax.add_patch(Rectangle((0, 0), width, height, facecolor=_WASTE, edgecolor=style.GREY))
    holes = [hole for copy in sheet.copies for hole in copy.holes]
    for rings, fill in (([copy.outline for copy in sheet.copies], _WOOD), (holes, _WASTE)):
        ax.add_collection(PolyCollection(rings, facecolors=fill, edgecolors=CUT_COLOUR, linewidths=0.5))
    marks = [mark for copy in sheet.copies for mark in copy.marks]
    ax.add_collection(LineCollection(marks, colors=ENGRAVE_COLOUR, linewidths=0.5))
    for copy in sheet.copies:
        wood = shapely.Polygon(copy.outline, copy.holes)
        radius = shapely.maximum_inscribed_circle(wood).length
        middle = wood.buffer(-0.9 * radius).representative_point()
        label, across_points = style.plain(copy.name, 16), 2 * radius * inches_a_mm * 72
        size = float(np.clip(1.7 * across_points / len(label), 3.5, 8))
        ax.text(middle.x, middle.y, label, fontsize=size, ha="center", va="center", in_layout=False)
    count = len(sheet.copies)
    ax.set_title(
        f"{sheet.thickness_mm:g} mm board, sheet {sheet.number}: {count} piece{'s' * (count > 1)}, "
        f"{sheet.used:.0%} of the sheet, {np.ceil(sheet.length_mm):.0f} mm of its length",
        fontsize=10,
    )
    ax.set(xlim=(0, width), ylim=(0, height), aspect="equal", xlabel="mm", ylabel="mm")
    return ax
