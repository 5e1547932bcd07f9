"""Numbers as a reader wants them: rounded to what they are worth, with their intervals."""

import math
from collections.abc import Sequence
from typing import Any

from splash_sim.analysis.statistics.catalogue import Unit


def number(value: float, unit: Unit, decimals: int = 0) -> str:
    if not math.isfinite(value):
        return "unknown"
    scaled = round(value if unit == "number" else 100 * value, decimals) + 0.0
    if unit == "points":
        return f"{scaled:+.{decimals}f}" if scaled else f"{0:.{decimals}f}"
    return f"{scaled:,.{decimals}f}" + "%" * (unit == "share")


def decimals_for(row: Any, unit: Unit) -> int:
    """Enough decimals that the ends of the interval differ, and that one clear of zero looks so."""
    scale, least = (1, 1) if unit == "number" else (100, 0)
    width, clearance = scale * (row.ci_high - row.ci_low), scale * max(row.ci_low, -row.ci_high)
    if not 0 < width < math.inf:
        return least
    decimals = min(max(least, math.ceil(-math.log10(width / 4))), 3)
    # Only all is 100%, and only none is 0%.
    near = scale * min(row.estimate, 1 - row.estimate) if unit == "share" else 0
    while decimals < 6 and any(gap > 1e-9 and not round(gap, decimals) for gap in (clearance, near)):
        decimals += 1
    return decimals


def estimate(row: Any, unit: Unit) -> str:
    return number(row.estimate, unit, decimals_for(row, unit)) + " points" * (unit == "points")


def interval(row: Any, unit: Unit) -> str:
    if not math.isfinite(row.ci_high):
        return "no interval"
    if row.ci_low == row.ci_high and unit == "share":
        return "no spread"
    decimals = decimals_for(row, unit)
    return f"{number(row.ci_low, unit, decimals)} to {number(row.ci_high, unit, decimals)}"


def quote(row: Any, unit: Unit = "share", after: str = "") -> str:
    """Such as "62% of games (55% to 69%; 200 games)", where `after` is " of games"."""
    return f"{estimate(row, unit)}{after} ({interval(row, unit)}; {counted(row.games, 'game')})"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Sequence[str], most: int = 6) -> str:
    """Such as "a, b and c"."""
    shown = [*items[: most - 1], f"{len(items) - most + 1} more"] if len(items) > most else list(items)
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def p_value(value: float) -> str:
    if math.isnan(value):
        return "too few games"
    return "below 0.001" if value < 0.001 else f"{math.floor(1000 * value) / 1000:.3f}"
