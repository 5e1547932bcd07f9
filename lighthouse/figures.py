"""The figures of results. Each draws on `ax`, or on a new figure, and returns the axes."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter
from numpy.typing import NDArray

from lighthouse.results import Point
from lighthouse.rules import Setup, head_start_text
from lighthouse.state import ENDINGS, State
from splash_sim.core.palette import MARKERS, PALETTE
from splash_sim.core.wording import Quote

_LINES = ("-", "--", ":")


def difficulty_curves(
    setup: Setup,
    every_point: Sequence[Point],
    curves: Mapping[str, Sequence[Point]],
    method: str,
    ax: Axes | None,
    target: float | None = None,
    closest: Mapping[str, Point] | None = None,
) -> Axes:
    """The chance of winning against sea cards: a colour for each strategy, a dash for each player count."""
    ahead = f", with a head start of {head_start_text(setup.rules.head_start)}" * bool(setup.head_start_disks)
    ax = _axes(ax, "Lighthouse Ambush: how hard is it?", method + ahead, setup)
    names = list(dict.fromkeys(point.strategy for point in every_point))
    counts = list(dict.fromkeys(point.players for point in every_point))
    for label, points in curves.items():
        sea, rate, low, high = np.array([(p.sea_cards, p.win_rate, p.ci_low, p.ci_high) for p in points]).T
        kind, line = names.index(points[0].strategy), _LINES[counts.index(points[0].players)]
        colour, marker = PALETTE[kind % len(PALETTE)], MARKERS[kind % len(MARKERS)]
        ax.plot(sea, rate, color=colour, marker=marker, markersize=4, linestyle=line, label=label)
        ax.fill_between(sea, low, high, color=colour, alpha=0.25, linewidth=0)
        if closest and (near := closest[label]).head_start != points[0].head_start:
            note = f"the same, head start {head_start_text(near.head_start)}"
            ax.scatter(near.sea_cards, near.win_rate, s=70, color=colour, marker="*", label=note, zorder=3)
    if target is not None:
        ax.axhline(target, color="black", linewidth=1, label=f"target, {100 * target:g}%")
    ax.set(xlabel="Sea cards (fewer is harder)", ylabel="Chance of winning", ylim=(-0.02, 1.02))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.grid(axis="y", alpha=0.3)
    for text in ax.legend(frameon=False, fontsize="small", handlelength=3).get_texts():
        text.set_parse_math(False)
    return ax


def game_lengths(
    setup: Setup, strategies: Sequence[str], won: Quote, lengths: NDArray[np.int64], ax: Axes | None
) -> Axes:
    """The share of games that end on each turn, won and lost."""
    detail = f"{won.text(' won', named=True)}\nPlayed by {', '.join(dict.fromkeys(strategies)):.70}"
    ax = _axes(ax, str(setup), detail, setup)
    turns = np.flatnonzero(lengths.sum(axis=0))
    below = np.zeros(len(turns))
    labels = {"lighthouses": "won", "boat": "lost to the boat", "unfinished": "unfinished"}
    for ending, counts, colour in zip(ENDINGS, lengths, PALETTE, strict=False):
        if counts.any():
            share = counts[turns] / won.count
            ax.bar(turns, share, bottom=below, color=colour, label=labels[ending])
            below += share
    ax.set(xlabel="Length of the game (turns)", ylabel="Share of games", ylim=(0, 1.1 * below.max()))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.legend(frameon=False)
    return ax


def seat_win_rates(setup: Setup, rows: Sequence[Mapping[str, Any]], ax: Axes | None) -> Axes:
    """Each seat's win rate, against an even share."""
    ax = _axes(ax, str(setup), f"{rows[0]['games']:,} games, with 95% intervals", setup)
    rate, low, high = np.array([(row["win_rate"], row["ci_low"], row["ci_high"]) for row in rows]).T
    ax.bar(range(len(rows)), rate, 0.6, yerr=np.abs([rate - low, high - rate]), capsize=4, color=PALETTE[4])
    ax.axhline(1 / setup.players, color="black", linestyle="--", linewidth=1, label="even share")
    labels = [f"seat {row['seat']}\n{row['strategy']:.18}" for row in rows]
    ax.set_xticks(range(len(rows)), labels, parse_math=False)
    ax.set(xlabel="Seat and strategy", ylabel="Games won", ylim=(0, 1.2 * max(high.max(), 1 / setup.players)))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.legend(frameon=False)
    return ax


def race(states: Sequence[State], detail: str, ax: Axes | None) -> Axes:
    """How much is built, and how far the boat has come, at the end of each turn."""
    setup = states[0].setup
    ax = _axes(ax, str(setup), detail, setup)
    after = {state.turns: state for state in states}
    teams = {"built": None} if setup.cooperative else {f"built by seat {s}": s for s in range(setup.players)}
    pieces = setup.pieces_per_lighthouse * setup.islands_in_play // len(teams)
    for colour, (label, seat) in zip(PALETTE, teams.items(), strict=False):
        built = [1 - state.pieces_to_go(seat) / pieces for state in after.values()]
        ax.step(list(after), built, where="post", color=colour, label=label)
    sailed = [state.boat / (setup.sea_cards + 1) for state in after.values()]
    ax.step(list(after), sailed, where="post", color="grey", linestyle="--", label="the boat")
    ax.set(xlabel="Turn", ylabel="Share of the way", ylim=(-0.02, 1.02))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.legend(frameon=False, fontsize="small", loc="upper left", bbox_to_anchor=(1, 1))
    return ax


def _axes(ax: Axes | None, title: str, detail: str, setup: Setup) -> Axes:
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.figure(figsize=(6.4, 4.0), layout="constrained").add_subplot()
        ax.spines[["top", "right"]].set_visible(False)
    assumed = f" (assumed {' and '.join(setup.assumed)})" if setup.assumed else ""
    ax.set_title(f"{title}{assumed}\n{detail}", fontsize="small", parse_math=False, wrap=True)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    return ax
