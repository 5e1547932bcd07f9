"""Reads a drawing into an Outline. The readers are imported when needed, as they are slow to load."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from splash_sim.core.errors import InputError, located
from splash_sim.geometry.arrays import Floats
from splash_sim.pieces.io.units import UNIT_MM
from splash_sim.pieces.shapes.outline import Outline, scale_for
from splash_sim.pieces.tolerances import PLAUSIBLE_MM

DRAWINGS = ("svg", "dxf")


def is_drawing(file: object) -> bool:
    return str(file).lower().rpartition(".")[2] in DRAWINGS


def load_outline(
    path: Path,
    thickness: float,
    width: float | None,
    height: float | None,
    body: int | None,
    unit: str | None,
) -> Outline:
    """The piece in a drawing. Lengths are mm, and `unit` is for a drawing that states no likely one."""
    with located(path):
        if not is_drawing(path):
            raise InputError("an outline is read from an SVG or a DXF file; save it as one")
        try:
            status = path.stat()
        except (OSError, ValueError):
            raise InputError("cannot be read: no such file") from None
        version = (status.st_mtime_ns, status.st_size)
        return _load(path.absolute(), version, thickness, (width, height), body, unit)


@lru_cache(maxsize=32)
def _load(
    path: Path,
    version: tuple[int, int],
    thickness: float,
    size: tuple[float | None, float | None],
    body: int | None,
    unit: str | None,
) -> Outline:
    """Remembered until the file changes, as a tower may name one drawing many times."""
    import shapely

    from splash_sim.pieces.io.drawing import bodies

    if path.suffix.lower() == ".svg":
        from splash_sim.pieces.io.svg import read
    else:
        from splash_sim.pieces.io.dxf import read
    drawing = read(path)
    found = bodies(drawing)
    if (body is None and len(found) > 1) or (body or 1) > len(found):
        places = (
            f"{number}: at ({one.centroid.x:.4g}, {one.centroid.y:.4g})"
            for number, one in enumerate(found[:8], 1)
        )
        raise InputError(
            f"it holds {len(found)} separate outline{'s' * (len(found) > 1)} ({'; '.join(places)}); "
            "choose one, as in body = 1"
        )
    upright = (1, -1 if drawing.y_down else 1)
    rings = [shapely.get_coordinates(ring) * upright for ring in shapely.get_rings(found[(body or 1) - 1])]
    notes = drawing.notes
    if size == (None, None):
        scale = _mm_per_unit(rings[0], drawing.mm_per_unit, drawing.assumed, unit, notes)
        rings = [ring * scale for ring in rings]
    else:
        notes = [note for note in notes if "give width or height" not in note]
    fills = [figure.fill for figure in drawing.figures if figure.fill not in (None, "#000000", "#ffffff")]
    rings = [ring * scale_for(rings[0], *size) for ring in rings]
    shape = Outline.of(rings, thickness, paint=str(fills[0]) if fills else "")
    return replace(shape, notes=(*dict.fromkeys(notes), *shape.notes))


def _mm_per_unit(
    ring: Floats, stated: float | None, assumed: tuple[float, str], unit: str | None, notes: list[str]
) -> float:
    length, (low, high) = float(np.ptp(ring, axis=0).max()), PLAUSIBLE_MM
    if stated and low <= length * stated <= high:
        return stated
    if stated and (unit is None or not low <= length * UNIT_MM[unit] <= high):
        notes.append(
            f"by its own unit it is {length * stated:.4g} mm long; give width or height if that is wrong"
        )
        return stated
    if unit:
        notes += [f"read in {unit} as declared, as its own unit gives no likely size"] * bool(stated)
        return UNIT_MM[unit]
    scale, name = assumed
    if not low <= length * scale <= high:
        raise InputError(
            f"it states no unit, and read in {name}, it is {length * scale:.4g} mm long, which is "
            'implausible for a piece; give its width or height, or its unit, as in unit = "in"'
        )
    notes.append(f"it states no unit, so it is read in {name}")
    return scale


def encode_drawings(shape: Outline) -> dict[str, bytes]:
    """The content of each of its drawings, by suffix."""
    from splash_sim.pieces.io import dxf, svg

    return {".svg": svg.encode(shape.rings), ".dxf": dxf.encode(shape.rings)}


def is_unedited(path: Path, content: bytes) -> bool:
    from splash_sim.pieces.io import dxf, svg

    return svg.is_unedited(content) if path.suffix == ".svg" else dxf.is_unedited(content)
