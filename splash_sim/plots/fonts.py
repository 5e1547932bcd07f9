"""Which installed font has each letter of a user's text, and what stands in for a letter that none has."""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import matplotlib
from matplotlib.font_manager import FontEntry, fontManager
from matplotlib.ft2font import FT2Font

USUAL_FILE = str(Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf"))
NOTE = "No installed font has some letters, so each is shown as \u2039its Unicode number\u203a"

_STAND_IN = re.compile("\u2039([0-9A-F]{4,6})\u203a")
# These claim letters that they draw as boxes, or as other letters.
_MISLEADING = re.compile(r"\.?last ?resort|adobe (blank|notdef)|cm[a-z]+10$|stixnonunicode", re.IGNORECASE)


def has_letter(file: str, letter: str) -> bool:
    return ord(letter) in _letters_of(file)


@cache
def font_with(letter: str) -> FontEntry | None:
    """An installed font that has `letter`: the usual one if it does, or else the plainest."""
    usable = (font for font in fontManager.ttflist if not _MISLEADING.match(font.name))
    return next((font for font in sorted(usable, key=_preference) if has_letter(font.fname, letter)), None)


def drawable(letter: str) -> str:
    """`letter`, or its Unicode number if no font has it."""
    return letter if letter.isascii() or font_with(letter) else f"\u2039{ord(letter):04X}\u203a"


def stood_in_for(texts: Iterable[str]) -> list[str]:
    """The letters that `drawable` has replaced in these texts, as U+ numbers."""
    return sorted({f"U+{number}" for text in texts for number in _STAND_IN.findall(text)})


def _preference(font: FontEntry) -> tuple[object, ...]:
    off_regular = abs(font.weight - 400) if isinstance(font.weight, int) else 0
    return font.fname != USUAL_FILE, font.style != "normal", off_regular, "Sans" not in font.name, font.fname


@cache
def _letters_of(file: str) -> frozenset[int]:
    try:
        font = FT2Font(file)
    except (OSError, RuntimeError):  # removed since Matplotlib listed it, or unreadable
        return frozenset()
    return frozenset(font.get_charmap() if font.scalable else ())
