"""Lets values in the lower layers draw themselves without importing Matplotlib or the plots layer."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Looked up when something is drawn: the plots layer keeps the table of which figure each type gets.
_FIGURES = "splash_sim.plots.dispatch"


class Drawable:
    """A value with a default figure."""

    def plot(self, ax: "Axes | None" = None, **options: Any) -> "Axes":
        """Draw on `ax`, or on a new figure, and return the axes."""
        axes: Axes = import_module(_FIGURES).draw(self, ax=ax, **options)
        return axes

    def _repr_png_(self) -> bytes:
        image: bytes = import_module(_FIGURES).png(self)
        return image
