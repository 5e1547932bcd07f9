"""A shape, and a kind of piece, as a file describes them."""

import unicodedata
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, Self

from pydantic import Field, field_validator, model_validator

from splash_sim.core.errors import InputError, located, match_name, plain_name
from splash_sim.core.settings import Settings
from splash_sim.migrations.pose_names import present_pose_name
from splash_sim.pieces.io.mesh_files import load_mesh
from splash_sim.pieces.io.outline_files import EVERY_BODY, is_drawing, load_outlines
from splash_sim.pieces.io.units import UNIT_MM, check_plausible, unit_named
from splash_sim.pieces.piece import BEECH_KG_M3, ROLLING_RESISTANCE_MM, WOOD_FRICTION
from splash_sim.pieces.piece_set import COLOURS, PieceKind
from splash_sim.pieces.shapes.catalogue import shape_class, shape_classes, shape_keys
from splash_sim.pieces.shapes.outline import Outline
from splash_sim.pieces.shapes.shape import Shape
from splash_sim.pieces.table import Table
from splash_sim.pieces.tolerances import LENGTH_DECIMALS


@dataclass(frozen=True)
class _Source:
    folder: Path
    unit: str | None
    keep_axes: bool = True

    def mm(self, length: float) -> float:
        return round(length * UNIT_MM[self.unit or "mm"], LENGTH_DECIMALS)

    def path(self, file: str) -> Path:
        return self.folder / file.replace("\\", "/")

    def mesh(self, file: str, up: str | None, body: int | None) -> Shape:
        return load_mesh(self.path(file), unit=self.unit, up=up, body=body, keep_axes=self.keep_axes)

    def outline(self, keys: Outline.Keys) -> Shape:
        if len(found := self.outlines(keys)) > 1:
            raise InputError(f"body: {EVERY_BODY!r} gives {len(found)} figures, and one piece is wanted here")
        return found[0][1]

    def outlines(self, keys: Outline.Keys) -> list[tuple[str, Outline]]:
        lengths = {key: self.mm(length) for key in Outline.axes if (length := getattr(keys, key))}
        return load_outlines(self.path(keys.file), keys.model_copy(update=lengths), self.unit)


class ShapeSpec(Settings):
    """`shape` and that shape's own keys, side by side. Lengths are in `unit`, which is mm unless given."""

    shape: str
    unit: str | None = None
    own_keys: Any = None  # gathered from the table, as the `Keys` of the shape's class

    @classmethod
    def known_keys(cls) -> list[str]:
        return [
            "shape",
            *shape_keys(),
            *(key for key in cls.model_fields if key not in ("shape", "own_keys")),
        ]

    @model_validator(mode="before")
    @classmethod
    def _gather_own_keys(cls, data: Any) -> Any:
        if not isinstance(data, Mapping):
            return data
        known, table = cls.known_keys(), {}
        for typed, value in data.items():
            if (key := match_name("key", str(typed), known)) in table:
                raise InputError(f"key {key!r} is given twice")
            table[key] = value
        given = {key: value for key in shape_keys() if (value := table.pop(key, None)) is not None}
        if "file" in given and plain_name(str(table.get("shape", "mesh"))) == "mesh":
            table["shape"] = "outline" if is_drawing(given["file"]) else "mesh"
        if "shape" not in table:
            return table
        shape = shape_class(table["shape"])
        fields = shape.Keys.model_fields
        needed = [key for key, field in fields.items() if field.is_required()]
        a_shape = f"{'an' if shape.form[0] in 'aeiou' else 'a'} {shape.form}"
        for key, value in given.items():
            if key not in fields and not _is_a_default(key, value):
                raise InputError(f"{a_shape} has no {key!r}; it takes {', '.join(needed)}")
        if missing := [key for key in needed if key not in given]:
            raise InputError(f"{a_shape} needs {missing[0]!r}")
        keys = shape.Keys.model_validate({key: given[key] for key in fields if key in given})
        return table | {"shape": shape.form, "own_keys": keys}

    @field_validator("unit")
    @classmethod
    def _known_unit(cls, unit: str | None) -> str | None:
        return None if unit is None else unit_named(unit)

    @model_validator(mode="after")
    def _lengths_in_range(self) -> Self:
        if self.file is None:
            self.build()
        return self

    @property
    def file(self) -> str | None:
        """The file that the shape is read from, as typed."""
        return getattr(self.own_keys, "file", None)

    def files(self, folder: Path) -> list[Path]:
        """What `build` reads."""
        return [] if self.file is None else [_Source(folder, self.unit).path(self.file)]

    def build(self, folder: Path = Path(), *, keep_axes: bool = True) -> Shape:
        """The shape. `file` is relative to `folder`; without `keep_axes` a mesh may be turned square."""
        return shape_class(self.shape).from_keys(self.own_keys, _Source(folder, self.unit, keep_axes))


def _is_a_default(key: str, value: object) -> bool:
    """Whether another shape's key says nothing, as when a column holds up = z in every row."""
    fields = (shape.Keys.model_fields.get(key) for shape in shape_classes().values())
    plain = plain_name(value) if isinstance(value, str) else value
    return any(field is not None and field.default == plain for field in fields)


KEY_ALIASES = {
    "density": "density_kg_m3", "tolerance": "tolerance_mm", "mass": "mass_g", "weight": "mass_g",
    "colour": "colours", "color": "colours", "colors": "colours", "units": "unit", "quantity": "count",
    "qty": "count", "amount": "count", "copies": "count",
    "note": "notes", "comment": "notes", "comments": "notes", "description": "notes",
    "rolling_resistance": "rolling_resistance_mm", "pose": "poses", "engraving": "engrave",
}  # fmt: skip


class PieceSpec(ShapeSpec):
    """One kind of piece in a piece-set file."""

    name: str
    count: int = 1
    density_kg_m3: float | None = None
    mass_g: float | None = Field(default=None, gt=0)
    friction: float = WOOD_FRICTION
    tolerance_mm: float = 0.0
    colours: tuple[str, ...] = COLOURS
    notes: str = ""
    restitution: float = 0.0
    rolling_resistance_mm: float = ROLLING_RESISTANCE_MM
    poses: tuple[str, ...] | None = Field(default=None, min_length=1)
    paint: str = ""

    @model_validator(mode="before")
    @classmethod
    def _usual_words(cls, data: Any) -> Any:
        if not isinstance(data, Mapping):
            raise InputError("should be a table under [[pieces]]")
        table = {KEY_ALIASES.get(plain_name(key), plain_name(key)): value for key, value in data.items()}
        if len(table) < len(data):
            raise InputError("a key is given twice, under two spellings")
        table |= {key: [table[key]] for key in ("colours", "poses") if isinstance(table.get(key), str)}
        return table

    def kinds(self, folder: Path) -> list[PieceKind]:
        """Its kind, or with body = "all" a kind for each figure of its drawing. Copies add to the count."""
        if plain_name(str(getattr(self.own_keys, "body", ""))) != EVERY_BODY:
            return [self._kind(self.name, self.build(folder, keep_axes=False))]
        copies = Counter(_Source(folder, self.unit).outlines(self.own_keys))
        names = [_printable(name)[:56] or self.name[:56] for name, _ in copies]
        uses, seen, kinds = Counter(map(plain_name, names)), Counter[str](), []
        for name, ((_, shape), times) in zip(names, copies.items(), strict=True):
            seen[plain_name(name)] += 1
            name += f"_{seen[plain_name(name)]}" * (uses[plain_name(name)] > 1)
            with located(f"figure {name!r}"):
                kinds.append(replace(self._kind(name, shape), count=self.count * times))
        return kinds

    def _kind(self, name: str, shape: Shape) -> PieceKind:
        if self.mass_g is not None and self.density_kg_m3 is not None:
            raise InputError("give mass_g or density_kg_m3, not both")
        if self.unit is None and self.file is None:
            try:
                check_plausible(float(shape.extent_mm.max()), "mm", "no unit is declared")
            except InputError as doubt:  # typed sizes are mm by the format, so this is only a warning
                shape = replace(shape, notes=(str(doubt),))
        density = BEECH_KG_M3 if self.density_kg_m3 is None else self.density_kg_m3
        if self.mass_g is not None:
            density = self.mass_g / shape.volume_mm3 * 1e6
        colours = tuple(map(plain_name, self.colours))
        return PieceKind(
            unicodedata.normalize("NFC", name.strip()),
            shape,
            self.count,
            density,
            self.friction,
            self.tolerance_mm,
            colours,
            self.restitution,
            self.rolling_resistance_mm,
            tuple(present_pose_name(name, shape.form, shape.poses) for name in self.poses or ()),
            self.paint,
        )


def _printable(name: str) -> str:
    return " ".join("".join(letter if letter.isprintable() else " " for letter in name).split()).strip("*")


class ContactSpec(Settings):
    """The keys of a set's [table], which may also stand at the top of its file as defaults for its kinds."""

    friction: float = WOOD_FRICTION
    restitution: float = 0.0
    rolling_resistance_mm: float = ROLLING_RESISTANCE_MM

    @model_validator(mode="after")
    def _in_range(self) -> Self:
        self.table()
        return self

    def table(self) -> Table:
        return Table(**dict(self))


class SetFile(NamedTuple):
    """What a piece set's file holds, whatever its format."""

    kinds: list[tuple[str, object]]  # each one's place, and its keys
    defaults: ContactSpec
    table: ContactSpec
    notes: list[str]
