"""A shaded picture of a solid. It is drawn with a depth buffer, as sorting faces goes wrong in hollows."""

import numpy as np
from matplotlib.colors import to_rgb

from splash_sim.pieces.arrays import Floats, Ints
from splash_sim.pieces.surface import area_vectors, frame

_PIXELS = 260
_EYE = np.array([0.45, -0.77, 0.45]) / np.linalg.norm([0.45, -0.77, 0.45])
_VIEW = frame(_EYE, np.cross([0.0, 0.0, 1.0], _EYE))
_LIGHT = np.array([-0.35, 0.7, 0.62])  # in the view's frame: from above and the left
_CREASE_COSINE = 0.88


def sketch(vertices: Floats, triangles: Ints, colour: str) -> tuple[Floats, Floats]:
    """An RGBA image with its first row at the bottom, and its width and height in the vertices' unit."""
    seen = vertices @ _VIEW.T
    seen -= seen.min(axis=0)
    pixel = float(seen[:, :2].max()) / _PIXELS
    corners = (seen / pixel + 3)[triangles]
    areas = area_vectors(corners)
    front = areas[:, 2] > 1e-6
    normals = areas[front] / np.linalg.norm(areas[front], axis=1)[:, None]
    owner, depth = _rasterised(corners[front], normals)
    facing = np.vstack([normals, np.zeros(3)])[owner]
    light = np.clip(facing @ _LIGHT, 0, 1)[..., None]
    paint = 0.35 + 0.65 * np.array(to_rgb(colour))
    image = np.dstack([paint * (0.55 + 0.45 * light), owner >= 0])
    for axis in (0, 1):
        for step in (1, -1):
            turned = (facing * np.roll(facing, step, axis)).sum(axis=2) < _CREASE_COSINE
            stepped = np.abs(depth - np.roll(depth, step, axis)) > 12
            image[(turned | stepped) & (owner >= 0)] = (0.15, 0.15, 0.15, 1.0)
    return image, np.array(owner.shape[::-1]) * pixel


def _rasterised(corners: Floats, normals: Floats) -> tuple[Ints, Floats]:
    """For each pixel, the nearest triangle (or -1) and its height towards the eye."""
    width, height = np.ceil(corners[:, :, :2].max(axis=(0, 1))).astype(int) + 4
    owner, depth = np.full((height, width), -1), np.zeros((height, width))
    for index, (triangle, normal) in enumerate(zip(corners, normals, strict=True)):
        (left, bottom, _), (right, top, _) = (
            triangle.min(axis=0).astype(int),
            triangle.max(axis=0).astype(int),
        )
        window = np.s_[bottom : top + 1, left : right + 1]
        y, x = np.ogrid[window]
        z = (normal @ triangle[0] - normal[0] * x - normal[1] * y) / normal[2]
        inside = z > depth[window]
        for start, end in zip(triangle, triangle[[1, 2, 0]], strict=True):
            inside &= (end[0] - start[0]) * (y - start[1]) - (end[1] - start[1]) * (x - start[0]) >= -1e-9
        owner[window][inside], depth[window][inside] = index, z[inside]
    return owner, depth
