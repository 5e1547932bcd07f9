"""The shapes of an SVG file as figures. Clips and masks are left to the picture."""

import math
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import svgelements
from svgelements import Color, Length, Matrix

from splash_sim.core.errors import InputError
from splash_sim.geometry.arrays import Floats
from splash_sim.pieces.io.drawing import Figure, check_coordinates, check_items, check_points
from splash_sim.pieces.tolerances import CURVE_SHARE, FAINT_OPACITY, MASK_ITEMS, MAX_DRAWN_DEPTH

_SHAPES = {
    "path": svgelements.Path,
    "rect": svgelements.Rect,
    "circle": svgelements.Circle,
    "ellipse": svgelements.Ellipse,
    "line": svgelements.SimpleLine,
    "polyline": svgelements.Polyline,
    "polygon": svgelements.Polygon,
}
_ACROSS, _DOWN = ("x", "cx", "rx", "x1", "x2", "width"), ("y", "cy", "ry", "y1", "y2", "height")
_INHERITED = {
    "fill": "black", "fill-rule": "nonzero", "fill-opacity": "1", "stroke": "none", "stroke-width": "1",
    "stroke-opacity": "1", "stroke-dasharray": "none", "color": "black", "visibility": "visible",
    "stroke-linecap": "butt",
}  # fmt: skip
_PLACES = {"left": "0", "top": "0", "center": "50%", "right": "100%", "bottom": "100%"}


class Shown(NamedTuple):
    """A figure, and what else a picture of it needs."""

    figure: Figure
    scale: float  # of its own units
    stroke_opacity: float


class _Context(NamedTuple):
    style: dict[str, str]
    matrix: Any
    view: tuple[float, float]  # what 100% means
    opacity: float
    names: tuple[str, ...]


class Reader:
    """Reads a document whose elements' own properties are `own`."""

    def __init__(self, root: Any, own: dict[Any, dict[str, str]]) -> None:
        self._root, self._own, self._points = root, own, 0
        self._by_id = {element.get("id"): element for element in reversed(list(root.iter()))}
        self._check_size()

    def shown(self, view: tuple[float, float]) -> list[Shown]:
        return list(self._walk(self._root, _Context(_INHERITED, Matrix(), view, 1.0, ())))

    def _linked(self, link: str) -> Any:
        found = re.match(r"""\s*(?:url\(\s*["']?)?#([^"')]+)""", link)
        return self._by_id.get(found[1].strip()) if found else None

    def _check_size(self) -> None:
        """Copies of copies multiply, as do masks of masks, so they are counted before any is made."""
        waiting, count = [(self._root, 0)], 0
        while waiting:
            element, depth = waiting.pop()
            if depth > MAX_DRAWN_DEPTH:
                raise InputError(
                    f"its groups, copies and masks nest past the limit of {MAX_DRAWN_DEPTH} deep"
                )
            own = self._own[element]
            links = [self._linked(own.get(key, "")) for key in ("clip-path", "mask")]
            count += 1 + MASK_ITEMS * sum(link is not None for link in links)
            check_items(count)
            if element.tag == "use":
                links.append(self._linked(own.get("href", "")))
                if links[-1] is None:
                    raise InputError(
                        f"line {element.sourceline}: a <use> copies something that is not in the file"
                    )
            waiting += [(inner, depth + 1) for inner in (*element, *links) if inner is not None]

    def _walk(self, element: Any, outer: _Context, user: dict[str, str] | None = None) -> Iterator[Shown]:
        """`user` is the <use> that copies it, if one does."""
        own, tag = self._own[element], element.tag
        if own.get("display", "").strip() == "none" or not _applies(own):
            return
        stated = {
            key: own[key].strip() for key in _INHERITED if own.get(key, "").strip() not in ("", "inherit")
        }
        name = own.get("data-piece") or own.get("label") or own.get("data-name") or own.get("id")
        context = _Context(
            outer.style | stated,
            _transform(own, outer.view) * outer.matrix,
            outer.view,
            outer.opacity * share(own.get("opacity", "1")),
            (*outer.names, name) if name and element is not self._root else outer.names,
        )
        if tag == "use":
            shift = Matrix.translate(*(_length(own, key, outer.view) for key in "xy"))
            yield from self._walk(
                self._linked(own["href"]), context._replace(matrix=shift * context.matrix), own
            )
        elif tag in ("g", "a", "switch", "svg") or (tag == "symbol" and user is not None):
            if tag in ("svg", "symbol") and element is not self._root:
                context = _viewport(
                    own | {k: v for k, v in (user or {}).items() if k in ("width", "height")}, context
                )
            children = [child for child in element if _applies(self._own[child])]
            for child in children[:1] if tag == "switch" else children:
                yield from self._walk(child, context)
        elif tag in (*_SHAPES, "text", "flowRoot") and context.style["visibility"] not in (
            "hidden",
            "collapse",
        ):
            yield from self._shape(element, context)

    def _shape(self, element: Any, context: _Context) -> Iterator[Shown]:
        own, style = self._own[element], context.style
        (fill, opacity), (stroke, stroke_opacity) = (self._paint(key, context) for key in ("fill", "stroke"))
        if not fill and not stroke:
            return
        label = f"<{element.tag}>" + (f" {own['id']!r:.40}" if "id" in own else "")
        figure = Figure(label, [], fill, stroke, context.names, style["fill-rule"] == "evenodd", opacity)
        scale = math.sqrt(abs(context.matrix.determinant))
        if element.tag in _SHAPES:
            figure.lines = self._lines(_segments(element.tag, own, context.view), context.matrix)
            figure.width = scale * _length(style, "stroke-width", context.view) if stroke else 0.0
            figure.round_ends = style["stroke-linecap"] != "butt"
            figure.engraved = not fill and bool(re.search("[1-9]", style["stroke-dasharray"]))
            if own.get("vector-effect") == "non-scaling-stroke":
                figure.width = 1e-9
        else:
            figure.text = " ".join("".join(element.itertext()).split())
        if scale and (figure.lines or figure.text):
            yield Shown(figure, scale, stroke_opacity)

    def _paint(self, key: str, context: _Context) -> tuple[str | None, float]:
        """The colour of the fill or the stroke, if it shows, and its opacity."""
        value, opacity = context.style[key], context.opacity * share(context.style[f"{key}-opacity"])
        if value.startswith("url"):
            server = self._linked(value)
            value = (
                value.partition(")")[2].strip() or "none"
                if server is None
                else server.get("data-colour", "none")
            )
        colour = Color(context.style["color"] if value.lower() == "currentcolor" else value.lower())
        if colour.value is None or opacity * colour.opacity < FAINT_OPACITY:
            return None, 1.0
        return colour.hexrgb, opacity * colour.opacity

    def _lines(self, segments: list[Any], matrix: Any) -> list[Floats]:
        """Each subpath as points. Curves become chords before the transform, which may shear them."""
        if not (ends := [tuple(segment.end) for segment in segments if segment.end is not None]):
            return []
        check_points(self._points + len(ends))
        curves = [part for part in segments if isinstance(part, svgelements.Curve)]
        coarse = [np.asarray(curve.npoint(np.linspace(0, 1, 9))) for curve in curves]
        check_coordinates(rough := np.vstack([ends, *coarse]).astype(float))
        tolerance = CURVE_SHARE * np.ptp(rough, axis=0).max()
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
                runs[-1] += map(tuple, segment.npoint(np.linspace(0, 1, max(steps, 2) + 1))[1:-1])
                check_points(self._points + len(runs[-1]))
            closed = isinstance(segment, svgelements.Close)
            runs[-1].append(runs[-1][0] if closed else tuple(segment.end))
        self._points += sum(map(len, runs))
        check_points(self._points)
        terms = np.array([[matrix.a, matrix.b], [matrix.c, matrix.d], [matrix.e, matrix.f]], dtype=float)
        check_coordinates(terms)
        return [np.array(run, dtype=float) @ terms[:2] + terms[2] for run in runs]


def _applies(own: dict[str, str]) -> bool:
    """Its conditions, as a renderer in English with no extensions meets them."""
    languages = [one.strip().partition("-")[0] for one in own.get("systemLanguage", "en").split(",")]
    return "en" in languages and "requiredExtensions" not in own


def share(text: str) -> float:
    """An opacity, as a number or in per cent."""
    found = re.fullmatch(r"\s*([\d.eE+-]+)(%?)\s*", text)
    return min(float(found[1]) / (100 if found[2] else 1), 1.0) if found else 1.0


def _length(own: dict[str, str], key: str, view: tuple[float, float], default: str = "0") -> float:
    whole = view[0] if key in _ACROSS else view[1] if key in _DOWN else math.hypot(*view) / math.sqrt(2)
    text = own.get(key, default)
    return float(
        Length(default if text == "auto" else text).value(ppi=96, relative_length=whole, font_size=16)
    )


def _transform(own: dict[str, str], view: tuple[float, float]) -> Any:
    matrix = Matrix(own.get("transform", "")).render(ppi=96, width=view[0], height=view[1])
    if words := own.get("transform-origin", "").split():
        words = [*words, "center"][:2]
        if words[0] in ("top", "bottom") or words[1] in ("left", "right"):
            words.reverse()
        x, y = (
            _length({key: _PLACES.get(word, word)}, key, view) for key, word in zip("xy", words, strict=True)
        )
        return Matrix.translate(-x, -y) * matrix * Matrix.translate(x, y)
    return matrix


def _viewport(own: dict[str, str], outer: _Context) -> _Context:
    x, y = (_length(own, key, outer.view) for key in "xy")
    width, height = (_length(own, key, outer.view, "100%") for key in ("width", "height"))
    if "viewBox" not in own:
        return outer._replace(matrix=Matrix.translate(x, y) * outer.matrix, view=(width, height))
    box = svgelements.Viewbox(own["viewBox"])
    fit = box.viewbox_transform(
        x, y, width, height, box.x, box.y, box.width, box.height, own.get("preserveAspectRatio")
    )
    return outer._replace(matrix=Matrix(fit) * outer.matrix, view=(box.width, box.height))


def _segments(tag: str, own: dict[str, str], view: tuple[float, float]) -> list[Any]:
    if tag == "path":
        check_points(len(re.findall(r"\d+(?:\.\d*)?", own.get("d", ""))) // 7)  # an arc has seven numbers
        return list(svgelements.Path(own.get("d", "").removeprefix("none")).segments(transformed=False))
    sizes = {key: _length(own, key, view) for key in (*_ACROSS, *_DOWN, "r") if key in own}
    needed = {"rect": ("width", "height"), "circle": ("r",), "ellipse": ("rx", "ry")}.get(tag, ())
    if not all(sizes.get(key, 0) > 0 for key in needed):
        return []
    check_points(len(re.findall(r"\d+(?:\.\d*)?", own.get("points", ""))) // 2)
    return list(_SHAPES[tag](sizes | {"points": own.get("points", "")}).segments(transformed=False))
