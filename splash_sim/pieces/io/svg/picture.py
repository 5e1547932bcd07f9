"""resvg's picture of a file: the check on what its paths were taken to be, and the source where they fail."""

import io
from dataclasses import replace
from typing import Any

import numpy as np
import resvg_py
import shapely
from lxml import etree
from PIL import Image
from scipy import ndimage

from splash_sim.core.errors import InputError
from splash_sim.geometry.arrays import Bools, Floats, Ints
from splash_sim.geometry.tracing import traced
from splash_sim.pieces.io.drawing import BLACK, WHITE, Drawing, Figure, alike, channels, spans_page
from splash_sim.pieces.io.lines import region
from splash_sim.pieces.io.svg.paths import Shown
from splash_sim.pieces.tolerances import CHECK_PIXELS, SAME_COLOUR_LEVELS, TRACE_PIXELS

# Lines are drawn thin, whole and alike, since only their course matters. Shadows and arrowheads are no wood.
_PLAIN = (
    "stroke-dasharray:none", "stroke-linejoin:round", "stroke-linecap:round", "paint-order:normal",
    "shape-rendering:geometricPrecision",
)  # fmt: skip
_EVERYWHERE = "*{filter:none!important;background-color:transparent!important}"
_PLAINLY = 4 * SAME_COLOUR_LEVELS  # a difference that must show in both pictures


class _Frame:
    """A window on the drawing, with a margin of a few pixels."""

    def __init__(self, points: Floats, pixels: int) -> None:
        self.pixel = float(np.ptp(points, axis=0).max()) / pixels or 1.0
        self.corner = points.min(axis=0) - 4 * self.pixel
        self.size = np.ceil(np.ptp(points, axis=0) / self.pixel).astype(int) + 8

    def points(self, places: Floats | Ints) -> Floats:
        """Where (column, row) pairs lie in the drawing."""
        return np.asarray(self.corner + (places + 0.5) * self.pixel)

    def at(self, image: Any, points: Floats) -> Any:
        columns, rows = np.clip((points - self.corner) // self.pixel, 0, self.size - 1).astype(int).T
        return image[rows, columns]

    def bounds(self, mask: Bools) -> Floats:
        """The corners of what is set, or no points."""
        places = np.argwhere(mask)[:, ::-1]
        return self.points(
            np.array([places.min(axis=0) - 2, places.max(axis=0) + 2]) if len(places) else places
        )

    def render(self, content: str, *rules: str) -> Any:
        """(rows, columns, RGBA)."""
        (width, height), box = self.size, " ".join(map(str, [*self.corner, *self.size * self.pixel]))
        page = f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="{box}">'
        sheet = _EVERYWHERE + "[data-plain]{" + "".join(f"{x}!important;" for x in (*_PLAIN, *rules)) + "}"
        png = resvg_py.svg_to_bytes(
            f"{page}{content}</svg>", style_sheet=sheet, skip_system_fonts=True, dpi=96
        )
        return np.asarray(Image.open(io.BytesIO(png)).convert("RGBA"))


def checked(root: Any, shown: list[Shown], drawing: Drawing) -> list[Figure]:
    """The figures, if they look as the file does. Otherwise its fills are traced, or it is refused."""
    for element in root.xpath("//*[not(*) and not(ancestor::mask)]"):  # a mask's lines need their width
        element.set("data-plain", "")
    content = etree.tostring(root, encoding="unicode")
    texts, shown = (
        [one.figure for one in shown if one.figure.text],
        [one for one in shown if one.figure.lines],
    )
    points = np.vstack([np.zeros((0, 2)), *(line for one in shown for line in one.figure.lines)])
    scale = max((one.scale for one in shown if one.figure.stroke), default=1.0)
    if drawing.page is not None:  # for what the paths may have missed
        wide = _Frame(np.vstack([points, drawing.page]), CHECK_PIXELS // 3)
        inked = wide.render(content, f"stroke-width:{wide.pixel / scale}")[..., 3] > 0
        points = np.vstack([points, wide.bounds(inked)])
    if not len(points):
        return texts
    frame = _Frame(points, CHECK_PIXELS)
    width = 1.5 * frame.pixel / scale
    truth = frame.render(content, f"stroke-width:{width}")
    backdrops = [one.figure.fill for one in shown if one.figure.fill and spans_page(one.figure, drawing.page)]

    def fault(reading: list[Shown], grounds: list[str | None]) -> Floats:
        return frame.bounds(_differs(truth, frame.render(_plainly(reading, width)), grounds))

    if not len(fault(shown, [None, WHITE, *backdrops[:2]])):
        return [*texts, *(one.figure for one in shown)]
    ground = _ground(frame, truth, drawing.page, backdrops)
    shown = _redrawn(content, shown, frame, truth, ground, drawing)
    if len(place := fault(shown, [ground])):
        (x, y), effects = place.mean(axis=0), [key for key in ("clip-path", "mask") if key in content]
        raise InputError(
            f"its lines cannot be read as they show, about ({x:.4g}, {y:.4g}) in the drawing's coordinates; "
            + (f"release its {effects[0]}" if effects else "ungroup it and turn every object into a path")
        )
    if shown and alike(shown[0].figure.fill, WHITE):  # without its page, white would be taken for nothing
        shown[0].figure.fill = BLACK
    return [*texts, *(one.figure for one in shown)]


def _plainly(shown: list[Shown], width: float) -> str:
    paths = []
    for figure, scale, stroke_opacity in shown:
        runs = (" ".join(map(str, line.ravel().tolist())) for line in figure.lines)
        paths.append(
            f'<path data-plain="" fill="{figure.fill or "none"}" fill-opacity="{figure.opacity}" '
            f'fill-rule="{"evenodd" if figure.even_odd else "nonzero"}" stroke="{figure.stroke or "none"}" '
            f'stroke-opacity="{stroke_opacity}" stroke-width="{width * scale}" d="M{"M".join(runs)}"/>'
        )
    return "".join(paths)


def _contrast(image: Any, ground: str | None) -> Any:
    """How far each pixel stands out from a page of that colour, or from none: 0 to 255."""
    if ground is None:
        return image[..., 3]
    red, green, blue = (
        np.abs(image[..., at] - level) for at, level in enumerate(channels(ground).astype(np.int16))
    )
    return np.maximum(np.maximum(red, green), blue) * (image[..., 3] / np.float32(255))


def _differs(one: Any, other: Any, grounds: list[str | None]) -> Bools:
    """Where one picture plainly has ink, and the other has none within a pixel."""
    wrong = np.zeros(one.shape[:2], dtype=bool)
    for ground in grounds:
        first, second = _contrast(one, ground), _contrast(other, ground)
        for here, there in ((first, second), (second, first)):
            if (suspect := (here > _PLAINLY) & (there <= SAME_COLOUR_LEVELS)).any():
                wrong |= suspect & (ndimage.maximum_filter(there, 3) <= SAME_COLOUR_LEVELS)
    return wrong if wrong.sum() > 3 else np.zeros_like(wrong)


def _ground(frame: _Frame, truth: Any, page: Floats | None, backdrops: list[str]) -> str | None:
    """The colour that is no wood: that of a backdrop which shows all round the page, or else white."""
    if page is not None:
        inset = shapely.box(*page.flat).buffer(-3 * frame.pixel).boundary
        rim = frame.at(truth, shapely.get_coordinates(shapely.segmentize(inset, 4 * frame.pixel)))
        for colour in backdrops:
            shows = (rim[:, 3] > 0) & (_contrast(rim, colour) <= SAME_COLOUR_LEVELS)
            if len(rim) and shows.mean() > 0.7 and (_contrast(truth, colour) > _PLAINLY).any():
                return colour
    return WHITE if (_contrast(truth, WHITE) > _PLAINLY).any() else None


def _redrawn(
    content: str, shown: list[Shown], frame: _Frame, truth: Any, ground: str | None, drawing: Drawing
) -> list[Shown]:
    """The traced fills, the lines as far as they show, and as marks the patches that do show."""
    filled = frame.render(content, "stroke:none")
    solid = ndimage.binary_erosion(_contrast(filled, ground) > SAME_COLOUR_LEVELS)
    redrawn = []
    if solid.any():
        colours, counts = np.unique(filled[solid][::7, :3], axis=0, return_counts=True)
        paint = f"#{colours[counts.argmax()].tobytes().hex()}"
        fine = _Frame(frame.bounds(_contrast(filled, ground) > SAME_COLOUR_LEVELS), TRACE_PIXELS)
        rings = traced(_coverage(_contrast(fine.render(content, "stroke:none"), ground)))
        silhouette = Figure("what is painted", [fine.points(ring) for ring in rings], paint)
        redrawn.append(Shown(silhouette, 1.0, 1.0))
        drawing.notes.append(
            "its paths alone do not give what shows, so its edges are traced from a picture of it"
        )
        spots = frame.points(np.argwhere(solid)[::5, ::-1])
        for one in shown:
            if (fill := one.figure.fill) and not alike(fill, paint) and not alike(fill, ground or paint):
                own = spots[shapely.intersects_xy(region(one.figure.lines, one.figure.even_odd), spots)]
                if len(own) and (_contrast(frame.at(filled, own), fill) <= SAME_COLOUR_LEVELS).mean() > 0.5:
                    redrawn.append(
                        Shown(replace(one.figure, stroke=None, opacity=0.0, engraved=True), 1.0, 0.0)
                    )
    inked = ndimage.maximum_filter(_contrast(truth, None if ground == WHITE else ground), 3) > 0
    for one in shown:
        if not one.figure.fill:
            lines = [run for line in one.figure.lines for run in _where(inked, frame, line)]
            redrawn += [one._replace(figure=replace(one.figure, lines=lines))] if lines else []
        elif one.figure.stroke and alike(one.figure.fill, WHITE):  # its rim is all that shows of it
            redrawn.append(one)
    return redrawn


def _coverage(contrast: Any) -> Any:
    """The share of each pixel that is painted. At an edge, the strongest pixel nearby is a whole one."""
    inked = contrast > SAME_COLOUR_LEVELS
    inner = ndimage.minimum_filter(inked, 3)
    return np.where(
        inner,
        np.float32(1),
        contrast / np.maximum(ndimage.maximum_filter(contrast, 3), _PLAINLY // 2, dtype=np.float32),
    )


def _where(inked: Bools, frame: _Frame, line: Floats) -> list[Floats]:
    """The stretches of a line that run over ink."""
    points = shapely.get_coordinates(shapely.segmentize(shapely.LineString(line), frame.pixel))
    if (seen := frame.at(inked, points)).all():
        return [line]
    runs = np.split(np.arange(len(points)), np.flatnonzero(np.diff(seen)) + 1)
    return [points[run] for run in runs if seen[run[0]] and len(run) > 4]
