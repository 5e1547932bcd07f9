"""Titles and labels that keep clear of each other."""

import numpy as np
from matplotlib.axes import Axes

from splash_sim.geometry.arrays import Floats
from splash_sim.plots import style

_NOTE_POINTS = 8.5


def headline(ax: Axes, title: str, note: str = "") -> None:
    """A title with a smaller note under it. Both replace any drawn before."""
    for old in [text for text in ax.texts if text.get_gid() == "note"]:
        old.remove()
    lines = note.count("\n") + 1 if note else 0
    ax.set_title(title, loc="left", fontsize=11, pad=7 + 1.3 * _NOTE_POINTS * lines)
    if note:
        ax.annotate(
            note,
            (0, 1),
            (0, 5),
            xycoords="axes fraction",
            textcoords="offset points",
            va="bottom",
            fontsize=_NOTE_POINTS,
            color=style.GREY,
            gid="note",
        )


def spread(wanted: Floats, gap: float, low: float, high: float) -> Floats:
    """Places from `low` to `high`, near those `wanted` and in their order, at least `gap` apart."""
    order = np.argsort(wanted, kind="stable")
    steps = gap * np.arange(len(wanted))
    slack = wanted[order] - steps
    rising = (np.maximum.accumulate(slack) + np.minimum.accumulate(slack[::-1])[::-1]) / 2
    places = np.empty(len(wanted))
    places[order] = np.clip(rising, low, high - gap * (len(wanted) - 1)) + steps
    return places
