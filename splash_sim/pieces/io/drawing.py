"""What a reader finds in a drawing, whatever its format, and the pieces of wood that come of it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from splash_sim.core.checks import number
from splash_sim.core.errors import InputError, NeedsKey
from splash_sim.geometry.arrays import Floats
from splash_sim.pieces.tolerances import MAX_DRAWN_ITEMS, MAX_DRAWN_POINTS, MAX_KERF_MM, SAME_COLOUR_LEVELS

if TYPE_CHECKING:
    import shapely

WHITE, BLACK = "#ffffff", "#000000"
KERF_KEY = "splash-sim-kerf-mm"  # under which a cutting sheet states the kerf that its lines allow for


@dataclass(eq=False)
class Figure:
    """One element of a drawing. A closed line ends on its first point. Colours are "#rrggbb"."""

    label: str
    lines: list[Floats]
    fill: str | None = None
    stroke: str | None = None
    names: tuple[str, ...] = ()  # of its layers, its groups and itself, the outermost first
    even_odd: bool = True
    opacity: float = 1.0  # of its fill
    width: float = 0.0  # of its stroke
    round_ends: bool = False
    engraved: bool = False  # where its format makes that plain
    text: str = ""  # live text, which has no lines


@dataclass
class Drawing:
    """Figures in the drawing's own coordinates, in the order in which they are painted."""

    figures: list[Figure]
    mm_per_unit: float | None  # None if it states no unit
    y_down: bool = False
    assumed: tuple[float, str] = (1.0, "mm")  # the mm in a unit if none is stated, and that unit's name
    page: Floats | None = None  # its least corner and its greatest
    kerf_mm: float = 0.0  # its lines lie half of this clear of the wood
    notes: list[str] = field(default_factory=list)
    scale_notes: list[str] = field(default_factory=list)  # of no concern once a width or height is given


class Body(NamedTuple):
    """One piece of wood, in the drawing's coordinates."""

    polygon: "shapely.Polygon"
    marks: list[Floats]
    paint: str
    names: tuple[str, ...]  # those of its main figure that someone chose
    notes: list[str]

    @property
    def rings(self) -> list[Floats]:
        """The outline, and then the holes, which run against it. Each ends on its first point."""
        polygon: Any = self.polygon.normalize()
        return [np.array(ring.coords) for ring in (polygon.exterior, *polygon.interiors)]


class Ambiguous(NeedsKey):
    """A drawing that could mean more than one piece.

    Attributes:
        candidates: What `body` may pick, in its order.
        y_down: Whether their y runs down the page.
        is_set: Whether they look like a set of figures, and not like parts or readings of one picture.
    """

    candidates: Sequence[Body] = ()
    y_down = False
    is_set = False


def channels(colour: str) -> Floats:
    return np.array(list(bytes.fromhex(colour[1:])), dtype=float)


def alike(colour: str | None, other: str) -> bool:
    """Whether nobody would tell the two apart."""
    return colour is not None and bool(np.abs(channels(colour) - channels(other)).max() <= SAME_COLOUR_LEVELS)


def spans_page(figure: Figure, page: Floats | None) -> bool:
    """Whether it is one line that reaches every edge of the page."""
    if page is None or len(figure.lines) != 1:
        return False
    (line,), slack = figure.lines, 0.02 * (page[1] - page[0])
    return bool((line.min(axis=0) <= page[0] + slack).all() and (line.max(axis=0) >= page[1] - slack).all())


def stated_kerf_mm(text: str | float) -> float:
    with suppress(ValueError):
        text = float(text or 0)
    return number(KERF_KEY, text, 0, MAX_KERF_MM)


def check_points(count: int) -> None:
    if count > MAX_DRAWN_POINTS:
        raise InputError(f"it has more than the limit of {MAX_DRAWN_POINTS:,} points; simplify its paths")


def check_items(count: int) -> None:
    if count > MAX_DRAWN_ITEMS:
        raise InputError(f"it has more than the limit of {MAX_DRAWN_ITEMS:,} elements, counting copies")


def check_coordinates(points: Floats) -> None:
    if not (np.abs(points) < 1e12).all():
        raise InputError("a coordinate is not a number, or is far too large")
