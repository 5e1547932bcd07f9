"""STL. Text and binary are read, and binary is written."""

import hashlib
import re

import numpy as np

from splash_sim.core.files import FORMAT_VERSION
from splash_sim.geometry.arrays import Floats
from splash_sim.geometry.surface import area_vectors
from splash_sim.pieces.io.mesh_reading import check_faces, plain_text

_HEADER_BYTES = 84
_RECORD = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])


def read(data: bytes) -> tuple[Floats, str | None]:
    """The (t, 3, 3) corners, and the unit if the file was written here."""
    if (count := binary_count(data)) is not None:
        check_faces(count)
        return decode(data, count), stated_unit(data)
    # Only what stands in a loop is read, since a solid's name may hold any word.
    text = plain_text(data)
    check_faces(text.count(b"endloop"))
    loops = re.findall(rb"outer\s+loop" + rb"\s+vertex\s+(\S+)\s+(\S+)\s+(\S+)" * 3 + rb"\s+endloop", text)
    if len(loops) < len(re.findall(rb"outer\s+loop\s+vertex\s", text)):
        raise ValueError("a facet does not have three whole corners")
    return np.array(loops, dtype=np.float64).reshape(-1, 3, 3), None


def binary_count(data: bytes) -> int | None:
    """The number of triangles, if `data` is a whole binary STL file."""
    count = int.from_bytes(data[80:_HEADER_BYTES], "little")
    spare = len(data) - _HEADER_BYTES - count * _RECORD.itemsize
    return count if 0 <= spare < _RECORD.itemsize else None


def decode(data: bytes, count: int) -> Floats:
    """The (t, 3, 3) corners in a binary STL file."""
    with np.errstate(invalid="ignore"):
        return np.frombuffer(data, _RECORD, count, _HEADER_BYTES)["corners"].astype(np.float64)


def encode(corners: Floats) -> bytes:
    records = np.zeros(len(corners), _RECORD)
    areas = area_vectors(corners)
    records["normal"] = np.round(areas / np.maximum(np.linalg.norm(areas, axis=1), 1e-300)[:, None], 7) + 0.0
    records["corners"] = corners
    body = len(corners).to_bytes(4, "little") + records.tobytes()
    return _header(body) + body


def is_unedited(data: bytes) -> bool:
    """Whether `data` is just what `encode` gave."""
    return data[:80] == _header(data[80:])


def _header(body: bytes) -> bytes:
    checksum = hashlib.sha256(body).hexdigest()[:12]
    return f"splash-sim format_version={FORMAT_VERSION} unit=mm checksum={checksum}".encode().ljust(80)


def stated_unit(data: bytes) -> str | None:
    """STL has no unit, but the files written here name theirs in the header."""
    return "mm" if data.startswith(b"splash-sim ") and b" unit=mm" in data[:80] else None
