"""What the odds functions give back."""

from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any

from splash_sim.core.drawable import Drawable
from splash_sim.core.text_tables import text_table
from splash_sim.geometry.arrays import Floats
from splash_sim.hands.hand import Hand
from splash_sim.physics.model.tower import Tower

if TYPE_CHECKING:
    import pandas as pd

Row = dict[str, Any]


@dataclass(frozen=True, repr=False)
class Odds(Drawable):
    """A chance of collapse with its 95% interval.

    Of the `samples`, statics left `undecided` open, and the engine ran `simulated` of those.
    """

    p_collapse: float
    ci_low: float
    ci_high: float
    samples: int
    undecided: int
    simulated: int

    def to_dict(self) -> Row:
        return {field.name: getattr(self, field.name) for field in fields(Odds)}

    def to_frame(self) -> "pd.DataFrame":
        return _frame((self.to_dict(),))

    def __repr__(self) -> str:
        interval = f"95% interval {self.ci_low:.2%} to {self.ci_high:.2%}"
        return f"{type(self).__name__}({self.p_collapse:.2%}, {interval}, {self.samples:,} samples)"


@dataclass(frozen=True, repr=False)
class StackOdds(Odds):
    """The odds for a stack. A row a height: `height` (pieces), `piece`, `height_mm`, the odds so far."""

    hand: Hand
    rows: tuple[Row, ...]

    def to_frame(self) -> "pd.DataFrame":
        return _frame(self.rows)


@dataclass(frozen=True, eq=False, repr=False)
class OddsTable(Drawable):
    """Rows that each hold some labels, then the fields of `Odds`."""

    rows: tuple[Row, ...]

    def to_frame(self) -> "pd.DataFrame":
        return _frame(self.rows)

    def to_dict(self) -> Row:
        return {"rows": list(self.rows)}

    def __str__(self) -> str:
        return rows_text(self.rows)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({len(self.rows)} rows of {self.rows[0]['samples']:,} samples)"


@dataclass(frozen=True, eq=False, repr=False)
class HandOdds(OddsTable):
    """Labels: `hand`, `aim_sd_mm`."""

    stack: tuple[str, ...]


@dataclass(frozen=True, eq=False, repr=False)
class PairOdds(OddsTable):
    """Labels: `lower`, `upper`, each as "piece:pose"."""

    hand: Hand

    def to_matrix(self) -> "pd.DataFrame":
        """`p_collapse`, with a row for each lower piece and a column for each upper one."""
        return self.to_frame().pivot_table("p_collapse", "lower", "upper", sort=False)


@dataclass(frozen=True, eq=False, repr=False)
class AimOdds(OddsTable):
    """Labels: `x_mm`, `y_mm`, on a square grid, with x changing fastest."""

    hand: Hand
    tower: Tower
    piece: str
    region: Floats  # (k, 2): where the piece's centre keeps the balance


def rows_text(rows: tuple[Row, ...]) -> str:
    """Rows of labels and odds, as a table."""
    labels = list(rows[0])[: list(rows[0]).index("p_collapse")]
    cells = [
        [
            *(f"{row[label]:.4g}" if isinstance(row[label], float) else str(row[label]) for label in labels),
            f"{row['p_collapse']:.2%}",
            f"{row['ci_low']:.2%} to {row['ci_high']:.2%}",
            *(f"{row[count]:,}" for count in ("samples", "undecided", "simulated")),
        ]
        for row in rows
    ]
    headings = [*labels, "collapse", "95% interval", "samples", "undecided", "simulated"]
    return text_table([headings, *cells], right_from=0)


def _frame(rows: tuple[Row, ...]) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(list(rows))
