"""The `[uncertain]` table of a study: ranges for what is not known, and values drawn evenly from them."""

import math
from collections.abc import Mapping
from numbers import Real
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np

from splash_sim.core.checks import whole_number
from splash_sim.core.errors import InputError, plain_name
from splash_sim.study.games.conditions import dotted

CALIBRATED = "calibrated"
DEFAULT_DRAWS = 32
MAX_PATHS = 50

_BITS = 30
_DIGITS = 6
_Z_95 = NormalDist().inv_cdf(0.975)


class Range(NamedTuple):
    """Uniform from `low` to `high`; or, with a `median`, log-normal on each side with that 95% interval."""

    low: float
    high: float
    median: float | None = None

    def at(self, share: float) -> float:
        """The value that this share of all values lies below."""
        if self.median is None:
            # Short enough to type again, however narrow the range.
            decimals = _DIGITS - math.ceil(math.log10(self.high - self.low))
            return min(max(round(self.low + share * (self.high - self.low), decimals), self.low), self.high)
        z = NormalDist().inv_cdf(share) / _Z_95
        end = self.high if z > 0 else self.low
        return float(f"{self.median * (end / self.median) ** abs(z):.{_DIGITS}g}")


def checked_uncertain(table: Any, most_draws: int) -> dict[str, Any]:
    """`draws`, then each dotted path with its two ends or with the word "calibrated"."""
    if not isinstance(table, Mapping):
        raise InputError(f"should be a table of dotted paths, each with [low, high] (got {table!r:.60})")
    draws = DEFAULT_DRAWS
    ranges: dict[str, list[float] | str] = {}
    for path, given in dotted(table):
        if plain_name(path) == "draws":
            draws = whole_number("draws", given, 2, most_draws)
        elif plain_name(path) in map(plain_name, ranges):
            raise InputError(f"{path!r} is given twice")
        else:
            ranges[path] = _ends(path, given)
    if not 1 <= len(ranges) <= MAX_PATHS:
        raise InputError(f'should give 1 to {MAX_PATHS} ranges, such as "pieces.friction" = [0.25, 0.5]')
    return {"draws": draws, **ranges}


def _ends(path: str, given: Any) -> list[float] | str:
    if isinstance(given, str) and plain_name(given) == CALIBRATED:
        return CALIBRATED
    ends = list(given) if isinstance(given, list | tuple | np.ndarray) else []
    numbers = [float(end) for end in ends if isinstance(end, Real) and not isinstance(end, bool)]
    if len(ends) != 2 or len(numbers) != 2 or not 0 < numbers[1] - numbers[0] < math.inf:
        raise InputError(
            f'{path}: should be [low, high] with low below high, or "{CALIBRATED}" (got {given!r:.60})'
        )
    return numbers


def drawn(ranges: Mapping[str, Range], draws: int, seed: int) -> list[dict[str, float]]:
    """The first points of Sobol's sequence. More draws leave the earlier ones as they are.

    The seed gives a digital shift, which keeps the sequence's evenness, and unlike SciPy's scrambling does
    not depend on SciPy's version.
    """
    from scipy.stats.qmc import Sobol

    points = Sobol(len(ranges), scramble=False).random_base2(math.ceil(math.log2(draws)))[:draws]
    shift = np.random.SeedSequence(seed, spawn_key=(1,)).generate_state(len(ranges)) >> (32 - _BITS)
    shares = (((points * 2**_BITS).astype(np.int64) ^ shift) + 0.5) / 2**_BITS
    return [
        {path: span.at(share) for (path, span), share in zip(ranges.items(), row, strict=True)}
        for row in shares.tolist()
    ]
