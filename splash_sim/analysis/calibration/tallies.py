"""Telling a tally, whose rows each stand for several towers, from a list with a row a tower."""

import re
from contextlib import suppress
from itertools import pairwise

from splash_sim.core.errors import InputError, plain_name
from splash_sim.core.files import PathLike
from splash_sim.core.sheets import Sheet, read_sheet

# Headings that say how many towers, and headings that may as well number the rows.
_COUNTS = re.compile(
    r"((n|no|nr|num|number|count|how_many)_)?(of_)?"
    r"(counts?|tally|tallies|freq|frequency|frequencies|occurr?ences?|times|towers|repeats|repetitions"
    r"|tries|trials|attempts|games|cases|qty|quantity|how_many|how_often|anzahl|häufigkeit|effectif)"
    r"(_(count|built|seen|n))?|tower_count"
)
_COUNTS_OR_NUMBERS = re.compile(r"n|no|nr|num|number|total|amount")
_NUMERIC = re.compile(r"[+-]?[\d.,]*\d\s*%?")
_ADVICE = "if it says how many towers had each height, head it 'count', and if not, remove it"


def read_with_counts(path: PathLike, columns: dict[str, str]) -> tuple[Sheet, list[str]]:
    """The sheet, with a `count` column if it is a tally, and notes on its other columns of numbers."""
    sheet = read_sheet(path, columns, "height")
    others = sheet.others or _taken_for_row_numbers(path, columns)
    counts, notes = [], []
    for heading, cells in others.items():
        words = re.sub(r"[\W_]+", "_", heading.casefold()).strip("_")
        numeric = 2 * sum(bool(_NUMERIC.fullmatch(cell)) for cell in cells) > len(cells)
        if _is_running(cells) and not _is_in_order(sheet) and len(cells) > 3:
            continue
        may_count = numeric and _COUNTS_OR_NUMBERS.fullmatch(words)
        if _COUNTS.fullmatch(words) or (may_count and _is_distinct(sheet) and not _is_running(cells)):
            counts.append(heading)
        elif numeric and _is_in_order(sheet) and (may_count or not _is_running(cells)):
            raise InputError(f"{path}: looks like a tally, but the column {heading!r} is unknown; {_ADVICE}")
        elif numeric and not _is_running(cells):
            notes.append(f"each row counts as one tower, although {heading!r} holds numbers; {_ADVICE}")
    if len(counts) > 1:
        raise InputError(f"{path}: both {counts[0]!r} and {counts[1]!r} may count the towers; remove one")
    if counts:
        sheet = read_sheet(path, columns | {_key(counts[0]): "count"}, "height")
        notes.append(f"the column {counts[0]!r} is read as how many towers had each height")
    return sheet, notes


def _taken_for_row_numbers(path: PathLike, columns: dict[str, str]) -> dict[str, list[str]]:
    """A column that the reader passes over for its heading alone. The last of these also finds a blank."""
    for heading in ("no.", "no", "id", "index", "row", "#"):
        with suppress(InputError):
            rows = read_sheet(path, columns | {_key(heading): "other"}, "height").rows
            if cells := [row.cells["other"] for row in rows if "other" in row.cells]:
                return {heading: cells}
    return {}


def _key(heading: str) -> str:
    return plain_name(heading.strip("#*: "))


def _is_running(cells: list[str]) -> bool:
    """Whether they number the rows."""
    return any(cells == [str(start + at) for at in range(len(cells))] for start in (0, 1))


def _heights_by_player(sheet: Sheet) -> list[list[str]]:
    heights: dict[str, list[str]] = {}
    for row in sheet.rows:
        if "height" in row.cells:
            heights.setdefault(row.cells.get("player", ""), []).append(row.cells["height"])
    return list(heights.values())


def _is_distinct(sheet: Sheet) -> bool:
    return all(len(set(heights)) == len(heights) for heights in _heights_by_player(sheet))


def _is_in_order(sheet: Sheet) -> bool:
    """Whether each player's heights only rise or only fall, as a tally's do and real towers' hardly ever."""
    steps = set()
    for texts in _heights_by_player(sheet):
        heights = [int(digits[0]) for text in texts if (digits := re.match(r"\d{1,9}", text))]
        steps |= {(later > earlier) - (later < earlier) for earlier, later in pairwise(heights)}
    return steps in ({1}, {-1})
