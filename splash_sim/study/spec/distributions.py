"""What an uncertain value is drawn from. Each turns a share, from 0 to 1, into the value that far along."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from statistics import NormalDist
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import Field, model_validator

from splash_sim.core.errors import InputError
from splash_sim.core.settings import Settings
from splash_sim.core.wording import listed
from splash_sim.study.spec.cell import value_text

# Draws keep this many digits, so that they can be typed again, and do not depend on SciPy's version.
_DIGITS = 6
_Z_95 = NormalDist().inv_cdf(0.975)
_MOST_WHOLE = 10**9


class Distribution(Settings):
    @abstractmethod
    def at(self, shares: Sequence[float]) -> list[Any]:
        """For each share, the value that this share of all values lies below."""

    @abstractmethod
    def __str__(self) -> str:
        """In words, to follow the path."""

    @property
    def ends(self) -> list[float] | None:
        """Its range, if it was given one."""
        return None


class _Between(Distribution):
    low: float
    high: float

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if not 0 < self.high - self.low < math.inf:
            raise InputError(f"should have low below high (got {self.low:g} and {self.high:g})")
        return self

    @property
    def ends(self) -> list[float]:
        return [self.low, self.high]


class Uniform(_Between):
    def at(self, shares: Sequence[float]) -> list[float]:
        width = self.high - self.low
        return _rounded([self.low + share * width for share in shares], width, self.low, self.high)

    def __str__(self) -> str:
        return f"from {self.low:g} to {self.high:g}"


class Whole(_Between):
    low: int = Field(ge=-_MOST_WHOLE)
    high: int = Field(le=_MOST_WHOLE)

    def at(self, shares: Sequence[float]) -> list[int]:
        return [self.low + int(share * (self.high + 1 - self.low)) for share in shares]

    def __str__(self) -> str:
        return f"a whole number from {self.low} to {self.high}"


class Calibrated(_Between):
    """Log-normal on each side of `median`, with `low` and `high` as its 95% interval."""

    median: float

    def at(self, shares: Sequence[float]) -> list[float]:
        scores = [NormalDist().inv_cdf(share) / _Z_95 for share in shares]
        values = [self.median * ((self.high if z > 0 else self.low) / self.median) ** abs(z) for z in scores]
        return [float(f"{value:.{_DIGITS}g}") for value in values]

    def __str__(self) -> str:
        return f"from {self.low:g} to {self.high:g} (a 95% interval)"


class Triangular(_Between):
    mode: float

    @model_validator(mode="after")
    def _mode_is_inside(self) -> Self:
        if not self.low <= self.mode <= self.high:
            raise InputError(f"mode should be from low to high (got {self.mode:g})")
        return self

    def at(self, shares: Sequence[float]) -> list[float]:
        from scipy.stats import triang

        width = self.high - self.low
        values = triang.ppf(shares, (self.mode - self.low) / width, self.low, width)
        return _rounded(np.asarray(values).tolist(), width, self.low, self.high)

    def __str__(self) -> str:
        return f"triangular from {self.low:g} to {self.high:g}, likeliest at {self.mode:g}"


class _Bell(Distribution):
    """Cut off at `low` and `high`, where they are given."""

    floor: ClassVar[float] = -math.inf
    low: float | None = None
    high: float | None = None

    @property
    def _limits(self) -> tuple[float, float]:
        return self.floor if self.low is None else self.low, math.inf if self.high is None else self.high

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        low, high = self._limits
        if not low < high:
            raise InputError(f"should have low below high (got {low:g} and {high:g})")
        return self

    @property
    def _cuts(self) -> str:
        cuts = ((", at least", self.low), (", at most", self.high))
        return "".join(f"{words} {value:g}" for words, value in cuts if value is not None)


class Normal(_Bell):
    mean: float
    sd: float = Field(gt=0)

    def at(self, shares: Sequence[float]) -> list[float]:
        low, high = self._limits
        values = _cut_normal(shares, self.mean, self.sd, low, high)
        return _rounded(values, min(self.sd, high - low), low, high)

    def __str__(self) -> str:
        return f"normal with mean {self.mean:g} and sd {self.sd:g}{self._cuts}"


class LogNormal(_Bell):
    """`sigma` is the standard deviation of the natural logarithm."""

    floor = 0.0
    low: float | None = Field(default=None, ge=0)
    median: float = Field(gt=0, lt=1e100)
    sigma: float = Field(gt=0, le=10)

    def at(self, shares: Sequence[float]) -> list[float]:
        low, high = self._limits
        ends = math.log(low) if low else -math.inf, math.log(high)
        values = map(math.exp, _cut_normal(shares, math.log(self.median), self.sigma, *ends))
        return [min(max(float(f"{value:.{_DIGITS}g}"), low), high) for value in values]

    def __str__(self) -> str:
        return f"log-normal with median {self.median:g} and sigma {self.sigma:g}{self._cuts}"


class Choices(Distribution):
    """Each is as likely as the others."""

    choices: list[Any]

    @model_validator(mode="after")
    def _differ(self) -> Self:
        if len(self.choices) < 2:
            raise InputError("should list two or more values")
        return self

    def at(self, shares: Sequence[float]) -> list[Any]:
        return [self.choices[int(share * len(self.choices))] for share in shares]

    def __str__(self) -> str:
        return "one of " + listed([value_text(choice) for choice in self.choices], most=20)


def _cut_normal(shares: Sequence[float], mean: float, sd: float, low: float, high: float) -> list[float]:
    from scipy.stats import truncnorm

    return list(np.asarray(truncnorm.ppf(shares, (low - mean) / sd, (high - mean) / sd, mean, sd)).tolist())


def _rounded(values: list[float], width: float, low: float, high: float) -> list[float]:
    """As fine for a narrow range as for a wide one."""
    decimals = _DIGITS - math.ceil(math.log10(width))
    return [min(max(round(value, decimals), low), high) for value in values]
