"""A table as a Parquet file, with a checksum of the whole file in its own metadata.

Parquet's checksums cover only the data of its pages. A flipped bit elsewhere can change values unseen.
"""

import hashlib
import re

import pyarrow as pa
import pyarrow.parquet as pq

from splash_sim.core.files import FORMAT_VERSION

_BLANK = b"sha256:" + b"0" * 64
_CHECKSUM = re.compile(rb".*(sha256:[0-9a-f]{64})", re.DOTALL)  # the last, since the metadata ends the file


def encode_table(table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    labelled = table.replace_schema_metadata({"format_version": str(FORMAT_VERSION), "checksum": _BLANK})
    pq.write_table(labelled, sink, write_page_checksum=True)
    before, _, after = bytes(sink.getvalue()).rpartition(_BLANK)
    return before + _checksum(before, after) + after


def decode_table(content: bytes, columns: list[str] | None = None) -> pa.Table:
    """The table, with those of `columns` that it has. Damage raises a ValueError, an OSError or Arrow's own.

    Earlier releases wrote no checksum, so their files are checked only as far as Arrow can.
    """
    found = _CHECKSUM.match(content)
    if found and found[1] != _checksum(content[: found.start(1)], content[found.end(1) :]):
        raise ValueError("its checksum is wrong")
    with pq.ParquetFile(pa.BufferReader(content), page_checksum_verification=True) as file:
        # Arrow keeps a second copy of the metadata, which tells if the first is lost.
        if not found and b"checksum" in (file.schema_arrow.metadata or {}):
            raise ValueError("its checksum is lost")
        table = file.read(columns, use_threads=False)
        if len(table) != file.metadata.num_rows:
            raise ValueError("rows are missing")
    table.validate(full=True)
    return table


def _checksum(before: bytes, after: bytes) -> bytes:
    return b"sha256:" + hashlib.sha256(before + after).hexdigest().encode()
