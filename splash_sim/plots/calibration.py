"""Real towers against those of the fitted hand."""

from collections.abc import Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, PercentFormatter

from splash_sim.analysis.calibration.model import reached
from splash_sim.analysis.calibration.pass_model import shares
from splash_sim.analysis.calibration.result import Calibration, Fit, aim_error
from splash_sim.core.intervals import wilson
from splash_sim.plots import style
from splash_sim.plots.registry import figure

_MAX_PLAYERS_DRAWN = 5


@figure(Calibration)
def plot_calibration(calibration: Calibration, ax: Axes | None = None) -> Axes:
    """The share of towers that reached each height: marks for the real ones, lines for the fitted hands.

    Args:
        calibration: What `calibrate` gave.
        ax: The axes to draw on. A new figure by default.

    Example:
        >>> import splash_sim
        >>> found = splash_sim.calibrate([3, 5, 4, 6, 2, 4, 7, 3], samples=500, engine_samples=0)
        >>> ax = splash_sim.plots.plot_calibration(found)
    """
    from scipy.stats import binom

    ax = style.axes(ax, size=(7.2, 5.0))
    overall = calibration.overall
    if overall.passes:
        return _plot_passes(calibration, ax)
    heights = np.arange(1, min(overall.counts.max() + 3, len(overall.chances)))
    towers = len(overall.counts)
    low, high = binom.interval(0.95, towers, reached(overall.chances)[heights])
    band = ax.fill_between(
        heights,
        low / towers,
        high / towers,
        color=style.LIGHT_GREY,
        label=f"95% range for {towers} towers of the fitted hand",
    )
    players = calibration.players[:_MAX_PLAYERS_DRAWN] if len(calibration.players) > 1 else ()
    handles = []
    for index, fit in enumerate((overall, *players)):
        colour, marker = style.colour(index - 1) if index else style.BLACK, style.marker(index)
        width, size = (1.0, 4) if index else (1.8, 5)
        ax.plot(heights, reached(fit.chances)[heights], color=colour, linewidth=width)
        seen = heights[heights <= fit.counts.max() + 1]
        ax.plot(seen, (fit.counts >= seen[:, None]).mean(axis=1), marker, color=colour, markersize=size)
        handles.append(Line2D([], [], color=colour, marker=marker, linewidth=width, label=_label(fit)))
    return _finished(ax, [*handles, band], "Towers that reached it")


def _plot_passes(calibration: Calibration, ax: Axes) -> Axes:
    """Of many ages, a few that are evenly spaced."""
    fits, handles = calibration.players or (calibration.overall,), []
    drawn = np.linspace(0, len(fits) - 1, min(len(fits), _MAX_PLAYERS_DRAWN)).round().astype(int)
    for index, fit in enumerate(fits[at] for at in drawn):
        colour, marker = style.colour(index), style.marker(index)
        aside = 0.06 * (index - (len(drawn) - 1) / 2)  # so that the bars do not hide each other
        for group in fit.passes.groups if fit.passes else ():
            every = [group[0]._replace(height=height) for height in range(1, len(fit.chances))]
            ax.plot(
                np.arange(1, len(fit.chances)) + aside, shares(every, fit.chances), color=colour, linewidth=1
            )
            heights = [count.height + aside for count in group]
            ends = np.array([wilson(count.passed, count.tested) for count in group])
            ax.vlines(heights, ends[:, 0], ends[:, 1], color=colour, linewidth=0.8)
            ax.plot(
                heights, [count.passed / count.tested for count in group], marker, color=colour, markersize=4
            )
        handles.append(Line2D([], [], color=colour, marker=marker, linewidth=1, label=_label(fit)))
    return _finished(ax, handles, "People who passed (95% interval)")


def _label(fit: Fit) -> str:
    interval = aim_error(fit.to_dict()).text(" mm")
    return f"{style.plain(fit.player, 16)}: {interval}, {fit.size}"


def _finished(ax: Axes, handles: Sequence[Artist], shown: str) -> Axes:
    ax.legend(
        handles=handles,
        title="Aim error (95% interval)",
        frameon=False,
        fontsize=8,
        ncols=2,
        loc="upper center",
        bbox_to_anchor=(0.5, -0.16),
    )
    ax.set(xlabel="Height (pieces standing)", ylabel=shown, ylim=(-0.03, 1.03))
    ax.set_title("Real towers (marks) and the fitted hand (lines)")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    return ax
