"""Reads a mesh file into a Shape."""

from pathlib import Path

import numpy as np

from splash_sim.pieces import stl
from splash_sim.pieces.geometry import shape_from_mesh
from splash_sim.pieces.shape import Shape


def load_mesh(path: Path, *, unit: str | None, up: str | None, body: int | None, keep_axes: bool) -> Shape:
    data = path.read_bytes()
    corners = stl.decode(data, stl.binary_count(data) or 0).reshape(-1, 3)
    return shape_from_mesh(corners, np.arange(len(corners)).reshape(-1, 3), keep_axes=keep_axes)
