"""The one verdict on whether the sides of a game win equally often.

Tests and intervals are Clopper and Pearson's exact ones, so they hold for however few games. Cells that are
judged together share the 5% chance of a false "unfair" where all sides are equal, and the 5% chance of a
false "fair" where some side is further than `EVEN_WITHIN` from an even share.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

import pandas as pd
from scipy import special

from splash_sim.analysis.statistics.cells import CellTables
from splash_sim.analysis.statistics.estimates import ALPHA, EVEN_WITHIN, Measure
from splash_sim.analysis.statistics.outcomes import side_shares
from splash_sim.analysis.statistics.tables import TEST_COLUMNS, frame, spread_columns, test_columns

Verdict = Literal["fair", "unfair", "open"]


@dataclass(frozen=True, eq=False)
class Fairness:
    """`shares` of the decided games by side, against `even`, as one of `among` tables judged together."""

    shares: Mapping[str, Measure]
    even: float
    among: int = 1

    @property
    def verdict(self) -> Verdict:
        """Fair: no side can be more than `EVEN_WITHIN` from even. Unfair: one is, and not by chance."""
        if self.gap_high <= EVEN_WITHIN:
            return "fair"
        return "unfair" if any(self.gap(side) > EVEN_WITHIN for side in self.uneven) else "open"

    @property
    def games(self) -> int:
        return max((share.games for share in self.shares.values()), default=0)

    @property
    def best(self) -> str:
        return max(self.shares, key=lambda side: self.shares[side].estimate)

    @property
    def worst(self) -> str:
        return min(self.shares, key=lambda side: self.shares[side].estimate)

    @property
    def uneven(self) -> list[str]:
        """The sides whose share clearly is not even, if only by a little. The furthest is first."""
        clear = [side for side in self.shares if self.p_value(side) * self.among < ALPHA]
        return sorted(clear, key=lambda side: (-round(self.gap(side), 9), -self.shares[side].estimate))

    @property
    def gap_high(self) -> float:
        """The furthest that any side's share may be from even.

        It fails only if the interval of the side that is truly furthest does, so sides need no correction.
        """
        ends = [end for share in self.shares.values() for end in _exact(share, ALPHA / self.among)]
        return max((abs(end - self.even) for end in ends), default=1.0)

    def gap(self, side: str) -> float:
        return abs(self.shares[side].estimate - self.even)

    def interval(self, side: str, alpha: float = ALPHA) -> tuple[float, float]:
        """It allows for the side's having been picked for its result."""
        return _exact(self.shares[side], alpha / self._picks)

    def p_value(self, side: str) -> float:
        """The `alpha` at which `interval` just reaches an even share."""
        won, lost = _won_and_lost(self.shares[side])
        above = special.betainc(won, lost + 1, self.even) if won else 1
        below = special.betainc(lost, won + 1, 1 - self.even) if lost else 1
        return min(2 * self._picks * float(min(above, below)), 1)

    @property
    def _picks(self) -> int:
        """Of two sides, each tells all about the other."""
        return 1 if len(self.shares) == 2 else len(self.shares)


def _won_and_lost(share: Measure) -> tuple[float, float]:
    trials = share.independent_trials
    return share.estimate * trials, (1 - share.estimate) * trials


def _exact(share: Measure, alpha: float) -> tuple[float, float]:
    won, lost = _won_and_lost(share)
    low = float(special.betaincinv(won, lost + 1, alpha / 2)) if won else 0.0
    return low, float(special.betaincinv(won + 1, lost, 1 - alpha / 2)) if lost else 1.0


def fairness(cells: Sequence[CellTables]) -> list[Fairness]:
    """For each cell in order, whether its seats or teams are fair. With no decided game, it is open."""
    sides = [cell.measured(side_shares) for cell in cells]
    among = max(sum(map(bool, sides)), 1)
    return [Fairness(shares, 1 / max(len(shares), 1), among) for shares in sides]


def seat_fairness(cells: Sequence[CellTables], end: Literal["best", "worst"] = "best") -> pd.DataFrame:
    """The side that wins most, or of three or more the one that wins least, with its cell's `verdict`."""
    rows = []
    for cell, found in zip(cells, fairness(cells), strict=True):
        if len(found.shares) > 1 + (end == "worst"):
            side = getattr(found, end)
            share, (low, high) = found.shares[side], found.interval(side)
            rows.append(
                {"cell": cell.number, end: side, "fair_share": found.even, "verdict": found.verdict}
                | share.columns()
                | {"ci_low": low, "ci_high": high}
                | spread_columns(share.by_draw.values())
                | test_columns(
                    found.p_value(side), found.among, partial(found.interval, side), found.gap_high
                )
            )
    return frame(rows, [end, "fair_share", "verdict"], TEST_COLUMNS)
