"""PLY, as text or binary, with faces of any mix of sizes."""

import codecs
import re
import struct
from collections.abc import Callable, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from splash_sim.geometry.arrays import Floats
from splash_sim.pieces.io.mesh_reading import check_faces, triangulated

_TYPES = {
    "char": "b", "uchar": "B", "short": "h", "ushort": "H", "int": "i", "uint": "I", "float": "f",
    "double": "d", "int8": "b", "uint8": "B", "int16": "h", "uint16": "H", "int32": "i", "uint32": "I",
    "int64": "q", "uint64": "Q", "float16": "e", "float32": "f", "float64": "d",
}  # fmt: skip

_Take = Callable[[str, int], Sequence[Any]]  # gives the next so many values of a type


class _Element(NamedTuple):
    rows: int
    properties: dict[str, list[str]]  # each one's type, after that of its length if it is a list


def read(data: bytes) -> tuple[Floats, None]:
    end = re.search(rb"(?m)^[ \t]*end_header[ \t]*\r?\n", data)
    if not data.removeprefix(codecs.BOM_UTF8).lstrip().lower().startswith(b"ply") or end is None:
        raise ValueError("it has no whole header")
    encoding, elements = _header(data[: end.start()].decode("latin-1").lower())
    if "face" not in elements:
        return np.empty((0, 3, 3)), None
    check_faces(elements["face"].rows)
    body = data[end.end() :]
    take = _text(body) if encoding == "ascii" else _binary(body, ">" if "big" in encoding else "<")
    tables = {name: _columns(element, take) for name, element in elements.items()}
    vertices = np.array([tables["vertex"][axis] for axis in "xyz"], dtype=np.float64).T
    faces = tables["face"]["vertex_index" if "vertex_index" in tables["face"] else "vertex_indices"]
    return triangulated(vertices, faces), None


def _header(text: str) -> tuple[str, dict[str, _Element]]:
    encoding, elements, properties = "ascii", dict[str, _Element](), dict[str, list[str]]()
    for line in text.split("\n"):
        match line.split():
            case ["format", stated, *_]:
                encoding = stated
            case ["element", name, rows]:
                elements[name] = _Element(int(rows), properties := {})
            case ["property", *types, name]:
                properties[name] = [_TYPES[kind] for kind in types if kind != "list"]
    return encoding, elements


def _columns(element: _Element, take: _Take) -> dict[str, list[Any]]:
    columns: dict[str, list[Any]] = {name: [] for name in element.properties}
    for _ in range(element.rows if columns else 0):
        for name, types in element.properties.items():
            (value,) = take(types[0], 1)
            columns[name].append(value if len(types) == 1 else take(types[1], value))
    return columns


def _text(body: bytes) -> _Take:
    words = iter(body.replace(b",", b".").split())

    def take(kind: str, count: int) -> Sequence[Any]:
        values = list(map(float if kind in "efd" else int, islice(words, count)))
        if len(values) < count:
            raise ValueError("it ends early")
        # Rounded as its type says, so that the precision of the file can be told.
        return np.array(values, dtype=np.float32).tolist() if kind == "f" else values

    return take


def _binary(body: bytes, order: str) -> _Take:
    offset = 0

    def take(kind: str, count: int) -> Sequence[Any]:
        nonlocal offset
        layout = f"{order}{count}{kind}"
        start, offset = offset, offset + struct.calcsize(layout)
        if offset > len(body):
            raise ValueError("it ends early")
        return struct.unpack_from(layout, body, start)

    return take
