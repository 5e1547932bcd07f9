"""Convex profiles drawn out along an axis: making them, and finding them in a mesh."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from splash_sim.geometry import polygons
from splash_sim.geometry.arrays import Floats, Ints
from splash_sim.geometry.convex import ConvexPart
from splash_sim.geometry.surface import area_vectors, frame

_END_COSINE = 0.999  # a face whose normal is this near the axis is on an end
_WALL_COSINE = 0.01  # and one this near to square with it is on a wall
_STRAY_SHARE = 1e-4  # of the surface, which slivers that are neither may take up


def ring(count: int, radius: float, start: float) -> Floats:
    angles = start + 2 * np.pi * np.arange(count) / count
    # Rounded so that corners which mirror each other agree to the last bit.
    corners: Floats = np.round(radius * np.column_stack([np.cos(angles), np.sin(angles)]), 12) + 0.0
    return corners


def extruded(profile: Floats, height: float) -> ConvexPart:
    """A convex, anticlockwise profile drawn out along z, as far below 0 as above."""
    count = len(profile)
    vertices = np.empty((2, count, 3))
    vertices[:, :, :2] = profile
    vertices[:, :, 2] = [[-height / 2], [height / 2]]
    edges = np.concatenate([profile[1:], profile[:1]]) - profile
    normals = np.zeros((count + 2, 3))
    normals[:count, :2] = edges[:, ::-1] * (1, -1) / np.hypot(*edges.T)[:, None] + 0.0
    normals[count:, 2] = (-1, 1)
    points = vertices.reshape(-1, 3)
    return ConvexPart(points, normals, (points @ normals.T).max(axis=0), _faces(count))


@lru_cache
def _faces(count: int) -> tuple[Ints, ...]:
    """The faces of any prism with `count` sides."""
    walls = [np.array([at, (at + 1) % count, (at + 1) % count + count, at + count]) for at in range(count)]
    return (*walls, np.arange(count)[::-1].copy(), np.arange(count) + count)


@dataclass(frozen=True, eq=False)
class Extrusion:
    """A mesh seen as a convex profile and a height."""

    profile: Floats
    height: float
    rotation: Floats  # turns the axis to z, and a wall towards +x
    slack: float  # the angle, in radians, that rounding may have turned it by
    is_rectangular: bool
    regular_diameter: float | None  # of the circle through its corners, if the profile is regular


def extrusions(vertices: Floats, triangles: Ints, volume: float, tolerance: float) -> Iterator[Extrusion]:
    """Each way in which a closed mesh is within `tolerance` of an extrusion."""
    for axis in candidate_axes(area_vectors(vertices[triangles])):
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
        square = np.abs((directions * np.roll(directions, 1, axis=0)).sum(1)).max() < slack
        rectangular = len(profile) == 4 and bool(square)
        yield Extrusion(profile, height, rotation, slack, rectangular, _regular_diameter(profile, tolerance))


def _regular_diameter(profile: Floats, tolerance: float) -> float | None:
    around = profile - profile.mean(axis=0)
    radii = np.hypot(*around.T)
    lengths = np.hypot(*(around - np.roll(around, 1, axis=0)).T)
    return None if max(np.ptp(radii), np.ptp(lengths)) > 2 * tolerance else 2 * float(radii.mean())


def candidate_axes(areas: Floats) -> list[Floats]:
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
        ends = np.abs(cosines) > _END_COSINE
        if ends.any() and sizes[~ends & (np.abs(cosines) > _WALL_COSINE)].sum() < _STRAY_SHARE * sizes.sum():
            axis = np.sign(cosines[ends]) @ areas[ends]
            axes.append(axis / np.linalg.norm(axis) * np.sign(axis[np.argmax(np.abs(axis))]))
    return axes
