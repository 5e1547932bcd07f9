"""Collapse odds as maps: every piece on every other, and every aim over the top piece."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.patches import Polygon
from matplotlib.patheffects import withStroke

from splash_sim.geometry import polygons
from splash_sim.hands.origins import caption
from splash_sim.odds.results import AimOdds, PairOdds, Row, quote_of
from splash_sim.plots import style
from splash_sim.plots.captions import headline
from splash_sim.plots.odds import CHANCE
from splash_sim.plots.registry import figure

_MOST_NUMBERED = 16  # a wider matrix has no room for a number in each cell


@figure(PairOdds)
def plot_pair_odds(odds: PairOdds, ax: Axes | None = None) -> Axes:
    """The chance that each piece and pose falls when placed on each other one.

    Args:
        odds: What `pair_odds` gave.
        ax: The axes to draw on. A new figure by default.

    Example:
        >>> import splash_sim
        >>> ax = splash_sim.plots.plot_pair_odds(splash_sim.pair_odds(samples=200, engine_samples=0))
    """
    side = math.isqrt(len(odds.rows))
    chances = _square(odds.rows)
    names = [style.plain(row["upper"].replace(":", ": "), 28) for row in odds.rows[:side]]
    inches = max(3.0, side * (0.42 if side <= _MOST_NUMBERED else 0.16))
    ax = style.axes(ax, size=(inches + 3.6, inches + 2.3))
    top = max(float(np.nan_to_num(chances).max()), 1.0)
    _key(ax, ax.imshow(chances, cmap=style.SEQUENTIAL, vmin=0, vmax=top))
    if side <= _MOST_NUMBERED:
        for (row, column), chance in np.ndenumerate(chances):
            if math.isnan(chance):
                continue
            number = "0" if chance == 0 else "<0.1" if chance < 0.05 else f"{chance:.{int(chance < 9.95)}f}"
            ink = "white" if chance < 0.55 * top else "black"
            ax.text(column, row, number, ha="center", va="center", fontsize=8, color=ink)
    ax.set_xticks(range(side), names, rotation=45, ha="right", rotation_mode="anchor", fontsize="small")
    ax.set_yticks(range(side), names, fontsize="small")
    ax.set(xlabel="Piece placed", ylabel="Piece below")
    headline(ax, "One piece on another", f"{style.plain(caption(odds.hand))}\n{_precision(odds.rows)}")
    return ax


@figure(AimOdds)
def plot_aim_odds(odds: AimOdds, ax: Axes | None = None) -> Axes:
    """The chance of collapse at each aim, seen from above, with the region where the tower balances.

    Args:
        odds: What `aim_odds` gave.
        ax: The axes to draw on. A new figure by default.

    Example:
        >>> import splash_sim
        >>> cube = splash_sim.load_pieces().piece("large_cube")
        >>> tower = splash_sim.stacked(splash_sim.Tower(), splash_sim.Placement(cube))
        >>> odds = splash_sim.aim_odds(tower, "plate", points=3, samples=200, engine_samples=0)
        >>> ax = splash_sim.plots.plot_aim_odds(odds)
    """
    ax = style.axes(ax, size=(6.6, 6.0))
    chances = _square(odds.rows)
    xs = [row["x_mm"] for row in odds.rows[: len(chances)]]
    ys = [row["y_mm"] for row in odds.rows[:: len(chances)]]
    _key(ax, ax.pcolormesh(xs, ys, chances, cmap=style.SEQUENTIAL, vmin=0, vmax=100, rasterized=True))
    ax.set(xlim=ax.get_xlim(), ylim=ax.get_ylim(), aspect="equal", xlabel="Aim, x (mm)", ylabel="Aim, y (mm)")
    halo = [withStroke(linewidth=3.5, foreground="white")]
    if odds.tower.top is not None:
        outline = polygons.hull(odds.tower.top.corners[:, :2])
        ax.add_patch(Polygon(outline, fill=False, linestyle="--", path_effects=halo, label="top piece"))
    rings = [ring for ring in odds.outlines or (odds.region,) if len(ring) > 2]
    for ring in rings:
        label = "safe region" if ring is rings[0] else None
        safe = Polygon(ring, fill=False, linewidth=2, path_effects=halo, label=label)
        safe.set_edgecolor(style.VERMILION)
        ax.add_patch(safe)
    if not rings:
        ax.plot([], [], linestyle="none", label="no safe region")
    if (known := _known(odds.rows)) and (best := _safest(known))["p_collapse"] < 1:
        chance = quote_of(best)
        ax.plot(best["x_mm"], best["y_mm"], "*", ms=13, mfc="white", mec="black", label=f"safest: {chance}")
    ax.legend(loc="upper center", bbox_to_anchor=(0.5, -0.11), ncols=3, frameon=False, fontsize="small")
    title = f"Where to aim {style.plain(odds.piece, 30)}"
    headline(ax, title, f"{style.plain(caption(odds.hand))}\n{_precision(odds.rows)}")
    return ax


def _square(rows: Sequence[Row]) -> np.ndarray:
    return np.reshape(100 * np.array([row["p_collapse"] for row in rows], float), (math.isqrt(len(rows)), -1))


def _known(rows: Sequence[Row]) -> list[Row]:
    return [row for row in rows if row["p_collapse"] is not None]


def _safest(rows: Sequence[Row]) -> Row:
    """Of the aims that share the least chance, the one in their midst."""
    least = min(row["p_collapse"] for row in rows)
    tied = [row for row in rows if row["p_collapse"] == least]
    places = np.array([(row["x_mm"], row["y_mm"]) for row in tied])
    return tied[int(np.linalg.norm(places - places.mean(axis=0), axis=1).argmin())]


def _precision(rows: Sequence[Row]) -> str:
    if not (known := _known(rows)):
        return "blank: nothing was simulated"
    blank = "; blank: not simulated" if len(known) < len(rows) else ""
    reach = max(max(row["ci_high"] - row["p_collapse"], row["p_collapse"] - row["ci_low"]) for row in known)
    points = math.ceil(1000 * reach) / 10
    return f"{rows[0]['samples']:,} samples a cell; 95% intervals within ±{points:g} points{blank}"


def _key(ax: Axes, colours: ScalarMappable) -> None:
    # An inset keeps the key as tall as the map, whatever the shape of the figure.
    ax.figure.colorbar(colours, cax=ax.inset_axes((1.03, 0, 0.04, 1)), label=CHANCE)
