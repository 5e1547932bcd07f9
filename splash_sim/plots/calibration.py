"""Real towers against those of the fitted hand."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, PercentFormatter

from splash_sim.analysis.calibration.fit import Calibration, Fit
from splash_sim.geometry.arrays import Floats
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
    heights = np.arange(1, min(overall.counts.max() + 3, len(overall.chances)))
    towers = len(overall.counts)
    low, high = binom.interval(0.95, towers, _reached(overall)[heights])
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
        ax.plot(heights, _reached(fit)[heights], color=colour, linewidth=width)
        seen = heights[heights <= fit.counts.max() + 1]
        ax.plot(seen, (fit.counts >= seen[:, None]).mean(axis=1), marker, color=colour, markersize=size)
        interval = f"{fit.hand.aim_sd_mm:.2f} mm ({fit.ci_low:.2f} to {fit.ci_high:.2f})"
        label = f"{style.plain(fit.player, 16)}: {interval}, n = {len(fit.counts)}"
        handles.append(Line2D([], [], color=colour, marker=marker, linewidth=width, label=label))
    ax.legend(
        handles=[*handles, band],
        title="Aim error (95% interval)",
        frameon=False,
        fontsize=8,
        ncols=2,
        loc="upper center",
        bbox_to_anchor=(0.5, -0.16),
    )
    ax.set(xlabel="Height (pieces standing)", ylabel="Towers that reached it", ylim=(-0.03, 1.03))
    ax.set_title("Real towers (marks) and the fitted hand (lines)")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    return ax


def _reached(fit: Fit) -> Floats:
    reached: Floats = np.clip(fit.chances[::-1].cumsum()[::-1], 0, 1)
    return reached
