"""An outline sawn from a board. It stands as drawn: its width is along x, and its height along z."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import field_validator

from splash_sim.core.checks import whole_number
from splash_sim.core.errors import InputError, match_name
from splash_sim.core.settings import Settings
from splash_sim.geometry.arrays import Floats
from splash_sim.geometry.rings import cross, successors
from splash_sim.geometry.surface import digest_of, frame, mass_properties
from splash_sim.pieces.mesh.packing import packed, unpacked
from splash_sim.pieces.mesh.poses import pose_at, steadiest_first
from splash_sim.pieces.shapes.keys import Length, checked_length
from splash_sim.pieces.shapes.shape import Shape, Source
from splash_sim.pieces.tolerances import LEVEL_SHARE, MAX_OUTLINE_CORNERS

_STAND_UP = np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]])
_DECIMALS = 5  # of a mm; a change of unit leaves noise beyond them


class Outline(Shape):
    form = "outline"
    axes: ClassVar[Mapping[str, str]] = {"width": "x", "thickness": "y", "height": "z"}

    class Keys(Settings):
        file: str
        thickness: Length
        width: Length | None = None
        height: Length | None = None
        body: int | str | None = None
        engrave: tuple[str, ...] | None = None

        @field_validator("body", mode="before")
        @classmethod
        def _number_or_name(cls, body: object) -> object:
            if isinstance(body, str) and not body.strip().isdecimal():
                return body
            return (
                None
                if body is None
                else whole_number("body", int(body) if isinstance(body, str) else body, 1)
            )

        @field_validator("engrave", mode="before")
        @classmethod
        def _names(cls, engrave: object) -> object:
            """One name may stand for a list, a DXF layer may be a number, and "none" is an empty list."""
            names = [engrave] if isinstance(engrave, str | int) else engrave
            if not isinstance(names, list | tuple):
                return names
            return [
                str(x) if type(x) is int else x for x in names if str(x).strip().lower() not in ("none", "")
            ]

    @classmethod
    def of(
        cls, rings: Sequence[Floats], thickness: float, marks: Sequence[Floats] = (), paint: str = ""
    ) -> Self:
        """The piece inside the first of `rings`, less the others, which are its holes.

        `marks` are engraved lines in the same frame. A closed one ends on its first point.
        """
        # Imported here, so that other shapes load without Shapely.
        import shapely

        from splash_sim.pieces.sawn.parts import rings_of, split
        from splash_sim.pieces.sawn.rests import rests

        thickness = checked_length("thickness", thickness)
        origin = rings[0].min(axis=0)
        rings = [np.round(ring - origin, _DECIMALS) for ring in rings]
        if not (drawn := shapely.Polygon(rings[0], rings[1:])).is_valid or not drawn.boundary.is_simple:
            raise InputError("its outline touches itself or a hole, so the wood there has no width")
        rings = rings_of(drawn)
        size = np.ptp(rings[0], axis=0)
        length = max(checked_length("width", size[0]), checked_length("height", size[1]))
        middle = origin + rings[0].min(axis=0) + size / 2
        rings = [np.round(ring - rings[0].min(axis=0) - size / 2, _DECIMALS + 1) for ring in rings]
        corners, following = np.concatenate(rings), successors(rings)
        if (count := len(corners)) > MAX_OUTLINE_CORNERS:
            raise InputError(f"its outline has {count:,} corners, and the limit is {MAX_OUTLINE_CORNERS:,}")
        tiles = shapely.constrained_delaunay_triangles(shapely.Polygon(rings[0], rings[1:]))
        numbers = {(x, y): number for number, (x, y) in enumerate(corners.tolist())}
        face = np.array([numbers[x, y] for x, y in shapely.get_coordinates(tiles).tolist()]).reshape(-1, 4)
        clockwise = (
            cross(corners[face[:, 1]] - corners[face[:, 0]], corners[face[:, 2]] - corners[face[:, 0]]) < 0
        )
        face = np.where(clockwise[:, None], face[:, 2::-1], face[:, :3])
        own = np.arange(count)
        walls = [(own, following, following + count), (own, following + count, own + count)]
        triangles = np.vstack([*map(np.column_stack, walls), face[:, ::-1], face + count])
        sides = [np.column_stack([corners, np.full(count, side * thickness / 2)]) for side in (-1, 1)]
        vertices = np.vstack(sides) @ _STAND_UP.T
        volume, centre, inertia = mass_properties(vertices[triangles])
        standing = rests(rings[0], centre[::2])
        found = split(rings, [rest.down for rest in standing])
        parts, level = found.parts(thickness, _STAND_UP), LEVEL_SHARE * length
        poses = [pose_at(parts, centre, _STAND_UP.T, name="flat", tolerance=level)]
        for name, (x, z), rocks in standing:
            turn = frame(np.array([-x, 0, -z]), np.array([-z, 0, x]))
            poses.append(pose_at(parts, centre, turn, name=name, rolls=rocks, tolerance=level))
        return cls(
            digest=digest_of(cls.form, vertices, following, *found.profiles),
            vertices=vertices,
            triangles=triangles,
            parts=parts,
            volume_mm3=volume,
            centre_mm=centre,
            inertia_mm2=inertia,
            poses=steadiest_first(poses),
            parts_error=found.error_share,
            level_mm=level,
            notes=found.notes(),
            paint=paint,
            marks=tuple(np.round(line - middle, _DECIMALS + 1) for line in marks),
        )

    @property
    def rings(self) -> list[Floats]:
        """The outline and then its holes, each with the wood on its left."""
        count = len(self.vertices) // 2
        # The first triangles each run from a corner to the next.
        ends = np.flatnonzero(self.triangles[:count, 1] < np.arange(count)) + 1
        return np.split(self.vertices[:count, ::2], ends[:-1])

    @classmethod
    def from_keys(cls, keys: Keys, source: Source) -> Shape:
        return source.outline(keys)

    def file_keys(self, mesh_file: str) -> dict[str, Any]:
        drawing = mesh_file.removesuffix(".stl") + ".svg"
        return {"shape": self.form, "file": drawing, "thickness": float(self.extent_mm[1])}

    def to_data(self) -> dict[str, Any]:
        return {"shape": self.form, **packed(self.digest, self, self.poses)}

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> Self:
        return cls(**unpacked(data))

    def pose_groups(self) -> dict[str, list[int]]:
        return {"standing": [number for number, pose in enumerate(self.poses) if pose.name != "flat"]}

    def dimensions(self) -> dict[str, float]:
        return dict(zip(self.axes, self.extent_mm.tolist(), strict=True))

    def changeable(self) -> list[str]:
        from splash_sim.pieces.sawn.reshaping import RESHAPINGS

        return [*super().changeable(), *RESHAPINGS]

    def resized(self, name: str, value: float | list[float]) -> Shape:
        """Besides its dimensions, each of `RESHAPINGS` takes a share of its size."""
        from splash_sim.pieces.sawn.reshaping import RESHAPINGS, reshaped

        name = match_name("dimension of an outline", name, self.changeable())
        if name not in RESHAPINGS or isinstance(value, list):
            return super().resized(name, value)
        rings, marks = reshaped(self.rings, self.marks, name, value)
        return self.of(rings, self.dimensions()["thickness"], marks, self.paint)

    def with_dimensions(self, dimensions: Mapping[str, float]) -> Self:
        """The drawing keeps its proportions if only one of its width and height changes."""
        old = self.dimensions()
        changed = (
            None if dimensions[name] == old[name] else dimensions[name] for name in ("width", "height")
        )
        factors = scale_for(self.rings[0], *changed)
        rings, marks = ([line * factors for line in lines] for lines in (self.rings, self.marks))
        return self.of(rings, dimensions["thickness"], marks, self.paint)


def scale_for(ring: Floats, width: float | None, height: float | None) -> Floats:
    """The factors that bring it to a given width or height in proportion, or stretch it to both."""
    wanted = zip(("width", "height"), (width, height), np.ptp(ring, axis=0), strict=True)
    factors = [checked_length(name, new) / old for name, new, old in wanted if new is not None]
    return np.array(factors or [1.0])
