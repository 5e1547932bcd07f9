"""What the odds functions give back."""

import math
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any

from splash_sim.core.drawable import Drawable
from splash_sim.core.text_tables import text_table
from splash_sim.geometry.arrays import Floats
from splash_sim.hands.hand import Hand
from splash_sim.physics.model.tower import Tower

if TYPE_CHECKING:
    import pandas as pd

Row = dict[str, Any]

_COUNTS = ("samples", "undecided", "engine_runs", "effective_samples")


@dataclass(frozen=True, repr=False)
class Odds(Drawable):
    """A chance of collapse with its 95% interval.

    Attributes:
        p_collapse: NaN, and None in `to_dict`, if most samples are undecided and none was simulated.
        ci_low, ci_high: The interval.
        samples: How many were screened by statics.
        undecided: How many of those it left open.
        simulated: How many of the open ones the engine ran.
        engine_runs: The samples that went to the engine, for this chance and for the heights beside it.
        effective_samples: How many plain samples, each judged in full, would give as narrow an interval.
    """

    p_collapse: float
    ci_low: float
    ci_high: float
    samples: int
    undecided: int
    simulated: int
    engine_runs: int = field(default=0, kw_only=True)
    effective_samples: int = field(default=0, kw_only=True)

    def to_dict(self) -> Row:
        row = {one.name: getattr(self, one.name) for one in fields(Odds)}
        return row | {"p_collapse": None} if math.isnan(self.p_collapse) else row

    def to_frame(self) -> "pd.DataFrame":
        return _frame((self.to_dict(),))

    def __repr__(self) -> str:
        chance, interval = percentages(self.to_dict())
        worth = (
            f"{self.samples:,} samples and {self.engine_runs:,} engine runs, worth {self.effective_samples:,}"
        )
        return f"{type(self).__name__}({chance or 'no estimate'}, 95% interval {interval}, {worth})"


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
    hands: tuple[Hand, ...] = ()


@dataclass(frozen=True, eq=False, repr=False)
class PairOdds(OddsTable):
    """Labels: `lower`, `upper`, each as "piece:pose"; and the `room_mm` of their best fit."""

    hand: Hand

    def to_matrix(self) -> "pd.DataFrame":
        """`p_collapse`, with a row for each lower piece and a column for each upper one."""
        return self.to_frame().pivot_table("p_collapse", "lower", "upper", sort=False, dropna=False)


@dataclass(frozen=True, eq=False, repr=False)
class AimOdds(OddsTable):
    """Labels: `x_mm`, `y_mm`, on a square grid, with x changing fastest."""

    hand: Hand
    tower: Tower
    piece: str
    region: Floats  # (k, 2): where the piece's centre keeps the balance on the top piece
    outlines: tuple[
        Floats, ...
    ] = ()  # where it may go anywhere: the edges of every safe region, and of its holes


def percentages(row: Row) -> tuple[str, str]:
    """A chance, or "" if it is blank, and its interval: with the decimals that tell the two ends apart."""
    chance, low, high = row["p_collapse"], row["ci_low"], row["ci_high"]
    finest = min(size for size in (high - low, chance, chance and 1 - chance, 1.0) if size)
    decimals = min(max(-1 - math.floor(math.log10(finest)), 2), 10)
    return "" if chance is None else f"{chance:.{decimals}%}", f"{low:.{decimals}%} to {high:.{decimals}%}"


def rows_text(rows: tuple[Row, ...]) -> str:
    """Rows of labels and odds, as a table."""
    labels = list(rows[0])[: list(rows[0]).index("p_collapse")]
    cells = [
        [
            *(f"{row[label]:.4g}" if isinstance(row[label], float) else str(row[label]) for label in labels),
            *percentages(row),
            *(f"{row[count]:,}" for count in _COUNTS),
        ]
        for row in rows
    ]
    headings = [*labels, "collapse", "95% interval", *(count.replace("_", " ") for count in _COUNTS)]
    return text_table([headings, *cells], right_from=0)


def _frame(rows: tuple[Row, ...]) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(list(rows)).astype({"p_collapse": float})
