"""Rows of estimates in words."""

import math
from typing import Any

from splash_sim.core.wording import Quote, Unit
from splash_sim.core.wording import counted as counted
from splash_sim.core.wording import listed as listed
from splash_sim.core.wording import number as number


def quoted(row: Any, unit: Unit = "share") -> Quote:
    """`row` has an `estimate`, `ci_low`, `ci_high` and `games`."""
    return Quote(row.estimate, row.ci_low, row.ci_high, row.games, unit=unit)


def quote(row: Any, unit: Unit = "share", after: str = "") -> str:
    """Such as "62% of games (55% to 69%; 200 games)", where `after` is " of games"."""
    return quoted(row, unit).text(after)


def estimate(row: Any, unit: Unit) -> str:
    return quoted(row, unit).value


def interval(row: Any, unit: Unit) -> str:
    return quoted(row, unit).interval


def p_value(value: float) -> str:
    if math.isnan(value):
        return "too few games"
    return "below 0.001" if value < 0.001 else f"{math.floor(1000 * value) / 1000:.3f}"
