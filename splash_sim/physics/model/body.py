"""A piece at a place in the world. z is up, and the table is z = 0."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from splash_sim.geometry.arrays import Floats
from splash_sim.pieces.mesh.convex import mapped
from splash_sim.pieces.piece import Piece
from splash_sim.pieces.shapes.shape import ConvexPart


@dataclass(frozen=True, eq=False, repr=False)
class Body:
    piece: Piece
    position: Floats  # (3,), the centre of the piece's bounding box, mm
    rotation: Floats  # (3, 3), from the piece's frame to the world

    def __post_init__(self) -> None:
        for name in ("position", "rotation"):
            fixed = np.array(getattr(self, name), dtype=np.float64)
            fixed.flags.writeable = False
            object.__setattr__(self, name, fixed)

    @classmethod
    def about_centre(cls, piece: Piece, centre_mm: Floats, rotation: Floats) -> "Body":
        """The body whose centre of mass is at `centre_mm`."""
        return cls(piece, centre_mm - rotation @ piece.shape.centre_mm, rotation)

    @cached_property
    def centre_mm(self) -> Floats:
        """The centre of mass."""
        return self.position + self.rotation @ self.piece.shape.centre_mm

    @cached_property
    def parts(self) -> tuple[ConvexPart, ...]:
        return tuple(mapped(part, self.rotation, self.position) for part in self.piece.shape.parts)

    @cached_property
    def corners(self) -> Floats:
        """(n, 3): the vertices of all its convex parts."""
        own = np.concatenate([part.vertices for part in self.piece.shape.parts])
        corners: Floats = own @ self.rotation.T + self.position
        return corners

    @cached_property
    def bounds(self) -> Floats:
        """(2, 3): the least and the greatest x, y and z."""
        return np.array([self.corners.min(axis=0), self.corners.max(axis=0)])

    @property
    def rolls(self) -> bool:
        """Whether it is a cylinder that does not stand on end."""
        return self.piece.shape.cylinder_mm is not None and abs(self.rotation[2, 2]) < 0.999

    def __repr__(self) -> str:
        return f"Body({self.piece.id!r}, at {tuple(self.position.round(3).tolist())})"
