"""Piece-set files: TOML or CSV in, TOML and STL out."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import tomli_w

from splash_sim.core.errors import InputError, located, match_name, plain_name, unknown_name
from splash_sim.core.files import FORMAT_VERSION, PathLike, file_stems, read_toml
from splash_sim.pieces.io import stl
from splash_sim.pieces.io.mesh_formats import FORMATS
from splash_sim.pieces.io.piece_sheet import read_piece_sheet
from splash_sim.pieces.io.spec import PieceSpec
from splash_sim.pieces.piece_set import COLOURS, MAX_PIECES, PieceKind, PieceSet
from splash_sim.pieces.shapes.resize import dimensions

SHIPPED_SETS = ("boxed", "workshop")

_SHEETS = ("csv", "tsv", "txt", "xlsx", "xls", "ods", "numbers")
_UNREAD_MESHES = ("step", "stp", "iges", "igs", "gltf", "fbx", "dae", "off", "f3d", "skp", "blend", "scad")


def assets_folder() -> Path:
    """Inside the package when installed from a wheel, and beside it in a checkout."""
    package = Path(__file__).resolve().parents[2]
    return package / "assets" if (package / "assets").is_dir() else package.parent / "assets"


def load_pieces(source: PathLike | PieceSet | None = None) -> PieceSet:
    """A piece set from a TOML or CSV file, or a shipped one by name: "boxed" (the default) or "workshop".

    A mesh file by itself is a set of one piece.
    """
    if isinstance(source, PieceSet):
        return source
    if source is None or (isinstance(source, str) and plain_name(source) in SHIPPED_SETS):
        return _shipped(plain_name(source or "boxed"))
    path = Path(source)
    suffix = path.suffix.lower().lstrip(".")
    if not suffix and not path.exists():
        raise InputError(
            f"{path}: no such file, and an {unknown_name('piece set', str(source), SHIPPED_SETS)}"
        )
    if suffix in (*FORMATS, *_UNREAD_MESHES):
        return load_single(path)
    kinds: list[PieceKind] = []
    tables, notes = read_piece_sheet(path) if suffix in _SHEETS else (list(_toml_tables(path)), [])
    for place, table in tables:
        spec = PieceSpec.parse(table, f"{path}: {place}")
        with located(f"{path}: {place}"):
            if plain_name(spec.name) in (plain_name(kind.name) for kind in kinds):
                raise InputError(f"duplicate piece name {spec.name!r}")
            if len(kinds) == MAX_PIECES:
                raise InputError(f"more than the limit of {MAX_PIECES} kinds of piece")
            kinds.append(spec.kind(path.parent))
    with located(str(path)):
        return PieceSet(tuple(kinds), tuple(notes))


def load_single(path: Path, **options: object) -> PieceSet:
    """A mesh file as a set of one piece. `options` are further keys of a piece, such as `unit`."""
    if path.suffix.lower().lstrip(".") in ("", "toml", *_SHEETS):
        raise InputError(f"{path}: not a mesh file; a piece set gives {' and '.join(options)} piece by piece")
    spec = PieceSpec.parse({"name": path.stem[:60], "file": path.name, **options}, path)
    return PieceSet((spec.kind(path.parent),))


def _toml_tables(path: Path) -> Iterator[tuple[str, object]]:
    """Each piece's place and its table."""
    data = read_toml(path)
    with located(str(path)):
        keys = [match_name("key", key, ["pieces"]) for key in data]
        tables = next(iter(data.values())) if len(keys) == 1 else None
        if not isinstance(tables, list):
            raise InputError("it should list each kind of piece under its own [[pieces]] heading")
    for number, table in enumerate(tables, 1):
        name = table.get("name") if isinstance(table, dict) else None
        yield f"piece {number}" + (f" ({name!r:.60})" if name else ""), table


@cache
def _shipped(name: str) -> PieceSet:
    return load_pieces(assets_folder() / f"{name}.toml")


def save_pieces(piece_set: PieceSet, folder: PathLike) -> Path:
    """Write `pieces.toml` and an STL file in mm for each kind. Returns the path of the TOML file."""
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    tables = []
    for kind, stem in zip(piece_set.kinds, file_stems(piece_set.names), strict=True):
        (folder / f"{stem}.stl").write_bytes(stl.encode(kind.shape.vertices[kind.shape.triangles]))
        tables.append("[[pieces]]\n" + "".join(_line(*item) for item in _table(kind, f"{stem}.stl").items()))
    path = folder / "pieces.toml"
    path.write_text("\n".join([f"format_version = {FORMAT_VERSION}\n", *tables]), encoding="utf-8")
    return path


def _table(kind: PieceKind, file: str) -> dict[str, Any]:
    shape = kind.shape
    geometry: dict[str, Any] = {"shape": shape.form}
    if shape.box_mm:
        geometry["size"] = list(shape.box_mm)
    else:
        geometry |= {"file": file, "unit": "mm"} if shape.form == "mesh" else dimensions(shape)
    material = {key: getattr(kind, key) for key in ("count", "density_kg_m3", "friction", "tolerance_mm")}
    colours = {} if kind.colours == COLOURS else {"colours": list(kind.colours)}
    return {"name": kind.name, **geometry, **material, **colours}


def _line(key: str, value: object) -> str:
    """One key of TOML, with a list kept on one line."""
    return re.sub(r",?\n(?=\])|(?<=\[)\n +", "", tomli_w.dumps({key: value})).replace(",\n    ", ", ")
