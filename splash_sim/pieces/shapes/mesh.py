"""Any closed surface, which collides as convex parts."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field

from splash_sim.core.checks import whole_number
from splash_sim.core.settings import Settings
from splash_sim.geometry.arrays import Floats, Ints
from splash_sim.geometry.convex import convex_part
from splash_sim.geometry.surface import digest_of, mass_properties
from splash_sim.pieces.mesh.packing import packed, unpacked
from splash_sim.pieces.mesh.pose_search import find_poses
from splash_sim.pieces.mesh.poses import renamed
from splash_sim.pieces.shapes.keys import checked_length
from splash_sim.pieces.shapes.shape import Shape, Source


class Mesh(Shape):
    form = "mesh"

    class Keys(Settings):
        file: str
        up: Literal["z", "y", "x"] = "z"
        body: int | None = Field(default=None, ge=1)

    @classmethod
    def of(cls, vertices: Floats, triangles: Ints, tolerance: float) -> Self:
        """The solid inside a closed, outward and centred mesh, whose coordinates are good to `tolerance`."""
        # Imported here, as it loads Manifold, which primitives do without.
        from splash_sim.pieces.mesh.decomposition import ENGRAVING_FILLED, decompose
        from splash_sim.pieces.mesh.facets import with_curves_marked

        found = decompose(vertices, triangles, tolerance)
        hulls = [convex_part(cloud, tolerance) for cloud in found.clouds]
        parts = with_curves_marked(hulls, vertices, triangles, tolerance)
        volume, centre, inertia = mass_properties(vertices[triangles])
        note = f"concave: {len(parts)} convex part{'s' * (len(parts) > 1)}, by {found.method}"
        shape = cls(
            digest=digest_of(cls.form, vertices, triangles, *found.clouds),
            vertices=vertices,
            triangles=triangles,
            parts=parts,
            volume_mm3=volume,
            centre_mm=centre,
            inertia_mm2=inertia,
            poses=(),
            parts_error=found.error,
            level_mm=tolerance,
            notes=(note,) if len(parts) > 1 or found.method == ENGRAVING_FILLED else (),
        )
        return replace(shape, poses=find_poses(shape))

    @classmethod
    def from_keys(cls, keys: Keys, source: Source) -> Shape:
        return source.mesh(keys.file, keys.up if "up" in keys.model_fields_set else None, keys.body)

    def file_keys(self, mesh_file: str) -> dict[str, Any]:
        return {"shape": self.form, "file": mesh_file, "unit": "mm"} | (
            {"up": "y"} if self.up_axis == 1 else {}
        )

    def to_data(self) -> dict[str, Any]:
        turned = {"up_axis": self.up_axis} if self.up_axis != 2 else {}
        return {"shape": self.form, **packed(self.digest, self, self.poses)} | turned

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> Self:
        rest = dict(data)
        up_axis = whole_number("up_axis", rest.pop("up_axis", 2), 0, 2)
        return cls(**unpacked(rest), up_axis=up_axis)

    def with_dimensions(self, dimensions: Mapping[str, float]) -> Self:
        extent = np.array([checked_length("size", length) for length in dimensions.values()])
        shape = replace(self, poses=()).stretched(extent / self.extent_mm)
        return replace(shape, poses=find_poses(shape), cut=None).drawn_with_up(self.up_axis)

    def drawn_with_up(self, axis: int) -> Self:
        """Knowing which axis was upward. The pose that stands so is not called sloped for want of a top."""
        shape = replace(self, up_axis=axis)
        drawn = shape.pose_groups()["as_drawn"]
        if axis == 2 and drawn and self.poses[drawn[0]].name == "flat":
            # A figure drawn in the plane and given a thickness lies flat in its file, with its head along y.
            drawn = replace(self, up_axis=1).pose_groups()["as_drawn"]
        names = [
            "right_way_up" if number in drawn and pose.name.startswith("sloped") else ""
            for number, pose in enumerate(self.poses)
        ]
        return replace(shape, poses=renamed(self.poses, names))
