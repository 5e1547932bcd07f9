"""Solids whose measures are known, and ways to save them."""

import dataclasses
from functools import cache

import numpy as np
import trimesh
from manifold3d import Manifold

from splash_sim.pieces.io import stl
from splash_sim.pieces.mesh.solids import arrays_of
from splash_sim.pieces.piece import Piece
from splash_sim.pieces.shapes.from_mesh import shape_from_mesh

FORMS = ("stl", "text.stl", "obj", "ply", "text.ply", "glb", "3mf")


def block(size, at=(0, 0, 0)):
    return Manifold.cube(size).translate(at)


def ell():
    """750 mm3: a foot 20 x 5 x 5, and a leg that rises to 15."""
    return block((20, 5, 5)) + block((5, 5, 15))


def square_cup():
    """2672 mm3, with a floor at 2 mm."""
    return block((20, 20, 15)) - block((16, 16, 15), (2, 2, 2))


def round_cup(sides=48):
    return Manifold.cylinder(16, 10, 10, sides) - Manifold.cylinder(16, 8, 8, sides).translate((0, 0, 2))


def bowl():
    """Thin and curved both ways, with a flat floor 2 mm above its foot."""
    shell = Manifold.sphere(12, 24) - Manifold.sphere(10.5, 24).trim_by_plane((0, 0, 1), -8)
    return shell.trim_by_plane((0, 0, -1), 0).trim_by_plane((0, 0, 1), -10)


def shape_of(solid):
    return shape_from_mesh(*arrays_of(solid), keep_axes=True)


@cache
def made(model):
    return shape_of(model())


def piece_of(shape, name="piece"):
    return Piece(id=name, name=name, shape=shape, mass_g=shape.volume_mm3 * 7e-4)


def pose_named(shape, name):
    return [pose.name for pose in shape.poses].index(name)


def save(folder, corners, form="stl"):
    """Write triangles with their vertices unmerged, as many exporters do."""
    path = folder / f"model.{form}"
    mesh = trimesh.Trimesh(corners.reshape(-1, 3), np.arange(3 * len(corners)).reshape(-1, 3), process=False)
    if form == "stl":
        path.write_bytes(b"solid by another program".ljust(80) + stl.encode(corners)[80:])
    elif form == "text.stl":
        mesh.export(path, file_type="stl_ascii")
    else:
        mesh.export(path, **({"encoding": "ascii"} if form == "text.ply" else {}))
    return path


def is_inside(shape, points):
    """For each point, whether some convex part holds it."""
    return np.any([(points @ part.normals.T <= part.offsets).all(axis=1) for part in shape.parts], axis=0)


def bits(value):
    """Everything in a value, in a form that is equal only if every bit is."""
    if isinstance(value, np.ndarray):
        return value.shape, value.dtype.str, value.tobytes()
    if dataclasses.is_dataclass(value):
        names = (field.name for field in dataclasses.fields(value) if field.name != "sources")
        return type(value), {name: bits(getattr(value, name)) for name in names}
    return [bits(item) for item in value] if isinstance(value, tuple | list) else value
