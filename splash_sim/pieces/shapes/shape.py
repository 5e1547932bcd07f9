"""Geometry as values. A shape's frame has its origin at the centre of its bounding box; lengths are mm."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from splash_sim.geometry.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class ConvexPart:
    """A convex solid: the points x with `normals @ x <= offsets`."""

    vertices: Floats  # (n, 3)
    normals: Floats  # (f, 3), unit and outward; coplanar triangles are one face
    offsets: Floats  # (f,)
    faces: tuple[Ints, ...]  # each face's vertices, anticlockwise seen from outside


@dataclass(frozen=True, eq=False)
class RestingPose:
    """A way for a shape to lie on a table. Poses that differ only by a symmetry count once.

    Polygons are convex, anticlockwise seen from above, (k, 2), and measured from the centre of mass.
    """

    name: str
    rotation: Floats  # (3, 3), from the shape's frame to the world, before any yaw
    height_mm: float
    centre_height_mm: float
    feet: tuple[Floats, ...]  # the level patches it stands on; none if it rolls
    tops: tuple[Floats, ...]  # the level patches at its full height; none under a slope, ridge or curve
    outline: Floats  # the convex hull of its shadow
    tipping_deg: float = 0.0  # the least tilt of the table that tips it over; 0 if it rolls


class ExactSolid(NamedTuple):
    """A solid that engines know by name. It is centred on the centre of mass, along the shape's own axes."""

    kind: Literal["box", "cylinder", "sphere"]
    size_mm: tuple[float, ...]  # a box's lengths; a cylinder's diameter and length along z; a diameter


@dataclass(frozen=True)
class Shape:
    """A rigid solid of even density. Shapes with the same geometry are equal."""

    digest: str  # a hash of the geometry
    vertices: Floats = field(compare=False, repr=False)  # (n, 3), the surface for drawing and export
    triangles: Ints = field(compare=False, repr=False)  # (t, 3)
    parts: tuple[ConvexPart, ...] = field(compare=False, repr=False)  # what collides
    volume_mm3: float = field(compare=False)
    centre_mm: Floats = field(compare=False, repr=False)  # (3,), the centre of mass
    inertia_mm2: Floats = field(compare=False, repr=False)  # (3, 3), of unit mass, about that centre
    poses: tuple[RestingPose, ...] = field(compare=False, repr=False)  # the steadiest first
    box_mm: tuple[float, float, float] | None = field(default=None, compare=False)  # if exactly a box
    cylinder_mm: tuple[float, float] | None = field(default=None, compare=False)  # diameter, length along z
    # The volume by which the convex parts differ from the true mesh, as a share of it.
    parts_error: float = field(default=0.0, compare=False)
    # Sides, width across flats and length along z, if exactly a regular prism with a flat towards +x.
    prism_mm: tuple[int, float, float] | None = field(default=None, compare=False)
    level_mm: float = field(default=1e-9, compare=False, repr=False)  # corners this near a plane lie in it
    notes: tuple[str, ...] = field(default=(), compare=False, repr=False)  # what was repaired or approximated

    @cached_property
    def extent_mm(self) -> Floats:
        """The size of the bounding box."""
        extent: Floats = self.vertices.max(axis=0) - self.vertices.min(axis=0)
        return extent

    def rolls(self, rotation: Floats) -> bool:
        """Whether, turned so, it lies on a curved surface."""
        return self.cylinder_mm is not None and abs(rotation[2, 2]) < 0.999

    def exact_solid(self, rotation: Floats) -> ExactSolid | None:
        """What an engine should collide in place of the convex parts, when it starts turned so."""
        if self.box_mm is not None:
            return ExactSolid("box", self.box_mm)
        # On end, a true cylinder wobbles on too few contact points, so there its 64 facets serve.
        return ExactSolid("cylinder", self.cylinder_mm) if self.cylinder_mm and self.rolls(rotation) else None

    @property
    def form(self) -> str:
        """box, cylinder, prism or mesh."""
        return (
            "box" if self.box_mm else "cylinder" if self.cylinder_mm else "prism" if self.prism_mm else "mesh"
        )
