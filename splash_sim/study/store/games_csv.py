"""`games.csv`, made a chunk at a time so that its size costs no memory."""

import codecs
import hashlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from splash_sim.core.errors import InputError
from splash_sim.core.files import FORMAT_VERSION
from splash_sim.core.writing import own_file
from splash_sim.study.spec.cell import value_text
from splash_sim.study.store.chunks import Store
from splash_sim.study.store.layout import GAMES_CSV
from splash_sim.study.store.manifest import Manifest, cell_columns, write_manifest
from splash_sim.study.tables import schemas_of

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def write_games_csv(folder: Path, store: Store, manifest: Manifest) -> str:
    """Write the file, and return its checksum."""
    checksum = hashlib.sha256()
    with own_file(folder / GAMES_CSV) as file:
        for part in _parts(store, manifest):
            file.write(part)
            checksum.update(part)
        # Whether or not a crash comes before the new file is in place, neither is taken for an edit.
        either = [*manifest["games_csv_sha256"], checksum.hexdigest()]
        write_manifest(folder, manifest | {"games_csv_sha256": either})
    return checksum.hexdigest()


def check_unedited(folder: Path, stored: Manifest) -> None:
    """Refuse to go on if the file is no longer the one that the study wrote."""
    path = folder / GAMES_CSV
    if not path.is_file():
        return
    with path.open("rb") as file:
        if hashlib.file_digest(file, "sha256").hexdigest() not in stored["games_csv_sha256"]:
            raise InputError(
                f"{path}: has been edited, so nothing was changed; "
                "move it away, or add --overwrite (in Python, overwrite=True)"
            )


def _parts(store: Store, manifest: Manifest) -> Iterator[bytes]:
    """The games table, then each swept value and the format version."""
    names = schemas_of(manifest["game"], manifest["metrics"])["games"].names
    cells = cell_columns(manifest)
    swept = [path for path in cells[0] if path not in names]
    if _needs_mark(manifest):
        yield codecs.BOM_UTF8
    yield (",".join(map(_field, [*names, *swept, "format_version"])) + "\n").encode()
    for chunk in store.chunks():
        values = cells[chunk.cell]
        ending = ",".join(map(_field, [*(values[path] for path in swept), FORMAT_VERSION])) + "\n"
        for rows in store.read(chunk, "games").to_batches():
            lines = pc.binary_join_element_wise(*map(_texts, rows.columns), ending, ",")
            yield "".join(lines.to_pylist()).encode()


def _needs_mark(manifest: Manifest) -> bool:
    """Excel reads UTF-8 only after a byte-order mark. Plain ASCII goes without, which suits every reader."""
    texts = [
        [cell["values"], [strategy["label"] for strategy in cell["settings"]["strategies"]]]
        for cell in manifest["cells"]
    ]
    hands = [hand["name"] for cell in manifest["cells"] for hand in cell["settings"].get("hands", [])]
    return not json.dumps([texts, hands, list(manifest["metrics"])], ensure_ascii=False).isascii()


def _texts(column: pa.Array) -> pa.Array:
    if pa.types.is_dictionary(column.type):
        return pa.array(map(_field, column.dictionary.to_pylist()), pa.string()).take(column.indices)
    return column.cast(pa.string()).fill_null("")


def _field(value: Any) -> str:
    """Text that a spreadsheet would take for a formula gets a leading apostrophe."""
    text = "" if value is None else value_text(value)
    if isinstance(value, str) and text.lstrip(" ").startswith(_FORMULA_STARTS):
        text = f"'{text}"
    return '"' + text.replace('"', '""') + '"' if any(mark in text for mark in ',;"\t\r\n') else text
