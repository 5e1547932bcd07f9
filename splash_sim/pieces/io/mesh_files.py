"""Reads a mesh file into a Shape."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from splash_sim.core.errors import InputError, located
from splash_sim.geometry.arrays import Floats, Ints
from splash_sim.pieces.io.mesh_formats import read_triangles
from splash_sim.pieces.io.units import UNIT_MM, check_plausible
from splash_sim.pieces.io.waiting import waiting_for
from splash_sim.pieces.mesh.repair import as_tidy
from splash_sim.pieces.shapes.from_mesh import shape_from_mesh
from splash_sim.pieces.shapes.shape import Shape
from splash_sim.pieces.tolerances import COARSE_SHARE, LEVEL_SHARE

Y_UP_NOTE = 'GLB is Y-up, but its axes are kept as saved; add up = "y" to stand it on z, or up = "z"'

_UP_TO_Z = {
    "z": np.eye(3),
    "y": np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]]),
    "x": np.array([[0.0, 0, -1], [0, 1, 0], [1, 0, 0]]),
}


def load_mesh(
    path: Path,
    *,
    unit: str | None = None,
    up: str | None = None,
    body: int | None = None,
    keep_axes: bool = True,
) -> Shape:
    """The shape in a file. `unit` overrides the file's own; `body` picks one of several, counting from 1."""
    with located(path), waiting_for(f"reading {path.name}"):
        try:
            status = path.stat()
        except (OSError, ValueError):
            raise InputError("cannot be read: no such file") from None
        return _load(path.absolute(), (status.st_mtime_ns, status.st_size), unit, up, body, keep_axes)


@lru_cache(maxsize=32)
def _load(
    path: Path, version: tuple[int, int], unit: str | None, up: str | None, body: int | None, keep_axes: bool
) -> Shape:
    """Remembered until the file changes, as a tower may name one mesh many times."""
    corners, stated, *passed_over = read_triangles(path)
    vertices, triangles, notes = _mended(corners, body)
    length = float(np.ptp(vertices, axis=0).max())
    if unit is None:
        unit = stated or "mm"
        if not (stated == "mm" and path.suffix.lower() in (".stl", ".step", ".stp")):
            check_plausible(length, unit, "the format's unit" if stated else "no unit is declared")
        notes += [] if stated else ["no unit is declared, so it is read in mm"]
    elif stated not in (None, unit):
        notes.append(f"read in {unit} as declared, though the file says {stated}")
    scale, rounding = UNIT_MM[unit], _rounding(corners)
    if rounding > COARSE_SHARE * length:
        notes.append(
            f"so far from the origin, lengths may be off by {rounding * scale:.2g} mm; export it nearer"
        )
    tolerance = _tolerance(length, rounding) * scale
    # A GLB file is not turned unasked, since towers and changes of size that name it rely on its saved axes.
    y_up = up is None and path.suffix.lower() == ".glb"
    notes += [Y_UP_NOTE] * y_up
    vertices = vertices @ _UP_TO_Z[up or "z"].T * scale
    shape = shape_from_mesh(vertices, triangles, tolerance, keep_axes=keep_axes, up_axis=1 if y_up else 2)
    return replace(shape, notes=(*passed_over, *notes, *shape.notes))


def _mended(corners: Floats, body: int | None) -> tuple[Floats, Ints, list[str]]:
    if body is None and (tidy := as_tidy(corners)) is not None:
        return (*tidy, [])
    # Imported here, so that tidy meshes such as the shipped ones load without SciPy.
    from splash_sim.pieces.mesh.bodies import one_body

    return one_body(corners, _tolerance(float(np.ptp(corners, axis=(0, 1)).max()), _rounding(corners)), body)


def _tolerance(length: float, rounding: float) -> float:
    return min(max(LEVEL_SHARE * length, 2 * rounding), COARSE_SHARE * length)


def _rounding(corners: Floats) -> float:
    """The step to which coordinates were saved: single precision, seven digits, or six decimals."""
    values = corners.ravel()[:: 1 + corners.size // 3000]
    largest = max(float(np.abs(values).max()), 1e-30)
    digit = 10 ** (np.floor(np.log10(largest)) - 6)
    steps = [0.0]
    if np.allclose(values, values.astype(np.float32), rtol=1e-11, atol=0):
        steps.append(float(np.spacing(np.float32(largest))))
    else:
        big = values[np.abs(values) >= digit * 1e6]
        steps += [digit] * np.allclose(big / digit, np.rint(big / digit), rtol=0, atol=1e-4)
    steps += [1e-6] * np.allclose(values * 1e6, np.rint(values * 1e6), rtol=0, atol=1e-3)
    return float(max(steps))
