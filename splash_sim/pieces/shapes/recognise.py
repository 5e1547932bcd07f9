"""Finds the box, regular prism or cylinder that a mesh stands for, so that it can be held exactly."""

import math
from dataclasses import replace

import numpy as np

from splash_sim.geometry import polygons
from splash_sim.geometry.arrays import Floats, Ints
from splash_sim.geometry.surface import area_vectors, frame, mass_properties
from splash_sim.pieces.shapes import primitives
from splash_sim.pieces.shapes.shape import Shape

ROUND_FROM_SIDES = 24  # a mesh of a prism with this many sides is an exported cylinder


def recognise(vertices: Floats, triangles: Ints, tolerance: float, *, keep_axes: bool) -> Shape | None:
    """The primitive within `tolerance` of the mesh, if any. With `keep_axes` it must lie as the mesh does."""
    corners = vertices[triangles]
    volume = mass_properties(corners)[0]
    for axis in _candidate_axes(area_vectors(corners)):
        turn = frame(axis)
        local = vertices @ turn.T
        height = float(np.ptp(local[:, 2]))
        end = local[local[:, 2] <= local[:, 2].min() + tolerance, :2]
        profile = end[polygons.hull_indices(end, tolerance / 4)]
        if len(profile) < 3:
            continue
        slack = tolerance * (1 / height + 4 / np.ptp(profile, axis=0).min())
        if abs(polygons.area(profile) * height / volume - 1) > slack:
            continue
        directions = polygons.edge_directions(profile)
        outward = np.column_stack([directions[:, 1], -directions[:, 0]])
        sample = local[:: 1 + len(local) * len(outward) // 5_000_000]
        past_walls = (sample[:, :2] @ outward.T - (profile * outward).sum(axis=1)).max(axis=1)
        past_ends = np.abs(sample[:, 2] - local[:, 2].min() - height / 2) - height / 2
        if np.abs(np.maximum(past_walls, past_ends)).max() > tolerance:
            continue
        towards_x = outward[np.argmax(outward @ turn[:2, 0])] @ turn[:2]
        rotation = frame(axis, towards_x)
        if len(profile) == 4 and np.abs((directions * np.roll(directions, 1, axis=0)).sum(1)).max() < slack:
            return _box(vertices, rotation, tolerance, keep_axes)
        shape = _regular(profile, height, tolerance)
        if shape is None:
            continue
        lies_so = np.allclose(
            rotation[2 if shape.cylinder_mm else slice(3)],
            np.eye(3)[2 if shape.cylinder_mm else slice(3)],
            atol=slack,
        )
        if keep_axes and not lies_so:
            return None
        if shape.cylinder_mm:
            note = f"its {len(profile)} sides are taken as a round cylinder"
            error = abs(shape.volume_mm3 / volume - 1)
            return replace(
                shape,
                digest=f"{shape.digest}-{len(profile)}",
                volume_mm3=volume,
                parts_error=error,
                notes=(note,),
            )
        return shape
    return None


def _candidate_axes(areas: Floats) -> list[Floats]:
    """Directions to which every face is either square or parallel."""
    sizes = np.linalg.norm(areas, axis=1)
    normals = areas / np.maximum(sizes, 1e-300)[:, None]
    first = normals[np.argmax(sizes)]
    crossed = np.cross(first, areas)
    # The largest triangle is on an end, or else on a wall, and then any other wall gives the axis with it.
    second = normals[np.argmax(np.linalg.norm(crossed, axis=1))]
    axes = []
    for guess in (first, second, np.cross(first, second)):
        cosines = normals @ guess / np.linalg.norm(guess)
        ends = np.abs(cosines) > 0.999
        if ends.any() and sizes[~ends & (np.abs(cosines) > 0.01)].sum() < 1e-4 * sizes.sum():
            axis = np.sign(cosines[ends]) @ areas[ends]
            axes.append(axis / np.linalg.norm(axis) * np.sign(axis[np.argmax(np.abs(axis))]))
    return axes


def _box(vertices: Floats, rotation: Floats, tolerance: float, keep_axes: bool) -> Shape | None:
    size = np.ptp(vertices @ rotation.T, axis=0)
    as_saved = np.ptp(vertices, axis=0)
    if np.allclose(np.sort(size), np.sort(as_saved), rtol=0, atol=tolerance):
        return primitives.box(_tidy(length, tolerance) for length in as_saved)
    return None if keep_axes else primitives.box(_tidy(length, tolerance) for length in np.sort(size)[::-1])


def _regular(profile: Floats, height: float, tolerance: float) -> Shape | None:
    sides = len(profile)
    around = profile - profile.mean(axis=0)
    radii = np.hypot(*around.T)
    lengths = np.hypot(*(around - np.roll(around, 1, axis=0)).T)
    if max(np.ptp(radii), np.ptp(lengths)) > 2 * tolerance:
        return None
    diameter, height = 2 * float(radii.mean()), _tidy(height, tolerance)
    if sides >= ROUND_FROM_SIDES:
        return primitives.cylinder(_tidy(diameter, tolerance), height)
    return primitives.prism(sides, _tidy(diameter * math.cos(math.pi / sides), tolerance), height)


def _tidy(length: float, tolerance: float) -> float:
    """The shortest decimal that the file's rounding could have turned into `length`."""
    rounded = (round(float(length), digits) for digits in range(7))
    return next((value for value in rounded if abs(value - length) <= tolerance / 2), float(length))
