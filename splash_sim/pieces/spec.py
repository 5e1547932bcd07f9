"""A shape as a file describes it."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from lighthouse.support.errors import InputError
from lighthouse.support.models import Settings
from splash_sim.pieces import primitives
from splash_sim.pieces.mesh_files import load_mesh
from splash_sim.pieces.shape import Shape
from splash_sim.pieces.units import UNIT_MM, unit_named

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
