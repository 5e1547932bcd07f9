"""Lighthouse Ambush's results draw themselves; this gives them the project's axes."""

from matplotlib.axes import Axes

from lighthouse import Difficulty, GameRecord, Handicap, Simulation, Solution
from splash_sim.plots.registry import figure
from splash_sim.plots.style import axes


@figure(Difficulty, GameRecord, Handicap, Simulation, Solution)
def plot_result(
    value: Difficulty | GameRecord | Handicap | Simulation | Solution, ax: Axes | None = None
) -> Axes:
    """The default figure of a result: the difficulty curves for a `Difficulty` or a `Solution`."""
    return value.plot(axes(ax))
