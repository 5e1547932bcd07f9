"""A piece at a place in the world. z is up, and the table is z = 0."""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from splash_sim.core.checks import number
from splash_sim.core.errors import InputError
from splash_sim.geometry import polygons
from splash_sim.geometry.arrays import Floats
from splash_sim.geometry.polytopes import Polytopes, bounds_of, moved
from splash_sim.physics.model.rounding import Core
from splash_sim.pieces.piece import Piece
from splash_sim.pieces.shapes.shape import ConvexPart, Shape

_STILL = (0.0, 0.0, 0.0)
_AXES = np.vstack([np.eye(3), -np.eye(3)])
TABLE = -1  # stands for the table where a body's index is wanted


@dataclass(frozen=True, eq=False, repr=False)
class Body:
    """A piece at a place in the world.

    Attributes:
        piece: The piece.
        position: (3,), the centre of its bounding box, in mm.
        rotation: (3, 3), from the piece's frame to the world.
        velocity_mm_s: Of its centre of mass, as it is let go.
        spin_deg_s: Its angular velocity, in the table's frame.

    Raises:
        InputError: If either array has another shape, or is not finite.

    Example:
        >>> import numpy as np
        >>> from splash_sim import Body, load_pieces
        >>> Body(load_pieces().piece("plate"), (0, 0, 2), np.eye(3)).bounds[:, 2].tolist()
        [0.0, 4.0]
    """

    piece: Piece
    position: Floats
    rotation: Floats
    velocity_mm_s: tuple[float, ...] = _STILL
    spin_deg_s: tuple[float, ...] = _STILL

    def __post_init__(self) -> None:
        for name, shape in (("position", (3,)), ("rotation", (3, 3))):
            try:
                fixed = np.array(getattr(self, name), dtype=np.float64, order="C")
            except (TypeError, ValueError):
                fixed = np.empty(0)
            if fixed.shape != shape or not math.isfinite(sum(fixed.ravel().tolist())):
                raise InputError(f"{name}: should be finite numbers, in an array of shape {shape}")
            fixed.flags.writeable = False
            object.__setattr__(self, name, fixed)
        for name in ("velocity_mm_s", "spin_deg_s"):
            if (given := getattr(self, name)) is not _STILL:
                if np.shape(given) != (3,):
                    raise InputError(f"{name}: should be three numbers (got {given!r:.60})")
                object.__setattr__(
                    self, name, tuple(number(name, part, -math.inf, math.inf) for part in given)
                )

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
        return tuple(map(self.part, range(len(self.piece.shape.parts))))

    def part(self, number: int) -> ConvexPart:
        own, (vertices, planes, _, starts, *_) = self.piece.shape.parts[number], self.polytopes
        (first, face, _), (last, end, _) = starts[number : number + 2].tolist()
        return ConvexPart(
            vertices[first:last], planes[face:end, :3], planes[face:end, 3], own.faces, own.curved
        )

    @cached_property
    def polytopes(self) -> Polytopes:
        """Its convex parts, as compiled code reads them."""
        solids = moved(polytopes_of(self.piece.shape), self.rotation.copy(), self.position.copy())
        return solids if self.core is None else solids._replace(cores=self.core.row[None])

    @cached_property
    def corners(self) -> Floats:
        """(n, 3): the vertices of all its convex parts."""
        return self.polytopes.vertices

    @cached_property
    def shadow(self) -> Floats:
        """(k, 2): the convex hull of what is seen from above."""
        return polygons.hull(self.corners[:, :2])

    @cached_property
    def bounds(self) -> Floats:
        """(2, 3): the least and the greatest x, y and z."""
        if (core := self.core) is None:
            return bounds_of(self.corners)
        return bounds_of(np.concatenate([self.corners, *(core.farthest(way) for way in _AXES)]))

    @cached_property
    def core(self) -> Core | None:
        """Its true surface, if it is a ball, a half-ball or a log."""
        return Core.of(self.piece.shape, self.rotation, self.position)

    @property
    def is_moving(self) -> bool:
        return self.velocity_mm_s != _STILL or self.spin_deg_s != _STILL

    @property
    def rolls(self) -> bool:
        """Whether it lies on a curved surface."""
        return self.piece.shape.rolls(self.rotation)

    def __repr__(self) -> str:
        return f"Body({self.piece.id!r}, at {tuple(self.position.round(3).tolist())})"


@lru_cache(maxsize=1024)
def polytopes_of(shape: Shape) -> Polytopes:
    return Polytopes.of(shape.parts)
