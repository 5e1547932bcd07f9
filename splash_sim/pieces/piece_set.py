"""A box of pieces: the kinds, and how many there are of each."""

import dataclasses
import math
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from splash_sim.core.drawable import Drawable
from splash_sim.core.errors import InputError, located, match_name, plain_name, unknown_name
from splash_sim.pieces.piece import BEECH_KG_M3, WOOD_FRICTION, Piece
from splash_sim.pieces.shapes.shape import Shape
from splash_sim.pieces.tolerances import MAX_PIECES as MAX_PIECES
from splash_sim.pieces.tolerances import MAX_TOLERANCE_SHARE

if TYPE_CHECKING:
    import pandas as pd

COLOURS = ("red", "blue", "green", "yellow", "orange", "purple")

_RANGES = {
    "count": (0, MAX_PIECES),
    "density_kg_m3": (10, 25_000),
    "friction": (0, 5),
    "tolerance_mm": (0, 100),
}
_SHORT_NAMES = {"density": "density_kg_m3", "tolerance": "tolerance_mm"}


@dataclass(frozen=True)
class PieceKind:
    """`count` copies of one shape. Each length of a copy is cut within plus or minus `tolerance_mm`."""

    name: str
    shape: Shape
    count: int = 1
    density_kg_m3: float = BEECH_KG_M3
    friction: float = WOOD_FRICTION
    tolerance_mm: float = 0.0
    colours: tuple[str, ...] = COLOURS  # the copies take these in turn

    def __post_init__(self) -> None:
        printable = self.name.replace("\u200d", "").isprintable()  # emoji hold this joiner
        if not self.name.strip() or not printable or len(self.name) > 60 or self.name == "*":
            raise InputError(f"name should be 1 to 60 printable characters (got {self.name!r:.70})")
        for field, (low, high) in _RANGES.items():
            if not low <= (value := getattr(self, field)) <= high:
                raise InputError(f"{field} should be from {low} to {high} (got {value})")
        if self.count != int(self.count):
            raise InputError(f"count should be a whole number (got {self.count})")
        object.__setattr__(self, "count", int(self.count))
        if self.tolerance_mm > (most := MAX_TOLERANCE_SHARE * self.shape.extent_mm.min()):
            raise InputError(
                f"tolerance_mm should be at most {most:g}, a tenth of the least length "
                f"(got {self.tolerance_mm})"
            )
        if not self.colours or not all(colour.isprintable() and colour.strip() for colour in self.colours):
            raise InputError("colours should name at least one colour")

    @property
    def mass_g(self) -> float:
        return self._mass_g(self.shape)

    def copies(self, rng: np.random.Generator | None = None) -> list[Piece]:
        """The physical pieces. With `rng`, each is cut with its own error."""
        pieces = []
        seen: Counter[str] = Counter()
        for index in range(self.count):
            colour = self.colours[index % len(self.colours)]
            seen[colour] += 1
            shape = self.shape
            if rng is not None and self.tolerance_mm:
                shape = shape.miscut(rng.uniform(-self.tolerance_mm, self.tolerance_mm, 3))
            label = f"{self.name}_{colour}" + (f"_{seen[colour]}" if seen[colour] > 1 else "")
            pieces.append(self.make(label, colour, shape))
        return pieces

    def make(self, label: str, colour: str, shape: Shape) -> Piece:
        """One piece of this kind's material."""
        mass = self._mass_g(shape)
        return Piece(
            id=label, name=self.name, shape=shape, mass_g=mass, colour=colour, friction=self.friction
        )

    def _mass_g(self, shape: Shape) -> float:
        return shape.volume_mm3 * self.density_kg_m3 / 1e6


@dataclass(frozen=True)
class PieceSet(Drawable):
    """The pieces of a game. It holds its geometry, so it needs no files once loaded."""

    kinds: tuple[PieceKind, ...]
    notes: tuple[str, ...] = dataclasses.field(default=(), compare=False)  # on reading its file
    sources: tuple[Path, ...] = dataclasses.field(default=(), compare=False, repr=False, kw_only=True)

    def __post_init__(self) -> None:
        object.__setattr__(self, "kinds", tuple(self.kinds))
        if not 1 <= len(self) <= MAX_PIECES:
            raise InputError(f"a set should hold 1 to {MAX_PIECES} pieces (got {len(self)})")
        for what, labels in (("name", self.names), ("id", [piece.id for piece in self._nominal])):
            label, times = Counter(map(plain_name, labels)).most_common(1)[0]
            if times > 1:
                raise InputError(f"duplicate piece {what} {label!r}")

    def __len__(self) -> int:
        return sum(kind.count for kind in self.kinds)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(kind.name for kind in self.kinds)

    def kind(self, name: str) -> PieceKind:
        try:
            return self.kinds[self.names.index(match_name("piece", name, self.names))]
        except InputError:
            # "prism" is far from "octagonal_prism" letter by letter, but is plainly meant for it.
            within = [known for known in self.names if plain_name(name) in plain_name(known)]
            if not name.strip() or not within:
                raise InputError(unknown_name("piece", name, self.names)) from None
            hint = " or ".join(map(repr, within))
            raise InputError(
                f"unknown piece {name!r}; did you mean {hint}? (known: {', '.join(self.names)})"
            ) from None

    def piece(self, name: str) -> Piece:
        """One piece of a kind, cut exactly, whose id is the kind's name."""
        kind = self.kind(name)
        return kind.make(kind.name, kind.colours[0], kind.shape)

    def pieces(self, rng: np.random.Generator | None = None) -> tuple[Piece, ...]:
        """Every piece. `rng` applies the tolerances, and is not drawn from if there are none."""
        if rng is None or not any(kind.tolerance_mm for kind in self.kinds):
            return self._nominal
        return tuple(piece for kind in self.kinds for piece in kind.copies(rng))

    @cached_property
    def _nominal(self) -> tuple[Piece, ...]:
        return tuple(piece for kind in self.kinds for piece in kind.copies())

    def with_changes(self, name: str, field: str, value: object) -> "PieceSet":
        """A set in which one field of the kind `name`, or of every kind for "*", has a new value.

        Fields: count, density, friction, tolerance_mm, scale, and the shape's own dimensions
        (size, size.0, size.1, size.2; sides, across, height; diameter).
        """
        chosen = self.names if name == "*" else (self.kind(name).name,)
        return PieceSet(
            tuple(_changed(kind, field, value) if kind.name in chosen else kind for kind in self.kinds),
            sources=self.sources,
        )

    def describe(self) -> dict[str, Any]:
        """What was understood, as plain data. `digest` is a hash of a kind's geometry."""
        return {
            "pieces": [_describe(kind) for kind in self.kinds],
            "total": len(self),
            "notes": list(self.notes),
        }

    def to_frame(self) -> "pd.DataFrame":
        """A row a kind."""
        import pandas as pd

        rows = self.describe()["pieces"]
        return pd.DataFrame([{**row, "poses": [pose["name"] for pose in row["poses"]]} for row in rows])


def _changed(kind: PieceKind, field: str, value: object) -> PieceKind:
    def number(item: object) -> float:
        if isinstance(item, bool) or not isinstance(item, Real) or not math.isfinite(item):
            raise InputError(f"{field} should be a finite number (got {item!r})")
        return float(item)

    with located(f"piece {kind.name!r}"):
        known = [*_RANGES, *_SHORT_NAMES, *kind.shape.changeable()]
        field = match_name("field", field, known)
        field = _SHORT_NAMES.get(field, field)
        if field in _RANGES:
            change: dict[str, Any] = {field: number(value)}
            return replace(kind, **change)
        several = isinstance(value, list | tuple | np.ndarray)
        amount = [number(item) for item in value] if several else number(value)  # type: ignore[attr-defined]
        return replace(kind, shape=kind.shape.resized(field, amount))


def _describe(kind: PieceKind) -> dict[str, Any]:
    shape = kind.shape.describe()
    return {
        "name": kind.name,
        "count": kind.count,
        **{key: shape.pop(key) for key in ("shape", "size_mm", "volume_mm3")},
        "mass_g": round(kind.mass_g, 12),
        "centre_mm": shape.pop("centre_mm"),
        "density_kg_m3": kind.density_kg_m3,
        "friction": kind.friction,
        "tolerance_mm": kind.tolerance_mm,
        "colours": list(kind.colours),
        **shape,
    }
