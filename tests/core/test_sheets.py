import pytest

from splash_sim.core.errors import InputError
from splash_sim.core.sheets import read_sheet

COLUMNS = {"size": "size", "name": "name"}


def sheet_of(tmp_path, text, encoding="utf-8"):
    (tmp_path / "a.csv").write_bytes(text.encode(encoding))
    return read_sheet(tmp_path / "a.csv", COLUMNS, "size")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        "name,size\nZoë,1.5\nAl,12",
        "```csv\nname,size\nZoë,1.5\nAl,12\n```",
        "sep=;\r\nNAME;Size (mm);\r\nZoë;1,5;\r\n\r\nAl;12;\r\n",
        "Size\n\n size \t name\n1.5\tZoë\n12\tAl\n",
        'name , size\n"Zoë" , "1,5"\nname , size\nAl, 12\nTotal,13.5',
        ",name,size,remark\n0,Zoë,1.5,fine\n# a comment\n1,Al,'12",
    ],
)
def test_forms_that_people_save_read_alike(tmp_path, text, encoding):
    sheet = sheet_of(tmp_path, text, encoding)
    read = [(row.cells["name"], sheet.number(row.cells["size"])) for row in sheet.rows]
    assert read == [("Zoë", 1.5), ("Al", 12)]


@pytest.mark.parametrize(
    ("other", "typed", "value"),
    [
        ("1", "1 200", 1200),
        ("1", "1.200,5", 1200.5),
        ("0,5", "1,200", 1.2),
        ("1", "0,125", 0.125),
        ("1", "2e1", 20),
    ],
)
def test_numbers(tmp_path, other, typed, value):
    assert sheet_of(tmp_path, f"size\n{other}").number(typed) == value


@pytest.mark.parametrize(("other", "typed"), [("1", "1,200"), ("0,5", "1.200"), ("1", "inf"), ("1", "1e999")])
def test_doubtful_numbers_are_refused(tmp_path, other, typed):
    with pytest.raises(InputError, match=typed):
        sheet_of(tmp_path, f"size\n{other}").number(typed)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "the file is empty"),
        ("1\n2", "no heading row with a 'size' column"),
        ("size,Size\n1,2", "line 1: the column 'size' is given twice"),
        ("name,size\nAl,1,5", "line 2: more cells than headings"),
        ('name,size\n"Al,1\nBo,2', "line 2: not valid CSV"),
        ("size,format_version\n1,2", "upgrade"),
    ],
)
def test_faults_name_their_line(tmp_path, text, cause):
    with pytest.raises(InputError, match=f"a.csv: .*{cause}"):
        sheet_of(tmp_path, text)


@pytest.mark.parametrize("mark", ["n/a", "NaN", "#N/A", "null", "None", "-"])
def test_a_mark_for_no_value_is_noted(tmp_path, mark):
    sheet = sheet_of(tmp_path, f"name,size\nAl,\nBo,{mark}\nCy,{mark}")
    assert [row.cells for row in sheet.rows] == [{"name": name} for name in ("Al", "Bo", "Cy")]
    [note] = sheet.notes
    assert note.startswith(f"line 3: size is {mark!r} (and 1 more") and "default" in note


@pytest.mark.parametrize("error", ["#DIV/0!", "#REF!", "#NAME?"])
def test_a_spreadsheets_error_is_no_comment(tmp_path, error):
    assert sheet_of(tmp_path, f"size\n{error}").rows[0].cells == {"size": error}
