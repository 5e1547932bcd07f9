"""`games.csv`, made a chunk at a time so that its size costs no memory."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from splash_sim.core.files import FORMAT_VERSION
from splash_sim.study.spec.cell import value_text
from splash_sim.study.store.chunks import Store
from splash_sim.study.store.manifest import Manifest
from splash_sim.study.tables import SCHEMAS

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def csv_parts(store: Store, manifest: Manifest) -> Iterator[bytes]:
    """The games table, then each swept value and the format version."""
    names = SCHEMAS[manifest["game"]]["games"].names
    swept = [path for path in manifest["swept"] if path not in names]
    yield (",".join(map(_field, [*names, *swept, "format_version"])) + "\n").encode()
    for chunk in store.chunks():
        values = manifest["cells"][chunk.cell]["values"]
        ending = ",".join(map(_field, [*(values[path] for path in swept), FORMAT_VERSION])) + "\n"
        for rows in store.read(chunk, "games").to_batches():
            lines = pc.binary_join_element_wise(*map(_texts, rows.columns), ending, ",")
            yield "".join(lines.to_pylist()).encode()


def _texts(column: pa.Array) -> pa.Array:
    if pa.types.is_dictionary(column.type):
        return pa.array(map(_field, column.dictionary.to_pylist()), pa.string()).take(column.indices)
    return column.cast(pa.string()).fill_null("")


def _field(value: Any) -> str:
    """Text that a spreadsheet would take for a formula gets a leading apostrophe."""
    text = value_text(value)
    if isinstance(value, str) and text.lstrip(" ").startswith(_FORMULA_STARTS):
        text = f"'{text}"
    return '"' + text.replace('"', '""') + '"' if any(mark in text for mark in ',;"\t\r\n') else text
