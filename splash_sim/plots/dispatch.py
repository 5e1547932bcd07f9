"""Which figure each kind of value gets, and that figure as an image or a file."""

from collections.abc import Callable, Iterable
from importlib import import_module
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.text import Text

from splash_sim.core.errors import InputError
from splash_sim.core.files import PathLike
from splash_sim.core.writing import check_not_input, write_picture
from splash_sim.plots import style
from splash_sim.plots.lettering import tell_of_stand_ins
from splash_sim.plots.registry import DEFAULT_FIGURES

FILE_FORMATS = ("png", "svg", "pdf")
_NOTEBOOK_DPI = 100
_FILE_DPI = 150

# This package's modules of figures, lowest layer first, so that drawing a value imports little above it.
_MODULES = (
    "pieces",
    "sheets",
    "tower",
    "motion",
    "odds",
    "odds_maps",
    "game",
    "lighthouse",
    "calibration",
    "balance",
    "tuning",
)


def figure_for(kind: type) -> Callable[..., Axes]:
    """The function that draws values of a class, or of its nearest base that has one."""
    for module in _MODULES:
        if kind in DEFAULT_FIGURES:
            break
        import_module(f"{__package__}.{module}")
    for base in kind.__mro__:
        if base in DEFAULT_FIGURES:
            return DEFAULT_FIGURES[base]
    raise TypeError(f"there is no figure for a {kind.__name__}")


def draw(value: object, ax: Axes | None = None, **options: Any) -> Axes:
    """Draw the default figure of a value, as its `.plot()` does, and return the axes.

    Args:
        value: A result, tower, piece set, game or state.
        ax: The axes to draw on. A new figure by default.
        **options: Those of the function that draws this kind of value.

    Raises:
        TypeError: If this kind of value has no figure.

    Example:
        >>> from splash_sim import Tower, plots
        >>> plots.draw(Tower(), view="side").get_ylabel()
        'Height (mm)'
    """
    return figure_for(type(value))(value, ax=ax, **options)


def png(value: object) -> bytes:
    """The default figure as a notebook shows it. No figure stays open."""
    return _rendered(value, "png", _NOTEBOOK_DPI, {})[0]


def save(
    value: object, path: PathLike, *, overwrite: bool = False, inputs: Iterable[PathLike] = (), **options: Any
) -> Path:
    """Write the default figure of a value. No window opens, and no figure stays open.

    Args:
        value: Anything that `draw` takes.
        path: The file, ending in .png, .svg or .pdf. An unedited picture by splash-sim is replaced.
        overwrite: Replace any other file too.
        inputs: Files that must not be replaced even then.
        **options: Those of the function that draws this kind of value.

    Raises:
        InputError: If the file has another ending, holds a user's work, or cannot be made.
        RunError: If the disk is full. The old file is kept.

    Example:
        >>> from splash_sim import Tower, plots
        >>> plots.save(Tower(), "table.svg").name
        'table.svg'
    """
    path = Path(path)
    file_format = path.suffix[1:].lower()
    if file_format not in FILE_FORMATS:
        raise InputError(f"{path}: a figure's file name should end in .png, .svg or .pdf")
    check_not_input(path, inputs)
    picture, texts = _rendered(value, file_format, _FILE_DPI, options)
    write_picture(path, picture, overwrite=overwrite)
    tell_of_stand_ins(path, texts)
    return path


def _rendered(value: object, file_format: str, dpi: int, options: dict[str, Any]) -> tuple[bytes, list[str]]:
    """The picture, and the text in it."""
    # Only an SVG file can leave its letters to the viewer.
    with style.offscreen(), matplotlib.rc_context({} if file_format == "svg" else {"svg.fonttype": "path"}):
        figure = style.figure_of(draw(value, **options))
        return style.render(figure, file_format, dpi=dpi), [text.get_text() for text in figure.findobj(Text)]
