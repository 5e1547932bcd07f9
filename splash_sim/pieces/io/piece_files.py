"""Piece-set files: TOML, CSV or .xlsx in, TOML, STL, SVG and DXF out."""

import math
import os
import re
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import tomli_w

from splash_sim.core.archives import is_zip, unzipped
from splash_sim.core.errors import InputError, NeedsKey, located, match_name, plain_name, unknown_name
from splash_sim.core.files import FORMAT_VERSION, PathLike, file_stems, read_toml
from splash_sim.core.seals import is_sealed, sealed
from splash_sim.core.writing import check_not_input, write_files
from splash_sim.pieces.io import stl
from splash_sim.pieces.io.mesh_formats import FORMATS
from splash_sim.pieces.io.outline_files import DRAWINGS, encode_drawings, is_drawing, is_unedited
from splash_sim.pieces.io.piece_sheet import read_piece_sheet
from splash_sim.pieces.io.spec import ContactSpec, PieceSpec, SetFile
from splash_sim.pieces.piece_set import COLOURS, MAX_PIECES, PieceKind, PieceSet
from splash_sim.pieces.shapes.outline import Outline

SHIPPED_SETS = ("boxed", "workshop")
SET_SUFFIXES = (".toml", ".csv", ".tsv", ".xlsx")

_SHEETS = ("csv", "tsv", "txt", "xlsx", "xls", "ods", "numbers")
_UNREAD_MESHES = ("step", "stp", "iges", "igs", "gltf", "fbx", "dae", "off", "f3d", "skp", "blend", "scad")


def assets_folder() -> Path:
    """Inside the package when installed from a wheel, and beside it in a checkout."""
    package = Path(__file__).resolve().parents[2]
    return package / "assets" if (package / "assets").is_dir() else package.parent / "assets"


def load_pieces(source: PathLike | PieceSet | None = None) -> PieceSet:
    """Read a piece set.

    Args:
        source: A TOML, CSV or .xlsx file, a ZIP file of one with the files that it names, a mesh file as a
            set of one piece, or the name of a shipped set: "boxed" (the default) or "workshop". A PieceSet is
            returned as it is.

    Raises:
        InputError: If a file cannot be read or used. The message names the file, the piece and the cause.

    Example:
        >>> from splash_sim import load_pieces
        >>> load_pieces("workshop").names
        ('block', 'wedge', 'cylinder', 'arch')
    """
    if isinstance(source, PieceSet):
        return source
    if source is None or (isinstance(source, str) and plain_name(source) in SHIPPED_SETS):
        return _shipped(plain_name(source or "boxed"))
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"pieces: should be a file, the name of a set or a PieceSet (got {source!r:.60})")
    path = Path(source)
    if is_zip(path):
        with unzipped(path, SET_SUFFIXES) as inner:
            return replace(load_pieces(inner), sources=(path.absolute(),))
    suffix = path.suffix.lower().lstrip(".")
    if not suffix and not path.exists():
        raise InputError(
            f"{path}: no such file, and an {unknown_name('piece set', str(source), SHIPPED_SETS)}"
        )
    if suffix in (*FORMATS, *_UNREAD_MESHES, *DRAWINGS):
        return load_single(path)
    kinds: list[PieceKind] = []
    sources = [path]
    read = read_piece_sheet(path) if suffix in _SHEETS else _read_toml(path)
    for place, table in read.kinds:
        spec = PieceSpec.parse(table, f"{path}: {place}")
        spec = spec.model_copy(update=read.defaults.model_dump(exclude=spec.model_fields_set))
        with located(f"{path}: {place}"):
            for new in spec.kinds(path.parent):
                if plain_name(new.name) in (plain_name(kind.name) for kind in kinds):
                    raise InputError(f"duplicate piece name {new.name!r}")
                if len(kinds) == MAX_PIECES:
                    raise InputError(f"more than the limit of {MAX_PIECES} kinds of piece")
                kinds.append(new)
            sources += spec.files(path.parent)
    with located(str(path)):
        files = tuple(file.absolute() for file in sources)
        return PieceSet(tuple(kinds), tuple(read.notes), table=read.table.table(), sources=files)


def load_single(path: Path, **options: object) -> PieceSet:
    """A mesh or a drawing as a set. `options` are further keys of a piece, such as `unit` or `body`."""
    if path.suffix.lower().lstrip(".") in ("", "toml", *_SHEETS):
        raise InputError(f"{path}: not a mesh file; a piece set gives {' and '.join(options)} piece by piece")
    if is_drawing(path) and options.get("thickness") is None:
        cause = f"{path}: an outline needs the board's thickness"
        raise NeedsKey(cause, "thickness", "add --thickness, or list it in a set")
    spec = PieceSpec.parse({"name": path.stem[:60], "file": path.name, **options}, path)
    return PieceSet(tuple(spec.kinds(path.parent)), sources=(path.absolute(),))


def _read_toml(path: Path) -> SetFile:
    try:
        data = read_toml(path)
    except InputError:
        if path.suffix.lower() == ".toml" or not path.is_file():
            raise
        raise InputError(
            f"{path}: not a kind of file that pieces are read from. A set is TOML, CSV or .xlsx; an outline "
            f"is SVG or DXF; a mesh is {', '.join(FORMATS).upper()}"
        ) from None
    with located(str(path)):
        keys = {
            match_name("key", key, ["pieces", "table", *ContactSpec.model_fields]): data[key] for key in data
        }
        if len(keys) < len(data):
            raise InputError("a key is given twice, under two spellings")
        tables = keys.pop("pieces", None)
        if not isinstance(tables, list):
            raise InputError("it should list each kind of piece under its own [[pieces]] heading")
    kinds: list[tuple[str, object]] = []
    for number, table in enumerate(tables, 1):
        name = table.get("name") if isinstance(table, dict) else None
        kinds.append((f"piece {number}" + (f" ({name!r:.60})" if name else ""), table))
    played_on = ContactSpec.parse(keys.pop("table", {}), f"{path}: table")
    return SetFile(kinds, ContactSpec.parse(keys, path), played_on, [])


@cache
def _shipped(name: str) -> PieceSet:
    return load_pieces(assets_folder() / f"{name}.toml")


def save_pieces(piece_set: PieceSet, folder: PathLike, *, overwrite: bool = False) -> Path:
    """Write `pieces.toml`, and in mm an STL file for each kind, with SVG and DXF files for an outline.

    Args:
        piece_set: The set to save.
        folder: Where to write. It is made if need be, and an earlier export in it is replaced.
        overwrite: Also replace files that the set was read from, or that someone made or edited.

    Returns:
        The path of the TOML file.

    Raises:
        InputError: If such a file is in the way, or the folder cannot be written. Nothing is written then.
        RunError: If the disk is full. The old files are kept.

    Example:
        >>> from splash_sim import load_pieces, save_pieces
        >>> save_pieces(load_pieces().with_changes("stick", "size.0", 30), "to_print").name
        'pieces.toml'
    """
    if not isinstance(piece_set, PieceSet):
        raise InputError(f"piece_set: should be a PieceSet, as load_pieces gives (got {piece_set!r:.60})")
    meshes = dict(zip((f"{stem}.stl" for stem in file_stems(piece_set.names)), piece_set.kinds, strict=True))
    tables = [_table(kind, name) for name, kind in meshes.items()]
    path = Path(folder) / "pieces.toml"
    tidy = [{key: _tidy(value) for key, value in table.items()} for table in tables]
    contents: dict[Path, bytes] = {}
    for name, kind in meshes.items():
        contents[path.with_name(name)] = stl.encode(kind.shape.vertices[kind.shape.triangles])
        if isinstance(kind.shape, Outline):
            for suffix, drawing in encode_drawings(kind.shape).items():
                contents[path.with_name(name).with_suffix(suffix)] = drawing
    contents[path] = sealed(_toml(tidy, piece_set.table.stated()))
    if not overwrite:
        _check_not_sources([path, *contents], piece_set.sources)
    write_files(contents, overwrite=overwrite, is_ours=_is_unedited_export)
    return path


def check_empty(folder: Path) -> None:
    """Refuse a folder for an export unless it is new or empty."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(
            f"{folder}: already holds something; export to a new or empty folder, or add --overwrite"
        )


def _check_not_sources(paths: Iterable[Path], sources: tuple[Path, ...]) -> None:
    try:
        for path in paths:
            check_not_input(path, sources)
    except InputError as error:
        raise InputError(f"{error}, or add --overwrite (in Python, overwrite=True)") from None


def _is_unedited_export(path: Path, present: bytes) -> bool:
    if is_drawing(path):
        return is_unedited(path, present)
    return stl.is_unedited(present) or is_sealed(present)


def _table(kind: PieceKind, mesh_file: str) -> dict[str, Any]:
    material = {key: getattr(kind, key) for key in ("count", "density_kg_m3", "friction", "tolerance_mm")}
    colours = {} if kind.colours == COLOURS else {"colours": list(kind.colours)}
    looks = colours | ({"paint": kind.paint} if kind.paint else {})
    return {"name": kind.name, **kind.shape.file_keys(mesh_file), **material, **looks, **kind.stated()}


def _tidy(value: object) -> object:
    """2.4 for 2.4000000000000004. A number that needs all its digits keeps them."""
    if isinstance(value, list):
        return [_tidy(item) for item in value]
    if isinstance(value, float) and abs((short := float(f"{value:.12g}")) - value) <= 4 * math.ulp(value):
        return short
    return value


def _toml(tables: list[dict[str, Any]], played_on: dict[str, float]) -> str:
    blocks = ("[[pieces]]\n" + "".join(_line(*item) for item in table.items()) for table in tables)
    last = ["[table]\n" + tomli_w.dumps(played_on)] if played_on else []
    return "\n".join([f"format_version = {FORMAT_VERSION}\n", *blocks, *last])


def _line(key: str, value: object) -> str:
    """One key of TOML, with a list kept on one line."""
    return re.sub(r",?\n(?=\])|(?<=\[)\n +", "", tomli_w.dumps({key: value})).replace(",\n    ", ", ")
