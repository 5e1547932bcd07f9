"""What the shapes that a few numbers define have in common."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from splash_sim.core.checks import number, whole_number
from splash_sim.core.errors import InputError
from splash_sim.geometry.arrays import Floats, Ints
from splash_sim.geometry.convex import ConvexPart, part_volume
from splash_sim.geometry.extrusions import Extrusion, extrusions
from splash_sim.geometry.flats import flat_planes
from splash_sim.geometry.surface import digest_of, fan, frame, inertia_of, mass_properties
from splash_sim.migrations.pose_names import present_pose_name
from splash_sim.pieces.mesh.poses import pose_at, steadiest_first
from splash_sim.pieces.shapes.shape import Shape, Source
from splash_sim.pieces.tolerances import FLAT_SHARE, UNEVEN_MM, UNEVEN_SHARE

UPRIGHT = np.eye(3)
INVERTED = np.diag([1.0, -1.0, -1.0])
ON_SIDE = frame(-UPRIGHT[0], UPRIGHT[2])  # the side towards +x goes down, and the z axis lies along x


@dataclass(frozen=True, eq=False)
class Surface:
    """A closed mesh in mm that may stand for a primitive."""

    vertices: Floats
    triangles: Ints
    tolerance: float  # how good its coordinates are
    keep_axes: bool  # whether the primitive must lie as the mesh does

    @cached_property
    def corners(self) -> Floats:
        return self.vertices[self.triangles]

    @cached_property
    def volume(self) -> float:
        return mass_properties(self.corners)[0]

    @cached_property
    def length(self) -> float:
        return float(np.ptp(self.vertices, axis=0).max())

    @property
    def unevenness(self) -> float:
        """How far it may stray from the shape that was meant."""
        return max(self.tolerance, min(UNEVEN_MM, UNEVEN_SHARE * self.length))

    @cached_property
    def flats(self) -> Floats:
        """The planes of its large flat faces, the largest first."""
        return flat_planes(self.corners, self.tolerance, FLAT_SHARE)

    def is_along(self, direction: Floats, axis: Floats) -> bool:
        """Whether two unit vectors differ by no more than unevenness explains."""
        return bool(np.abs(direction - axis).max() * self.length <= self.unevenness)

    @cached_property
    def extrusion(self) -> Extrusion | None:
        """It as a rectangle or a regular polygon drawn out along an axis, if it is one."""
        found = extrusions(self.vertices, self.triangles, self.volume, self.tolerance)
        return next((one for one in found if one.is_rectangular or one.regular_diameter), None)

    def tidy_sides(self, lengths: Floats) -> list[float]:
        """Tidy lengths, of which those that differ only by rounding are equal."""
        slack = min(4 * self.tolerance, self.unevenness)
        return [self.tidy(lengths[np.abs(lengths - length) <= slack].min()) for length in lengths]

    def tidy(self, length: float) -> float:
        """The shortest decimal that the file's rounding could have turned into `length`."""
        rounded = (round(float(length), digits) for digits in range(7))
        return next((value for value in rounded if abs(value - length) <= self.tolerance / 2), float(length))


@dataclass(frozen=True, eq=False, kw_only=True)
class Primitive(Shape):
    """A subclass gives `form`, `Keys`, `axes` and `of`. Files, resizing and stored data follow.

    List it in PRIMITIVES. `axes` gives the axes along which each length runs, such as "xy" for a diameter;
    units, scale and tolerance_mm follow it. A round one overrides `rolls`, and any may give `exact_solid` and
    `recognised`. tests/pieces/frustum.py is a whole example.
    """

    measures: Mapping[str, float]  # the values of `Keys` in mm, with a list's as "size.0" to "size.2"
    mesh_sides: int | None = None  # the facets round its curve, if found in a mesh, whose volume it then has

    @classmethod
    @abstractmethod
    def of(cls, *measures: float) -> "Primitive":
        """The shape with these measures, in the order of `Keys`."""

    @classmethod
    def recognised(cls, surface: Surface) -> Shape | None:
        """The shape of this kind that a mesh stands for, if there is one."""
        return None

    @classmethod
    def convex(
        cls,
        measures: Mapping[str, float],
        part: ConvexPart,
        *,
        volume: float,
        spread: Iterable[float],
        rests: Iterable[tuple[str, Floats]],
        centre: Iterable[float] = (0.0, 0.0, 0.0),
        drawn: ConvexPart | None = None,
    ) -> Self:
        """A shape of one part. `spread` is the variance of its mass along each axis.

        `rests` holds each pose's name, or "" to name it by its proportions, and its rotation.
        `drawn` is a finer copy of a part that stands for a curve, for pictures and exports.
        """
        shape = cls(
            measures=measures,
            digest=digest_of(cls.form, part.vertices),
            vertices=(drawn or part).vertices,
            triangles=fan((drawn or part).faces),
            parts_error=1 - part_volume(part) / volume if part.curved.any() else 0.0,
            parts=(part,),
            volume_mm3=volume,
            centre_mm=np.array(list(centre)),
            inertia_mm2=inertia_of(np.diag(list(spread))),
            poses=(),
        )
        poses = (
            pose_at([part], shape.centre_mm, turn, name=name, rolls=shape.rolls(turn)) for name, turn in rests
        )
        return replace(shape, poses=steadiest_first(poses))

    def as_meshed(self, sides: int, volume: float, taken_as: str = "") -> Self:
        """As found in a mesh with `sides` facets round its curve. It keeps that mesh's volume."""
        return replace(
            self,
            digest=f"{self.digest}-{sides}",
            mesh_sides=sides,
            volume_mm3=volume,
            parts_error=max(self.parts_error, abs(self.volume_mm3 / volume - 1)),
            notes=(f"its facets are taken as {taken_as}",) if taken_as else (),
        )

    @classmethod
    def from_keys(cls, keys: Any, source: Source) -> Shape:
        typed = _flattened(dict(keys))
        return cls.of(*(source.mm(value) if name in cls.axes else value for name, value in typed.items()))

    def file_keys(self, mesh_file: str) -> dict[str, Any]:
        return {"shape": self.form, **_grouped(self.measures)}

    def to_data(self) -> dict[str, Any]:
        meshed = {"mesh_sides": self.mesh_sides, "volume_mm3": self.volume_mm3} if self.mesh_sides else {}
        names = [pose.name for pose in self.poses]
        return {"shape": self.form, **_grouped(self.measures), "poses": names, **meshed}

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> Shape:
        own = {key: value for key, value in data.items() if key not in ("poses", "mesh_sides", "volume_mm3")}
        shape = cls.of(*_flattened(dict(cls.Keys.parse(own, cls.form))).values())
        if "mesh_sides" in data:
            volume = number("volume_mm3", data.get("volume_mm3"), shape.volume_mm3 / 2, shape.volume_mm3 * 2)
            shape = shape.as_meshed(whole_number("mesh_sides", data["mesh_sides"], 3), volume)
        # Stored games name a pose by its number, so the stored order holds.
        poses, stored = {pose.name: pose for pose in shape.poses}, data.get("poses")
        listed = stored if isinstance(stored, list) else []
        names = [present_pose_name(str(name), shape.form, shape.poses) for name in listed]
        if not names or any(name not in poses for name in names):
            raise InputError(f"poses: should list some of {', '.join(poses)} (got {stored!r:.60})")
        return replace(shape, poses=tuple(poses[name] for name in names))

    def dimensions(self) -> dict[str, float]:
        return dict(self.measures)

    def with_dimensions(self, dimensions: Mapping[str, float]) -> Shape:
        return self.of(*dimensions.values())

    def _sawn_lengths(self) -> Mapping[str, float]:
        return self.measures

    def stretched(self, factors: Floats) -> Self:
        along = dict(zip("xyz", factors.tolist(), strict=True))
        measures = {
            name: value * along[self.axes[name][0]] if self.axes.get(name) else value
            for name, value in self.measures.items()
        }
        return replace(super().stretched(factors), measures=measures)


def _flattened(keys: Mapping[str, Any]) -> dict[str, float]:
    flat: dict[str, float] = {}
    for key, value in keys.items():
        several = isinstance(value, tuple)
        flat |= {f"{key}.{at}": item for at, item in enumerate(value)} if several else {key: value}
    return flat


def _grouped(measures: Mapping[str, float]) -> dict[str, Any]:
    keys: dict[str, Any] = {}
    for name, value in measures.items():
        key, dot, _ = name.partition(".")
        keys[key] = [*keys.get(key, []), value] if dot else value
    return keys
