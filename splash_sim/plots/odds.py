"""Collapse odds with their intervals: one chance, against height, and against hand."""

import math
import textwrap
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from splash_sim.geometry.arrays import Floats
from splash_sim.hands.origins import EXTRAPOLATED, caption, origin
from splash_sim.odds.results import HandOdds, Odds, OddsDifference, Row, StackOdds
from splash_sim.plots import style
from splash_sim.plots.captions import headline
from splash_sim.plots.registry import figure

CHANCE = "Chance of collapse (%)"
_MOST_NAMED = 12  # more points than this get a plain axis, with no names


@figure(Odds)
def plot_odds(odds: Odds, ax: Axes | None = None) -> Axes:
    """One chance and its interval, on the whole scale.

    Args:
        odds: What `placement_odds` gave.
        ax: The axes to draw on. A new figure by default.

    Example:
        >>> import splash_sim
        >>> cube = splash_sim.load_pieces().piece("large_cube")
        >>> tower = splash_sim.stacked(splash_sim.Tower(), splash_sim.Placement(cube))
        >>> odds = splash_sim.placement_odds(tower, "plate", samples=200, engine_samples=0)
        >>> ax = splash_sim.plots.plot_odds(odds)
    """
    ax = _bars(style.axes(ax, size=(6.4, 1.6)), [odds])
    ax.set_yticks([])
    title = "No estimate: nothing was simulated" if math.isnan(odds.p_collapse) else "Chance of collapse"
    headline(ax, title, odds.quote.text(named=True))
    return ax


@figure(OddsDifference)
def plot_odds_difference(odds: OddsDifference, ax: Axes | None = None) -> Axes:
    """Two chances and their intervals, under their paired difference.

    Args:
        odds: What `odds_difference` gave.
        ax: The axes to draw on. A new figure by default.

    Example:
        >>> import splash_sim
        >>> stacks = "plate,stick", "stick,plate"
        >>> pair = [splash_sim.stack_odds(one, samples=200, engine_samples=0) for one in stacks]
        >>> ax = splash_sim.odds_difference(*pair).plot()
    """
    ax = _bars(style.axes(ax, size=(6.4, 2.0)), [odds.second, odds.first])
    ax.set_yticks([0, 1], ["second", "first"])
    headline(ax, "The second chance less the first", odds.quote.text(named=True))
    return ax


@figure(StackOdds)
def plot_stack_odds(odds: StackOdds, ax: Axes | None = None, *, label: str | None = None) -> Axes:
    """The chance that the stack has fallen by each height. Further stacks may be drawn on the same axes.

    Args:
        odds: What `stack_odds` gave.
        ax: The axes to draw on. A new figure by default.
        label: Its name in the legend. The hand by default.

    Example:
        >>> import splash_sim
        >>> odds = splash_sim.stack_odds("large_cube,plate", samples=200, engine_samples=0)
        >>> ax = splash_sim.plots.plot_stack_odds(odds)
    """
    rows = odds.rows
    ax = style.axes(ax, size=(max(6.4, 0.9 * len(rows)) if len(rows) <= _MOST_NAMED else 6.4, 4.0))
    first = not ax.has_data()
    heights = [row["height"] for row in rows]
    names = [f"{row['height']}\n{row['height_mm']:.0f} mm\n{_wrapped(row['piece'])}" for row in rows]
    same_pieces = first or [tick.get_text() for tick in ax.get_xticklabels()] == names
    _curve(ax, heights, rows, label or caption(odds.hand))
    if same_pieces and len(rows) <= _MOST_NAMED:
        ax.set_xticks(heights, names, fontsize="small")
    else:
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
        ax.xaxis.set_major_formatter("{x:.0f}")
    ax.set_xlabel("Height (pieces)")
    ax.margins(x=0.07)
    ax.legend(frameon=False, fontsize="small", loc="best")
    total = f": {odds.quote.value} in all" if first and not math.isnan(odds.p_collapse) else ""
    headline(ax, f"Chance that the stack has fallen by each height{total}", sample_note(rows))
    return ax


@figure(HandOdds)
def plot_hand_odds(odds: HandOdds, ax: Axes | None = None, *, label: str | None = None) -> Axes:
    """The chance that one stack falls, against each hand's error of aim.

    Args:
        odds: What `hand_odds` gave.
        ax: The axes to draw on. A new figure by default.
        label: Its name in the legend. The stack by default.

    Example:
        >>> import splash_sim
        >>> odds = splash_sim.hand_odds("large_cube,plate", [1, 2], samples=200, engine_samples=0)
        >>> ax = splash_sim.plots.plot_hand_odds(odds)
    """
    ax = style.axes(ax)
    first = not ax.has_data()
    rows = sorted(odds.rows, key=lambda row: row["aim_sd_mm"])
    errors = [row["aim_sd_mm"] for row in rows]
    names = [row["hand"] for row in rows]
    stack = ", ".join(odds.stack[:4]) + (f", … ({len(odds.stack)} pieces)" if len(odds.stack) > 4 else "")
    named = len(set(names)) == len(names) <= _MOST_NAMED and (
        first or not ax.get_xlabel().startswith("Error")
    )
    if named:
        # Named hands differ in more than their aim, so they are not points on one curve.
        ticks = [f"{error:.3g} mm\n{_wrapped(name)}" for name, error in zip(names, errors, strict=True)]
        _curve(ax, ticks, rows, label or stack, joined=False)
        ax.set_xlabel("Hand, and its error of aim (standard deviation)")
        ax.margins(x=0.12)
    else:
        _curve(ax, errors, rows, label or stack)
        ax.set_xlabel("Error of aim (standard deviation, mm)")
    ax.legend(frameon=False, fontsize="small", loc="best")
    assumed = "; preset hands are assumed" * ("assumed" in map(origin, odds.hands))
    assumed += f"\n{EXTRAPOLATED}" * any(hand.extrapolated for hand in odds.hands)
    headline(ax, "Chance that the stack falls, by hand", sample_note(rows) + assumed)
    return ax


def sample_note(rows: Sequence[Row]) -> str:
    return f"95% intervals; {rows[-1]['samples']:,} samples, worth {rows[-1]['effective_samples']:,}"


def _bars(ax: Axes, chances: Sequence[Odds]) -> Axes:
    chance, reach = _percentages([odds.to_dict() for odds in chances])
    places = np.arange(len(chances))
    ax.barh(places, 100, height=0.5, color=style.LIGHT_GREY)
    ax.barh(places, np.nan_to_num(chance), height=0.5, color=style.SKY)
    ax.errorbar(
        chance, places, xerr=reach, color=style.BLACK, fmt="o", markersize=4, capsize=5, clip_on=False
    )
    ax.set(xlabel=CHANCE, xlim=(0, 100))
    ax.spines["left"].set_visible(False)
    return ax


def _curve(
    ax: Axes, places: Sequence[float] | Sequence[str], rows: Sequence[Row], label: str, *, joined: bool = True
) -> None:
    series = len(ax.containers)
    chance, reach = _percentages(rows)
    ax.errorbar(
        np.array(places),
        chance,
        yerr=reach,
        color=style.colour(series),
        marker=style.marker(series),
        markersize=5 if len(rows) <= 30 else 2,
        linestyle="-" if joined else "none",
        capsize=3 if len(rows) <= 30 else 0,
        clip_on=False,
        label=style.plain(label, 80),
    )
    # The room above the highest interval is for the legend.
    ax.set(ylabel=CHANCE, ylim=(0, min(max(0.001, 1.25 * ax.dataLim.y1), 102)))
    ax.grid(axis="y", color=style.LIGHT_GREY)
    ax.set_axisbelow(True)


def _percentages(rows: Sequence[Row]) -> tuple[Floats, Floats]:
    """Each chance, and how far its interval reaches below and above."""
    chance, low, high = 100 * np.array(
        [[row[key] for row in rows] for key in ("p_collapse", "ci_low", "ci_high")], float
    )
    return chance, np.maximum([chance - low, high - chance], 0)


def _wrapped(name: str) -> str:
    """A name as two short lines, which fit under a tick."""
    lines = textwrap.wrap(name.replace("_", " ").replace(":", " "), 11) or [""]
    return "\n".join(style.plain(line, 11) for line in (lines[0], " ".join(lines[1:])) if line)
