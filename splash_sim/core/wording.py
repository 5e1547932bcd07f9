"""Numbers as a reader wants them: rounded to what they are worth, with their intervals and counts."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

# share: from 0 to 1, shown in percent. points: a difference of shares. number: anything else.
Unit = Literal["share", "points", "number"]

_MOST_DECIMALS = 10
# Smaller than this, a gap is rounding error.
_NOISE = 1e-9


@dataclass(frozen=True)
class Quote:
    """The one way to print an estimate with its 95% interval and the `count` of `noun`s behind it.

    Its parts, `value`, `interval` and `sample`, fill the columns of a table. A count of 0 is not shown.

    Example:
        >>> quote = Quote(0.62, 0.551, 0.686, 200)
        >>> print(quote)
        62% (55% to 69%; 200 games)
        >>> quote.text(" of games", named=True)
        '62% of games (95% interval 55% to 69%; 200 games)'
    """

    estimate: float
    low: float
    high: float
    count: int = 0
    noun: str = "game"
    unit: Unit = "share"
    signed: bool = False  # whether a number is a change, and so shows its plus sign, as points do
    against: float = 0.0  # what it is tested against: an interval that excludes this must look so

    @cached_property
    def decimals(self) -> int:
        """Enough that the interval's ends differ, and that one clear of zero or of 100% looks so."""
        scale, least, most = (1, 1, 3) if self.unit == "number" else (100, 0, _MOST_DECIMALS)
        width = scale * (self.high - self.low)
        if _NOISE < width < math.inf:
            decimals = min(max(least, math.ceil(-math.log10(width / 4))), most)
        else:
            decimals = 1 if self.unit == "number" or round(scale * self.estimate % 1, 6) % 1 else 0
        gaps = [self.low, -self.high, self.low - self.against, self.against - self.high]
        if self.unit == "share":
            gaps.append(1 - self.high)
        shown = [scale * gap for gap in gaps if _NOISE < scale * gap < math.inf]
        while not all(round(gap, decimals) for gap in shown):
            decimals += 1
        return min(decimals, _MOST_DECIMALS)

    @property
    def value(self) -> str:
        if self.unit == "share":  # only none is 0%, and only all is 100%
            step = 10.0**-self.decimals / 100
            if 100 * self.estimate > _NOISE and not round(100 * self.estimate, self.decimals):
                return f"under {self._number(step)}"
            if 100 * (1 - self.estimate) > _NOISE and round(100 * self.estimate, self.decimals) == 100:
                return f"over {self._number(1 - step)}"
        return self._number(self.estimate) + " points" * (self.unit == "points")

    @property
    def interval(self) -> str:
        if not math.isfinite(self.high - self.low):
            return "no interval"
        if self.low == self.high:
            return "no spread"
        return f"{self._number(self.low)} to {self._number(self.high)}"

    @property
    def sample(self) -> str:
        return counted(self.count, self.noun) if self.count else ""

    def text(self, after: str = "", *, named: bool = False, also: str = "") -> str:
        """`after` follows the value, and `also` the count.

        Set `named` where nothing nearby says what the interval is.
        """
        name = "95% interval " * (named and 0 < self.high - self.low < math.inf)
        return f"{self.value}{after} ({'; '.join(filter(None, [name + self.interval, self.sample, also]))})"

    def _number(self, value: float) -> str:
        plus = self.signed and self.unit == "number" and round(value, self.decimals) > 0
        return "+" * plus + number(value, self.unit, self.decimals)

    def __str__(self) -> str:
        return self.text()


def number(value: float, unit: Unit, decimals: int = 0) -> str:
    if not math.isfinite(value):
        return "unknown"
    scaled = round(value if unit == "number" else 100 * value, decimals) + 0.0
    if unit == "points":
        return f"{scaled:+.{decimals}f}" if scaled else f"{0:.{decimals}f}"
    return f"{scaled:,.{decimals}f}" + "%" * (unit == "share")


def counted(count: int, noun: str) -> str:
    """Such as "1 game", "1,200 games" or "8 tries"."""
    plural = noun[:-1] + "ies" if noun.endswith("y") and noun[-2] not in "aeou" else noun + "s"
    return f"{count:,} {noun if count == 1 else plural}"


def listed(items: Sequence[str], most: int = 6) -> str:
    """Such as "a, b and c"."""
    shown = [*items[: most - 1], f"{len(items) - most + 1} more"] if len(items) > most else list(items)
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))
