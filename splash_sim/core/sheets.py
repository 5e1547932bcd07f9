"""Reading a CSV file or a workbook as spreadsheets save it and people type it."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from splash_sim.core.errors import InputError, plain_name
from splash_sim.core.files import FORMAT_VERSION, PathLike, check_version, read_text
from splash_sim.core.workbooks import Unusable, read_workbook

MAX_ROWS = 100_000

_DELIMITERS = ",;\t|"
_HEADER_WITHIN_ROWS = 50
_NO_VALUE = {"-", "--", "\u2013", "\u2014", "n/a", "#n/a", "na", "nan", "null", "none", "\\n"}
_SUMMARY = re.compile(r"(grand |sub)?(totals?|sum|mean|average|avg|median|summe|gesamt|moyenne)\W*", re.I)
_INDEX = re.compile(r"|unnamed:.*|#|no\.?|index|id|row", re.I)
_SHEET_ERROR = re.compile(r"#(N.*|[A-Z/0]+[!?])")
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\x1a"))
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.I)


class NoHeading(InputError):
    """No row of the sheet names the required column."""


@dataclass(frozen=True)
class Row:
    line: int
    cells: dict[str, str]  # by column; blank cells are left out


@dataclass(frozen=True)
class Sheet:
    path: PathLike
    rows: list[Row]
    units: dict[str, str]  # for each column present, what its heading adds: "mm" for "height (mm)"
    others: dict[str, list[str]]  # the filled cells under each heading that names no known column
    notes: list[str]  # rows and cells that were passed over
    decimal_mark: str | None  # as far as the file shows it

    def number(self, text: str) -> float:
        """A typed number. One that could be read two ways, such as 1,200, is refused."""
        typed = text
        text = unicodedata.normalize("NFKC", text)
        text = re.sub(r"(?<=\d)[ '\u2019](?=\d{3}\b)", "", text.replace("\u2212", "-"))
        marks = re.findall(r"[.,]", text)
        if len(set(marks)) == 2 and re.fullmatch(r"[+-]?\d{1,3}([.,]\d{3})+[.,]\d+", text):
            text = text.replace(marks[0], "")
        elif re.fullmatch(r"[+-]?[1-9]\d{0,2}[.,]\d{3}", text) and marks[0] != self.decimal_mark:
            whole, decimal = text.replace(marks[0], ""), text.replace(",", ".")
            raise InputError(f"{typed!r} could be {whole} or {decimal}; write {whole} or {decimal}0")
        text = text.replace(",", ".")
        if not _NUMBER.fullmatch(text) or abs(float(text)) == float("inf"):
            raise InputError(f"should be a number (got {typed!r:.40})")
        return float(text)


def read_sheet(path: PathLike, columns: Mapping[str, str], required: str) -> Sheet:
    """The rows under the first heading row that has the column `required`.

    `columns` maps each accepted heading, in lower case with underscores, to the name of its column.
    """
    columns = {**columns, "format_version": "format_version"}
    suffix = Path(path).suffix.lower()
    if suffix in (".xls", ".ods", ".numbers"):
        raise InputError(f"{path}: this kind of workbook cannot be read; save the sheet as .xlsx or CSV")
    grid = (_workbook_grid if suffix == ".xlsx" else _csv_grid)(path, columns, required)
    records, start, headings, delimiter, notes = grid
    named = [_column(heading, columns) for heading in headings]
    names = [name for name, _ in named]
    if repeated := [name for name in names if name and names.count(name) > 1]:
        raise InputError(f"{path}: line {start}: the column {repeated[0]!r} is given twice")
    rows = []
    no_value: dict[str, list[tuple[int, str]]] = {}
    others: dict[str, list[str]] = {text: [] for text, name in zip(headings, names, strict=True) if not name}
    for line, cells in records:
        if line <= start or not any(cells) or [_column(cell, columns) for cell in cells] == named:
            continue
        filled = [cell for cell in cells if cell]
        if cells[0].startswith(("#", "```")) and len(filled) == 1 and not _SHEET_ERROR.fullmatch(cells[0]):
            continue
        if _SUMMARY.fullmatch(filled[0]) and not any(map(str.isalpha, "".join(filled[1:]))):
            notes.append(f"line {line} is a summary ({filled[0]}), and was passed over")
            continue
        if any(cells[len(headings) :]):
            advice = f"quote a cell that holds {delimiter!r}" if delimiter else "give each column a heading"
            raise InputError(f"{path}: line {line}: more cells than headings; {advice}")
        for heading, cell in zip(headings, cells, strict=False):
            if cell and heading in others:
                others[heading].append(cell)
        found = {}
        for name, cell in zip(names, cells, strict=False):
            if name and isinstance(cell, Unusable):
                raise InputError(f"{path}: line {line}: {name}: {cell.cause}")
            if name and cell.casefold() in _NO_VALUE:
                no_value.setdefault(name, []).append((line, cell))
            elif name and cell:
                found[name] = cell
        version = found.pop("format_version", str(FORMAT_VERSION))
        check_version(int(version) if version.isdecimal() else version, path)
        if found:
            rows.append(Row(line, found))
    others = {text: cells for text, cells in others.items() if cells and not _INDEX.fullmatch(text)}
    units = {name: unit for name, unit in named if name}
    for name, ((line, cell), *more) in no_value.items():
        also = f" (and {len(more):,} more in that column)" if more else ""
        notes.append(f"line {line}: {name} is {cell!r}{also}, which counts as empty, so any default is used")
    return Sheet(path, rows, units, others, notes, _decimal_mark(rows, delimiter) if delimiter else None)


class _Grid(NamedTuple):
    records: Iterable[tuple[int, list[str]]]  # each row's line and cells
    heading_line: int
    headings: list[str]
    delimiter: str | None  # a workbook has none
    notes: list[str]


def _csv_grid(path: PathLike, columns: Mapping[str, str], required: str) -> _Grid:
    text = _visible(read_text(path))
    delimiter, start, headings = _find_headings(path, text, columns, required)
    return _Grid(_records(path, text, delimiter), start, headings, delimiter, [])


def _workbook_grid(path: PathLike, columns: Mapping[str, str], required: str) -> _Grid:
    """The one sheet that has the column `required`."""
    sheets, grids = read_workbook(path), {}
    for title, rows in sheets.items():
        records = [
            (line, [cell if isinstance(cell, Unusable) else _tidied(_visible(cell)) for cell in cells])
            for line, cells in enumerate(rows, 1)
            if any(cells)
        ]
        found = []
        for line, cells in records[:_HEADER_WITHIN_ROWS]:
            if required in (names := {_column(cell, columns)[0] for cell in cells} - {""}):
                found.append((-len(names), line, cells))
        if found:
            if len(records) > MAX_ROWS + 1:
                raise InputError(f"{path}: more than the limit of {MAX_ROWS:,} rows")
            notes = [f"only the sheet {title!r} was read"] if len(sheets) > 1 else []
            grids[title] = _Grid(records, *min(found)[1:], None, notes)
    if not grids:
        raise NoHeading(f"{path}: no heading row with a {required!r} column (sheets: {', '.join(sheets)})")
    if len(grids) > 1:
        raise InputError(
            f"{path}: the sheets {' and '.join(map(repr, grids))} each have a {required!r} column; "
            "hide all but one, or save that one as CSV"
        )
    return next(iter(grids.values()))


def _visible(text: str) -> str:
    return unicodedata.normalize("NFC", text.translate(_INVISIBLE))


def _find_headings(
    path: PathLike, text: str, columns: Mapping[str, str], required: str
) -> tuple[str, int, list[str]]:
    """The delimiter, line and cells of the row that names the most columns."""
    found = []
    head = "\n".join(text.split("\n", _HEADER_WITHIN_ROWS)[:_HEADER_WITHIN_ROWS])[:100_000]
    for delimiter in _DELIMITERS:
        for line, cells in _records(path, head, delimiter, strict=False):
            names = {_column(cell, columns)[0] for cell in cells} - {""}
            if required in names:
                # A lone column shows no delimiter, and there a comma is a decimal mark.
                lone = len(cells) == 1 and delimiter != ";"
                found.append(((-len(names), lone, -len(cells), line), delimiter, line, cells))
    if not found:
        first = next((line for line in head.split("\n") if line.strip()), None)
        got = f"the first line is {first!r:.60}" if first else "the file is empty"
        raise NoHeading(f"{path}: no heading row with a {required!r} column ({got})")
    return min(found, key=lambda option: option[0])[1:]


def _records(
    path: PathLike, text: str, delimiter: str, *, strict: bool = True
) -> Iterator[tuple[int, list[str]]]:
    """Each record's first line, and its tidied cells."""
    text = re.sub(r'" +(?=[,;\t|]|$)', '"', text, flags=re.M)
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for count, cells in enumerate(reader):
            if count > MAX_ROWS:
                raise InputError(f"{path}: more than the limit of {MAX_ROWS:,} rows")
            yield line, [_tidied(cell) for cell in _brackets_rejoined(cells, delimiter)]
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}: line {line}: not valid CSV ({error}); check its quotes") from None


def _brackets_rejoined(cells: list[str], delimiter: str) -> list[str]:
    """A list typed without quotes, as [25, 5, 5], is one cell."""
    joined: list[str] = []
    for at, cell in enumerate(cells):
        if (
            joined
            and joined[-1].startswith("[")
            and "]" not in joined[-1]
            and "]" in "".join(cells[at : at + 20])
        ):
            joined[-1] += f"{delimiter} {cell}"
        else:
            joined.append(cell)
    return joined


def _tidied(cell: str) -> str:
    """Without stray spaces, or the marks by which spreadsheets keep a number as text."""
    cell = " ".join(cell.split())
    return re.sub(r'^="(.*)"$|^\'([\d.,]+)$', lambda kept: kept[1] or kept[2] or "", cell)


def _column(heading: str, columns: Mapping[str, str]) -> tuple[str, str]:
    """The column that a heading names, or "", and any unit it adds."""
    plain = plain_name(heading.strip("#*: "))
    if plain in columns:
        return columns[plain], ""
    parts = re.fullmatch(r"(.+?)_?[(\[](.*)[)\]]|(.+?)_(?:in_|/_)?(mm|cm|m|in|inch|inches)", plain)
    name, unit = (parts[1] or parts[3], parts[2] or parts[4] or "") if parts else ("", "")
    return (columns[name], unit) if name in columns else ("", "")


def _decimal_mark(rows: list[Row], delimiter: str) -> str | None:
    cells = " ".join(cell for row in rows for cell in row.cells.values())
    clear = r"(?<![\d.,])(?:0([.,])\d+|\d+([.,])(?:\d{1,2}|\d{4,}))(?![\d.,])"
    seen = {first or second for first, second in re.findall(clear, cells)}
    return seen.pop() if len(seen) == 1 else "." if delimiter == "," and not seen else None
