"""A sentence drawn from the data, and what is said when no difference is found."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

from splash_sim.analysis.statistics.cells import CellTables
from splash_sim.analysis.statistics.estimates import ALPHA, EVEN_WITHIN, Measure
from splash_sim.core.wording import counted

TOO_FEW = "Too few games to tell"

# problem: a designer should look at it. sound: shown to be even. open: undecided. fact: the rest.
Tone = Literal["problem", "fact", "sound", "open"]


# A mean holds in a draw that comes within this share of it, and a chance within this many points.
LEVEL_SHARE = 0.2
LEVEL_POINTS = 0.1


class Quantity(NamedTuple):
    """What a finding is about: the one of a cell's `measures` that has this `key`."""

    name: str
    measures: Callable[[CellTables], Mapping[Any, Measure]]
    key: Any

    def of(self, cell: CellTables) -> Measure | None:
        """None if these games cannot show it."""
        return cell.once(self.measures).get(self.key)


@dataclass(frozen=True, eq=False)
class Claim:
    """A finding's assertion: `quantity` in `cell`, less that in any `baseline`, is from `low` to `high`."""

    cell: int
    quantity: Quantity
    low: float
    high: float
    baseline: int | None = None
    margin: str = ""  # half the way from `low` to `high` in words, if it is finite
    asserted: bool = True  # false if the finding only asks whether it is so


def same_side(row: Any, quantity: Quantity, null: float = 0.0, baseline: int | None = None) -> Claim:
    """That `quantity` is on the side of `null` where the row's estimate is."""
    low, high = (null, math.inf) if row.estimate > null else (-math.inf, null)
    return Claim(row.cell, quantity, low, high, baseline)


def same_level(row: Any, quantity: Quantity) -> Claim:
    """That `quantity` is near the estimate in a row of `course`."""
    if row.is_share:
        return near(row, quantity, row.estimate, LEVEL_POINTS)
    reach = max(LEVEL_SHARE * row.estimate, 1e-9)
    return Claim(row.cell, quantity, row.estimate - reach, row.estimate + reach, margin=f"{LEVEL_SHARE:.0%}")


@dataclass(frozen=True)
class View:
    """The figure that shows a finding: the rows of a table that have these values."""

    table: str
    where: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Finding:
    """`headline` is the gist of `text`, and `robustness` says how it fares over the uncertain numbers.

    `cell` is None for a finding about several cells.
    """

    tone: Tone
    subject: str
    text: str
    cell: int | None = None
    headline: str = ""
    robustness: str = ""
    qualifier: str = ""  # what must follow the headline where it stands alone
    view: View | None = field(default=None, repr=False, compare=False)
    claim: Claim | None = field(default=None, repr=False, compare=False)

    @property
    def detail(self) -> str:
        """`text`, for under the headline: it does not open by saying that again."""
        rest = re.sub(rf"^{re.escape(self.headline)}[:.] ", "", self.text)
        return rest if rest == self.text else rest[0].upper() + rest[1:]

    def to_dict(self) -> dict[str, Any]:
        keys = ("tone", "subject", "text", "cell", "headline", "robustness")
        return {key: getattr(self, key) for key in keys} | {"headline": self.headline + self.qualifier}

    def __str__(self) -> str:
        return f"{self.text} {self.robustness}".strip()


def significant(rows: list[Any]) -> list[Any]:
    """The rows whose test stands after correction, greatest first."""
    return sorted((row for row in rows if row.p_adjusted < ALPHA), key=lambda row: -row.estimate)


def widest_gap(rows: list[Any]) -> float:
    """How far from no difference any of the rows may be."""
    return float(max(row.gap_high for row in rows))


def furthest(rows: list[Any], null: float = 0.0) -> Any:
    """The row that is furthest from `null`, in any draw: an even average can hide uneven draws."""

    def reach(row: Any) -> float:
        ends = (getattr(row, end, math.nan) for end in ("draw_low", "draw_high"))
        return float(max(abs(value - null) for value in (row.estimate, *ends) if not math.isnan(value)))

    return max(rows, key=reach)


def no_difference(
    subject: str,
    gap: float,
    games: int,
    *,
    even: str,
    question: str,
    view: View,
    claim: Claim,
    within: float = EVEN_WITHIN,
) -> Finding:
    """Either there is next to no difference, which is the `claim`, or the sample could not show one."""
    sample = counted(games, "game")
    if gap <= within:
        text = f"{even}: any gap is at most {math.ceil(1000 * gap) / 10:g} points ({sample})."
        return Finding("sound", subject, text, headline=even, view=view, claim=claim)
    room = f"a gap of up to {math.ceil(100 * min(gap, 1))} points is still possible"
    headline, asked = f"{TOO_FEW} {question}", replace(claim, asserted=False)
    return Finding(
        "open", subject, f"{headline}: after {sample}, {room}.", headline=headline, view=view, claim=asked
    )


def near(row: Any, quantity: Quantity, null: float = 0.0, within: float = EVEN_WITHIN) -> Claim:
    """That `quantity`, which is a share, is too near to `null` to matter."""
    return Claim(row.cell, quantity, null - within, null + within, margin=f"{100 * within:.2g} points")


def tone_of(row: Any) -> Tone:
    """A huge sample finds gaps that no player would notice."""
    return "problem" if row.gap_high > EVEN_WITHIN else "fact"


# One cell's rows of each table.
Rows = Mapping[str, list[Any]]
