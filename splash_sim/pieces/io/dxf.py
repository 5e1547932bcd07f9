"""DXF drawings. ezdxf mends the file, and its drawing add-on applies layers, blocks, colours and clipping."""

import io
import logging
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from ezdxf import recover
from ezdxf.addons.drawing.config import Configuration, LinePolicy
from ezdxf.addons.drawing.frontend import Frontend
from ezdxf.addons.drawing.properties import RenderContext
from ezdxf.addons.drawing.recorder import Recorder
from ezdxf.audit import AuditError
from ezdxf.filemanagement import readfile
from ezdxf.lldxf.const import DXFError
from ezdxf.path.converter import from_hatch, from_vertices, make_path

from splash_sim.core.errors import InputError
from splash_sim.core.files import decoded, read_bytes
from splash_sim.geometry.arrays import Floats
from splash_sim.pieces.io.drawing import (
    BLACK,
    KERF_KEY,
    Drawing,
    Figure,
    check_coordinates,
    check_items,
    check_points,
    stated_kerf_mm,
)
from splash_sim.pieces.tolerances import CURVE_SHARE

# What it mends is told in notes and errors, so its warnings would only repeat them.
logging.getLogger("ezdxf").addHandler(logging.NullHandler())

_CURVES = ("LINE", "ARC", "CIRCLE", "ELLIPSE", "SPLINE", "LWPOLYLINE", "POLYLINE")
_FILLS = ("HATCH", "MPOLYGON", "SOLID", "TRACE")
_TEXTS = ("TEXT", "MTEXT", "ATTRIB", "ATTDEF")
_REMARKS = (
    "DIMENSION", "ARC_DIMENSION", "LARGE_RADIAL_DIMENSION", "LEADER", "MULTILEADER", "MLEADER", "TOLERANCE",
    "POINT", "XLINE", "RAY", "IMAGE", "OLE2FRAME",
)  # fmt: skip
_UNIT_MM = {1: 25.4, 2: 304.8, 4: 1, 5: 10, 6: 1e3, 8: 25.4e-6, 9: 0.0254, 10: 914.4, 13: 1e-3, 14: 100}
# The library cannot read these without the markers that simple exporters leave out.
_SUBCLASSES = {
    "LWPOLYLINE": "AcDbPolyline", "SPLINE": "AcDbSpline", "ELLIPSE": "AcDbEllipse", "HATCH": "AcDbHatch",
    "MTEXT": "AcDbMText",
}  # fmt: skip
_COMMON_CODES = ("6", "8", "48", "60", "62", "67", "370", "420")
_GUESSES = (AuditError.INVALID_FLOATING_POINT_VALUE, AuditError.INVALID_INTEGER_VALUE)
_LOST = rf"(Removed|Deleted entity) (INSERT|{'|'.join((*_CURVES, *_FILLS))})\((?!.*no geometry)"
_DASHED = re.compile("DASH|HIDDEN|CENTER|PHANTOM|DOT|DIVIDE|BORDER|ACAD_ISO")  # names that need no definition


def read(path: Path) -> Drawing:
    """The model space as it would be plotted, seen from above."""
    content = read_bytes(path)
    try:
        document = readfile(path) if content.startswith(b"AutoCAD Binary DXF") else _recovered(content)
        # A file with no header is given one, whose unit is the library's and not the drawing's.
        stated = b"$INSUNITS" in content.replace(b"\0", b"")
        drawing = Drawing([], _UNIT_MM.get(document.header.get("$INSUNITS", 0)) if stated else None)
        drawing.kerf_mm = stated_kerf_mm(document.ezdxf_metadata().get(KERF_KEY))
        _Plotter(document, drawing).plot()
    except InputError:
        raise
    except (
        DXFError,
        OSError,
        StopIteration,
        ValueError,
        TypeError,
        LookupError,
        AttributeError,
        ArithmeticError,
        RecursionError,
    ) as error:
        raise InputError(f"not valid DXF: {error!s:.120}") from None
    return drawing


def _recovered(content: bytes) -> Any:
    # Latin-1 keeps the bytes of any code page, for the library to decode.
    is_wide = content[:2] in (b"\xff\xfe", b"\xfe\xff")
    plain = (decoded(content, "latin_1") or "").encode() if is_wide else content.removeprefix(b"\xef\xbb\xbf")
    lines = [line.decode("latin_1").strip(" \t") for line in plain.strip().splitlines()]
    if not any("EOF" in line for line in lines[-20:]):
        raise InputError("not valid DXF: it has no EOF mark, so it is cut short or of another kind")
    check_items(
        sum(line in _CURVES for line in lines) // 10
    )  # blocks that are never used do not count in full
    text = "".join(f"{code}\n{value}\n" for tags in _records(lines) for code, value in tags)
    if any(line in _SUBCLASSES for line in lines):  # these came after R12, whatever the file says
        text = text.replace("\n1\nAC1009\n", "\n1\nAC1015\n", 1)
        text = "0\nSECTION\n2\nHEADER\n9\n$ACADVER\n1\nAC1015\n0\nENDSEC\n" * ("$ACADVER" not in lines) + text
    document, auditor = recover.read(io.BytesIO(text.encode("latin_1")))
    for problem in auditor.errors:
        if problem.code in _GUESSES:
            damaged = re.search('"(.*?)"', problem.message)
            raise InputError(f"not valid DXF: the number {damaged[1] if damaged else ''!r:.40} is damaged")
    for problem in auditor.fixes:
        if problem.code == AuditError.UNDEFINED_LINETYPE and problem.entity and problem.data:
            problem.entity.dxf.linetype = problem.data  # its name still tells a construction line
        if re.search(_LOST, problem.message):
            raise InputError(f"not valid DXF: a part of it cannot be drawn ({problem.message:.100})")
    return document


def _records(lines: list[str]) -> Iterator[list[tuple[str, str]]]:
    """The tags of each record, with the subclass markers that it needs."""
    tags = list(zip(lines[::2], lines[1::2], strict=False))
    starts = [at for at, (code, _) in enumerate(tags) if code == "0"]
    for start, end in zip(starts, [*starts[1:], len(tags)], strict=True):
        head, *rest = tags[start:end]
        if head[1] in _SUBCLASSES and ("100", _SUBCLASSES[head[1]]) not in rest:
            handles = [tag for tag in rest if tag[0] == "5"]
            common = [tag for tag in rest if tag[0] in _COMMON_CODES]
            own = [tag for tag in rest if tag[0] not in ("5", "100", *_COMMON_CODES)]
            rest = [*handles, ("100", "AcDbEntity"), *common, ("100", _SUBCLASSES[head[1]]), *own]
        yield [head, *rest]


class _Pen(Recorder):
    """Keeps what is left of each path once it is clipped."""

    lines: list[Floats]

    def draw_path(self, path: Any, properties: Any) -> None:
        self.lines += [np.array(list(part.flattening(1))) for part in path.sub_paths()]

    def draw_filled_paths(self, paths: Any, properties: Any) -> None:
        for path in paths:
            self.draw_path(path, properties)


class _Plotter(Frontend):
    """Turns each entity that shows into a figure, with curves as fine as a saw needs."""

    def __init__(self, document: Any, drawing: Drawing) -> None:
        self._document, self._drawing, self._pen = document, drawing, _Pen()
        self._dashed: list[Figure] = []
        self._blocks: list[str] = []
        self._heights: list[float] = []
        self._items = self._points = 0
        for reference in document.entitydb.query("INSERT"):  # flat programs write a z scale of 0
            reference.dxf.zscale = reference.dxf.zscale or 1
        document.header["$XCLIPFRAME"] = 0
        super().__init__(
            RenderContext(document, export_mode=True), self._pen, Configuration(line_policy=LinePolicy.SOLID)
        )

    def plot(self) -> None:
        self.draw_entities(self._document.modelspace())
        drawing = self._drawing
        if self._dashed and any(figure.lines for figure in drawing.figures):
            drawing.notes.append("dashed lines are taken for construction lines, and passed over")
        else:
            drawing.figures += self._dashed
        lines = [line for figure in drawing.figures for line in figure.lines]
        if lines and np.ptp(self._heights) > 1e-3 * np.ptp(np.vstack(lines), axis=0).max():
            raise InputError("it does not lie flat in the XY plane; export the sketch or the face alone")

    def override_properties(self, entity: Any, properties: Any) -> None:
        self._items += entity.mcount if entity.dxftype() == "INSERT" else 1
        check_items(self._items)
        # The library leaves it to a block's own entities, but CAD programs hide all of a frozen reference.
        layers = self._document.layers
        if layers.has_entry(properties.layer) and layers.get(properties.layer).is_frozen():
            properties.is_visible = False

    def skip_entity(self, entity: Any, msg: str) -> None:
        if msg != "invisible" and entity.dxftype() not in (*_TEXTS, *_REMARKS):
            raise InputError(f"a {entity.dxftype()} in a block cannot be placed; explode the block")

    def draw_entity(self, entity: Any, properties: Any) -> None:
        kind = entity.dxftype()
        figure = Figure(
            f"the {kind} on layer {properties.layer!r:.40}", [], names=(*self._blocks, properties.layer)
        )
        # A drawing has no page, so white is only the default colour on a dark screen.
        colour = properties.color[:7].lower().replace("#ffffff", BLACK)
        if kind == "INSERT":
            self._blocks.append(entity.dxf.name)
            self.draw_composite_entity(entity, properties)
            self._blocks.pop()
        elif kind in _TEXTS:
            figure.text, figure.stroke = entity.plain_text().strip(), colour
            self._drawing.figures += [figure] if figure.text else []
        elif kind in _REMARKS:
            self._drawing.notes.append(f"each {kind} is passed over")
        elif kind in _FILLS:
            figure.fill, self._pen.lines = colour, []
            paths = from_hatch(entity) if kind in _FILLS[:2] else [make_path(entity)]
            self.pipeline.draw_filled_paths([self._chords(path) for path in paths if len(path)], properties)
            figure.lines = self._pen.lines
            self._drawing.figures.append(figure)
        elif kind in _CURVES and not (
            kind == "POLYLINE" and (entity.is_polygon_mesh or entity.is_poly_face_mesh)
        ):
            figure.stroke, self._pen.lines = colour, []
            if len(path := _path_of(entity)):
                self.pipeline.draw_path(self._chords(path, entity if kind == "SPLINE" else None), properties)
            figure.lines = self._pen.lines
            dashed = len(properties.linetype_pattern) > 1 or _DASHED.match(properties.linetype_name)
            (self._dashed if dashed else self._drawing.figures).append(figure)
        else:
            raise InputError(
                f"{figure.label} is not read; save the outline as polylines, lines, arcs or splines"
            )

    def _chords(self, path: Any, spline: Any = None) -> Any:
        check_coordinates(controls := np.array([point.xyz for point in path.control_vertices()]))
        check_points(self._points + len(controls) // 3)
        self._heights += [controls[:, 2].min(), controls[:, 2].max()]
        tolerance = CURVE_SHARE * np.ptp(controls, axis=0).max() or 1
        points = list(path.flattening(tolerance, 2) if spline is None else _spline_points(spline, tolerance))
        self._points += len(points)
        check_points(self._points)
        return from_vertices(points)


def _path_of(entity: Any) -> Any:
    if entity.dxftype() == "POLYLINE":  # one that is fitted to a spline also lists the spline's frame
        entity.vertices[:] = [
            vertex for vertex in entity.vertices if not vertex.dxf.flags & 16
        ] or entity.vertices
    if entity.dxftype() == "SPLINE":
        return from_vertices(entity.construction_tool().control_points)
    return make_path(entity, segments=16)


def _spline_points(entity: Any, tolerance: float) -> list[Any]:
    """Points on the true curve. The library's own run past the valid knots of a periodic spline."""
    spline = entity.construction_tool()
    knots = np.unique(spline.knots()[spline.degree : spline.count + 1])
    points = [spline.point(knots[0])]
    for start, end in pairwise(knots):
        coarse = np.array([point.xyz for point in spline.points(np.linspace(start, end, 9))])
        bend = np.linalg.norm(np.diff(coarse, 2, axis=0), axis=1).max()
        steps = max(1, int(np.ceil(8 * np.sqrt(bend / 8 / tolerance))))
        points += spline.points(np.linspace(start, end, steps + 1)[1:])
        check_points(len(points))
    return points
