"""What every shape can do. A subclass for each kind of shape holds what is its own."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Literal, NamedTuple, Protocol, Self

import numpy as np

from splash_sim.core.errors import InputError, match_name
from splash_sim.core.settings import Settings
from splash_sim.geometry.arrays import Floats
from splash_sim.geometry.convex import ConvexPart as ConvexPart
from splash_sim.geometry.convex import mapped
from splash_sim.geometry.surface import digest_of, frame, inertia_of
from splash_sim.pieces.mesh.poses import RestingPose as RestingPose
from splash_sim.pieces.mesh.poses import pose_at
from splash_sim.pieces.shapes.curves import Curve as Curve
from splash_sim.pieces.solid import Solid
from splash_sim.pieces.tolerances import AS_DRAWN_COSINE, SAME_POSE_SHARE, SAME_SIDE_RATIO


class ExactSolid(NamedTuple):
    """A solid that engines know by name. It is centred on the centre of mass, along the shape's own axes."""

    kind: Literal["box", "cylinder", "sphere"]
    size_mm: tuple[float, ...]  # a box's lengths; a cylinder's diameter and length along z; a diameter


class Cut(NamedTuple):
    """How a copy differs from the shape that it was meant to be."""

    nominal: "Shape"
    factors: Floats


class Source(Protocol):
    """The file in which a shape's keys stand."""

    def mm(self, length: float) -> float:
        """A length as typed there, in mm."""

    def mesh(self, file: str, up: str | None, body: int | None) -> "Shape":
        """The shape in a mesh file that it names."""

    def outline(self, keys: Any) -> "Shape":
        """The shape in a drawing that it names, by an outline's `Keys`."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Shape(Solid, ABC):
    """A solid with its resting poses. Shapes with the same geometry are equal."""

    form: ClassVar[str]  # its name in files
    Keys: ClassVar[type[Settings]]  # its keys in files, with their checks
    # The axes along which each length runs. The saw errs along those together. A count is not listed.
    axes: ClassVar[Mapping[str, str]] = {"size.0": "x", "size.1": "y", "size.2": "z"}

    digest: str  # a hash of the geometry
    poses: tuple[RestingPose, ...] = field(repr=False)  # the steadiest first
    notes: tuple[str, ...] = field(default=(), repr=False)  # what was repaired or approximated
    cut: Cut | None = field(default=None, repr=False)
    up_axis: int = field(default=2, repr=False)  # which of its axes was upward as it was drawn
    # Its looks, which are no part of the digest: so no cache that is keyed by a shape may hold them.
    paint: str = field(default="", repr=False)  # its drawing's colour, as "#rrggbb"
    marks: tuple[Floats, ...] = field(default=(), repr=False)  # engraved lines, (n, 2) in x and z

    def __eq__(self, other: object) -> bool:
        return self.digest == other.digest if isinstance(other, Shape) else NotImplemented

    def __hash__(self) -> int:
        return hash(self.digest)

    @classmethod
    @abstractmethod
    def from_keys(cls, keys: Any, source: Source) -> "Shape":
        """The shape that an instance of `Keys` describes."""

    @abstractmethod
    def file_keys(self, mesh_file: str) -> dict[str, Any]:
        """Its keys for a piece-set file in mm, beside which its surface is saved as `mesh_file`."""

    @abstractmethod
    def to_data(self) -> dict[str, Any]:
        """Plain data, with `shape` naming the class whose `from_data` gives it back to the last bit."""

    @classmethod
    @abstractmethod
    def from_data(cls, data: Mapping[str, Any]) -> "Shape":
        """The shape that `to_data` gave this data for, which comes without its `shape`."""

    @abstractmethod
    def with_dimensions(self, dimensions: Mapping[str, float]) -> "Shape":
        """A shape of this kind with other `dimensions`, and with poses of its own."""

    def mark_segments(self) -> Floats:
        """(m, 2, 3): the ends of each straight stretch of its marks, on both of its sawn faces."""
        if not self.marks:
            return np.zeros((0, 2, 3))
        flat = np.concatenate([np.stack([line[:-1], line[1:]], axis=1) for line in self.marks])
        return np.concatenate([np.insert(flat, 1, side * self.extent_mm[1] / 2, axis=2) for side in (-1, 1)])

    def rolls(self, rotation: Floats) -> bool:
        """Whether, turned so, it lies on a truly curved surface. Facets that stand for a curve are none."""
        return False

    def curves(self) -> tuple[Curve, ...]:
        """Its truly curved surfaces, exactly. A mesh has none: see `ConvexPart.curved` for its facets."""
        return ()

    def exact_solid(self, rotation: Floats) -> ExactSolid | None:
        """What an engine should collide in place of the convex parts, when it starts turned so."""
        return None

    def pose_named(self, name: str) -> list[int]:
        """The numbers of the poses that a name stands for: a pose's own, or a group's."""
        names: dict[str, list[int]] = {}
        for number, pose in enumerate(self.poses):
            names.setdefault(pose.name, []).append(number)
        names = names | {group: found for group, found in self.pose_groups().items() if found} | names
        return names[match_name("pose", str(name), names)]

    def pose_groups(self) -> dict[str, list[int]]:
        """`flat` is as low as it can lie, `standing` is any higher pose, and `as_drawn` has `up_axis` up."""
        lowest = min(pose.height_mm for pose in self.poses) * SAME_SIDE_RATIO
        flat = [number for number, pose in enumerate(self.poses) if pose.height_mm <= lowest]
        upwards = [pose.rotation[2, self.up_axis] for pose in self.poses]
        drawn = [int(np.argmax(upwards))] if max(upwards) > AS_DRAWN_COSINE else []
        return {
            "flat": flat,
            "standing": [number for number in range(len(self.poses)) if number not in flat],
            "as_drawn": drawn or self._like_upright(),
        }

    def _like_upright(self) -> list[int]:
        """The pose that a symmetry makes the same as the one as drawn, and that is listed for it."""
        level = 2 * self.level_mm
        upright = pose_at(self.parts, self.centre_mm, frame(np.eye(3)[self.up_axis]), tolerance=level)

        def measures(pose: RestingPose) -> list[float]:
            return [pose.height_mm, pose.centre_height_mm, pose.tipping_deg]

        alike = (
            np.allclose(measures(pose), measures(upright), SAME_POSE_SHARE, level) for pose in self.poses
        )
        return [number for number, same in enumerate(alike) if same][:1]

    def dimensions(self) -> dict[str, float]:
        """The lengths and counts that define it, under the names that change them."""
        return dict(zip(Shape.axes, self.extent_mm.tolist(), strict=True))

    def changeable(self) -> list[str]:
        """The names that `resized` takes."""
        names = list(self.dimensions())
        return ["scale", *names, *(name.removesuffix(".0") for name in names if name.endswith(".0"))]

    def resized(self, name: str, value: float | list[float]) -> "Shape":
        """With one of its dimensions, its `size` (one length or three) or its `scale` changed."""
        name, dimensions = (
            match_name(f"dimension of a {self.form}", name, self.changeable()),
            self.dimensions(),
        )
        if three := [key for key in dimensions if key.startswith(f"{name}.")]:
            lengths = value if isinstance(value, list) else [value] * 3
            if len(lengths) != 3:
                raise InputError(f"{name} should be one length or three (got {len(lengths)})")
            dimensions.update(zip(three, lengths, strict=True))
        elif isinstance(value, list):
            raise InputError(f"{name} should be one number")
        elif name == "scale":
            dimensions = {key: old * value if key in self.axes else old for key, old in dimensions.items()}
        else:
            dimensions[name] = value
        return self.with_dimensions(dimensions)

    def miscut(self, errors_mm: Floats) -> Self:
        """With errors along x, y and z added to its lengths. It keeps its poses: nobody sees the change."""
        longest, errors = np.zeros(3), np.zeros(3)
        for name, length in self._sawn_lengths().items():
            if along := ["xyz".index(axis) for axis in self.axes.get(name, "")]:
                longest[along] = np.maximum(longest[along], length)
                errors[along] = errors_mm[along[0]]
        return self.stretched(1 + errors / np.where(longest > 0, longest, 1))

    def _sawn_lengths(self) -> Mapping[str, float]:
        return self.dimensions()

    def stretched(self, factors: Floats) -> Self:
        """Scaled along its axes, and resting on the same faces. Axes that share a length share a factor."""
        x, y, z = factors.tolist()
        centre = self.centre_mm * factors
        parts = tuple(mapped(part, np.diag(factors)) for part in self.parts)
        spread = np.trace(self.inertia_mm2) / 2 * np.eye(3) - self.inertia_mm2
        tolerance = 2 * self.level_mm * max(x, y, z)

        def follow(pose: RestingPose) -> RestingPose:
            up = pose.rotation[2] / factors
            rotation = frame(up / np.sqrt(up @ up), pose.rotation[0] * factors)
            return pose_at(parts, centre, rotation, name=pose.name, rolls=not pose.feet, tolerance=tolerance)

        return replace(
            self,
            digest=digest_of(self.digest, factors * self.extent_mm),
            vertices=self.vertices * factors,
            parts=parts,
            volume_mm3=self.volume_mm3 * x * y * z,
            centre_mm=centre,
            inertia_mm2=inertia_of(spread * np.outer(factors, factors)),
            poses=tuple(map(follow, self.poses)),
            cut=Cut(self, factors),
            marks=tuple(line * (x, z) for line in self.marks),
        )

    def describe(self) -> dict[str, Any]:
        """Its measures and poses, rounded for people."""
        return {
            "shape": self.form,
            "size_mm": [round(length, 6) for length in self.extent_mm.tolist()],
            "volume_mm3": round(self.volume_mm3, 9),
            "centre_mm": [round(length, 6) + 0.0 for length in self.centre_mm.tolist()],
            "convex_parts": len(self.parts),
            "parts_error": round(self.parts_error, 6),
            "poses": [
                {
                    "name": pose.name,
                    "height_mm": round(pose.height_mm, 6),
                    "tipping_deg": round(pose.tipping_deg, 3),
                    "rolls": not pose.feet,
                    "flat_top": bool(pose.tops),
                }
                for pose in self.poses
            ],
            "digest": self.digest,
            "notes": list(self.notes),
        }
