"""SVG drawings, in and out."""

import copy
import io
import math
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import shapely
import svgelements
from lxml import etree

from splash_sim.core.errors import InputError
from splash_sim.core.files import FORMAT_VERSION, check_version, read_bytes
from splash_sim.core.seals import is_sealed, is_sealed_picture, sealed
from splash_sim.geometry.arrays import Floats
from splash_sim.pieces.io.drawing import WHITE, Drawing, Figure, check_points
from splash_sim.pieces.tolerances import CURVE_SHARE, GAP_SHARE, MAX_DRAWN_ITEMS

_NAMESPACE = "http://www.w3.org/2000/svg"
_UNIT_MM = {"mm": 1.0, "cm": 10.0, "in": 25.4, "pt": 25.4 / 72, "pc": 25.4 / 6, "q": 0.25}
_NEVER_DRAWN = ("metadata", "marker", "mask", "pattern", "foreignObject", "title", "desc")
_END = b"-->\n"


def read(path: Path) -> Drawing:
    """The visible shapes, in the coordinates of the drawing's `viewBox`."""
    content = read_bytes(path).lstrip()
    if is_sealed_picture(content):  # a picture may be drawn over, so it must never be an input
        raise InputError("it is a figure from --plot, not an outline; --export writes outlines")
    try:
        # Illustrator declares its namespaces as entities. Those that name other files stay unread.
        root = etree.fromstring(content, etree.XMLParser(resolve_entities="internal", remove_comments=True))
    except etree.XMLSyntaxError as error:
        raise InputError(f"not valid SVG: {error.msg}") from None
    if _tag(root) != "svg":
        raise InputError(f"not valid SVG: it begins with <{_tag(root)}>")
    if (version := root.get("data-splash-sim-format", "")).isdigit():
        check_version(int(version), "the drawing")
    try:
        drawing = _page(root, content)
        _prepare(root)
        parsed = svgelements.SVG.parse(io.BytesIO(etree.tostring(root)), reify=False, on_error="raise")
        _add_figures(drawing, list(parsed.elements()))
    except InputError:
        raise
    except (ValueError, TypeError, IndexError, AttributeError, ArithmeticError, RecursionError) as error:
        raise InputError(f"not valid SVG: a path, length or transform is damaged ({error!r:.80})") from None
    return drawing


def _tag(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def _page(root: Any, content: bytes) -> Drawing:
    """An empty drawing with the page's scale, which is taken off `root`."""
    dots = 96
    if b"Adobe Illustrator" in content[:2000] or root.get("data-name"):
        dots = 72
    elif re.search(rb'inkscape:version="0\.(4\d|91)', content):
        dots = 90
    box = [float(number) for number in root.attrib.pop("viewBox", "").replace(",", " ").split()]
    scales, pixels = [], False
    for name, span in zip(("width", "height"), box[2:] or (0, 0), strict=True):
        if stated := re.fullmatch(r"([\d.eE+-]+)\s*([a-zA-Z]*)", root.attrib.pop(name, "").strip()):
            unit = stated[2].lower() or "px"
            pixels |= unit == "px" or not span
            mm = 25.4 / dots if unit == "px" else _UNIT_MM.get(unit)
            if mm is None or float(stated[1]) <= 0:
                raise InputError(f"the page's {name}, {stated[0]}, is no real length; give it in mm")
            scales.append(float(stated[1]) * mm / span if span else 25.4 / dots)
            if not span:  # for lengths in per cent
                root.set(name, str(float(stated[1]) * mm * dots / 25.4))
    scale, fit = min(scales, default=None), root.attrib.pop("preserveAspectRatio", "")
    if box:
        root.attrib.update({"width": str(box[2]), "height": str(box[3])})
    if "slice" in fit and scales:
        scale = max(scales)
    elif fit.strip() == "none" and len(scales) == 2:
        root.set("transform", f"scale({scales[0] / min(scales)}, {scales[1] / min(scales)})")
    name = f"px, {dots} to the inch"
    notes = [f"it is drawn in {name}; give width or height if its size is wrong"] * pixels
    return Drawing([], scale, y_down=True, assumed=(25.4 / dots, name), notes=notes)


def _prepare(root: Any) -> None:
    """Remove what is never drawn, bound the copies, and put each clipping path where it applies."""
    for element in list(root.iter(etree.Element)):
        parent, foreign = element.getparent(), not element.tag.startswith(root.tag.removesuffix("svg"))
        if parent is not None and (foreign or _tag(element) in _NEVER_DRAWN):
            parent.remove(element)
        elif _tag(element) in ("symbol", "style"):
            # A symbol is drawn only where it is used, and a style applies wherever it stands.
            root.insert(0, holder := etree.Element(f"{{{_NAMESPACE}}}defs"))
            holder.append(element)
            if _tag(element) == "symbol" and element.get("viewBox"):
                element.set("data-refused", "a symbol")
        elif _tag(element) in ("text", "flowRoot"):
            words = " ".join("".join(element.itertext()).split())
            element[:], element.tag = [], f"{{{_NAMESPACE}}}g"
            element.attrib.update({"data-text": words} if words else {})
        elif _tag(element) == "image":
            element.tag = f"{{{_NAMESPACE}}}g"
            element.set("data-picture", "yes")
    by_id = {element.get("id"): element for element in root.iter(etree.Element)}
    waiting, count = [root], 0
    while waiting:
        element, count = waiting.pop(), count + 1
        if count > MAX_DRAWN_ITEMS:
            raise InputError(f"it has more than the limit of {MAX_DRAWN_ITEMS:,} elements, counting copies")
        links = [value[1:] for key, value in element.attrib.items() if key.endswith("href")]
        if _tag(element) == "use" and not (links and links[0] in by_id):
            raise InputError(f"line {element.sourceline}: a <use> copies something that is not in the file")
        waiting += [by_id[links[0]]] if _tag(element) == "use" else element.iterchildren(etree.Element)
    for group in [element for element in root.iter(etree.Element) if _tag(element) == "g"]:
        clip = re.search(r"url\(#(.*?)\)", group.get("clip-path", ""))
        if clip and len(by_id.get(clip[1], ())) == 1:
            del group.attrib["clip-path"]
            group.append(frame := copy.deepcopy(by_id[clip[1]][0]))
            frame.set("data-frame", "yes")


def _add_figures(drawing: Drawing, elements: list[Any]) -> None:
    shapes = []
    for element in elements:
        values = element.values
        own = values.get("attributes", {})
        label = f"<{own.get('tag')}>" + (f" {own['id']!r:.40}" if "id" in own else "")
        if values.get("visibility") in ("hidden", "collapse") or values.get("opacity") in ("0", "0.0"):
            continue
        if "data-text" in own:
            raise InputError(
                f"it holds live text, {own['data-text']!r:.40}"
                + (f" (id {own['id']!r:.40})" if "id" in own else "")
                + "; delete it, or turn it into a path (Object to Path, or Create Outlines)"
            )
        effects = [f"a {key}" for key in ("clip-path", "mask") if own.get(key, "none") != "none"]
        if effect := own.get("data-refused") or next(iter(effects), None):
            raise InputError(f"{label} uses {effect}, which is not read; release or expand it")
        if "data-picture" in own:
            drawing.notes.append("a picture in it is passed over")
        if isinstance(element, svgelements.Shape):
            shapes.append((label, element, list(element.segments(transformed=False))))
    check_points(sum(len(segments) for *_, segments in shapes))
    frames, count = [], 0
    for label, shape, segments in shapes:
        lines = _lines(segments, shape.transform)
        check_points(count := count + sum(map(len, lines)))
        filled, stroked = (
            shape.values.get(key, "none") not in ("none", "transparent") for key in ("fill", "stroke")
        )
        fill = str(shape.fill.hexrgb) if filled and shape.fill.alpha != 0 else None
        if "data-frame" in shape.values:
            frames += [shapely.Polygon(line) for line in lines if len(line) > 3]
        elif lines and (fill or stroked):
            backdrop = fill == WHITE and not stroked and isinstance(shape, svgelements.Rect)
            if backdrop and not drawing.figures and shape is not shapes[-1][1]:
                drawing.notes.append(f"the white {label} is taken for the background")
            else:
                drawing.figures.append(Figure(label, lines, fill, shape.values.get("fill-rule") == "evenodd"))
    drawn = shapely.MultiLineString([line for figure in drawing.figures for line in figure.lines])
    if drawing.figures and not all(frame.buffer(GAP_SHARE * frame.length).covers(drawn) for frame in frames):
        raise InputError("a clip-path hides part of it, which is not read; release it")


def _lines(segments: list[Any], transform: Any) -> list[Floats]:
    """Each subpath as points. Curves become chords before the transform, which may shear them."""
    if not (ends := [tuple(segment.end) for segment in segments if segment.end is not None]):
        return []
    curves = [part for part in segments if isinstance(part, svgelements.Curve)]
    coarse = [np.asarray(curve.npoint(np.linspace(0, 1, 9))) for curve in curves]
    tolerance = CURVE_SHARE * np.ptp(np.vstack([ends, *coarse]), axis=0).max()
    bends = iter(np.hypot(*np.diff(points, 2, axis=0).T).max() for points in coarse)
    runs: list[list[Any]] = []
    closed = True
    for segment in segments:
        if isinstance(segment, svgelements.Move):
            closed = True
            continue
        if closed:
            runs.append([tuple(segment.start)])
        if isinstance(segment, svgelements.Curve):
            # A chord strays by an eighth of the second difference, which falls as the square of the step.
            steps = 2 * math.ceil(4 * math.sqrt(next(bends) / 8 / (tolerance or 1)))
            runs[-1] += [tuple(point) for point in segment.npoint(np.linspace(0, 1, max(steps, 2) + 1))[1:-1]]
        closed = isinstance(segment, svgelements.Close)
        runs[-1].append(runs[-1][0] if closed else tuple(segment.end))
    matrix = np.array([[transform.a, transform.b], [transform.c, transform.d]], dtype=float)
    if not np.isfinite([*matrix.flat, transform.e, transform.f, *np.ravel(ends)]).all():
        raise InputError("a coordinate is not a number, or is far too large")
    return [np.array(run, dtype=float) @ matrix + (float(transform.e), float(transform.f)) for run in runs]


def encode(rings: Sequence[Floats]) -> bytes:
    """A drawing in mm of an outline and its holes, with a checksum."""
    corner = np.array([rings[0][:, 0].min(), rings[0][:, 1].max()])
    width, height = (f"{length:.5f}" for length in np.ptp(rings[0], axis=0))
    loops = (" L ".join(f"{x:.5f},{y:.5f}" for x, y in np.abs(ring - corner)) for ring in rings)
    path = " ".join(f"M {loop} Z" for loop in loops)
    text = (
        f'<svg xmlns="{_NAMESPACE}" width="{width}mm" height="{height}mm" viewBox="0 0 {width} {height}" '
        f'data-splash-sim-format="{FORMAT_VERSION}">\n<path fill-rule="evenodd" d="{path}"/>\n</svg>\n<!--\n'
    )
    return sealed(text) + _END


def is_unedited(content: bytes) -> bool:
    return is_sealed(content.replace(b"\r\n", b"\n").removesuffix(_END))
