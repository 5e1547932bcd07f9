"""Checked settings: a pydantic base class whose errors name the file, the place and the cause."""

from collections.abc import Mapping
from typing import Any, Literal, Self, get_args, get_origin

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from pydantic_core import ErrorDetails

from splash_sim.core.errors import InputError, match_name


class Settings(BaseModel):
    """Frozen, keyword-only values. Keys and named choices are read whatever their letter case."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    def __init__(self, /, **values: Any) -> None:
        try:
            super().__init__(**values)
        except ValidationError as error:
            raise InputError(_describe(error.errors()[0])) from None

    # Keeps pydantic from calling this for nested settings, whose errors would lose their place.
    __init__.__pydantic_base_init__ = True  # type: ignore[attr-defined]

    @model_validator(mode="before")
    @classmethod
    def _match_names(cls, data: Any) -> Any:
        if not isinstance(data, Mapping):
            return data
        matched: dict[str, Any] = {}
        for typed_key, value in data.items():
            key = match_name("key", str(typed_key), cls.model_fields)
            if key in matched:
                raise InputError(f"key {key!r} is given twice")
            annotation = cls.model_fields[key].annotation
            if get_origin(annotation) is Literal and isinstance(value, str):
                value = match_name(key, value, get_args(annotation))
            if isinstance(value, bool) and annotation in (int, float, int | None, float | None):
                raise InputError(f"{key}: should be a number, not {str(value).lower()}")
            matched[key] = value
        return matched

    @classmethod
    def parse(cls, data: object, source: object) -> Self:
        """Build from plain data. `source` names where the data came from, for the error."""
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            raise InputError(f"{source}: {_describe(error.errors()[0])}") from None


def _describe(problem: ErrorDetails) -> str:
    steps = (f" #{step + 1}" if isinstance(step, int) else f".{step}" for step in problem["loc"])
    place = "".join(steps).lstrip(". ")
    if problem["type"] == "value_error":
        cause = str(problem["ctx"]["error"])
    elif problem["type"] == "missing":
        cause = "is missing"
    else:
        cause = f"{problem['msg'].removeprefix('Input ')} (got {problem['input']!r:.60})"
    return f"{place}: {cause}" if place else cause
