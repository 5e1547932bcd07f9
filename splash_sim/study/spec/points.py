"""A study's design points: a list of tables or a sheet, with dotted paths as keys and a cell to a row."""

import re
import tomllib
import unicodedata
import warnings
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path, PurePath
from typing import Any

from splash_sim.core.errors import InputError, located, plain_name
from splash_sim.core.files import read_text
from splash_sim.core.sheets import Sheet, read_sheet
from splash_sim.core.workbooks import read_workbook
from splash_sim.study.games.conditions import dotted

Point = dict[str, Any]

# A table with one of these is a whole hand or piece set. Any other holds changes, by dotted path.
_WHOLE = {"hand": {"name", "preset"}, "pieces": {"name", "file"}}
_REMARKS = ("note", "comment", "remark", "description")
_HEAD_ROWS = 50
_PADDING = '"#*: \xa0\ufeff\u200b\u200e\u200f'
_NUMBER = re.compile(r"[+\-\u2212]?[\d.,' \u2019]*\d[.,]?([eE][+-]?\d+)?")


def read_points(given: Any, folder: Path, keys: Sequence[str]) -> dict[str, Point]:
    """Each point, by where it stands. `keys` are those that a path may start with."""
    if isinstance(given, str | PurePath):
        points = _sheet_points(folder / str(given).replace("\\", "/"), keys)
    elif isinstance(given, list | tuple):
        points = {f"#{number}": _table_point(table, number) for number, table in enumerate(given, 1)}
    else:
        raise InputError(f"should be a CSV or .xlsx file, or a list of tables (got {given!r:.60})")
    if not any(points.values()):
        raise InputError(f"{given!r:.60} holds no point")
    return points


def _table_point(table: Any, number: int) -> Point:
    if not isinstance(table, Mapping):
        raise InputError(f"#{number}: should be a table of dotted paths (got {table!r:.60})")
    point: Point = {}
    for key, value in table.items():
        marks = _WHOLE.get(plain_name(str(key)), set())
        whole = isinstance(value, Mapping) and not marks.isdisjoint(plain_name(str(name)) for name in value)
        for path, item in [(key, value)] if whole else dotted({key: value}):
            if path in point:
                raise InputError(f"#{number}: {path!r} is given twice")
            if item is not None:
                point[path] = item
    return point


def _sheet_points(path: Path, keys: Sequence[str]) -> dict[str, Point]:
    headings = _headings(path, keys)
    sheet = read_sheet(path, {plain_name(heading): heading for heading in headings}, headings[0])
    for note in sheet.notes:
        warnings.warn(f"{path}: {note}", stacklevel=2)
    for heading in sheet.others:
        if plain_name(heading).removesuffix("s") not in _REMARKS:
            raise InputError(f"{path}: the column {heading!r} should start with one of {', '.join(keys)}")
    points: dict[str, Point] = {}
    for row in sheet.rows:
        point = points[f"{path}: line {row.line}"] = {}
        for heading, text in row.cells.items():
            with located(f"{path}: line {row.line}: {heading}"):
                point[heading] = _value(text, sheet)
    return points


def _headings(path: Path, keys: Sequence[str]) -> list[str]:
    """The dotted paths in the row that has the most of them."""
    if path.suffix.lower() in (".xls", ".ods", ".numbers"):
        return list(keys)  # for `read_sheet` to refuse
    if path.suffix.lower() == ".xlsx":
        rows = [list(map(str, row)) for sheet in read_workbook(path).values() for row in sheet[:_HEAD_ROWS]]
    else:
        rows = [re.split(r"[,;\t|]", line) for line in read_text(path).splitlines()[:_HEAD_ROWS]]
    cells = ([unicodedata.normalize("NFC", cell).strip(_PADDING) for cell in row] for row in rows)
    paths = ([cell for cell in row if plain_name(cell.partition(".")[0]) in keys] for row in cells)
    if not (headings := max(paths, key=len, default=[])):
        raise InputError(
            f"{path}: no row of headings such as hand.scale; each starts with one of {', '.join(keys)}"
        )
    return headings


def _value(text: str, sheet: Sheet) -> Any:
    """A number, true or false, a list or a table as TOML writes it, or else a word."""
    if _NUMBER.fullmatch(unicodedata.normalize("NFKC", text)):
        number = sheet.number(text)
        return int(number) if number.is_integer() else number
    if text.casefold() in ("true", "false"):
        return text.casefold() == "true"
    if text.startswith(("[", "{")):
        with suppress(ValueError, RecursionError):
            return tomllib.loads(f"value = {text}")["value"]
        raise InputError(f'should be written as in TOML, such as ["adult", "child"] (got {text!r:.60})')
    return text
