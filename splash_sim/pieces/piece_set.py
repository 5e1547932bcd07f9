"""A box of pieces: the kinds, and how many there are of each."""

import dataclasses
import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from splash_sim.core.checks import number, whole_number
from splash_sim.core.drawable import Drawable
from splash_sim.core.errors import InputError, located, match_name, plain_name, unknown_name
from splash_sim.pieces.description import set_text
from splash_sim.pieces.paint import checked_paint
from splash_sim.pieces.piece import BEECH_KG_M3, ROLLING_RESISTANCE_MM, WOOD_FRICTION, Piece
from splash_sim.pieces.shapes.shape import Shape
from splash_sim.pieces.table import ASSUMED, CONTACT_RANGES, Table
from splash_sim.pieces.tolerances import MAX_PIECES as MAX_PIECES
from splash_sim.pieces.tolerances import MAX_TOLERANCE_SHARE

if TYPE_CHECKING:
    import pandas as pd

COLOURS = ("red", "blue", "green", "yellow", "orange", "purple")

_RANGES = {
    "density_kg_m3": (10, 25_000),
    **CONTACT_RANGES,
    "tolerance_mm": (0, 100),
}
_SHORT_NAMES = {"density": "density_kg_m3", "tolerance": "tolerance_mm"}


def _is_label(text: object) -> bool:
    # Emoji hold the joiner, which counts as unprintable.
    return isinstance(text, str) and bool(text.strip()) and text.replace("\u200d", "").isprintable()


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
    restitution: float = 0.0
    rolling_resistance_mm: float = ROLLING_RESISTANCE_MM
    poses: tuple[str, ...] = ()  # the poses and groups of poses that may be played; all if none is named
    paint: str = dataclasses.field(default="", compare=False)  # for pictures alone; as drawn by default

    def __post_init__(self) -> None:
        if not _is_label(self.name) or len(self.name) > 60 or self.name == "*":
            raise InputError(f"name should be 1 to 60 printable characters (got {self.name!r:.70})")
        if not isinstance(self.shape, Shape):
            raise InputError(f"shape: should be a Shape, such as a piece's (got {self.shape!r:.60})")
        object.__setattr__(self, "count", whole_number("count", self.count, 0, MAX_PIECES))
        for field, (low, high) in _RANGES.items():
            object.__setattr__(self, field, number(field, getattr(self, field), low, high))
        if self.tolerance_mm > (most := MAX_TOLERANCE_SHARE * self.shape.extent_mm.min()):
            raise InputError(
                f"tolerance_mm should be at most {most:g}, a tenth of the least length "
                f"(got {self.tolerance_mm})"
            )
        if (
            not isinstance(self.colours, tuple | list)
            or not self.colours
            or not all(map(_is_label, self.colours))
        ):
            raise InputError(f"colours should name at least one colour (got {self.colours!r:.60})")
        object.__setattr__(self, "colours", tuple(self.colours))
        object.__setattr__(self, "paint", checked_paint(self.paint) or self.shape.paint)
        poses = (self.poses,) if isinstance(self.poses, str) else self.poses
        if not isinstance(poses, tuple | list) or not all(map(_is_label, poses)):
            raise InputError(f"poses should be a list of names of poses (got {self.poses!r:.60})")
        object.__setattr__(self, "poses", tuple(map(plain_name, poses)))
        with located("poses"):
            _ = self.playable

    @cached_property
    def playable(self) -> tuple[int, ...]:
        """The numbers of the poses that may be played."""
        named = {number for name in self.poses for number in self.shape.pose_named(name)}
        return tuple(sorted(named) or range(len(self.shape.poses)))

    def stated(self) -> dict[str, Any]:
        """Those of `restitution`, `rolling_resistance_mm` and `poses` that are not at their defaults."""
        contact = {name: getattr(self, name) for name in ASSUMED if getattr(self, name) != ASSUMED[name]}
        return contact | ({"poses": list(self.poses)} if self.poses else {})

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
            id=label,
            name=self.name,
            shape=shape,
            mass_g=mass,
            colour=colour,
            friction=self.friction,
            restitution=self.restitution,
            rolling_resistance_mm=self.rolling_resistance_mm,
            only_poses=self.playable if self.poses else None,
            paint=self.paint,
        )

    def _mass_g(self, shape: Shape) -> float:
        return shape.volume_mm3 * self.density_kg_m3 / 1e6


@dataclass(frozen=True)
class PieceSet(Drawable):
    """The pieces of a game. It holds its geometry, so it needs no files once loaded.

    Attributes:
        kinds: Each kind of piece, with its shape, material and count.
        notes: What was passed over in reading its file.
        table: What it is played on, with a `friction`, a `restitution` and a `rolling_resistance_mm`.
        sources: The files that it was read from, which `save_pieces` does not replace unasked.

    Raises:
        InputError: If it holds no piece or more than 200, or two kinds have one name.

    Example:
        >>> from splash_sim import PieceSet, load_pieces
        >>> cubes = PieceSet(load_pieces().kinds[:2])
        >>> len(cubes.with_changes("small_cube", "count", 2))
        8
    """

    kinds: tuple[PieceKind, ...]
    notes: tuple[str, ...] = dataclasses.field(default=(), compare=False)
    table: Table = dataclasses.field(default=Table(), kw_only=True)
    sources: tuple[Path, ...] = dataclasses.field(default=(), compare=False, repr=False, kw_only=True)

    def __post_init__(self) -> None:
        kinds = tuple(self.kinds) if isinstance(self.kinds, Iterable) else (self.kinds,)
        if not isinstance(self.kinds, Iterable) or not all(isinstance(kind, PieceKind) for kind in kinds):
            raise InputError(
                f"kinds: should be a list of kinds, such as another set's (got {self.kinds!r:.60})"
            )
        object.__setattr__(self, "kinds", kinds)
        if not isinstance(self.table, Table):
            raise InputError(f"table: should be a table, such as another set's (got {self.table!r:.60})")
        if not 1 <= len(self) <= MAX_PIECES:
            raise InputError(f"a set should hold 1 to {MAX_PIECES} pieces (got {len(self)})")
        for what, labels in (("name", self.names), ("id", [piece.id for piece in self._nominal])):
            label, times = Counter(map(plain_name, labels)).most_common(1)[0]
            if times > 1:
                raise InputError(f"duplicate piece {what} {label!r}")

    def __str__(self) -> str:
        return set_text(self.to_dict())

    def __len__(self) -> int:
        return sum(kind.count for kind in self.kinds)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(kind.name for kind in self.kinds)

    def kind(self, name: str) -> PieceKind:
        if not isinstance(name, str):
            raise InputError(unknown_name("piece", name, self.names))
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

        Fields: count, density, friction, restitution, rolling_resistance_mm, tolerance_mm, poses, paint,
        scale, and its shape's dimensions (size, size.0 to size.2; sides, across, height; diameter; width,
        thickness). An outline also takes flatten_back, widen_stance and level_head, each a share of its size
        from 0 to 0.2. The name "table" changes the table. If a kind has that name, the table is "[table]".
        """
        if self.is_table(name):
            with located("table"):
                change: dict[str, Any] = {match_name("field", str(field), CONTACT_RANGES): value}
                return replace(self, table=replace(self.table, **change), notes=())
        chosen = self.names if name == "*" else (self.kind(name).name,)
        return PieceSet(
            tuple(_changed(kind, field, value) if kind.name in chosen else kind for kind in self.kinds),
            table=self.table,
            sources=self.sources,
        )

    def is_table(self, name: str) -> bool:
        """Whether `with_changes` takes `name` for the table."""
        plain = plain_name(name) if isinstance(name, str) else ""
        return plain in ("table", "[table]") and plain not in map(plain_name, self.names)

    def describe(self) -> dict[str, Any]:
        """What was understood, as plain data. `digest` is a hash of a kind's geometry.

        Studies know a set by this, so it leaves out the table, assumed properties and `playable` while
        they are at their defaults, and always the looks.
        """
        return {
            "pieces": [_describe(kind) for kind in self.kinds],
            "total": len(self),
            "notes": list(self.notes),
        } | ({"table": self.table.stated()} if self.table.stated() else {})

    def to_dict(self) -> dict[str, Any]:
        """What `splash-sim pieces --json` prints, which is `describe` with the defaults filled in."""
        fields = self.describe()
        for row, kind in zip(fields["pieces"], self.kinds, strict=True):
            row |= _contact(kind) | {"playable": list(kind.playable)}
            row |= {"paint": kind.paint, "marks": len(kind.shape.marks)}
        return fields | {"table": _contact(self.table)}

    def to_frame(self) -> "pd.DataFrame":
        """A row a kind."""
        import pandas as pd

        rows = self.to_dict()["pieces"]
        return pd.DataFrame([{**row, "poses": [pose["name"] for pose in row["poses"]]} for row in rows])


def _changed(kind: PieceKind, field: str, value: object) -> PieceKind:
    with located(f"piece {kind.name!r}"):
        plain_fields = ["count", *_RANGES, "poses", "paint"]
        field = match_name("field", str(field), [*plain_fields, *_SHORT_NAMES, *kind.shape.changeable()])
        field = _SHORT_NAMES.get(field, field)
        if field in plain_fields:
            change: dict[str, Any] = {field: value}
            return replace(kind, **change)
        if isinstance(value, np.ndarray):
            value = value.tolist()
        items = value if isinstance(value, list | tuple) else [value]
        # The range is for the shape to check.
        amounts = [number(field, item, -math.inf, math.inf) for item in items]
        shape = kind.shape.resized(field, amounts if items is value else amounts[0])
        names = (new for name in kind.poses for new in _pose_names_after(name, kind.shape, shape))
        return replace(kind, shape=shape, poses=tuple(dict.fromkeys(names)))


def _pose_names_after(name: str, old: Shape, new: Shape) -> list[str]:
    """Names follow proportions, so a resized shape may lose one. Its pose on the same face stands in."""
    try:
        new.pose_named(name)
    except InputError:
        ups = np.array([pose.rotation[2] for pose in new.poses])
        cosines = [ups @ old.poses[number].rotation[2] for number in old.pose_named(name)]
        # The opposite face counts too, as only one of two equal faces is listed.
        return [new.poses[int(np.argmax(np.maximum(cosine, -0.99 * cosine)))].name for cosine in cosines]
    return [name]


def _contact(item: PieceKind | Table) -> dict[str, Any]:
    values = {name: getattr(item, name) for name in CONTACT_RANGES}
    return values | {"assumed": [name for name, default in ASSUMED.items() if values[name] == default]}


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
        **{name: value for name, value in kind.stated().items() if name in ASSUMED},
        **({"playable": list(kind.playable)} if kind.poses else {}),
    }
