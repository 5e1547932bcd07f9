"""What the shapes share in reading their keys from a file."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from splash_sim.core.errors import InputError
from splash_sim.pieces.tolerances import MAX_LENGTH_MM, MIN_LENGTH_MM


def _not_a_truth_value(value: Any) -> Any:
    if isinstance(value, bool):
        raise InputError(f"should be a number, not {str(value).lower()}")
    return value


Length = Annotated[float, Field(gt=0), BeforeValidator(_not_a_truth_value)]
LengthOrZero = Annotated[float, Field(ge=0), BeforeValidator(_not_a_truth_value)]
ThreeLengths = Annotated[tuple[Length, ...], Field(min_length=3, max_length=3)]


def checked_length(name: str, value: float) -> float:
    if not MIN_LENGTH_MM <= value <= MAX_LENGTH_MM:
        raise InputError(f"{name} should be from {MIN_LENGTH_MM:g} to {MAX_LENGTH_MM:g} mm (got {value:g})")
    return float(value)
