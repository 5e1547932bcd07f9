"""A tuning, before and after."""

from matplotlib.axes import Axes

from splash_sim.analysis.tuning.outcome import Tuning
from splash_sim.analysis.tuning.targets import unit_of
from splash_sim.plots import style
from splash_sim.plots.estimate_rows import draw_rows, rows_size, sample_note, side_legend
from splash_sim.plots.registry import figure


@figure(Tuning)
def plot_tuning(tuning: Tuning, ax: Axes | None = None) -> Axes:
    """How far the starting and the tuned design are from each target, on fresh seeds.

    Args:
        tuning: What `tune` gave.
        ax: The axes to draw on. A new figure by default.

    Example:
        >>> import splash_sim
        >>> ranges = {"rules.sea_cards": {"low": 3, "high": 8}}
        >>> search = {"trials": 3, "ranges": ranges, "targets": {"win_chance": 0.5}}
        >>> tuning = splash_sim.tune({"game": "lighthouse", "games": 50, "tune": search}, "tuned", workers=1)
        >>> ax = splash_sim.plots.plot_tuning(tuning)
    """
    frame = tuning.comparison[tuning.comparison["stage"] != "gain"]
    in_points = frame["target"].map(unit_of) == "points"
    scale = in_points.map({True: 100, False: 1})
    frame = frame.assign(
        row=frame["target"].str.replace("_", " ") + in_points.map({True: " (points)", False: " (per game)"}),
        series=frame["stage"],
        **{name: frame[name] * scale for name in ("estimate", "ci_low", "ci_high")},
    )
    ax = style.axes(ax, size=rows_size(frame))
    draw_rows(ax, frame)
    allowed = (frame["allowed"] * scale)[frame["stage"] == "after"]
    ax.barh(range(len(allowed)), allowed, color=style.LIGHT_GREY, zorder=0, label="counts as met")
    side_legend(ax)
    ax.set_xlim(left=0)
    ax.set_xlabel(f"Distance from the target\n{sample_note(frame)}")
    ax.set_title("Before and after tuning, on fresh seeds", loc="left", fontsize="medium", fontweight="bold")
    return ax
