"""What the designer wants of the game: who plays it, and for how long."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from splash_sim.core.checks import number, whole_number
from splash_sim.core.errors import InputError
from splash_sim.hands.ages import YOUNGEST
from splash_sim.judge.rules import MAX_PLAYERS, MIN_PLAYERS

# Assumed: a game suits a child who fells the tower in at most this share of their placements.
MOST_FALLS = 0.25
SMALL_PARTS_AGE = 3.0
_LEEWAY = 0.2  # of a length that is given as one number
_OLDEST, _MOST_MINUTES = 120, 1440
_NUMBER = r"\d+(?:\.\d+|,\d{1,2})?"
_SPAN = re.compile(rf"({_NUMBER})(?:\s*(?:-|\u2013|\u2014|to|\.\.)\s*({_NUMBER}))?")

Asked = str | float | Sequence[float] | None


class Brief(NamedTuple):
    players: tuple[int, int] | None = None  # the fewest and the most
    age: float | None = None  # of the youngest
    length: tuple[float, float] | None = None  # in minutes


def load_brief(players: Asked = None, age: Asked = None, length: Asked = None) -> Brief:
    """Each part may be a number, a pair, or text as on a box: "2-4", "6+", "10 to 15 min"."""
    brief = Brief()
    if ends := _ends("players", players, "players?", "3 or 2-4"):
        whole = (int(end) if isinstance(end, float) and end.is_integer() else end for end in ends)
        fewest, most = (whole_number("players", end, MIN_PLAYERS, MAX_PLAYERS) for end in whole)
        brief = brief._replace(players=(fewest, most))
    if ends := _ends("age", age, r"\+|\+? ?years?\+?", "6"):
        brief = brief._replace(age=number("age", ends[0], YOUNGEST, _OLDEST))
    if ends := _ends("length", length, "min(ute)?s?", "10-15, in minutes"):
        least, longest = (number("length", end, 0, _MOST_MINUTES) for end in ends)
        if not longest:
            raise InputError("length: should be above 0 minutes")
        leeway = _LEEWAY * longest * (least == longest)
        brief = brief._replace(length=(round(least - leeway, 6), round(longest + leeway, 6)))
    return brief


def _ends(name: str, given: Asked, unit: str, example: str) -> tuple[float, float] | None:
    if given is None or (isinstance(given, str) and not given.strip()):
        return None
    ends: list[float] = []
    if isinstance(given, str):
        if found := _SPAN.fullmatch(re.sub(rf"\s*({unit})$", "", given.strip().lower())):
            ends = [float(end.replace(",", ".")) for end in found.groups() if end]
    else:
        items = given if isinstance(given, Sequence) else [given]
        ends = [number(name, item, -_MOST_MINUTES, 1e9) for item in items]
    if len(ends) not in (1, 2):
        raise InputError(f"{name}: should be a number or a range, such as {example} (got {given!r:.60})")
    if ends[0] > ends[-1]:
        raise InputError(f"{name}: should give the lower end first (got {given!r:.60})")
    return ends[0], ends[-1]
