"""Tower files: JSON, or JSON Lines for many."""

import json
import math
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, PlainValidator, StrictFloat, StrictInt, model_validator

from splash_sim.core.archives import is_zip, unzipped
from splash_sim.core.errors import InputError, plain_name
from splash_sim.core.files import FORMAT_VERSION, PathLike, check_version, read_text
from splash_sim.core.settings import Settings
from splash_sim.geometry.rotations import matrix_of, yaw_matrix
from splash_sim.geometry.surface import digest_of
from splash_sim.migrations.pose_names import present_pose_name
from splash_sim.physics.model.body import TABLE, Body
from splash_sim.physics.model.placement import Placement, lowered
from splash_sim.physics.model.surface import Surface
from splash_sim.physics.model.tower import Tower
from splash_sim.physics.tolerances import KNIFE_EDGE_MM, MAX_TOWER_PIECES, TOUCH_MM
from splash_sim.pieces.io.piece_files import load_pieces
from splash_sim.pieces.io.spec import ShapeSpec
from splash_sim.pieces.piece import BEECH_KG_M3, ROLLING_RESISTANCE_MM, WOOD_FRICTION, Piece
from splash_sim.pieces.piece_set import PieceSet

TOWER_SUFFIXES = (".json", ".jsonl")

_Coordinate = Annotated[StrictFloat, Field(ge=-10_000, le=10_000)]
_Three = Annotated[
    tuple[Annotated[StrictFloat, Field(ge=-100_000, le=100_000)], ...], Field(min_length=3, max_length=3)
]
_Moments = Annotated[tuple[Annotated[StrictFloat, Field(gt=0)], ...], Field(min_length=3, max_length=3)]


class _BodySpec(ShapeSpec):
    id: str | int | None = None
    position: Annotated[tuple[_Coordinate, ...], Field(min_length=3, max_length=3)]
    yaw_deg: float | None = None
    quaternion: Annotated[tuple[StrictFloat, ...], Field(min_length=4, max_length=4)] | None = None
    mass_g: float | None = Field(default=None, ge=1e-9, le=1e9)
    friction: float | None = Field(default=None, ge=0, le=10)
    restitution: float | None = Field(default=None, ge=0, le=1)
    rolling_resistance_mm: float | None = Field(default=None, ge=0, le=100)
    velocity_mm_s: _Three = (0.0, 0.0, 0.0)
    spin_deg_s: _Three = (0.0, 0.0, 0.0)
    inertia_g_mm2: _Moments | None = None

    @model_validator(mode="after")
    def _one_orientation(self) -> Self:
        if self.quaternion is not None:
            if self.yaw_deg is not None:
                raise InputError("give yaw_deg or quaternion, not both")
            if not 1e-6 < math.hypot(*self.quaternion) < 1e6:
                raise InputError("quaternion should have a length of about 1")
        if self.inertia_g_mm2 and 2 * max(self.inertia_g_mm2) > 1.01 * sum(self.inertia_g_mm2):
            raise InputError("inertia_g_mm2: no body has one moment above the sum of the other two")
        return self


class _NamedSpec(Settings):
    """A piece of a set, lowered until it touches. `x_mm` and `y_mm` are of its centre of mass."""

    piece: str
    id: str | int | None = None
    pose: StrictInt | str | None = None
    x_mm: _Coordinate = 0.0
    y_mm: _Coordinate = 0.0
    yaw_deg: float = 0.0
    velocity_mm_s: _Three = (0.0, 0.0, 0.0)
    spin_deg_s: _Three = (0.0, 0.0, 0.0)


def _by_name_or_shape(data: Any) -> _NamedSpec | _BodySpec:
    by_name = isinstance(data, Mapping) and any(plain_name(str(key)) == "piece" for key in data)
    return (_NamedSpec if by_name else _BodySpec).model_validate(data)


class _TowerSpec(Settings):
    name: str | int | None = None
    friction: float = Field(default=WOOD_FRICTION, ge=0, le=10)
    restitution: float = Field(default=0.0, ge=0, le=1)
    rolling_resistance_mm: float = Field(default=ROLLING_RESISTANCE_MM, ge=0, le=100)
    pieces: list[Annotated[Any, PlainValidator(_by_name_or_shape)]] = Field(min_length=1)
    expected: Any = None
    format_version: Any = FORMAT_VERSION


def load_towers(path: PathLike, pieces: PieceSet | PathLike | None = None) -> list[Tower]:
    """Every tower in a file, each checked.

    A file holds one JSON object, a list of them, or one on each line. A tower has these keys:

    - `name`: "tower 1" and so on by default.
    - `friction`, `restitution`, `rolling_resistance_mm`: of the table and every piece. A piece with a `shape`
      may give its own. Named pieces and their table otherwise have their set's.
    - `pieces`: 1 to 200 objects. Each may have an `id`, unique in the tower, and a `velocity_mm_s` and a
      `spin_deg_s` of three numbers in the table's frame.
    - `expected`: ignored.

    A piece is given in one of two ways:

    - By `shape` and its sizes, as in a piece set, and `position`: the centre of its bounding box, within 10 m
      of the origin. It may have `yaw_deg` or a `quaternion` (w, x, y, z); an unturned prism has a flat face
      towards +x. `mass_g` is that of beech by default. `inertia_g_mm2`, three principal moments about its own
      axes, is that of a uniform solid.
    - By `piece`, a kind of the set, which is lowered onto the pieces before it until it touches. `pose` is a
      name or a number, by default the steadiest that may be played. `x_mm` and `y_mm` place its centre of
      mass, and `yaw_deg` turns it; each is 0 by default.

    Pieces within 0.01 mm touch, and a deeper overlap is refused. A piece that hangs up to 1 mm above its
    support drops onto it. One that hangs higher has fallen.

    Args:
        path: A JSON or JSON Lines file. Mesh paths are relative to it. Or a ZIP file of one with its meshes.
        pieces: The set in which a `piece` is looked up by name. The boxed set by default.

    Raises:
        InputError: If the file cannot be read, has an unknown key or name, or holds pieces that overlap.

    Example:
        >>> from pathlib import Path
        >>> from splash_sim import load_towers
        >>> die = '{"shape": "box", "size": [8, 8, 8], "position": [0, 0, 4]}'
        >>> _ = Path("die.json").write_text('{"pieces": [' + die + ', {"piece": "plate", "x_mm": 2}]}')
        >>> load_towers("die.json")
        [Tower(2 pieces, 12.0 mm)]
    """
    named = None if pieces is None else load_pieces(pieces)
    path = Path(path)
    if is_zip(path):
        with unzipped(path, TOWER_SUFFIXES) as inner:
            return load_towers(inner, named)
    entries = list(_entries(read_text(path), path))
    if not entries:
        raise InputError(f"{path}: holds no tower")
    return [
        parse_tower(
            data, f"{path}: {place}" if len(entries) > 1 else path, path.parent, f"tower {number}", named
        )
        for number, (place, data) in enumerate(entries, 1)
    ]


def parse_tower(
    data: object,
    source: object = "tower",
    folder: Path = Path(),
    name: str = "",
    pieces: PieceSet | None = None,
) -> Tower:
    """A tower from the plain data that a tower file holds."""
    if not isinstance(data, Mapping):
        raise InputError(f'{source}: a tower should be an object with "pieces" (got {data!r:.40})')
    loose = {plain_name(str(key)): value for key, value in data.items()}
    check_version(loose.get("format_version", FORMAT_VERSION), source)
    if isinstance(listed := loose.get("pieces"), list) and len(listed) > MAX_TOWER_PIECES:
        raise InputError(f"{source}: has {len(listed)} pieces, and the limit is {MAX_TOWER_PIECES}")
    spec = _TowerSpec.parse(data, source)
    pieces = (pieces or load_pieces()) if any(isinstance(one, _NamedSpec) for one in spec.pieces) else None
    stated = {key: getattr(spec, key) for key in Surface._fields if key in spec.model_fields_set}
    table = Surface(*(getattr(spec if pieces is None else pieces.table, key) for key in Surface._fields))
    table = table._replace(**stated)
    surface = Surface(spec.friction, spec.restitution, spec.rolling_resistance_mm)
    tower = Tower((), table.friction, name if spec.name is None else str(spec.name), *table[1:])
    for number, entry in enumerate(spec.pieces, 1):
        try:
            if isinstance(entry, _BodySpec):
                body = _body(entry, number, surface, folder)
            else:
                assert pieces is not None
                body = _lowered(entry, tower, pieces, stated)
        except InputError as error:
            raise InputError(f"{source}: pieces #{number}: {error}") from None
        tower = tower.with_bodies((*tower.bodies, body))
    label, times = Counter(tower.ids).most_common(1)[0]
    if times > 1:
        raise InputError(f"{source}: duplicate id {label!r}")
    _check_overlaps(tower, source)
    return tower


def _lowered(spec: _NamedSpec, tower: Tower, pieces: PieceSet, stated: dict[str, Any]) -> Body:
    piece = pieces.piece(spec.piece)
    copies = (piece.id if copy == 1 else f"{piece.id} {copy}" for copy in count(1))
    label = next(one for one in copies if one not in tower.ids) if spec.id is None else str(spec.id)
    pose = piece.playable[0] if spec.pose is None else spec.pose
    if isinstance(pose, str):
        pose = piece.shape.pose_named(present_pose_name(pose, piece.shape.form, piece.shape.poses))[0]
    body = lowered(
        tower, Placement(replace(piece, id=label, **stated), pose, spec.x_mm, spec.y_mm, spec.yaw_deg)
    )
    return replace(body, velocity_mm_s=spec.velocity_mm_s, spin_deg_s=spec.spin_deg_s)


def _body(spec: _BodySpec, number: int, table: Surface, folder: Path) -> Body:
    shape = spec.build(folder)
    mass_g = spec.mass_g or shape.volume_mm3 * BEECH_KG_M3 / 1e6
    if spec.inertia_g_mm2:
        inertia = np.diag(spec.inertia_g_mm2) / mass_g
        shape = replace(shape, inertia_mm2=inertia, digest=digest_of(shape.digest, inertia))
    own = {name: value for name in table._fields if (value := getattr(spec, name)) is not None}
    label = f"piece {number}" if spec.id is None else str(spec.id)
    piece = Piece(
        id=label, name=spec.shape, shape=shape, mass_g=mass_g, paint=shape.paint, **table._asdict() | own
    )
    turn = (
        matrix_of(np.array(spec.quaternion))
        if spec.quaternion
        else yaw_matrix(math.radians(spec.yaw_deg or 0))
    )
    return Body(piece, np.array(spec.position), turn, spec.velocity_mm_s, spec.spin_deg_s)


def _check_overlaps(tower: Tower, source: object) -> None:
    if tower.column is not None:
        return
    for contact in tower.contacts:
        if contact.depth_mm > TOUCH_MM + KNIFE_EDGE_MM:
            lower = "the table" if contact.lower == TABLE else repr(tower.ids[contact.lower])
            raise InputError(
                f"{source}: {tower.ids[contact.upper]!r} overlaps {lower} by {contact.depth_mm:.3g} mm; "
                f"up to {TOUCH_MM:g} mm counts as touching"
            )


def _entries(text: str, path: Path) -> Iterator[tuple[str, object]]:
    """Each JSON value in the text, or each item of a list, with where it is."""
    decoder, at, line = json.JSONDecoder(object_pairs_hook=_without_repeats), 0, 1
    while at < len(text):
        if text[at].isspace():
            at, line = at + 1, line + (text[at] == "\n")
            continue
        try:
            value, end = decoder.raw_decode(text, at)
        except json.JSONDecodeError as error:
            cut = (
                "; the file seems cut short"
                if not text[error.pos :].strip() or "nterminated" in error.msg
                else ""
            )
            raise InputError(
                f"{path}: line {error.lineno}, column {error.colno}: not valid JSON: {error.msg}{cut}"
            ) from None
        except RecursionError:
            raise InputError(f"{path}: line {line}: nested too deeply") from None
        except ValueError as error:
            raise InputError(f"{path}: line {line}: {error}") from None
        if isinstance(value, list):
            yield from ((f"tower {number}", item) for number, item in enumerate(value, 1))
        else:
            yield f"line {line}", value
        at, line = end, line + text.count("\n", at, end)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table = dict(pairs)
    if len(table) < len(pairs):
        raise InputError(f"key {Counter(key for key, _ in pairs).most_common(1)[0][0]!r} is given twice")
    return table
