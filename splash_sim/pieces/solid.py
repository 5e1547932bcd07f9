"""What the work on meshes needs to know of a shape."""

from dataclasses import dataclass, field
from functools import cached_property

from splash_sim.geometry.arrays import Floats, Ints
from splash_sim.geometry.convex import ConvexPart
from splash_sim.pieces.tolerances import EXACT_LEVEL_MM


@dataclass(frozen=True, eq=False, kw_only=True)
class Solid:
    """A rigid body of even density. The origin is the centre of its bounding box, and lengths are mm."""

    vertices: Floats = field(repr=False)  # (n, 3), the surface for drawing and export
    triangles: Ints = field(repr=False)  # (t, 3)
    parts: tuple[ConvexPart, ...] = field(repr=False)  # what collides
    volume_mm3: float
    centre_mm: Floats = field(repr=False)  # (3,), the centre of mass
    inertia_mm2: Floats = field(repr=False)  # (3, 3), of unit mass, about that centre
    parts_error: float = 0.0  # the volume by which the parts differ from the true surface, as a share of it
    level_mm: float = field(default=EXACT_LEVEL_MM, repr=False)  # corners this near a plane lie in it

    @cached_property
    def extent_mm(self) -> Floats:
        """The size of the bounding box."""
        extent: Floats = self.vertices.max(axis=0) - self.vertices.min(axis=0)
        return extent
