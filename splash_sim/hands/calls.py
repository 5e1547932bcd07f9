"""A preset with keys in brackets, as "child(age=5)"."""

import re
from collections.abc import Container

from splash_sim.core.errors import InputError, plain_name

_CALL = re.compile(r"\s*(?P<preset>\w+)\s*\((?P<keys>[^()]*)(?P<closed>\))?\s*")


def is_call(text: object, presets: Container[str]) -> bool:
    """Whether it is meant as one, even mistyped, and not as a file."""
    found = _CALL.fullmatch(text) if isinstance(text, str) else None
    return found is not None and (plain_name(found["preset"]) in presets or "=" in found["keys"])


def is_open_call(text: str) -> bool:
    """Whether it stops inside its brackets, as when a list is split at one of its commas."""
    found = _CALL.fullmatch(text)
    return found is not None and "=" in found["keys"] and not found["closed"]


def read_call(text: str) -> tuple[str, dict[str, str]]:
    """The preset, and each key with its value as typed."""
    found = _CALL.fullmatch(text)
    assert found is not None
    if not found["closed"]:
        raise InputError("the bracket is never closed")
    keys: dict[str, str] = {}
    for entry in filter(str.strip, found["keys"].split(",")):
        key, equals, value = entry.partition("=")
        if not equals:
            raise InputError("should hold key=value in its brackets, as in child(age=2.5)")
        if (key := plain_name(key)) in keys:
            raise InputError(f"key {key!r} is given twice")
        keys[key] = value.strip().strip("'\"")
    return found["preset"], keys
