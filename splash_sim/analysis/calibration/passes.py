"""Counts of how many people built a tower of a given height, out of those who tried."""

import re
from dataclasses import dataclass, replace
from typing import NamedTuple

from splash_sim.analysis.calibration.heights import (
    MAX_PLAYERS,
    MAX_TOWERS,
    MIN_TOWERS,
    check_height_unit,
    typed_height,
)
from splash_sim.core.checks import whole_number
from splash_sim.core.errors import InputError, located
from splash_sim.core.files import PathLike
from splash_sim.core.sheets import NoHeading, Row, Sheet, read_sheet

MAX_TRIES = 100
_MONTHS_A_UNIT = dict.fromkeys(("years", "year", "yrs", "yr", "y"), 12) | dict.fromkeys(
    ("months", "month", "mths", "mos", "mo", "m"), 1
)
_HEADINGS = {
    "height": ("height", "heights", "tower_height", "cubes", "blocks", "pieces"),
    "passed": ("passed", "pass", "passes", "n_passed", "succeeded", "successes"),
    "tested": ("tested", "n_tested", "n", "total", "tried", "children", "people", "out_of"),
    "failed": ("failed", "fail", "fails", "n_failed", "failures"),
    "tries": ("tries", "attempts"),
    "age": ("age", "years", "age_years", "age_in_years"),
    "months": ("months", "age_months", "age_in_months"),
}
_COLUMNS = {heading: column for column, headings in _HEADINGS.items() for heading in headings}
_COLUMNS |= {heading.replace("_", ""): column for heading, column in _COLUMNS.items()}


class Count(NamedTuple):
    height: int
    passed: int
    tested: int
    tries: int
    age: float | None  # in years


@dataclass(frozen=True)
class Passes:
    source: str
    counts: tuple[Count, ...]
    notes: tuple[str, ...] = ()

    @property
    def ages(self) -> list[float]:
        return sorted({count.age for count in self.counts if count.age is not None})

    @property
    def groups(self) -> list[list[Count]]:
        """The rows that are taken to count the same people, each from the lowest tower up.

        They share an age and a number of tries. A height that comes again starts another group.
        """
        groups: dict[tuple[float | None, int, int], list[Count]] = {}
        repeats: dict[tuple[float | None, int, int], int] = {}
        for count in self.counts:
            alike = count.age, count.tries, count.height
            repeats[alike] = repeats.get(alike, 0) + 1
            groups.setdefault((count.age, count.tries, repeats[alike]), []).append(count)
        return [sorted(group, key=lambda count: count.height) for group in groups.values()]

    @property
    def people(self) -> int:
        return sum(max(count.tested for count in group) for group in self.groups)

    def aged(self, age: float) -> "Passes":
        return replace(self, counts=tuple(count for count in self.counts if count.age == age))


def read_passes(path: PathLike, tries: int | None) -> Passes | None:
    """None if the sheet has no column of passes. `tries` serves the rows that give none."""
    try:
        sheet = read_sheet(path, _COLUMNS, "passed")
    except NoHeading:
        return None
    if not _is_of_passes(sheet):
        return None
    notes = [*sheet.notes, *(f"the column {heading!r} is not used" for heading in sheet.others)]
    if tries is None and not all("tries" in row.cells for row in sheet.rows):
        notes.append("each person is taken to have had one try at a height; --tries says otherwise")
    counts, blank = [], []
    for row in sheet.rows:
        with located(f"{path}: line {row.line}"):
            if not row.cells.keys() & {"passed", "tested", "failed"}:
                blank.append(row.line)
            elif (count := _count(sheet, row, tries or 1)).tested:
                counts.append(count)
    if blank:
        notes.append(f"rows with no counts were passed over: {len(blank)}, the first on line {blank[0]}")
    passes = Passes(str(path), tuple(counts), tuple(notes))
    if passes.people < MIN_TOWERS:
        raise InputError(f"{path}: counts {passes.people} people; a fit needs at least {MIN_TOWERS}")
    if len(passes.ages) > MAX_PLAYERS:
        raise InputError(f"{path}: holds more than the limit of {MAX_PLAYERS} ages; round them")
    return passes


def _is_of_passes(sheet: Sheet) -> bool:
    """A list of heights may have a column of that name too, with words in it."""
    if not sheet.units.keys() & {"tested", "failed"}:
        if not any(row.cells.get("passed", "")[:1].isdigit() for row in sheet.rows):
            return False
        raise InputError(f"{sheet.path}: has a 'passed' column, but none headed 'tested' or 'failed'")
    if "height" not in sheet.units:
        raise InputError(f"{sheet.path}: has a 'passed' column, but none headed 'height' or 'cubes'")
    check_height_unit(sheet)
    if sheet.units["passed"] in ("%", "percent", "share"):
        raise InputError(f"{sheet.path}: 'passed' should count people, and not give their share")
    return True


def _count(sheet: Sheet, row: Row, tries: int) -> Count:
    def cell(column: str) -> str:
        if column not in row.cells:
            raise InputError(f"{'age' if column == 'months' else column}: is empty")
        return row.cells[column]

    def whole(column: str, least: int = 0, most: int = MAX_TOWERS) -> int:
        text = cell(column)
        with located(column):
            number = sheet.number(text)
        return whole_number(column, number, least, most)

    text, passed = cell("height"), whole("passed")
    with located("height"):
        height = typed_height(sheet, text)
    tested = whole("tested") if "tested" in sheet.units else passed + whole("failed")
    if passed > tested:
        raise InputError(f"{passed} passed, of only {tested} tested")
    if "failed" in row.cells and passed + whole("failed") != tested:
        raise InputError(f"{passed} passed and {whole('failed')} failed, which is not the {tested} tested")
    column = next((name for name in ("months", "age") if name in sheet.units), None)
    age = None if column is None else _age(sheet, cell(column), sheet.units[column], column == "months")
    return Count(height, passed, tested, whole("tries", 1, MAX_TRIES) if "tries" in row.cells else tries, age)


def _age(sheet: Sheet, text: str, unit: str, in_months: bool) -> float:
    """In years. A unit in the cell wins over one in the heading."""
    number, own_unit = re.split(r"\s*(?=[a-z]*$)", text.casefold(), maxsplit=1)
    unit = own_unit or unit.removeprefix("in_") or ("months" if in_months else "years")
    with located("age"):
        if unit not in _MONTHS_A_UNIT:
            raise InputError(f"should be a number of years or months (got {text!r:.40}, in {unit!r:.20})")
        if not 0 < (age := sheet.number(number) * _MONTHS_A_UNIT[unit] / 12) < 130:
            raise InputError(f"should be a person's age (got {text!r:.40})")
    return age
