"""Shapes made larger or smaller: by design, or by the error of the saw."""

from dataclasses import replace

import numpy as np

from splash_sim.core.errors import InputError, match_name
from splash_sim.geometry.arrays import Floats
from splash_sim.geometry.surface import digest_of, frame, inertia_of
from splash_sim.pieces.mesh.convex import mapped
from splash_sim.pieces.mesh.poses import pose_at
from splash_sim.pieces.shapes import primitives
from splash_sim.pieces.shapes.shape import RestingPose, Shape


def dimensions(shape: Shape) -> dict[str, float]:
    """The lengths, and the count of sides, that define a shape, under the names that change them."""
    if shape.prism_mm:
        return dict(zip(("sides", "across", "height"), shape.prism_mm, strict=True))
    if shape.cylinder_mm:
        return dict(zip(("diameter", "height"), shape.cylinder_mm, strict=True))
    return {f"size.{axis}": float(length) for axis, length in enumerate(shape.extent_mm)}


def resized(shape: Shape, field: str, value: float | list[float]) -> Shape:
    """`shape` with one of its dimensions, its `size` (one length or three) or its `scale` changed."""
    lengths = dimensions(shape)
    field = match_name(
        f"dimension of a {shape.form}", field, [*lengths, *["size"] * ("size.0" in lengths), "scale"]
    )
    if field == "size":
        sizes = value if isinstance(value, list) else [value] * 3
        if len(sizes) != 3:
            raise InputError(f"size should be one length or three (got {len(sizes)})")
        lengths = dict(zip(lengths, sizes, strict=True))
    elif isinstance(value, list):
        raise InputError(f"{field} should be one number")
    elif field == "scale":
        lengths = {name: old if name == "sides" else old * value for name, old in lengths.items()}
    else:
        lengths[field] = value
    if shape.prism_mm:
        return primitives.prism(*lengths.values())
    if shape.cylinder_mm:
        return primitives.cylinder(*lengths.values())
    if shape.box_mm:
        return primitives.box(lengths.values())
    extent = np.array([primitives.checked_length("size", length) for length in lengths.values()])
    # Imported here, as only a mesh needs the search for poses.
    from splash_sim.pieces.shapes.from_mesh import with_poses_found

    return with_poses_found(stretched(replace(shape, poses=()), extent / shape.extent_mm))


def miscut(shape: Shape, errors_mm: Floats) -> Shape:
    """`shape` with three errors added to its lengths. It keeps its poses, as nobody can see the change."""
    if shape.cylinder_mm or (shape.prism_mm and not shape.box_mm):
        width = shape.cylinder_mm[0] if shape.cylinder_mm else dimensions(shape)["across"]
        return stretched(shape, 1 + errors_mm[[0, 0, 2]] / (width, width, shape.extent_mm[2]))
    return stretched(shape, 1 + errors_mm / shape.extent_mm)


def stretched(shape: Shape, factors: Floats) -> Shape:
    """`shape` scaled along its axes, resting on the same faces. A round shape needs equal x and y factors."""
    x, y, z = factors.tolist()
    vertices, centre = shape.vertices * factors, shape.centre_mm * factors
    parts = tuple(mapped(part, np.diag(factors)) for part in shape.parts)
    spread = np.trace(shape.inertia_mm2) / 2 * np.eye(3) - shape.inertia_mm2

    def follow(pose: RestingPose) -> RestingPose:
        up = pose.rotation[2] / factors
        rotation = frame(up / np.sqrt(up @ up), pose.rotation[0] * factors)
        return pose_at(
            parts,
            centre,
            rotation,
            name=pose.name,
            rolls=not pose.feet,
            tolerance=2 * shape.level_mm * max(x, y, z),
        )

    box, cylinder, prism = shape.box_mm, shape.cylinder_mm, shape.prism_mm
    return replace(
        shape,
        digest=digest_of(shape.digest, factors * shape.extent_mm),
        vertices=vertices,
        parts=parts,
        volume_mm3=shape.volume_mm3 * x * y * z,
        centre_mm=centre,
        inertia_mm2=inertia_of(spread * np.outer(factors, factors)),
        poses=tuple(map(follow, shape.poses)),
        box_mm=box and (box[0] * x, box[1] * y, box[2] * z),
        cylinder_mm=cylinder and (cylinder[0] * x, cylinder[1] * z),
        prism_mm=(prism[0], prism[1] * x, prism[2] * z) if prism and x == y else None,
    )
