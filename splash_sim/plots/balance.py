"""Figures of a study's balance: win rates, piece values and risks, and any other table of estimates."""

import textwrap
from itertools import chain
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from splash_sim.analysis.statistics.balance import Balance, balance
from splash_sim.analysis.statistics.catalogue import Estimates
from splash_sim.analysis.statistics.tables import ENDS
from splash_sim.core.errors import InputError, match_name
from splash_sim.core.files import PathLike
from splash_sim.core.wording import Quote, Unit, listed
from splash_sim.plots import style
from splash_sim.plots.estimate_rows import draw_rows, error_bars, rows_size, sample_note, side_legend
from splash_sim.plots.registry import figure
from splash_sim.study.store.results import Results

Source = Results | Balance | PathLike

_SUFFIX = {"share": " (%)", "points": " (percentage points)", "number": ""}


@figure(Results, Balance)
def plot_win_rates(
    results: Source, ax: Axes | None = None, *, by: str | None = None, cell: int | None = None
) -> Axes:
    """Draw win rates, or the win chance of a co-operative game, with 95% intervals.

    Args:
        results: A study's results, their `Balance`, or their folder.
        ax: The axes to draw on. A new figure by default.
        by: "strategy", "hand" or "seat". By the first of these that differs between players.
        cell: The one cell to show. All by default.

    Raises:
        InputError: If the results cannot be read, or `by` or `cell` is unknown.

    Example:
        >>> import splash_sim
        >>> results = splash_sim.sweep({"game": "lighthouse", "games": 20}, workers=1)
        >>> ax = splash_sim.plots.plot_win_rates(results)
    """
    tables = balance(results)
    if all(played.cooperative for played in tables.cells):
        return plot_estimates(tables.course, ax, cell=cell, measure="win chance")
    if by is None:
        rivals = any(len(played.strategies) > 1 for played in tables.cells)
        by = "strategy" if rivals else "hand" if len(tables.hands) else "seat"
    names = {"strategy": "strategies", "hand": "hands", "seat": "seats"}
    return plot_estimates(getattr(tables, names[match_name("grouping", by, names)]), ax, cell=cell)


@figure()
def plot_piece_values(results: Source, ax: Axes | None = None, *, cell: int | None = None) -> Axes:
    """What being dealt one more of each shape does to the chance of winning, in one cell.

    Args:
        results: A study's results, their `Balance`, or their folder.
        ax: The axes to draw on. A new figure by default.
        cell: The cell to show. The first by default.

    Raises:
        InputError: If there is no such cell, or the study lacks two shapes, a random draft or 20 games.

    Example:
        >>> import splash_sim
        >>> rules = {"draft": "random", "drops_to_end": 1}
        >>> study = {"games": 20, "strategies": ["random"], "rules": rules}
        >>> ax = splash_sim.plots.plot_piece_values(splash_sim.sweep(study, workers=1))
    """
    values = balance(results).piece_values
    if not len(values):
        raise InputError('piece values need two shapes, draft = "random" under [rules], and 20 games or more')
    return plot_estimates(values, ax, cell=cell)


@figure()
def plot_piece_risks(
    results: Source, ax: Axes | None = None, *, cell: int | None = None, by_pose: bool = False
) -> Axes:
    """How often placing each shape, and building on it, fells the tower, in one cell.

    Args:
        results: A study's results, their `Balance`, or their folder.
        ax: The axes to draw on. A new figure by default.
        cell: The cell to show. The first by default.
        by_pose: Give each resting pose a row of its own.

    Raises:
        InputError: If the results cannot be read, or have no such cell.

    Example:
        >>> import splash_sim
        >>> rules = {"draft": "random", "max_turns": 2}
        >>> results = splash_sim.sweep({"games": 20, "hand": "perfect", "rules": rules}, workers=1)
        >>> ax = splash_sim.plots.plot_piece_risks(results)
    """
    tables = balance(results)
    return plot_estimates(tables.pose_risks if by_pose else tables.piece_risks, ax, cell=cell)


@figure(Estimates)
def plot_estimates(
    estimates: Estimates, ax: Axes | None = None, *, cell: int | None = None, measure: str | None = None
) -> Axes:
    """Draw any table of a `Balance`, with 95% intervals.

    Args:
        estimates: The table.
        ax: The axes to draw on. A new figure by default.
        cell: The cell to show. By default all if the table compares cells, and otherwise the first.
        measure: Which of the table's measures to show. The first by default.

    Raises:
        InputError: If there is no such cell or measure.

    Example:
        >>> import splash_sim
        >>> results = splash_sim.sweep({"game": "lighthouse", "games": 20}, workers=1)
        >>> ax = splash_sim.plots.plot_estimates(splash_sim.balance(results).course)
    """
    topic = estimates.topic
    frame = _select(estimates, cell, measure)
    if frame.empty:
        ax = style.axes(ax, size=(6.4, 1.2))
        ax.text(0.5, 0.5, "Nothing to show for this study", ha="center", va="center", color=style.GREY)
        ax.set_title(topic.title, loc="left")
        ax.set_axis_off()
        return ax
    first: Any = next(frame.itertuples())
    unit, several = estimates.unit_of(first), frame["cell"].nunique() > 1
    title = topic.title if topic.panel is None else f"{topic.title}: {style.plain(first.measure, 45)}"
    quantity = topic.quantity
    if estimates.name == "course":
        title, quantity = first.measure.capitalize(), "Share of games" if first.is_share else "Mean per game"
    if len(estimates.cells) > 1 and not several:
        title += "\n" + style.plain(estimates.label(first.cell), 55)
    quantity += _SUFFIX[unit]
    if unit != "number":
        frame = frame.assign(
            **{name: 100 * frame[name] for name in ("estimate", *chain(*ENDS)) if name in frame}
        )
    if estimates.name == "robustness":
        ax, title = _robustness(frame, ax, quantity), topic.title
    elif estimates.name == "head_to_head":
        ax = _matrix(frame, ax, quantity)
    elif several and (path := line_axis(estimates, frame)):
        ax = _lines(estimates, frame, ax, path, quantity)
    else:
        ax = _rows(estimates, frame, ax, unit, quantity)
    ax.set_title(title, loc="left", fontsize="medium", fontweight="bold")
    return ax


def _select(estimates: Estimates, cell: int | None, measure: str | None) -> pd.DataFrame:
    frame, topic = estimates.frame, estimates.topic
    if cell is not None and cell not in set(estimates.cells["cell"]):
        numbers = listed([str(number) for number in estimates.cells["cell"]])
        raise InputError(f"cell: there is no cell {cell} (the cells are {numbers})")
    if frame.empty:
        return frame
    if cell is not None or not topic.across_cells:
        frame = frame[frame["cell"] == (frame["cell"].iloc[0] if cell is None else cell)]
    if topic.panel is not None and len(frame):
        measures = list(dict.fromkeys(frame[topic.panel]))
        chosen = measures[0] if measure is None else match_name("measure", measure, measures)
        frame = frame[frame[topic.panel] == chosen]
    return frame


def _names(estimates: Estimates, frame: pd.DataFrame) -> list[str]:
    """What each row is about, apart from its cell, series and panel."""
    topic = estimates.topic
    keys = [key for key in topic.keys if key not in (topic.series, topic.panel)]
    joint = ", " if "pose" in keys else " " if "change" in keys else " against "
    return [
        joint.join(f"seat {row[key]}" if key == "seat" else str(row[key]) for key in keys)
        for row in frame.to_dict("records")
    ]


def _rows(estimates: Estimates, frame: pd.DataFrame, ax: Axes | None, unit: Unit, quantity: str) -> Axes:
    topic, names = estimates.topic, _names(estimates, frame)
    if frame["cell"].nunique() > 1 or not any(names):
        frame = frame.assign(row=[estimates.label(cell) for cell in frame["cell"]], series=names)
    else:
        frame = frame.assign(row=names, series=frame[topic.series] if topic.series else "")
        if "shape" in topic.keys and "other" not in topic.keys and estimates.name != "draft_order":
            leading = frame["series"] != frame["series"].iloc[0]
            frame = frame.iloc[np.lexsort((-frame["estimate"], leading))]
    ax = style.axes(ax, size=rows_size(frame))
    even = _even_share(estimates, frame) if estimates.name in ("strategies", "hands", "seats") else None
    if even is not None:
        ax.axvline(even, color=style.GREY, linestyle="--", linewidth=1, label="even share")
    if unit == "points" or estimates.name in ("differences", "sensitivity"):
        ax.axvline(0, color=style.GREY, linewidth=1)
    draw_rows(ax, frame)
    if unit == "share":
        ax.set_xlim(0, min(100, 1.1 * max(frame.filter(["ci_high", "draw_high"]).max().max(), even or 0)))
    ax.set_xlabel(
        f"{quantity}\n{sample_note(frame, 'draws' if estimates.name == 'sensitivity' else 'games')}"
    )
    return ax


def _robustness(frame: pd.DataFrame, ax: Axes | None, quantity: str) -> Axes:
    drivers = [f"moved by {driver}" if driver else "no clear driver" for driver in frame["driver"]]
    frame = frame.assign(row=frame["finding"], series=drivers)
    ax = style.axes(ax, size=rows_size(frame))
    draw_rows(ax, frame, side_by_side=False)
    ax.set_xlim(0, 100)
    ax.set_xlabel(f"{quantity}\n{sample_note(frame, 'draws')}")
    return ax


def _even_share(estimates: Estimates, frame: pd.DataFrame) -> float | None:
    """The win rate of a seat, in percent, if all were equal. None if the cells differ in it."""
    shown = estimates.cells.loc[estimates.cells["cell"].isin(frame["cell"]), "settings"]
    sides = {cell["players"] / (2 if cell.get("rules", {}).get("teams") else 1) for cell in shown}
    return float(100 / sides.pop()) if len(sides) == 1 else None


def line_axis(estimates: Estimates, frame: pd.DataFrame) -> str | None:
    """The swept path to draw lines along: the longest that is numeric, if that leaves few lines."""
    cells = estimates.cells[estimates.cells["cell"].isin(frame["cell"])]
    lengths = {
        path: cells[path].nunique()
        for path in estimates.swept
        if cells[path].notna().all()
        and all(isinstance(value, Real) and not isinstance(value, bool) for value in cells[path])
    }
    path = max(lengths, key=lengths.__getitem__, default=None)
    if path is None or lengths[path] < 4:
        return None
    lines = len(set(_names(estimates, frame))) * len(cells) / lengths[path]
    return path if lines <= len(style.PALETTE) else None


def _lines(estimates: Estimates, frame: pd.DataFrame, ax: Axes | None, path: str, quantity: str) -> Axes:
    ax = style.axes(ax, size=(7.2, 4.0))
    values = estimates.cells.set_index("cell").loc[frame["cell"], list(estimates.swept)].to_dict("records")
    series = [
        ", ".join(filter(None, [name, *(f"{key} = {value}" for key, value in swept.items() if key != path)]))
        for name, swept in zip(_names(estimates, frame), values, strict=True)
    ]
    frame = frame.assign(x=[swept[path] for swept in values], series=series)
    for index, (name, line) in enumerate(frame.groupby("series", sort=False)):
        line = line.sort_values("x")
        look: dict[str, Any] = {"color": style.colour(index), "marker": style.marker(index), "markersize": 4}
        label = "\n".join(style.plain(part) for part in textwrap.wrap(str(name), 26, max_lines=3))
        ax.errorbar(line["x"], line["estimate"], error_bars(line), capsize=2, label=label, **look)
    ax.xaxis.set_major_locator(MaxNLocator(integer=bool((frame["x"] % 1 == 0).all())))
    ax.set(xlabel=f"{style.plain(path, 60)}\n{sample_note(frame)}", ylabel=quantity)
    ax.grid(axis="y", color=style.LIGHT_GREY)
    side_legend(ax)
    return ax


def _matrix(frame: pd.DataFrame, ax: Axes | None, quantity: str) -> Axes:
    names = sorted(set(frame["strategy"]))
    ax = style.axes(ax, size=(max(5.6, 3 + 0.85 * len(names)), 1.8 + 0.6 * max(len(names), 3)))
    shares = frame.pivot(index="strategy", columns="opponent", values="estimate").loc[names, names]
    image = ax.imshow(shares.to_numpy(dtype=float), cmap=style.DIVERGING, vmin=0, vmax=100, aspect="auto")
    for row in frame.to_dict("records"):
        share = Quote(row["estimate"] / 100, row["ci_low"] / 100, row["ci_high"] / 100)
        ax.text(
            names.index(row["opponent"]),
            names.index(row["strategy"]),
            f"{share.value}\n{share.interval.replace('%', '')}",
            ha="center",
            va="center",
            fontsize="small",
            color="white" if abs(row["estimate"] - 50) > 28 else "black",
        )
    labels = [style.plain(name, 20) for name in names]
    slant: dict[str, Any] = {"rotation": 25, "ha": "right"} if max(map(len, labels)) > 9 else {}
    ax.set_xticks(range(len(names)), labels, **slant)
    ax.set_yticks(range(len(names)), labels)
    ax.set(xlabel=f"Opponent\n{sample_note(frame)}", ylabel="Strategy")
    ax.figure.colorbar(image, ax=ax, label=quantity)
    return ax
