"""Reads a drawing into Outlines. The readers are imported when needed, as they are slow to load."""

from collections import Counter
from contextlib import nullcontext
from dataclasses import replace
from functools import lru_cache
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np

from splash_sim.core.errors import InputError, NeedsKey, located, plain_name
from splash_sim.geometry.arrays import Floats
from splash_sim.pieces.io.drawing import Ambiguous, Body, Drawing
from splash_sim.pieces.io.units import UNIT_MM
from splash_sim.pieces.shapes.outline import Outline, scale_for
from splash_sim.pieces.tolerances import MAX_PIECES, PLAUSIBLE_MM

DRAWINGS = ("svg", "dxf")
EVERY_BODY = "all"


def is_drawing(file: object) -> bool:
    return str(file).lower().rpartition(".")[2] in DRAWINGS


def load_outlines(path: Path, keys: Outline.Keys, unit: str | None) -> list[tuple[str, Outline]]:
    """The figures that `keys.body` picks in a drawing, each with the name that it has there, or "".

    Lengths in `keys` are mm, and `unit` is for a drawing that states no likely one.
    """
    with located(path):
        if not is_drawing(path):
            raise InputError("an outline is read from an SVG or a DXF file; save it as one")
        try:
            status = path.stat()
        except (OSError, ValueError):
            raise InputError("cannot be read: no such file") from None
        return _load(path.absolute(), (status.st_mtime_ns, status.st_size), keys, unit)


@lru_cache(maxsize=8)
def read_bodies(
    path: Path, version: object = None, engrave: tuple[str, ...] | None = None
) -> tuple[Drawing, list[Body], str]:
    """A drawing, the wood in it, and any doubt. It is remembered until `version` changes."""
    from shapely.errors import GEOSException

    from splash_sim.pieces.io.wood import bodies

    if path.suffix.lower() == ".svg":
        from splash_sim.pieces.io.svg.document import read
    else:
        from splash_sim.pieces.io.dxf import read
    try:
        drawing = read(path)
        return drawing, *bodies(drawing, engrave)
    except GEOSException as error:
        raise InputError(f"its shapes cannot be joined ({error!s:.80}); unite them in the drawing") from None


@lru_cache(maxsize=32)
def _load(path: Path, version: object, keys: Outline.Keys, unit: str | None) -> list[tuple[str, Outline]]:
    """Remembered too, as a tower may name one drawing many times."""
    drawing, found, doubt = read_bodies(path, version, keys.engrave)
    names = _names(found)
    chosen = _chosen(drawing, found, names, doubt, keys.body)
    largest = max((found[at].rings[0] for at in chosen), key=lambda x: np.ptp(x, axis=0).max())
    notes = list(drawing.notes)
    if keys.width is None and keys.height is None:
        scale: Any = _mm_per_unit(largest, drawing, unit, notes)
    else:
        scale = scale_for(largest, keys.width, keys.height)
    outlines = []
    for at in chosen:
        body, factors = found[at], scale * np.array([1, -1 if drawing.y_down else 1])
        rings, marks = ([line * factors for line in lines] for lines in (body.rings, body.marks))
        with located(f"body {at + 1}") if len(chosen) > 1 else nullcontext():
            shape = Outline.of(rings, keys.thickness, marks, body.paint)
        outlines.append((names[at], replace(shape, notes=(*dict.fromkeys(notes), *body.notes, *shape.notes))))
    return outlines


def _names(found: list[Body]) -> list[str]:
    """The outermost name that is a figure's alone, or else its innermost, which its copies share."""
    uses = Counter(name for body in found for name in set(body.names))
    return [next((x for x in body.names if uses[x] == 1), "".join(body.names[-1:])) for body in found]


def _chosen(
    drawing: Drawing, found: list[Body], names: list[str], doubt: str, body: int | str | None
) -> list[int]:
    numbers = list(range(len(found)))
    if isinstance(body, int):
        chosen = numbers[body - 1 : body]
    elif body is None:
        chosen = numbers if len(found) == 1 else []
    elif plain_name(body) != EVERY_BODY:
        chosen = [at for at in numbers if plain_name(body) in map(plain_name, found[at].names)]
        chosen = chosen if len(chosen) == 1 else []
    elif len(found) > MAX_PIECES:
        raise InputError(f"it holds {len(found)} separate outlines, and a set has at most {MAX_PIECES}")
    else:
        chosen = [] if doubt else numbers
    if chosen:
        return chosen
    places = "; ".join(
        f"{at + 1}: {f'{name!r:.30} ' * bool(name)}at ({middle.x:.4g}, {middle.y:.4g})"
        for at, (name, middle) in enumerate(zip(names, (x.polygon.centroid for x in found[:8]), strict=False))
    )
    held = f"it holds {len(found)} separate outline{'s' * (len(found) > 1)} ({places})"
    if doubt:
        error = Ambiguous(
            f"{doubt} (it is 1, and the rest lie within it)", "body", "choose one, as in body = 1"
        )
    elif body is not None:
        error = Ambiguous(f"{held}, and {body!r:.40} is no one of them", "body", "choose one, as in body = 1")
    else:
        error = Ambiguous(
            held, "body", f'choose one, as in body = 1, or take each with body = "{EVERY_BODY}"'
        )
        hulls = [one.polygon.convex_hull for one in found[:MAX_PIECES]]
        error.is_set = all(names) or not any(a.intersects(b) for a, b in combinations(hulls, 2))
    error.candidates, error.y_down = found, drawing.y_down
    raise error


def _mm_per_unit(ring: Floats, drawing: Drawing, unit: str | None, notes: list[str]) -> float:
    length, (low, high), stated = float(np.ptp(ring, axis=0).max()), PLAUSIBLE_MM, drawing.mm_per_unit
    if stated and (low <= length * stated <= high or not (unit and low <= length * UNIT_MM[unit] <= high)):
        notes += drawing.scale_notes
        if not low <= length * stated <= high:
            notes.append(
                f"by its own unit it is {length * stated:.4g} mm long; give width or height if that is wrong"
            )
        if unit and not np.isclose(UNIT_MM[unit], stated):
            notes.append(f"it states its own size, so the unit {unit!r} is not applied to the drawing")
        return stated
    if unit:
        notes += [f"read in {unit} as declared, as its own unit gives no likely size"] * bool(stated)
        return UNIT_MM[unit]
    scale, name = drawing.assumed
    if not low <= length * scale <= high:
        raise NeedsKey(
            f"it states no unit, and read in {name}, it is {length * scale:.4g} mm long, which is "
            "implausible for a piece",
            "unit",
            'give its width or height, or its unit, as in unit = "in"',
        )
    notes.append(f"it states no unit, so it is read in {name}")
    return scale


def encode_drawings(shape: Outline) -> dict[str, bytes]:
    """The content of each of its drawings, by suffix."""
    from splash_sim.pieces.io import dxf_writing
    from splash_sim.pieces.io.svg import writing

    corner = shape.rings[0].min(axis=0)
    return {
        ".svg": writing.encode(shape.rings, shape.marks, shape.paint),
        ".dxf": dxf_writing.encode([x - corner for x in shape.rings], [x - corner for x in shape.marks]),
    }


def is_unedited(path: Path, content: bytes) -> bool:
    from splash_sim.pieces.io import dxf_writing
    from splash_sim.pieces.io.svg import writing

    return writing.is_unedited(content) if path.suffix == ".svg" else dxf_writing.is_unedited(content)
