"""The cells of an Excel workbook, as the text that a CSV file would hold."""

import datetime
import io
import re
import warnings
import zipfile
from contextlib import closing
from typing import Any

from splash_sim.core.errors import InputError
from splash_sim.core.files import MAX_TEXT_BYTES, PathLike, read_bytes

MAX_CELLS = 2_000_000


class Unusable(str):
    """A cell that is refused if its column is read."""

    cause: str


def read_workbook(path: PathLike) -> dict[str, list[list[str]]]:
    """The rows of each visible sheet, by its name. A formula gives the value that was saved with it."""
    data = read_bytes(path)
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_TEXT_BYTES:
                raise InputError(f"{path}: unpacks to more than the limit of {MAX_TEXT_BYTES // 10**6} MB")
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not needed
            return _sheets(path, data)
    except InputError:
        raise
    except Exception as error:  # openpyxl passes on whatever its parsers raise
        raise InputError(
            f"{path}: not a readable workbook ({error!s:.80}); save it as .xlsx with no password, or as CSV"
        ) from None


def _sheets(path: PathLike, data: bytes) -> dict[str, list[list[str]]]:
    from openpyxl import load_workbook

    sheets: dict[str, list[list[str]]] = {}
    count = 0
    with (
        closing(load_workbook(io.BytesIO(data), read_only=True, data_only=True)) as values,
        closing(load_workbook(io.BytesIO(data), read_only=True)) as formulas,
    ):
        for saved, typed in zip(values.worksheets, formulas.worksheets, strict=True):
            if saved.sheet_state != "visible":
                continue
            # Some programs state a wrong size, which would cut rows off.
            saved.reset_dimensions()
            typed.reset_dimensions()
            rows = sheets[saved.title] = []
            for cells, sources in zip(saved.rows, typed.rows, strict=True):
                if (count := count + max(len(cells), 1)) > MAX_CELLS:
                    raise InputError(f"{path}: more than the limit of {MAX_CELLS:,} cells")
                rows.append(list(map(_text, cells, sources)))
    return sheets


def _text(cell: Any, source: Any) -> str:
    value = cell.value
    if value is None:
        if source.data_type == "f" and cell.data_type == "n":
            return _unusable("?", "is a formula with no saved value; open the workbook and save it again")
        return ""
    if cell.data_type == "e" and value != "#N/A":
        return _unusable("?", f"holds the error {value}")
    if isinstance(value, datetime.date | datetime.time | datetime.timedelta):
        return _unusable(str(value), f"is a date or a time ({value}); format it as text, and type it again")
    if isinstance(value, float):
        # As many digits as a spreadsheet shows. A fourth decimal keeps 1.125 from looking like 1,125.
        return re.sub(r"\.\d{3}$", r"\g<0>0", f"{value:.15g}")
    return str(value)


def _unusable(text: str, cause: str) -> Unusable:
    cell = Unusable(text)
    cell.cause = cause
    return cell
