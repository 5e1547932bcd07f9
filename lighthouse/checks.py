"""Checks on the values that people type into a set-up. Each returns the value in its one tidy form."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from splash_sim.core.checks import whole_number
from splash_sim.core.errors import InputError, match_name, plain_name

BOAT = "boat"
WILD = "wild"
MAX_PLAYERS = 4
MAX_ISLANDS = 32
MAX_DICE = 4
MAX_FACES = 20
MAX_NAME_LENGTH = 30
MAX_SUPPLY = 1000


def typed_count(place: str, value: object, least: int, most: int) -> int:
    """A whole number that may have been typed in quotes."""
    in_quotes = isinstance(value, str) and value.strip().isdecimal() and len(value) < 30
    return whole_number(place, int(str(value)) if in_quotes else value, least, most)


def thread_count(threads: int | None) -> int:
    """`threads`, or the number of cores that this process may use."""
    if threads is not None:
        return typed_count("threads", threads, 1, 1024)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def keyed(data: object, known: Iterable[str], kind: str = "key") -> dict[str, Any]:
    """A table with each key spelt as in `known`."""
    if not isinstance(data, Mapping):
        raise InputError(f"should be a table (got {data!r:.60})")
    names = list(known)
    matched = {}
    for typed, value in data.items():
        key = match_name(kind, str(typed), names)
        if key in matched:
            raise InputError(f"{kind} {key!r} is given twice")
        matched[key] = value
    return matched


def islands(value: object) -> tuple[tuple[str, str], ...]:
    pairs = []
    for number, island in enumerate(_items("islands", value, "islands", MAX_ISLANDS), 1):
        place = f"islands #{number}"
        colours = _names(place, island, "colours", MAX_FACES)
        if len(colours) != 2:
            raise InputError(f"{place}: an island needs two colours, not {len(colours)}")
        if colours[0] == colours[1]:
            raise InputError(f"{place}: has the colour {colours[0]!r} twice; its two colours must differ")
        if face := next((name for name in colours if name in (BOAT, WILD)), None):
            raise InputError(f"{place}: {face!r} is a face of the dice, not a colour")
        pairs.append((colours[0], colours[1]))
    return tuple(pairs)


def dice(value: object) -> tuple[tuple[str, ...], ...]:
    listed = enumerate(_items("dice", value, "dice", MAX_DICE), 1)
    return tuple(_names(f"dice #{number}", die, "faces", MAX_FACES) for number, die in listed)


def supply(value: Any, colours: Sequence[str]) -> int | tuple[tuple[str, int], ...] | None:
    """No limit, one limit for every colour, or pairs of a colour and its limit."""
    if value is None:
        return None
    if isinstance(value, tuple) and all(isinstance(pair, tuple) and len(pair) == 2 for pair in value):
        value = dict(value)
    if not isinstance(value, Mapping):
        return typed_count("supply", value, 0, MAX_SUPPLY)
    try:
        limits = keyed(value, colours, "colour")
    except InputError as error:
        raise InputError(f"supply: {error}") from None
    return tuple(
        (name, typed_count(f"supply.{name}", limits[name], 0, MAX_SUPPLY)) for name in sorted(limits)
    )


def head_start(value: object, most: int) -> int | tuple[int, ...]:
    """The team's disks, or each seat's."""
    if isinstance(value, Mapping) or (isinstance(value, str) and not value.strip().isdecimal()):
        raise InputError(
            "head_start: should be a number of disks for the team, or a list by seat such as [0, 1] "
            f"(got {value!r:.60})"
        )
    if not isinstance(value, list | tuple | np.ndarray):
        return typed_count("head_start", value, 0, most)
    by_seat = enumerate(_items("head_start", value, "seats", MAX_PLAYERS))
    return tuple(typed_count(f"head_start, seat {seat}", disks, 0, most) for seat, disks in by_seat)


def _items(place: str, value: object, kind: str, most: int) -> list[Any]:
    if not isinstance(value, list | tuple | np.ndarray):
        raise InputError(f"{place}: should be a list of {kind}, in square brackets (got {value!r:.60})")
    if len(value) == 0:
        raise InputError(f"{place}: there are no {kind}")
    if len(value) > most:
        raise InputError(f"{place}: {len(value)} {kind} are more than the limit of {most}")
    return list(value)


def _names(place: str, value: object, kind: str, most: int) -> tuple[str, ...]:
    names = []
    for typed in _items(place, value, kind, most):
        name = plain_name(typed) if isinstance(typed, str) else ""
        if not 0 < len(name) <= MAX_NAME_LENGTH or not name.isprintable():
            raise InputError(f"{place}: {typed!r:.60} should be a name of 1 to {MAX_NAME_LENGTH} letters")
        names.append(name)
    return tuple(names)
