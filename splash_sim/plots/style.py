"""What every figure shares: colours, new axes, safe text and rendering. Nothing here changes global style."""

import io
import unicodedata
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import accumulate

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from splash_sim.core.palette import MARKERS as MARKERS
from splash_sim.core.palette import PALETTE as PALETTE
from splash_sim.plots import fonts

BLUE, ORANGE, GREEN, PINK, SKY, VERMILION, YELLOW, BLACK = PALETTE
GREY = "#666666"
LIGHT_GREY = "#DDDDDD"
SEQUENTIAL = "cividis"
DIVERGING = "PuOr"
SIZE_INCHES = (6.4, 4.0)

_offscreen: ContextVar[bool] = ContextVar("offscreen", default=False)


def colour(index: int) -> str:
    """The colour of the `index`th series."""
    return PALETTE[index % len(PALETTE)]


def marker(index: int) -> str:
    """The marker of the `index`th series, so that colour is never the only cue."""
    return MARKERS[index % len(MARKERS)]


@contextmanager
def offscreen() -> Iterator[None]:
    """Within this, new figures are unknown to pyplot: no window opens, and nothing needs closing."""
    token = _offscreen.set(True)
    try:
        yield
    finally:
        _offscreen.reset(token)


def new_figure(size: tuple[float, float] = SIZE_INCHES) -> Figure:
    """An empty figure: pyplot's, so that `plt.show()` and notebooks show it, unless `offscreen`."""
    if _offscreen.get():
        return Figure(figsize=size, layout="constrained")
    from matplotlib import pyplot

    return pyplot.figure(figsize=size, layout="constrained")


def axes(
    ax: Axes | None = None, *, size: tuple[float, float] = SIZE_INCHES, projection: str | None = None
) -> Axes:
    """`ax` as it is, or the axes of a new figure of `size` inches."""
    if ax is not None:
        return ax
    made = new_figure(size).add_subplot(projection=projection)
    if projection is None:
        made.spines[["top", "right"]].set_visible(False)
    return made


def figure_of(ax: Axes) -> Figure:
    """The whole figure that `ax` is part of."""
    whole: Figure = ax.figure.figure
    return whole


def text_is_left_to_the_viewer() -> bool:
    """Whether the figure is bound for an SVG file that holds text, which a browser draws in its own fonts."""
    return _offscreen.get() and matplotlib.rcParams["svg.fonttype"] == "none"


def plain(text: object, limit: int = 40) -> str:
    """A user's text as a label that Matplotlib draws literally, on one line of at most `limit` characters."""
    letters = [" " if unicodedata.category(letter) == "Cc" else letter for letter in str(text)]
    if not text_is_left_to_the_viewer():
        letters = [fonts.drawable(letter) for letter in letters]
    if sum(map(len, letters)) > limit:
        # The middle goes, since long names often differ only at their ends.
        tail = _leading(letters[::-1], (limit - 1) // 2)[::-1]
        letters = [*_leading(letters, limit - 1 - sum(map(len, tail))), "…", *tail]
    line = "".join(letters)
    # A legend drops a label that starts with an underscore.
    return (" " if line.startswith("_") else "") + line.replace("$", r"\$")


def _leading(letters: list[str], room: int) -> list[str]:
    """As many as fit in `room` characters. A letter's stand-in is never cut."""
    return letters[: sum(length <= room for length in accumulate(map(len, letters)))]


def render(figure: Figure, file_format: str = "png", *, dpi: int = 120) -> bytes:
    """`figure` as a png, svg or pdf file. Equal figures give equal bytes."""
    undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(file_format)
    buffer = io.BytesIO()
    with matplotlib.rc_context({"svg.hashsalt": "splash-sim"}), warnings.catch_warnings():
        if file_format == "svg" and text_is_left_to_the_viewer():
            warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(buffer, format=file_format, dpi=dpi, metadata=undated)
    return buffer.getvalue()
