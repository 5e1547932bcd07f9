"""Any closed surface, which collides as convex parts."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field

from splash_sim.core.settings import Settings
from splash_sim.geometry.arrays import Floats, Ints
from splash_sim.geometry.convex import convex_part
from splash_sim.geometry.surface import digest_of, mass_properties
from splash_sim.pieces.mesh.packing import packed, unpacked
from splash_sim.pieces.mesh.pose_search import find_poses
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
        return source.mesh(keys.file, keys.up, keys.body)

    def file_keys(self, mesh_file: str) -> dict[str, Any]:
        return {"shape": self.form, "file": mesh_file, "unit": "mm"}

    def to_data(self) -> dict[str, Any]:
        return {"shape": self.form, **packed(self.digest, self, self.poses)}

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> Self:
        return cls(**unpacked(data))

    def with_dimensions(self, dimensions: Mapping[str, float]) -> Self:
        extent = np.array([checked_length("size", length) for length in dimensions.values()])
        shape = replace(self, poses=()).stretched(extent / self.extent_mm)
        return replace(shape, poses=find_poses(shape), cut=None)
