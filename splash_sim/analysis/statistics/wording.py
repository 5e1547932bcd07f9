"""Rows of estimates in words."""

import math
from dataclasses import replace
from typing import Any

from splash_sim.core.wording import Quote, Unit

_MEASURE_NAMES = {
    "comebacks": "the share of comebacks",
    "unfinished": "the share of games that nobody wins",
    **{name: f"the number of {name}" for name in ("turns", "collapses", "minutes", "lead changes")},
}


def quoted(row: Any, unit: Unit = "share") -> Quote:
    """`row` has an `estimate`, `ci_low`, `ci_high` and perhaps `games`."""
    is_change = hasattr(row, "baseline") or hasattr(row, "change")
    against = getattr(row, "fair_share", 0.5 if hasattr(row, "opponent") else 0)
    return Quote(
        row.estimate, row.ci_low, row.ci_high, getattr(row, "games", 0), "game", unit, is_change, against
    )


def spread(row: Any, unit: Unit) -> str:
    """The range of the draws' own estimates, if the row pools several."""
    if not (hasattr(row, "draw_low") and row.draws > 1):
        return ""
    return replace(quoted(row, unit), low=row.draw_low, high=row.draw_high).interval


def quote(row: Any, unit: Unit = "share", after: str = "") -> str:
    """Such as "62% of games (55% to 69%; 200 games)", where `after` is " of games"."""
    across = f"{ends} across {row.draws:.0f} draws" if (ends := spread(row, unit)) else ""
    return quoted(row, unit).text(after, also=across)


def measure_name(measure: str) -> str:
    return _MEASURE_NAMES.get(measure, f"the {measure}")


def p_value(value: float) -> str:
    if math.isnan(value):
        return "not tested"
    return "below 0.001" if value < 0.001 else f"{math.floor(1000 * value) / 1000:.3f}"
