"""Pieces and piece sets as data for JSON. They come back the same to the last bit, and need no file."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from splash_sim.core.checks import whole_number
from splash_sim.core.errors import InputError, located
from splash_sim.core.files import check_version
from splash_sim.core.settings import Settings
from splash_sim.migrations.pose_names import present_pose_name
from splash_sim.pieces.io.spec import ContactSpec
from splash_sim.pieces.piece import ROLLING_RESISTANCE_MM, Piece
from splash_sim.pieces.piece_set import PieceKind, PieceSet
from splash_sim.pieces.shapes.catalogue import shape_class
from splash_sim.pieces.shapes.keys import ThreeLengths
from splash_sim.pieces.shapes.shape import Shape

_VERSION = 2
_Paint = Annotated[str, Field(pattern="^(#[0-9a-fA-F]{6})?$")]


class _StoredKind(Settings):
    name: str
    shape: int
    count: int
    density_kg_m3: float
    friction: float
    tolerance_mm: float
    colours: tuple[str, ...]
    restitution: float = 0.0
    rolling_resistance_mm: float = ROLLING_RESISTANCE_MM
    poses: tuple[str, ...] = ()
    paint: _Paint = ""


class _StoredPiece(Settings):
    id: str
    name: str
    shape: int
    mass_g: float
    colour: str
    friction: float
    restitution: float = 0.0
    rolling_resistance_mm: float = ROLLING_RESISTANCE_MM
    only_poses: tuple[int, ...] | None = None
    paint: _Paint = ""


class _StoredShapes(Settings):
    format_version: int
    shapes: list[dict[str, Any]]


class _StoredSet(_StoredShapes):
    kinds: list[_StoredKind]
    table: ContactSpec = ContactSpec()
    notes: tuple[str, ...] = ()


class _StoredPieces(_StoredShapes):
    pieces: list[_StoredPiece]


class _StoredCut(Settings):
    cut_from: int
    factors: ThreeLengths


class _StoredLabels(Settings):
    digest: str = Field(min_length=1)
    notes: tuple[str, ...] = ()
    paint: _Paint = ""
    marks: list[Annotated[list[tuple[float, float]], Field(min_length=2)]] = Field(default_factory=list)


def piece_set_to_data(piece_set: PieceSet) -> dict[str, Any]:
    """A set as plain data. Each kind's `shape` is a place in the list `shapes`."""
    table = _ShapeTable()
    kinds = [table.row(kind, _StoredKind) for kind in piece_set.kinds]
    return {
        "format_version": _VERSION,
        "kinds": kinds,
        "shapes": table.shapes,
        "notes": list(piece_set.notes),
    } | ({"table": piece_set.table.stated()} if piece_set.table.stated() else {})


def piece_set_from_data(data: Mapping[str, Any]) -> PieceSet:
    """The set that `piece_set_to_data` was given. Data that is damaged raises InputError."""
    stored = _StoredSet.parse(_of_known_version(data), "stored pieces")
    with located("stored pieces"):
        kinds = tuple(_built(PieceKind, stored.kinds, stored.shapes, "kinds"))
        return PieceSet(kinds, stored.notes, table=stored.table.table())


def pieces_to_data(pieces: Sequence[Piece]) -> dict[str, Any]:
    """Pieces as plain data, with each distinct shape once."""
    table = _ShapeTable()
    rows = [table.row(piece, _StoredPiece) for piece in pieces]
    return {"format_version": _VERSION, "pieces": rows, "shapes": table.shapes}


def pieces_from_data(data: Mapping[str, Any]) -> tuple[Piece, ...]:
    """The pieces that `pieces_to_data` was given. Data that is damaged raises InputError."""
    stored = _StoredPieces.parse(_of_known_version(data), "stored pieces")
    with located("stored pieces"):
        return tuple(_built(Piece, stored.pieces, stored.shapes, "pieces"))


class _ShapeTable:
    """The data of each distinct shape. A miscut copy is three factors on a shape that comes before it."""

    def __init__(self) -> None:
        self.shapes: list[dict[str, Any]] = []
        self._by_object: dict[int, int] = {}
        self._by_content: dict[str, int] = {}

    def row(self, item: Piece | PieceKind, model: type[Settings]) -> dict[str, Any]:
        fields = {name: getattr(item, name) for name in model.model_fields} | {
            "shape": self._place(item.shape)
        }
        return model.parse(fields, f"piece {item.name!r}").model_dump(mode="json", exclude_defaults=True)

    def _place(self, shape: Shape) -> int:
        if id(shape) not in self._by_object:
            if shape.cut is None:
                looks = {"paint": shape.paint, "marks": [line.tolist() for line in shape.marks]}
                data = shape.to_data() | {key: value for key, value in looks.items() if value}
            else:
                data = {"cut_from": self._place(shape.cut.nominal), "factors": shape.cut.factors.tolist()}
            data |= {"digest": shape.digest} | ({"notes": list(shape.notes)} if shape.notes else {})
            place = self._by_object[id(shape)] = self._by_content.setdefault(
                json.dumps(data), len(self.shapes)
            )
            if place == len(self.shapes):
                self.shapes.append(data)
        return self._by_object[id(shape)]


def _of_known_version(data: object) -> object:
    if isinstance(data, Mapping):
        check_version(data.get("format_version", _VERSION), "stored pieces", _VERSION)
    return data


def _built(make: Any, rows: Sequence[Any], stored_shapes: list[dict[str, Any]], key: str) -> list[Any]:
    shapes: list[Shape] = []
    for number, data in enumerate(stored_shapes, 1):
        with located(f"shapes #{number}"):
            shapes.append(shape_from_data(data, shapes))
    items = []
    for number, row in enumerate(rows, 1):
        with located(f"{key} #{number}"):
            shape = shapes[whole_number("shape", row.shape, 0, len(shapes) - 1)]
            fields = dict(row) | {"shape": shape}
            if "poses" in fields:
                fields["poses"] = [present_pose_name(name, shape.form, shape.poses) for name in row.poses]
            items.append(make(**fields))
    return items


def shape_from_data(stored: Mapping[str, Any], earlier: Sequence[Shape] = ()) -> Shape:
    """One of the stored `shapes`. A miscut copy needs those that come before it."""
    data = dict(stored)
    labels = _StoredLabels.parse(
        {key: data.pop(key) for key in _StoredLabels.model_fields if key in data}, "shape"
    )
    if "cut_from" in data:
        cut = _StoredCut.parse(data, "shape")
        nominal = earlier[whole_number("cut_from", cut.cut_from, 0, len(earlier) - 1)]
        shape = nominal.stretched(np.array(cut.factors))
    else:
        shape = shape_class(data.pop("shape", None)).from_data(data)
        shape = replace(shape, paint=labels.paint, marks=tuple(map(np.array, labels.marks)))
    if shape.digest != labels.digest:
        raise InputError("its geometry does not match its digest, so it is damaged or was edited")
    return replace(shape, notes=labels.notes)
