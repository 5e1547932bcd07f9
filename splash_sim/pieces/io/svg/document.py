"""An SVG file: its page and scale, and what of it is safe to hand to a renderer."""

import re
from pathlib import Path
from typing import Any

import numpy as np
from lxml import etree
from svgelements import Color

from splash_sim.core.errors import InputError
from splash_sim.core.files import check_version, read_bytes
from splash_sim.core.seals import is_sealed_picture
from splash_sim.pieces.io.drawing import KERF_KEY, Drawing, check_coordinates, check_items, stated_kerf_mm
from splash_sim.pieces.io.svg.paths import Reader, share
from splash_sim.pieces.io.svg.picture import checked
from splash_sim.pieces.io.svg.styles import cascaded

_UNIT_MM = {"mm": 1.0, "cm": 10.0, "in": 25.4, "pt": 25.4 / 72, "pc": 25.4 / 6, "q": 0.25}
# All else is removed, so nothing is left that could name another file: pictures, filters, fonts and scripts.
_KEPT = {
    "svg", "g", "a", "defs", "symbol", "use", "switch", "style", "clipPath", "mask", "path", "rect", "circle",
    "ellipse", "line", "polyline", "polygon", "text", "tspan", "textPath", "flowRoot", "flowPara", "flowSpan",
    "linearGradient", "radialGradient", "stop", "pattern",
}  # fmt: skip


def read(path: Path) -> Drawing:
    """The shapes that show, in the coordinates of the drawing's `viewBox`."""
    content = read_bytes(path).lstrip()
    if is_sealed_picture(content):  # a picture may be drawn over, so it must never be an input
        raise InputError("it is a figure from --plot, not an outline; --export writes outlines")
    try:
        # Illustrator declares its namespaces as entities. Those that name other files stay unread.
        parser = etree.XMLParser(resolve_entities="internal", remove_comments=True, remove_pis=True)
        root = etree.fromstring(content, parser)
    except etree.XMLSyntaxError as error:
        raise InputError(f"not valid SVG: {error.msg}") from None
    if _local(root.tag) != "svg":
        raise InputError(f"not valid SVG: it begins with <{_local(root.tag)}>")
    if (version := root.get("data-splash-sim-format", "")).isdigit():
        check_version(int(version), "the drawing")
    try:
        drawing, stretch = _page(root, _dots_per_inch(root, content))
        drawing.kerf_mm = stated_kerf_mm(root.get(f"data-{KERF_KEY}", ""))
        root = _bare(root, drawing.notes)
        own = cascaded(root)
        _flatten_paints(root, own)
        shown = Reader(root, own).shown((float(root.get("width")), float(root.get("height"))))
        for one in shown:
            for line in one.figure.lines:
                check_coordinates(line)
        figures = checked(root, shown, drawing)
    except InputError:
        raise
    except (ValueError, TypeError, IndexError, AttributeError, ArithmeticError, RecursionError) as error:
        raise InputError(f"not valid SVG: a path, length or transform is damaged ({error!r:.80})") from None
    # A line of no width is unseen, but a file for a laser may have no others.
    seen = [one for one in figures if one.fill or one.width or one.text]
    for figure in seen:
        figure.stroke = figure.stroke if figure.width or figure.text else None
    drawing.figures = seen or figures
    for figure in drawing.figures:
        figure.lines = [line * stretch for line in figure.lines]
    drawing.page = None if drawing.page is None else drawing.page * stretch
    return drawing


def _local(name: object) -> str:
    return str(name).rpartition("}")[2]


def _dots_per_inch(root: Any, content: bytes) -> int:
    """The last program to save decides. Inkscape keeps Illustrator's comment, but not the other way round."""
    if saved := re.search(rb'inkscape:version="(0\.4\d|0\.91)?', content):
        return 90 if saved[1] else 96
    return 72 if b"Adobe Illustrator" in content[:2000] or root.get("data-name") else 96


def _page(root: Any, dots: int) -> tuple[Drawing, tuple[float, float]]:
    """An empty drawing with the page's scale, and the page's stretch. `root` is left with neither."""
    box = [float(number) for number in root.get("viewBox", "").replace(",", " ").split()]
    if box and not (len(box) == 4 and min(box[2:]) > 0):
        raise InputError(f"not valid SVG: its viewBox, {root.get('viewBox')!r:.40}, is no area")
    scales, sides, pixels = [], [], False
    for name, span in zip(("width", "height"), box[2:] or (0, 0), strict=True):
        if stated := re.fullmatch(r"([\d.eE+-]+)\s*([a-zA-Z]*)", root.get(name, "").strip()):
            unit = stated[2].lower() or "px"
            if unit in ("em", "ex"):  # an icon that takes the size of the text round it
                continue
            pixels |= unit == "px" or not span
            mm = 25.4 / dots if unit == "px" else _UNIT_MM.get(unit)
            if mm is None or float(stated[1]) <= 0:
                raise InputError(f"the page's {name}, {stated[0]}, is no real length; give it in mm")
            scales.append(float(stated[1]) * mm / span if span else 25.4 / dots)
            sides.append(float(stated[1]) * mm / scales[-1])
    scale, fit, stretch = min(scales, default=None), root.get("preserveAspectRatio", ""), (1.0, 1.0)
    if "slice" in fit and scales:
        scale = max(scales)
    elif fit.strip() == "none" and len(scales) == 2:
        stretch = (scales[0] / min(scales), scales[1] / min(scales))
    name = f"px, {dots} to the inch"
    drawing = Drawing([], scale, y_down=True, assumed=(25.4 / dots, name))
    drawing.scale_notes += [f"it is drawn in {name}; give width or height if its size is wrong"] * pixels
    if box := box or ([0.0, 0.0, *sides] if len(sides) == 2 else []):
        check_coordinates(page := np.cumsum(np.reshape(box, (2, 2)), axis=0))
        drawing.page = page
    frame = list(map(str, box or (0, 0, 100, 100)))
    root.attrib.update(dict(zip(("x", "y", "width", "height"), frame, strict=True)))
    root.attrib.update({"viewBox": " ".join(frame), "transform": ""})
    root.set("style", f"{root.get('style', '')};overflow:visible".lstrip(";"))
    return drawing, stretch


def _bare(root: Any, notes: list[str]) -> Any:
    """A copy with no namespaces, and with only the elements that draw shapes."""
    namespace, count = root.tag.removesuffix("svg"), 0
    waiting = [(root, bare := etree.Element("svg"))]
    while waiting:
        old, new = waiting.pop()
        new.text, new.tail, new.sourceline = old.text, old.tail, old.sourceline
        new.attrib.update(
            {_local(k): v for k, v in old.items() if k == _local(k) or _local(k) in ("href", "label")}
        )
        for child in old.iterchildren(etree.Element):
            if (tag := child.tag.removeprefix(namespace)) in _KEPT:
                check_items(count := count + 1)
                waiting.append((child, etree.SubElement(new, tag)))
            elif tag == "image":
                notes.append("a picture in it is passed over")
                etree.SubElement(new, "g", id=child.get("id", ""))
    bare.tail = None
    return bare


def _flatten_paints(root: Any, own: dict[Any, dict[str, str]]) -> None:
    """Give each gradient its mean colour throughout, and each pattern grey, so that every patch is plain."""
    servers = {one.get("id"): one for one in root.iter("linearGradient", "radialGradient", "pattern")}
    for server in servers.values():
        source = server
        for _ in servers:  # a gradient may take its stops from another
            if len(source) or (linked := servers.get(source.get("href", "")[1:])) is None:
                break
            source = linked
        stops = [
            (Color(own[stop].get("stop-color", "black")), own[stop].get("stop-opacity", "1"))
            for stop in source.iter("stop")
        ]
        levels = [
            (x.red or 0, x.green or 0, x.blue or 0, (x.alpha or 0) * share(opacity)) for x, opacity in stops
        ]
        mean = np.mean(levels or [(128, 128, 128, 255)], axis=0)
        server.set("data-colour", f"#{np.clip(mean, 0, 255).round().astype(np.uint8).tobytes().hex()}")
    for name, server in servers.items():
        colour = server.get("data-colour")
        server.clear()
        server.tag = "linearGradient"
        server.attrib.update({"id": name or "", "data-colour": colour})
        own[etree.SubElement(server, "stop", style=f"stop-color:{colour}")] = {}
