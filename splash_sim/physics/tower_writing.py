"""A tower as a file that `load_towers` reads, with the meshes that it needs."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from splash_sim.core.errors import InputError
from splash_sim.core.files import FORMAT_VERSION, PathLike
from splash_sim.core.writing import write_files
from splash_sim.geometry.rotations import quaternion_of
from splash_sim.geometry.surface import mass_properties
from splash_sim.physics.model.body import Body
from splash_sim.physics.model.surface import Surface
from splash_sim.physics.model.tower import Tower
from splash_sim.pieces.io import stl
from splash_sim.pieces.io.outline_files import encode_drawings
from splash_sim.pieces.io.spec import ShapeSpec
from splash_sim.pieces.shapes.outline import Outline
from splash_sim.pieces.shapes.shape import Shape


def save_tower(tower: Tower, path: PathLike, *, overwrite: bool = False) -> Path:
    """Write a tower file, with each piece's mass, surface and motion. Meshes and drawings go beside it.

    Args:
        tower: The tower.
        path: The JSON file. Its folder is made if need be.
        overwrite: Replace files that hold something else.

    Raises:
        InputError: If the tower is empty, or a file is in the way. Nothing is written then.
        RunError: If the disk is full.

    Example:
        >>> from splash_sim import Placement, Tower, load_pieces, load_towers, save_tower, stacked
        >>> tower = stacked(Tower(), Placement(load_pieces().piece("small_cube")))
        >>> load_towers(save_tower(tower, "one_cube.json"))
        [Tower(1 pieces, 7.0 mm)]
    """
    path = Path(path)
    files = {path.parent / name: content for name, content in tower_contents(tower, path.name).items()}
    write_files(files, overwrite=overwrite)
    return path


def tower_contents(tower: Tower, file_name: str) -> dict[str, bytes]:
    """The content of each file, by its name. The tower file comes last, after the meshes that it names."""
    if not isinstance(tower, Tower) or not tower.bodies:
        raise InputError(f"tower: should be a Tower of one piece or more (got {tower!r:.60})")
    shapes = dict.fromkeys(body.piece.shape for body in tower.bodies)
    keys = {
        shape: shape.file_keys(f"{Path(file_name).stem}_mesh{number}.stl")
        for number, shape in enumerate(shapes, 1)
    }
    files = {own["file"]: _encoded(shape) for shape, own in keys.items() if "file" in own}
    head = {"format_version": FORMAT_VERSION, **({"name": tower.name} if tower.name else {})}
    lines = [
        f" {json.dumps(key)}: {json.dumps(value)}," for key, value in (head | tower.table._asdict()).items()
    ]
    rows = ",\n".join(f"  {json.dumps(_entry(body, keys[body.piece.shape]))}" for body in tower.bodies)
    return files | {file_name: "\n".join(["{", *lines, ' "pieces": [', rows, " ]", "}\n"]).encode()}


def _encoded(shape: Shape) -> bytes:
    if isinstance(shape, Outline):
        return encode_drawings(shape)[".svg"]
    return stl.encode(shape.vertices[shape.triangles])


def _entry(body: Body, shape_keys: dict[str, Any]) -> dict[str, Any]:
    piece = body.piece
    entry = {
        "id": piece.id,
        **shape_keys,
        "position": body.position.tolist(),
        "quaternion": list(map(float, quaternion_of(body.rotation))),
        "mass_g": float(piece.mass_g),
        **{name: float(value) for name, value in Surface.of(piece)._asdict().items()},
    }
    if body.is_moving:
        entry |= {"velocity_mm_s": list(body.velocity_mm_s), "spin_deg_s": list(body.spin_deg_s)}
    if _has_own_inertia(piece.shape, shape_keys):
        entry["inertia_g_mm2"] = (np.diag(piece.shape.inertia_mm2) * piece.mass_g).tolist()
    return entry


def _has_own_inertia(shape: Shape, keys: dict[str, Any]) -> bool:
    """Whether its moments were given, and are not those of a solid of its shape."""
    if "file" in keys:
        solid = mass_properties(shape.vertices[shape.triangles])[2]
    else:
        solid = ShapeSpec.parse(keys, "shape").build().inertia_mm2
    return not np.allclose(shape.inertia_mm2, solid, rtol=0, atol=1e-6 * np.trace(solid))
