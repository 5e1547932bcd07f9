"""DXF drawings, in and out."""

import io
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from ezdxf import units
from ezdxf.filemanagement import new, readfile
from ezdxf.filemanagement import read as read_stream
from ezdxf.lldxf.const import DXFError
from ezdxf.path.converter import from_hatch, make_path

from splash_sim.core.errors import InputError
from splash_sim.core.files import FORMAT_VERSION, decoded, read_bytes
from splash_sim.core.seals import is_sealed, sealed
from splash_sim.geometry.arrays import Floats
from splash_sim.pieces.io.drawing import Drawing, Figure, check_points
from splash_sim.pieces.tolerances import CURVE_SHARE, MAX_DRAWN_ITEMS

_CURVES = ("LINE", "ARC", "CIRCLE", "ELLIPSE", "SPLINE", "LWPOLYLINE", "POLYLINE")
_TEXTS = ("TEXT", "MTEXT", "ATTRIB")
_REMARKS = (
    "DIMENSION",
    "ARC_DIMENSION",
    "LEADER",
    "MULTILEADER",
    "POINT",
    "XLINE",
    "RAY",
    "VIEWPORT",
    "IMAGE",
)
_UNIT_MM = {
    1: 25.4,
    2: 304.8,
    4: 1.0,
    5: 10.0,
    6: 1000.0,
    8: 25.4e-6,
    9: 0.0254,
    10: 914.4,
    13: 1e-3,
    14: 100.0,
}
_END = b"  0\nEOF\n"


def read(path: Path) -> Drawing:
    """The lines and curves of the model space, seen from above, on the layers that show."""
    content = read_bytes(path)
    text = None if content.startswith(b"AutoCAD Binary DXF") else _text_of(content)
    try:
        # Not the library's forgiving reader, which would guess at damaged numbers.
        document = readfile(path) if text is None else read_stream(io.StringIO(text))
        # A file with no header is given one, whose unit is the library's and not the drawing's.
        stated = b"$INSUNITS" in content if text is None else "$INSUNITS" in text
        code = document.header.get("$INSUNITS", 0) if stated else 0
        drawing = Drawing([], _UNIT_MM.get(code))
        hidden = {layer.dxf.name.lower() for layer in document.layers if layer.is_off() or layer.is_frozen()}
        _add_figures(drawing, _entities(document.modelspace(), hidden | {"defpoints"}, [0]))
    except InputError:
        raise
    except (
        DXFError,
        OSError,
        StopIteration,
        ValueError,
        TypeError,
        LookupError,
        ArithmeticError,
        RecursionError,
    ) as error:
        raise InputError(f"not valid DXF: {error!s:.120}") from None
    return drawing


def _text_of(content: bytes) -> str:
    text = decoded(content, "latin_1") or ""  # fits any code page, which only layers' names depend on
    text = "\n".join(line.rstrip(" \t\r") for line in text.strip().split("\n"))
    if "EOF" not in text[-200:]:
        raise InputError("not valid DXF: it has no EOF mark, so it is cut short or of another kind")
    return text + "\n"


def _entities(entities: Iterable[Any], hidden: set[str], count: list[int]) -> Iterator[Any]:
    for entity in entities:
        count[0] += entity.mcount if entity.dxftype() == "INSERT" else 1
        if count[0] > MAX_DRAWN_ITEMS:
            raise InputError(f"it has more than the limit of {MAX_DRAWN_ITEMS:,} entities, counting copies")
        if entity.dxf.get("layer", "0").lower() in hidden or entity.dxf.get("invisible", 0):
            continue
        if entity.dxftype() == "INSERT":
            for block in entity.multi_insert() if entity.mcount > 1 else [entity]:
                yield from _entities([*block.attribs, *block.virtual_entities()], hidden, count)
        else:
            yield entity


def _add_figures(drawing: Drawing, entities: Iterable[Any]) -> None:
    curves, hatches, remarks = [], [], set()
    for entity in entities:
        kind = entity.dxftype()
        label = f"the {kind} on layer {entity.dxf.get('layer', '0')!r:.40}"
        if kind in _TEXTS:
            raise InputError(
                f"it holds live text, {entity.plain_text()!r:.40} ({label}); "
                "delete it, turn its layer off, or explode it into curves"
            )
        if kind == "HATCH":
            hatches += [(label, path, path) for path in from_hatch(entity)]
        elif kind in _CURVES:
            path = make_path(entity, segments=16)
            # The library's path only approximates a spline with weights, or of a higher degree.
            curves += [(label, path, entity if kind == "SPLINE" else path)] * bool(len(path))
        elif kind in _REMARKS:
            remarks.add(kind)
        else:
            raise InputError(f"{label} is not read; save the outline as polylines, lines, arcs or splines")
    drawing.notes += [f"each {kind} is passed over" for kind in sorted(remarks)]
    if not (curves := curves or hatches):  # a hatch only repeats the lines round it
        return
    controls = np.array([point.xyz for _, path, _ in curves for point in path.control_vertices()])
    check_points(len(controls))
    extent, count = np.ptp(controls, axis=0), 0
    if not np.isfinite(extent).all() or extent[2] > 1e-3 * extent.max():
        raise InputError("it does not lie flat in the XY plane; export the sketch or the face alone")
    for label, _, curve in curves:
        line = np.array([point.xyz[:2] for point in curve.flattening(CURVE_SHARE * extent.max() or 1, 2)])
        check_points(count := count + len(line))
        drawing.figures.append(Figure(label, [line]))


def encode(rings: Sequence[Floats]) -> bytes:
    """A drawing in mm with a closed polyline for the outline and for each hole, and a checksum."""
    document = new("R2000", units=units.MM)
    for ring in rings:
        document.modelspace().add_lwpolyline(np.round(ring - rings[0].min(axis=0), 5).tolist(), close=True)
    document.write(text := io.StringIO())
    body = text.getvalue().removesuffix(_END.decode())
    return sealed(f"{body}999\nformat_version {FORMAT_VERSION}\n999\n") + _END


def is_unedited(content: bytes) -> bool:
    return is_sealed(content.replace(b"\r\n", b"\n").removesuffix(_END))
