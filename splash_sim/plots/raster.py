"""Shaded pictures of solids. They use a depth buffer, as sorting faces goes wrong in hollows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from matplotlib.colors import to_hex, to_rgb
from numpy.typing import NDArray

from splash_sim.core.compiling import compiled
from splash_sim.geometry.arrays import Floats, Ints
from splash_sim.geometry.surface import area_vectors, frame

Pixels = NDArray[np.uint8]  # (rows, columns, 4): RGBA, with the first row at the bottom

_LEAST_SQUARES = 3.5  # along the longer side of a picture
# Few levels of light keep a moving face from flickering, and a GIF's palette small.
LIGHT_LEVELS = np.linspace(0.62, 1.0, 7)
STRIPE_SHADE = 0.5
_TABLE, _RULING, _SHADOW = np.array([247, 246, 243]), np.array([224, 222, 217]), 30
TABLE_SHADES = (_TABLE, (_TABLE + _RULING) // 2, _RULING, _TABLE - _SHADOW, _RULING - _SHADOW)

_LIGHT = np.array([-0.35, 0.7, 0.62])  # in the view's frame: from above and the left
_SHADOW_SLANT = np.array([0.12, 0.16])  # across and away from the eye, for each mm of height
_CREASE_COSINE = 0.88
_STEP_PIXELS = 12.0  # a jump in depth that gets an outline
_INK = 40
_MARK_PIXELS = 3.0  # how far behind the surface a mark may seem to lie, as depth is known at pixels' centres
_DARKEST = 0.3  # of full brightness; on a darker face neither outlines nor shading show


class Solid(NamedTuple):
    corners: Floats  # (t, 3, 3), outward triangles
    colour: str
    striped: bool = False
    marks: Floats = np.zeros((0, 2, 3))  # the ends of engraved lines on its surface


def pale(colour: str) -> str:
    """A tint of `colour` on which outlines and marks show."""
    red, green, blue = 0.35 + 0.65 * np.array(to_rgb(colour))
    return to_hex((red, green, blue))


def visible(paint: str) -> str:
    """A drawn colour as it is, unless it is so dark that it must be lightened."""
    channels = np.array(to_rgb(paint))
    red, green, blue = channels + max(0.0, _DARKEST - channels.max())
    return to_hex((red, green, blue))


def view_from(azimuth_deg: float, elevation_deg: float) -> Floats:
    """Rows: right, up, and towards the eye. At an azimuth of 0, +x is to the right."""
    turn, rise = math.radians(azimuth_deg), math.radians(elevation_deg)
    eye = np.array([math.sin(turn) * math.cos(rise), -math.cos(turn) * math.cos(rise), math.sin(rise)])
    return frame(eye, np.array([math.cos(turn), math.sin(turn), 0.0]))


@dataclass(frozen=True, eq=False)
class Camera:
    """A parallel projection. `corner` is where the picture's lower left corner lies in the view."""

    view: Floats
    corner: Floats
    pixel_mm: float
    size: tuple[int, int]  # columns, rows

    @classmethod
    def framing(cls, points: Floats, view: Floats, size: tuple[int, int], margin: float = 0.05) -> Self:
        """The closest camera that shows all the (n, 3) `points`, with a share of each side left free."""
        seen = points @ view[:2].T
        low, high = seen.min(axis=0), seen.max(axis=0)
        pixel = float(((high - low) / size).max()) / (1 - 2 * margin)
        return cls(view, (low + high - pixel * np.array(size)) / 2, pixel, size)

    @property
    def extent(self) -> tuple[float, float, float, float]:
        """Left, right, bottom and top, as `imshow` takes them."""
        (left, bottom), (right, top) = self.corner, self.corner + self.pixel_mm * np.array(self.size)
        return left, right, bottom, top

    @property
    def grid_mm(self) -> float:
        """The side of the table's squares: a power of ten that suits what is in view."""
        return 10.0 ** math.floor(math.log10(self.pixel_mm * max(self.size) / _LEAST_SQUARES))

    @property
    def grid_note(self) -> str:
        return f"{self.grid_mm:g} mm squares"

    def seen(self, points: Floats) -> Floats:
        """Where (..., 3) points lie in the view, in mm."""
        return points @ self.view[:2].T

    def in_pixels(self, points: Floats) -> Floats:
        """The column, row and nearness of (..., 3) points."""
        scaled: Floats = (points @ self.view.T - np.append(self.corner, 0.0)) / self.pixel_mm
        return scaled

    def table(self) -> Pixels:
        """The table seen from above its plane, ruled into squares of `grid_mm`."""
        columns, rows = (self.corner[axis] + self.pixel_mm * np.arange(self.size[axis]) for axis in (0, 1))
        image = np.full((len(rows), len(columns), 4), (*_TABLE, 255), dtype=np.uint8)
        for across, up in np.linalg.inv(self.view[:2, :2]):
            place = across * columns + up * rows[:, None]
            width = 0.7 * self.pixel_mm * math.hypot(across, up)
            image[np.abs((place + self.grid_mm / 2) % self.grid_mm - self.grid_mm / 2) < width, :3] = _RULING
        return image


def picture(solids: Sequence[Solid], camera: Camera, table: Pixels | None = None) -> Pixels:
    """The solids, outlined. They cast shadows on `table`, and without one the background is clear."""
    image = np.zeros((*camera.size[::-1], 4), dtype=np.uint8) if table is None else table.copy()
    if not solids:
        return image
    world = np.concatenate([solid.corners for solid in solids])
    owners = np.repeat(np.arange(len(solids)), [len(solid.corners) for solid in solids])
    if table is not None:
        right = camera.view[0]
        slant = _SHADOW_SLANT[0] * right + _SHADOW_SLANT[1] * np.cross([0, 0, 1], right) - [0, 0, 1]
        shaded = _nearest(camera.in_pixels(world + world[..., 2:] * slant), *camera.size)[0] >= 0
        image[shaded, :3] -= _SHADOW
    corners = camera.in_pixels(world)
    areas = area_vectors(corners)
    normals = areas / np.maximum(np.linalg.norm(areas, axis=1, keepdims=True), 1e-300)
    light = LIGHT_LEVELS[np.rint((len(LIGHT_LEVELS) - 1) * np.clip(normals @ _LIGHT, 0, 1)).astype(int)]
    paint = 255 * light[:, None] * np.array([to_rgb(solid.colour) for solid in solids])[owners]
    striped = np.array([solid.striped for solid in solids])[owners]
    nearest, depth = _nearest(corners, *camera.size)
    _paint(image, nearest, depth, normals, owners, paint, striped)
    for number, solid in enumerate(solids):
        if len(solid.marks):
            column, row, near = _along(camera.in_pixels(solid.marks)).T
            rows, columns = np.floor([row, column]).astype(int)
            framed = (rows >= 0) & (rows < camera.size[1]) & (columns >= 0) & (columns < camera.size[0])
            rows, columns, near = rows[framed], columns[framed], near[framed]
            face = nearest[rows, columns]
            seen = (face >= 0) & (owners[face] == number) & (depth[rows, columns] < near + _MARK_PIXELS)
            image[rows[seen], columns[seen], :3] = _INK
    return image


def _along(segments: Floats) -> Floats:
    """Points under a pixel apart along (m, 2, 3) segments, which make lines two pixels wide."""
    steps = np.diff(segments, axis=1)[:, 0]
    counts = np.ceil(np.hypot(steps[:, 0], steps[:, 1])).astype(int) + 1
    own = np.repeat(np.arange(len(segments)), counts)
    shares = (np.arange(len(own)) - (np.cumsum(counts) - counts)[own]) / counts[own]
    points = segments[own, 0] + shares[:, None] * steps[own]
    return np.concatenate([points + np.array([x, y, 0]) for x in (-0.4, 0.4) for y in (-0.4, 0.4)])


@compiled
def _nearest(corners: Floats, columns: int, rows: int) -> tuple[Ints, Floats]:
    """For each pixel, the nearest triangle that faces the eye (or -1), and how near it is."""
    nearest, depth = np.full((rows, columns), -1), np.empty((rows, columns))
    for index in range(len(corners)):
        ax, ay, az = corners[index, 0, 0], corners[index, 0, 1], corners[index, 0, 2]
        bx, by, bz = corners[index, 1, 0] - ax, corners[index, 1, 1] - ay, corners[index, 1, 2] - az
        cx, cy, cz = corners[index, 2, 0] - ax, corners[index, 2, 1] - ay, corners[index, 2, 2] - az
        area = bx * cy - by * cx
        if area <= 1e-6:
            continue
        left, right = max(int(ax + min(0.0, bx, cx)), 0), min(int(ax + max(0.0, bx, cx)) + 1, columns)
        for row in range(max(int(ay + min(0.0, by, cy)), 0), min(int(ay + max(0.0, by, cy)) + 1, rows)):
            for column in range(left, right):
                x, y = column + 0.5 - ax, row + 0.5 - ay
                to_b, to_c = (x * cy - y * cx) / area, (bx * y - by * x) / area
                if to_b >= -1e-9 and to_c >= -1e-9 and to_b + to_c <= 1 + 1e-9:
                    z = az + to_b * bz + to_c * cz
                    if nearest[row, column] < 0 or z > depth[row, column]:
                        nearest[row, column], depth[row, column] = index, z
    return nearest, depth


@compiled
def _paint(
    image: Pixels,
    nearest: Ints,
    depth: Floats,
    normals: Floats,
    owners: Ints,
    paint: Floats,
    striped: NDArray[np.bool_],
) -> None:
    rows, columns = nearest.shape
    for row in range(rows):
        for column in range(columns):
            own = nearest[row, column]
            if own < 0:
                continue
            edge = False
            for up, across in ((0, 1), (0, -1), (1, 0), (-1, 0)):
                at = min(max(row + up, 0), rows - 1), min(max(column + across, 0), columns - 1)
                other = nearest[at]
                if other < 0 or owners[other] != owners[own]:
                    edge = True
                elif other != own:
                    cosine = 0.0
                    for axis in range(3):
                        cosine += normals[own, axis] * normals[other, axis]
                    edge |= cosine < _CREASE_COSINE or abs(depth[at] - depth[row, column]) > _STEP_PIXELS
            shade = STRIPE_SHADE if striped[own] and (row + column) % 14 < 4 else 1.0
            for channel in range(3):
                image[row, column, channel] = _INK if edge else paint[own, channel] * shade
            image[row, column, 3] = 255
