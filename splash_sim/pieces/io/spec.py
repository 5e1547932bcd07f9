"""A shape, and a kind of piece, as a file describes them."""

import unicodedata
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from splash_sim.core.errors import InputError, plain_name
from splash_sim.core.settings import Settings
from splash_sim.pieces.io.mesh_files import load_mesh
from splash_sim.pieces.io.units import UNIT_MM, check_plausible, unit_named
from splash_sim.pieces.piece import BEECH_KG_M3, WOOD_FRICTION
from splash_sim.pieces.piece_set import COLOURS, PieceKind
from splash_sim.pieces.shapes import primitives
from splash_sim.pieces.shapes.shape import Shape

# The keys that each shape needs, and those it may also have.
_KEYS = {
    "box": (("size",), ()),
    "prism": (("sides", "across", "height"), ()),
    "cylinder": (("diameter", "height"), ()),
    "mesh": (("file",), ("up", "body")),
}
_SHAPE_KEYS = ("size", "sides", "across", "height", "diameter", "file", "up", "body")


def _not_a_truth_value(value: Any) -> Any:
    if isinstance(value, bool):
        raise InputError(f"should be a number, not {str(value).lower()}")
    return value


Length = Annotated[float, Field(gt=0), BeforeValidator(_not_a_truth_value)]


class ShapeSpec(Settings):
    """Lengths are in `unit`, which is mm unless given."""

    shape: Literal["box", "prism", "cylinder", "mesh"]
    size: Annotated[tuple[Length, ...], Field(min_length=3, max_length=3)] | None = None
    sides: int | None = Field(default=None, ge=3, le=primitives.MAX_SIDES)
    across: Length | None = None
    height: Length | None = None
    diameter: Length | None = None
    file: str | None = None
    unit: str | None = None
    up: Literal["z", "y", "x"] = "z"
    body: int | None = Field(default=None, ge=1)

    @field_validator("unit")
    @classmethod
    def _known_unit(cls, unit: str | None) -> str | None:
        return None if unit is None else unit_named(unit)

    @model_validator(mode="after")
    def _keys_fit_the_shape(self) -> Self:
        needed, optional = _KEYS[self.shape]
        for key in _SHAPE_KEYS:
            given = getattr(self, key) != ShapeSpec.model_fields[key].default
            if given and key not in needed + optional:
                raise InputError(f"a {self.shape} has no {key!r}; it takes {', '.join(needed)}")
            if not given and key in needed:
                raise InputError(f"a {self.shape} needs {key!r}")
        if self.shape != "mesh":
            self.build()
        return self

    def build(self, folder: Path = Path(), *, keep_axes: bool = True) -> Shape:
        """The shape. `file` is relative to `folder`; without `keep_axes` a mesh may be turned square."""
        if self.file is not None:
            path = folder / self.file.replace("\\", "/")
            return load_mesh(path, unit=self.unit, up=self.up, body=self.body, keep_axes=keep_axes)

        def mm(length: float | None) -> float:
            return round((length or 0.0) * UNIT_MM[self.unit or "mm"], 12)

        if self.size is not None:
            return primitives.box(map(mm, self.size))
        if self.sides is not None:
            return primitives.prism(self.sides, mm(self.across), mm(self.height))
        return primitives.cylinder(mm(self.diameter), mm(self.height))


KEY_ALIASES = {
    "density": "density_kg_m3", "tolerance": "tolerance_mm", "mass": "mass_g", "weight": "mass_g",
    "colour": "colours", "color": "colours", "colors": "colours", "units": "unit", "quantity": "count",
    "qty": "count", "amount": "count", "copies": "count",
    "note": "notes", "comment": "notes", "comments": "notes", "description": "notes",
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

    @model_validator(mode="before")
    @classmethod
    def _usual_words(cls, data: Any) -> Any:
        if not isinstance(data, Mapping):
            raise InputError("should be a table under [[pieces]]")
        table = {KEY_ALIASES.get(plain_name(key), plain_name(key)): value for key, value in data.items()}
        if len(table) < len(data):
            raise InputError("a key is given twice, under two spellings")
        if isinstance(table.get("colours"), str):
            table["colours"] = [table["colours"]]
        return {"shape": "mesh", **table} if "file" in table else table

    def kind(self, folder: Path) -> PieceKind:
        if self.mass_g is not None and self.density_kg_m3 is not None:
            raise InputError("give mass_g or density_kg_m3, not both")
        shape = self.build(folder, keep_axes=False)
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
            unicodedata.normalize("NFC", self.name.strip()),
            shape,
            self.count,
            density,
            self.friction,
            self.tolerance_mm,
            colours,
        )
