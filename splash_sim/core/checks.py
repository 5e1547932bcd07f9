"""Checks on the numbers that callers pass."""

import math
from numbers import Integral, Real
from typing import Any

from splash_sim.core.errors import InputError


def whole_number(name: str, value: Any, least: int, most: int | None = None) -> int:
    """`value` as an int, if it is a whole number in range."""
    whole = isinstance(value, Integral) or (isinstance(value, Real) and float(value).is_integer())
    if isinstance(value, bool) or not whole or value < least or (most is not None and value > most):
        span = f", {least:,} or more" if most is None else f" from {least:,} to {most:,}"
        raise InputError(f"{name}: should be a whole number{span} (got {value!r:.60})")
    return int(value)


def number(name: str, value: Any, least: float, most: float) -> float:
    """`value` as a float, if it is a finite number in range."""
    real = isinstance(value, Real) and not isinstance(value, bool)
    if not real or not least <= value <= most or not math.isfinite(value):
        raise InputError(f"{name}: should be a number from {least:,g} to {most:,g} (got {value!r:.60})")
    return float(value)
