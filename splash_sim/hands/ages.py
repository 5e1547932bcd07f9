"""A child's errors by age: fitted to real towers up to 3.5 years, and extrapolated from there to the adult.

The towers are those of the `gcdg_col_lt42m` cohort in D-score/childdevdata (van Buuren, Eekhout, Rubio
Codina, Attanasio and others; CC BY 4.0). `experiments/children_towers.py` makes the fit.
"""

import math
from typing import NamedTuple

from splash_sim.core.errors import InputError

YOUNGEST, OLDEST_MEASURED, OLDEST = 1.5, 3.5, 12.0
PRESET_AGE = 6.0  # of the hand `child`
_GROWN_UP = 18.0  # assumed

# Assumed: each error of the adult, and the power of a child's unsteadiness that multiplies it.
_ERRORS = {
    "aim_sd_mm": (1.5, 1),
    "judgement_sd_mm": (1.3, 1 / 3),
    "yaw_sd_deg": (4.0, 1),
    "tilt_sd_deg": (2.0, 1),
    "speed_sd_mm_s": (3.0, 1 / 3),
    "drop_mm": (0.2, 1),
}


class Curve(NamedTuple):
    """Unsteadiness, the error of aim over the adult's, as floor + excess * (age / 2) ** -power."""

    floor: float
    excess: float
    power: float

    def at(self, age: float) -> float:
        return self.floor + self.excess * math.pow(age / 2, -self.power)


FITTED = Curve(floor=2.52, excess=1.6, power=2.59)


def check_age(age: float) -> None:
    if not YOUNGEST <= age <= OLDEST:
        raise InputError(f"age: should be from {YOUNGEST:g} to {OLDEST:g} years (got {age:g})")


def unsteadiness(age: float) -> float:
    """Past the measured ages, a cubic in logarithms leaves with the curve's slope and levels off at 1."""
    if age <= OLDEST_MEASURED:
        return FITTED.at(age)
    last = FITTED.at(OLDEST_MEASURED)
    slope = -FITTED.power * (last - FITTED.floor) / last
    span = math.log(_GROWN_UP / OLDEST_MEASURED)
    way = min(math.log(age / OLDEST_MEASURED) / span, 1.0)
    return math.exp((1 - way) ** 2 * ((1 + 2 * way) * math.log(last) + way * span * slope))


def error_sizes(factor: float) -> dict[str, float]:
    """The keys of a hand of this unsteadiness. Four figures keep them alike on every platform."""
    return {key: float(f"{size * factor**power:.4g}") for key, (size, power) in _ERRORS.items()}


def sizes_at(age: float) -> dict[str, float]:
    return error_sizes(unsteadiness(age))


def name_at(age: float) -> str:
    return f"child(age={age:g})"
