"""Lengths as people type them on a command line: 0.2, 0,2 mm, 1/4in, 1 1/2", 12x8in."""

import re
import unicodedata

from splash_sim.core.errors import InputError
from splash_sim.pieces.io.units import UNIT_MM, unit_named
from splash_sim.pieces.tolerances import LENGTH_DECIMALS

_LENGTH = re.compile(
    r"(?:(?P<decimal>[+-]?(?:\d+[.,]?\d*|[.,]\d+))|(?:(?P<whole>\d+)[ -])?(?P<over>\d+)/(?P<under>[1-9]\d*))"
    r' *(?P<unit>[^\W\d]+\.?|")?'
)


def length_mm(text: str, unit: str = "mm") -> float:
    """The length that `text` gives. `unit` is for a number that carries none."""
    found = _parsed(text)
    if (decimal := found["decimal"]) is None:
        value = float(found["whole"] or 0) + float(found["over"]) / float(found["under"])
    elif re.fullmatch(r"[1-9]\d{0,2},\d{3}", decimal):
        raise InputError(f"{decimal!r} could be {decimal.replace(',', '')} or {decimal.replace(',', '.')}")
    else:
        value = float(decimal.replace(",", "."))
    return round(value * UNIT_MM[unit_named(found["unit"] or unit)], LENGTH_DECIMALS)


def size_mm(text: str) -> list[float]:
    """The lengths in "300x200" or "12 x 8 in". The last one's unit serves those that have none."""
    sides = re.split("[xX\u00d7*]", text)
    return [length_mm(side, _parsed(sides[-1])["unit"] or "mm") for side in sides]


def _parsed(text: str) -> re.Match[str]:
    spaced = re.sub(r"(?<=\d)(?=[\u00bc-\u00be\u2150-\u215e])", " ", text)  # or 1½ would become 11/2
    plain = unicodedata.normalize("NFKC", spaced).replace("\u2044", "/").strip()
    if (found := _LENGTH.fullmatch(re.sub("\u2032\u2032|\u201d", '"', plain))) is None:
        raise InputError(f"should be a length, such as 6, 0.2mm or 1/4in (got {text!r:.40})")
    return found
