"""The mark on every function that draws a figure, and the classes whose default figure each one is."""

from collections.abc import Callable
from functools import wraps
from typing import ParamSpec

from matplotlib.axes import Axes

from splash_sim.plots import style
from splash_sim.plots.lettering import fit_fonts

Arguments = ParamSpec("Arguments")

DEFAULT_FIGURES: dict[type, Callable[..., Axes]] = {}


def figure(*default_for: type) -> Callable[[Callable[Arguments, Axes]], Callable[Arguments, Axes]]:
    """Mark a function of a value and `ax`. Its text gets fonts, and `.plot()` of these classes calls it."""

    def mark(function: Callable[Arguments, Axes]) -> Callable[Arguments, Axes]:
        @wraps(function)
        def lettered(*arguments: Arguments.args, **options: Arguments.kwargs) -> Axes:
            ax = function(*arguments, **options)
            given = any(value is ax for value in (*arguments, *options.values()))
            fit_fonts(ax if given else style.figure_of(ax), ax)
            return ax

        DEFAULT_FIGURES.update(dict.fromkeys(default_for, lettered))
        return lettered

    return mark
