"""A shape as a physics engine wants it: about its centre of mass, along its principal axes."""

from functools import lru_cache

import numpy as np

from splash_sim.geometry.arrays import Floats
from splash_sim.pieces.shapes.shape import ConvexPart, Shape


class Collider:
    def __init__(self, shape: Shape) -> None:
        self._shape = shape
        self._hulls: dict[float, list[Floats]] = {}
        moments, axes = np.diag(shape.inertia_mm2), np.eye(3)
        if np.abs(shape.inertia_mm2 - np.diag(moments)).max() > 1e-7 * moments.max():
            moments, axes = np.linalg.eigh(shape.inertia_mm2)
            axes[:, 2] = np.cross(axes[:, 0], axes[:, 1])
        self.axes: Floats = axes  # columns, in the shape's frame
        self.moments_mm2: list[float] = moments.tolist()
        self.halves_mm: list[float] = (
            np.abs(np.vstack(self.hulls(0.0))).max(axis=0).tolist()
        )  # of a box round it
        self.radius_mm = float(np.linalg.norm(np.vstack(self.hulls(0.0)), axis=1).max())

    def hulls(self, inset_mm: float) -> list[Floats]:
        """The corners of each convex part, with every face moved in by `inset_mm`."""
        if inset_mm not in self._hulls:
            parts, centre = self._shape.parts, self._shape.centre_mm
            self._hulls[inset_mm] = [(_inset(part, inset_mm) - centre) @ self.axes for part in parts]
        return self._hulls[inset_mm]


@lru_cache(maxsize=256)
def collider_of(shape: Shape) -> Collider:
    return Collider(shape)


def _inset(part: ConvexPart, inset_mm: float) -> Floats:
    if not inset_mm:
        return part.vertices
    meets = np.zeros((len(part.vertices), len(part.faces)))
    for number, face in enumerate(part.faces):
        meets[face, number] = 1
    # Least squares over the faces at each corner. The small ridge keeps a sliver's corner from flying off.
    gram = np.einsum("vf,fi,fj->vij", meets, part.normals, part.normals) + 1e-3 * np.eye(3)
    inset: Floats = (
        part.vertices - inset_mm * np.linalg.solve(gram, (meets @ part.normals)[..., None])[..., 0]
    )
    return inset
