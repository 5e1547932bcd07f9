import datetime
import json
import zipfile

import openpyxl
import pytest

from splash_sim.core import workbooks
from splash_sim.core.errors import InputError
from splash_sim.core.sheets import read_sheet


def save(path, hidden=(), **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title in hidden else "visible"
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def edit_xml(path, old, new):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    assert any(old in content for content in members.values())
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content.replace(old, new))


def read(path):
    return read_sheet(path, {"size": "size", "name": "name"}, "size")


def sizes(path):
    sheet = read(path)
    return {row.line: sheet.number(row.cells["size"]) for row in sheet.rows}


def test_numbers_keep_their_values_and_rows_their_places(tmp_path):
    rows = [["Sizes"], [], [None, "Name", "Size (mm)", "when"]]
    rows += [[None, "a", size, datetime.date(2020, 1, 2)] for size in (1.125, 1200, " 2,5", 0.1 + 0.2)]
    path = save(tmp_path / "a.XLSX", one=[*rows, [None, "Total", "=SUM(C4:C7)"]])
    edit_xml(path, b'ref="A1:D8"', b'ref="A1:A1"')
    assert sizes(path) == {4: 1.125, 5: 1200, 6: 2.5, 7: 0.3}


def test_a_formula_gives_its_saved_value(tmp_path):
    path = save(tmp_path / "a.xlsx", one=[["size"], [7]])
    edit_xml(path, b"<v>7</v>", b"<f>3+4</f><v>7</v>")
    assert sizes(path) == {2: 7}


@pytest.mark.parametrize(
    ("cell", "cause"),
    [("=3+4", "no saved value"), ("#DIV/0!", "error #DIV/0!"), (datetime.date(2025, 5, 5), "a date")],
)
def test_a_cell_with_no_usable_value_is_refused(tmp_path, cell, cause):
    with pytest.raises(InputError, match=f"a.xlsx: line 2: size: .*{cause}"):
        read(save(tmp_path / "a.xlsx", one=[["size"], [cell]]))


def test_the_one_visible_sheet_with_the_heading_is_read(tmp_path):
    sheets = {"about": [["hello"]], "old": [["size"], [1]], "new": [["size"], [2]]}
    path = save(tmp_path / "a.xlsx", hidden=["old"], **sheets)
    assert sizes(path) == {2: 2} and read(path).notes == ["only the sheet 'new' was read"]
    with pytest.raises(InputError, match="'old' and 'new' each have"):
        read(save(path, **sheets))
    with pytest.raises(InputError, match=r"no heading row .*about"):
        read(save(path, about=[["hello"]]))


def test_damaged_and_huge_workbooks_are_refused(tmp_path, monkeypatch):
    path = save(tmp_path / "a.xlsx", one=[["size"], *[[1]] * 20])
    monkeypatch.setattr(workbooks, "MAX_CELLS", 20)
    with pytest.raises(InputError, match="limit of 20 cells"):
        read(path)
    edit_xml(path, b"<sheetData>", b"<sheetData>" + b" " * 50_000_000)
    with pytest.raises(InputError, match="unpacks to more than the limit of 50 MB"):
        read(path)
    path.write_bytes(path.read_bytes()[:500])
    with pytest.raises(InputError, match="not a readable workbook"):
        read(path)


def test_a_piece_set_reads_as_its_csv_does(cli, tmp_path):
    save(tmp_path / "a.xlsx", one=[["name", "shape", "size", "count"], ["rod", "box", "25 x 5 x 5", 3]])
    (tmp_path / "a.csv").write_text("name,shape,size,count\nrod,box,25 x 5 x 5,3")
    book, text = (json.loads(cli("pieces", tmp_path / name, "--json")[1]) for name in ("a.xlsx", "a.csv"))
    assert book["pieces"] == text["pieces"] and book["total"] == 3
