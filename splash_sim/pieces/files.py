"""Piece-set files: TOML or CSV in, TOML and STL out."""

import re
from functools import cache
from pathlib import Path
from typing import Any

import tomli_w

from lighthouse.support.errors import InputError
from lighthouse.support.files import FORMAT_VERSION, PathLike, read_toml
from splash_sim.pieces import stl
from splash_sim.pieces.piece import BEECH_KG_M3, WOOD_FRICTION
from splash_sim.pieces.piece_set import COLOURS, PieceKind, PieceSet
from splash_sim.pieces.resize import dimensions
from splash_sim.pieces.spec import ShapeSpec

SHIPPED_SETS = ("boxed", "workshop")


class _PieceSpec(ShapeSpec):
    name: str
    count: int = 1
    density_kg_m3: float = BEECH_KG_M3
    friction: float = WOOD_FRICTION
    tolerance_mm: float = 0.0


def assets_folder() -> Path:
    """Inside the package when installed from a wheel, and beside it in a checkout."""
    package = Path(__file__).resolve().parents[1]
    return package / "assets" if (package / "assets").is_dir() else package.parent / "assets"


def load_pieces(source: PathLike | PieceSet | None = None) -> PieceSet:
    """A piece set from a file, or a shipped one by name: "boxed" (the default) or "workshop"."""
    if isinstance(source, PieceSet):
        return source
    if source is None or source in SHIPPED_SETS:
        return _shipped(str(source or "boxed"))
    path = Path(source)
    specs = [_PieceSpec.parse(row, path) for row in read_toml(path)["pieces"]]
    return PieceSet(
        tuple(
            PieceKind(
                s.name,
                s.build(path.parent, keep_axes=False),
                s.count,
                s.density_kg_m3,
                s.friction,
                s.tolerance_mm,
            )
            for s in specs
        )
    )


@cache
def _shipped(name: str) -> PieceSet:
    return load_pieces(assets_folder() / f"{name}.toml")


def save_pieces(piece_set: PieceSet, folder: PathLike) -> Path:
    """Write `pieces.toml` and an STL file in mm for each kind. Returns the path of the TOML file."""
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    tables = []
    stems: list[str] = []
    for kind in piece_set.kinds:
        stem = re.sub(r"[^\w-]+", "_", kind.name.casefold())
        while stem in stems:
            stem += "_"
        stems.append(stem)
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
