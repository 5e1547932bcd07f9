"""A piece set's CSV file, turned into the tables that its TOML form holds."""

import re
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from splash_sim.core.errors import InputError, located, plain_name, unknown_name
from splash_sim.core.sheets import Row, Sheet, read_sheet
from splash_sim.pieces.io.spec import KEY_ALIASES, ContactSpec, PieceSpec, SetFile
from splash_sim.pieces.io.units import unit_named
from splash_sim.pieces.shapes.catalogue import shape_classes

_SIDES = ("size_x", "size_y", "size_z")
_MATERIAL_UNITS = {
    "count": (),
    "friction": (),
    "restitution": (),
    "rolling_resistance_mm": ("mm",),
    "density_kg_m3": ("kg/m3", "kg/m³", "kg/m^3", "kg_m3"),
    "mass_g": ("g",),
    "tolerance_mm": ("mm",),
}
_OTHER_HEADINGS = KEY_ALIASES | {"length": "size_x", "piece": "name"} | dict(zip("xyz", _SIDES, strict=True))


def read_piece_sheet(path: Path) -> SetFile:
    """A row named `table` that has no shape is the table, and one named `*` holds the kinds' defaults."""
    columns = _OTHER_HEADINGS | {key: key for key in (*PieceSpec.known_keys(), *_SIDES)}
    sheet = read_sheet(path, columns, "name")
    for heading, cells in sheet.others.items():
        # A misspelt heading, or one over numbers, was meant to count; a column of remarks was not.
        misspelt = get_close_matches(plain_name(heading), columns, cutoff=0.75)
        if misspelt or all(cell[0].isdigit() for cell in cells):
            raise InputError(f"{path}: {unknown_name('column', heading, PieceSpec.known_keys())}")
    tables: list[tuple[str, object]] = []
    contacts: dict[str, ContactSpec] = {}
    for row in sheet.rows:
        with located(f"{path}: line {row.line}"):
            table = _table(sheet, row)
            name = plain_name(table.get("name", ""))
            if name not in ("table", "*") or "shape" in table or "file" in table:
                tables.append((f"line {row.line}", table))
            elif name in contacts:
                raise InputError(f"the row {name!r} is given twice")
            else:
                given = {key: value for key, value in table.items() if key not in ("name", "notes")}
                contacts[name] = ContactSpec.parse(given, name)
    notes = [*sheet.notes, *(f"the column {heading!r} is not used" for heading in sheet.others)]
    return SetFile(tables, contacts.get("*", ContactSpec()), contacts.get("table", ContactSpec()), notes)


def _table(sheet: Sheet, row: Row) -> dict[str, Any]:
    table: dict[str, Any] = dict(row.cells)
    units = {unit_named(table["unit"])} if "unit" in table else set()
    shapes = shape_classes().values()
    lengths = {*_SIDES, *(name for shape in shapes for name in shape.axes)}
    fields = (item for shape in shapes for item in shape.Keys.model_fields.items())
    numbers = {key for key, field in fields if field.annotation in (int, float, int | None, float | None)}
    for key, text in row.cells.items():
        with located(key):
            if key in lengths or f"{key}.0" in lengths:
                table[key], stated = _lengths(sheet, text, several=key not in lengths)
                units |= {unit_named(unit) for unit in (*stated, sheet.units[key]) if unit}
            elif key in _MATERIAL_UNITS or (key in numbers and (key != "body" or text[:1].isdigit())):
                table[key] = _number(sheet, key, text)
    if len(units) > 1:
        raise InputError(f"its lengths are in {' and '.join(sorted(units))}; use one unit in a row")
    if units:
        table["unit"] = units.pop()
    for key in {"colours", "poses", "engrave"} & set(table):
        table[key] = [word.strip("[]\"' ") for word in re.split(r"[,;|/](?![^(]*\))", table[key])]
    if plain_name(table.get("shape", "")) == "box" and "width" in table and "size_y" not in table:
        table["size_y"] = table.pop("width")
    if any(side in table for side in _SIDES):
        if plain_name(table.get("shape", "")) == "box" and "height" in table and "size_z" not in table:
            table["size_z"] = table.pop("height")
        if "size" in table or not all(side in table for side in _SIDES):
            raise InputError("a box needs either size, or all of size_x, size_y and size_z")
        table["size"] = [table.pop(side) for side in _SIDES]
    return table


def _number(sheet: Sheet, key: str, text: str) -> float:
    allowed = _MATERIAL_UNITS.get(key, ())
    if allowed and sheet.units[key] not in ("", *allowed):
        raise InputError(f"should be in {allowed[0]}, but the heading says {sheet.units[key]}")
    for unit in allowed:
        text = text.removesuffix(unit).strip() or text
    return sheet.number(text.removeprefix("±").strip() if key == "tolerance_mm" else text)


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


def _lengths(sheet: Sheet, text: str, *, several: bool) -> tuple[float | list[float], list[str]]:
    """The numbers in "25 x 5 x 5 mm", "[25, 5, 5]" or "2,5; 5; 5", and the units written after them."""
    items = [text]
    if several:
        splits = (re.split(mark, text.strip("[]() ")) for mark in (r"[xX\u00d7*;|]", r",? +", ","))
        items = next((split for split in splits if len(split) == 3 and all(map(_has_digit, split))), [])
        if not items:
            raise InputError(f"should be three lengths, as in 25 x 5 x 5 (got {text!r:.40})")
    parsed = [re.fullmatch(r'(.*\d\.?) ?([^\W\d]+|")', item.strip()) for item in items]
    numbers = [
        sheet.number(found[1] if found else item.strip()) for found, item in zip(parsed, items, strict=True)
    ]
    return numbers if several else numbers[0], [found[2] for found in parsed if found]
