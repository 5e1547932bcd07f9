"""What the odds functions give back."""

import math
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any

from splash_sim.core.drawable import Drawable
from splash_sim.core.text_tables import text_table
from splash_sim.core.wording import Quote, counted
from splash_sim.geometry.arrays import Floats
from splash_sim.hands.hand import Hand
from splash_sim.odds.errors import Errors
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
        samples: How many were screened, with no engine.
        undecided: How many of those it left open.
        simulated: How many of the open ones the engine ran. On a map, these three counts are an aim's share
            of a pool.
        engine_runs: The samples that went to the engine, for this chance and the heights or aims beside it.
        effective_samples: How many plain samples, each judged in full, would give as narrow an interval.
        errors: What `odds_difference` needs to pair it with another.
    """

    p_collapse: float
    ci_low: float
    ci_high: float
    samples: int
    undecided: int
    simulated: int
    engine_runs: int = field(default=0, kw_only=True)
    effective_samples: int = field(default=0, kw_only=True)
    errors: Errors | None = field(default=None, kw_only=True, compare=False)

    def numbers(self) -> Row:
        return {one.name: getattr(self, one.name) for one in fields(Odds) if one.compare}

    def to_dict(self) -> Row:
        return self.numbers() | ({"p_collapse": None} if math.isnan(self.p_collapse) else {})

    @property
    def quote(self) -> Quote:
        return quote_of(self.to_dict(), self.samples)

    def to_frame(self) -> "pd.DataFrame":
        return _frame((self.to_dict(),))

    def __repr__(self) -> str:
        worth = f"{counted(self.engine_runs, 'engine run')}, worth {self.effective_samples:,}"
        return f"{type(self).__name__}({self.quote.text(named=True)}, {worth})"


@dataclass(frozen=True, repr=False)
class OddsDifference(Drawable):
    """How much likelier `second` is to collapse than `first`, with its paired 95% interval."""

    difference: float
    ci_low: float
    ci_high: float
    first: Odds
    second: Odds

    @property
    def samples(self) -> int:
        """Those that both had."""
        return min(self.first.samples, self.second.samples)

    @property
    def quote(self) -> Quote:
        return Quote(self.difference, self.ci_low, self.ci_high, self.samples, "paired sample", "points")

    def to_dict(self) -> Row:
        return {name: getattr(self, name) for name in ("difference", "ci_low", "ci_high", "samples")}

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame([self.to_dict()])

    def __repr__(self) -> str:
        return f"OddsDifference({self.quote.text(named=True)})"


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
    """Labels: `hand`, `aim_sd_mm`. `differences` has each later hand less the first, or None if blank."""

    stack: tuple[str, ...]
    hands: tuple[Hand, ...] = ()
    differences: tuple[OddsDifference | None, ...] = ()

    def to_dict(self) -> Row:
        later = zip(self.rows[1:], self.differences, strict=False)
        return {
            "rows": list(self.rows),
            "differences": [{"hand": row["hand"], **one.to_dict()} for row, one in later if one],
        }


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


def quote_of(row: Row, count: int = 0) -> Quote:
    """The chance in a row, for printing. It is "unknown" if it is blank."""
    chance = math.nan if row["p_collapse"] is None else row["p_collapse"]
    return Quote(chance, row["ci_low"], row["ci_high"], count, "sample")


def rows_text(rows: tuple[Row, ...]) -> str:
    """Rows of labels and odds, as a table."""
    labels = list(rows[0])[: list(rows[0]).index("p_collapse")]
    cells = [
        [
            *(f"{row[label]:.4g}" if isinstance(row[label], float) else str(row[label]) for label in labels),
            "" if row["p_collapse"] is None else quote_of(row).value,
            quote_of(row).interval,
            *(f"{row[count]:,}" for count in _COUNTS),
        ]
        for row in rows
    ]
    headings = [*labels, "collapse", "95% interval", *(count.replace("_", " ") for count in _COUNTS)]
    return text_table([headings, *cells], right_from=0)


def _frame(rows: tuple[Row, ...]) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(list(rows)).astype({"p_collapse": float})
