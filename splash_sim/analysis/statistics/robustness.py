"""Measures followed through the uncertain numbers' draws: what moves them, and whether findings hold."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from splash_sim.analysis.statistics import sensitivity
from splash_sim.analysis.statistics.cells import CellTables
from splash_sim.analysis.statistics.differences import is_share
from splash_sim.analysis.statistics.estimates import ALPHA, EVEN_WITHIN, Measure
from splash_sim.analysis.statistics.findings.finding import Claim, Quantity
from splash_sim.analysis.statistics.sensitivity import Effect
from splash_sim.analysis.statistics.tables import TEST_COLUMNS, frame, test_columns
from splash_sim.core.intervals import wilson

# An effect on a mean is small if it is surely within this share of it. On a chance, within `EVEN_WITHIN`.
SMALL_SHARE = 0.1

Verdict = Literal["clear", "small", "too few draws"]

_EFFECT_KEYS = ["measure", "number", "change", "start", "end", "is_share", "verdict", "draws", "explained"]
_DRIVER_KEYS = ["driver", "explained", "at_low", "at_middle", "at_high", "driver_p"]


@dataclass(frozen=True, eq=False)
class Followed:
    """`quantity` in `cell`, less that in any `baseline`. `drawn` has a row a draw and a column a number."""

    quantity: Quantity
    cell: CellTables
    baseline: CellTables | None
    drawn: pd.DataFrame

    @property
    def name(self) -> str:
        change = "" if self.baseline is None else f", less cell {self.baseline.number}'s"
        return self.quantity.name + change

    @property
    def is_share(self) -> bool:
        return is_share(self.quantity.name)

    @cached_property
    def by_draw(self) -> dict[int, Measure]:
        """The draws that can show it."""
        own = self._in(self.cell)
        if self.baseline is None:
            return own
        return {draw: own[draw] - before for draw, before in self._in(self.baseline).items() if draw in own}

    def _in(self, cell: CellTables) -> dict[int, Measure]:
        return {draw: measure for draw, own in cell.by_draw.items() if (measure := self.quantity.of(own))}

    @property
    def games(self) -> int:
        return sum(measure.games for measure in self.by_draw.values())

    @cached_property
    def estimates(self) -> "pd.Series[float]":
        return pd.Series({draw: measure.estimate for draw, measure in self.by_draw.items()})

    @cached_property
    def differs(self) -> bool:
        return sensitivity.differs_between_draws(list(self.by_draw.values()))

    @cached_property
    def effects(self) -> list[Effect]:
        return sensitivity.effects(self.drawn, self.by_draw)

    @property
    def small(self) -> float:
        return EVEN_WITHIN if self.is_share else SMALL_SHARE * abs(float(self.estimates.mean()))

    def p_adjusted(self, effect: Effect) -> float:
        """Corrected for the other numbers' effects on this measure, which is one question of its own."""
        return min(effect.p_value * len(self.effects), 1.0)

    def verdict(self, effect: Effect) -> Verdict:
        if self.p_adjusted(effect) < ALPHA:
            return "clear"
        return "small" if max(map(abs, effect.interval())) <= self.small else "too few draws"

    @property
    def clear(self) -> list[Effect]:
        """The greatest first."""
        clear = [effect for effect in self.effects if self.verdict(effect) == "clear"]
        return sorted(clear, key=lambda effect: -abs(effect.estimate))


def sensitivities(followed: Iterable[Followed]) -> pd.DataFrame:
    """A row for each uncertain number's effect on each measure."""
    rows = [
        {"cell": one.cell.number, "measure": one.name, "is_share": one.is_share, "draws": len(one.by_draw)}
        | {key: getattr(effect.term, key) for key in ("number", "change", "start", "end")}
        | {"verdict": one.verdict(effect), "explained": effect.explained}
        | {"games": one.games, "estimate": effect.estimate, "ci_low": low, "ci_high": high}
        | test_columns(effect.p_value, len(one.effects), effect.interval, max(-low, high))
        for one in followed
        for effect in one.effects
        for low, high in [effect.interval()]
    ]
    return frame(rows, _EFFECT_KEYS, TEST_COLUMNS)


def held(claim: Claim, followed: Followed) -> int:
    """The draws whose own estimate agrees with the claim."""
    return int(followed.estimates.between(claim.low, claim.high, inclusive="neither").sum())


def contradicted(claim: Claim, followed: Followed) -> int:
    """The draws whose whole interval disagrees, after correction for their number."""
    ends = (measure.interval(ALPHA / len(followed.by_draw)) for measure in followed.by_draw.values())
    return sum(top < claim.low or bottom > claim.high for bottom, top in ends)


def _driver(followed: Followed) -> dict[str, Any]:
    if not followed.clear:
        return {"driver": ""}
    effect = followed.clear[0]
    values = followed.drawn.loc[followed.estimates.index, effect.term.number]
    thirds = [math.nan] * 3
    if sensitivity.is_numeric(values):
        in_order = followed.estimates[values.sort_values(kind="stable").index].to_numpy()
        thirds = [third.mean() for third in np.array_split(in_order, 3)]
    entries = (effect.term.number, effect.explained, *thirds, followed.p_adjusted(effect))
    return dict(zip(_DRIVER_KEYS, entries, strict=True))


def robustness(claims: Mapping[Claim, tuple[str, Followed]]) -> pd.DataFrame:
    """A row for each claim that asserts something, under its name. `driver` has the greatest clear effect."""
    rows = []
    for claim, (name, followed) in claims.items():
        if claim.asserted:
            count, draws = held(claim, followed), len(followed.by_draw)
            low, high = wilson(count, draws)
            rows.append(
                {"cell": claim.cell, "finding": name, "measure": followed.name, "margin": claim.margin}
                | {"draws": draws, "held": count, "contradicted": contradicted(claim, followed)}
                | {"games": followed.games, "estimate": count / draws, "ci_low": low, "ci_high": high}
                | _driver(followed)
            )
    return frame(rows, ["finding", "measure", "margin", "draws", "held", "contradicted", *_DRIVER_KEYS])
