"""What every result shares: a summary for terminals and notebooks, a table and a figure."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from html import escape
from typing import TYPE_CHECKING, Any

from lighthouse.rules import Setup
from splash_sim.core.text_tables import html_table, text_table

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

EXACT = "Exact, under best play"


@dataclass(frozen=True)
class Point:
    """A win rate with its 95% interval. An exact one has no games, and an interval of no width."""

    players: int
    strategy: str
    sea_cards: int
    win_rate: float
    ci_low: float
    ci_high: float
    games: int | None
    head_start: int | tuple[int, ...] = 0


class Result(ABC):
    setup: Setup

    @abstractmethod
    def rows(self) -> list[dict[str, Any]]:
        """The rows of `to_frame`, as plain data."""

    @abstractmethod
    def summary(self) -> tuple[str, list[tuple[str, ...]]]:
        """A headline, and a table of text whose first row holds its headings."""

    @abstractmethod
    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw on `ax`, or on a new figure, and return the axes."""

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self.rows())

    def _context(self) -> dict[str, Any]:
        return {"setup": self.setup.to_dict(), "assumptions": list(self.setup.assumptions)}

    def __repr__(self) -> str:
        headline, table = self.summary()
        return "\n\n".join(filter(None, [headline, text_table(table), "\n".join(self.setup.assumptions)]))

    def _repr_html_(self) -> str:
        headline, table = self.summary()
        heading = escape(headline).replace("\n", "<br>")
        assumed = escape(" ".join(self.setup.assumptions))
        return f"<p>{heading}</p>{html_table(table)}<p><small>{assumed}</small></p>"
