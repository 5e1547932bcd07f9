"""Estimates as dots with intervals, one row under another."""

import math
import textwrap

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import NDArray

from splash_sim.plots import style

_LABEL_WIDTH = 30


def error_bars(frame: pd.DataFrame) -> NDArray[np.float64]:
    """(2, rows): how far each interval reaches below and above. An endless one is not drawn."""
    reach = np.array([frame["estimate"] - frame["ci_low"], frame["ci_high"] - frame["estimate"]], dtype=float)
    return np.where(np.isfinite(reach), np.maximum(reach, 0), np.nan)


def sample_note(frame: pd.DataFrame, unit: str = "games") -> str:
    least, most = frame[unit].min(), frame[unit].max()
    return f"95% intervals; {least:,}{'' if least == most else f' to {most:,}'} {unit} each"


def side_legend(ax: Axes) -> None:
    """A legend beside the axes, where it hides nothing, if anything has a label."""
    if ax.get_legend_handles_labels()[0]:
        ax.legend(loc="upper left", bbox_to_anchor=(1.01, 1), frameon=False, fontsize="small")


def fit_width(ax: Axes, inches: float) -> None:
    """Narrow a figure of its own, with its title across the whole width and its legend below."""
    figure, extra = style.figure_of(ax), 0.15
    figure.suptitle(ax.get_title("left"), x=0.02, ha="left", fontsize="medium", fontweight="bold", wrap=True)
    ax.set_title("", loc="left")
    ax.xaxis.label.set(fontsize="small", x=1, horizontalalignment="right")
    if legend := ax.get_legend():
        legend.remove()
        handles, labels = ax.get_legend_handles_labels()
        columns = 2 if max(map(len, labels)) > 12 else 4
        figure.legend(
            handles, labels, loc="outside lower center", ncols=columns, frameon=False, fontsize="small"
        )
        extra += 0.25 * math.ceil(len(labels) / columns)
    figure.set_size_inches(inches, figure.get_figheight() + extra)


def _lines_of(label: str) -> list[str]:
    """A label over a few lines. One too long for them keeps its end, which tells cells apart."""
    lines = textwrap.wrap(label, _LABEL_WIDTH) or [""]
    return [style.plain(line, _LABEL_WIDTH) for line in [*lines[:3], " ".join(lines[3:])] if line]


def rows_size(frame: pd.DataFrame) -> tuple[float, float]:
    """The inches that `draw_rows` needs."""
    rows, series = frame["row"].unique(), frame["series"].nunique()
    pitch = max(0.12 + 0.18 * max(len(_lines_of(row)) for row in rows), 0.16 + 0.13 * series)
    return 7.2, 1.35 + max(pitch * len(rows), 0.22 * series)


def draw_rows(ax: Axes, frame: pd.DataFrame, *, side_by_side: bool = True) -> None:
    """Draw `estimate`, `ci_low` and `ci_high` against the names in `row`, with a colour for each `series`."""
    place, rows = pd.factorize(frame["row"])
    which, names = pd.factorize(frame["series"])
    for index, name in enumerate(names):
        part = frame[which == index]
        offset = (index - (len(names) - 1) / 2) * 0.7 / len(names) * side_by_side
        if "draw_low" in part:
            ends = part["draw_low"], part["draw_high"]
            ax.hlines(
                place[which == index] + offset, *ends, color=style.colour(index), alpha=0.2, linewidth=7
            )
        ax.errorbar(
            part["estimate"],
            place[which == index] + offset,
            xerr=error_bars(part),
            linestyle="none",
            marker=style.marker(index),
            markersize=5,
            color=style.colour(index),
            capsize=2,
            clip_on=False,
            label="\n".join(_lines_of(name)) if name else None,
        )
    ax.set_yticks(range(len(rows)), ["\n".join(_lines_of(row)) for row in rows])
    ax.set_ylim(len(rows) - 0.5, -0.5)
    ax.grid(axis="x", color=style.LIGHT_GREY)
    ax.set_axisbelow(True)
    if len(names) > 1:
        for band in range(1, len(rows), 2):
            ax.axhspan(band - 0.5, band + 0.5, color=style.LIGHT_GREY, alpha=0.3, linewidth=0, zorder=0)
    if "draw_low" in frame:
        ax.plot([], [], color=style.GREY, alpha=0.3, linewidth=7, label="across draws")
    side_legend(ax)
