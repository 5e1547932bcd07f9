"""Boxes, regular prisms and cylinders, exact and quick to build."""

import math
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache

import numpy as np

from splash_sim.core.errors import InputError
from splash_sim.geometry.arrays import Floats, Ints
from splash_sim.geometry.polygons import MAX_CORNERS
from splash_sim.geometry.surface import digest_of, fan, frame, inertia_of
from splash_sim.pieces.mesh.poses import pose_at, steadiest_first
from splash_sim.pieces.shapes.shape import ConvexPart, RestingPose, Shape

MIN_LENGTH_MM = 0.1
MAX_LENGTH_MM = 1000.0
MAX_SIDES = MAX_CORNERS

_AXES = np.eye(3)
_ORIGIN = np.zeros(3)
_ON_SIDE = frame(-_AXES[0], _AXES[2])  # the flat towards +x goes down, and the axis lies along x
_SQUARE = np.array([[1.0, -1.0], [1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0]])


def checked_length(name: str, value: float) -> float:
    if not MIN_LENGTH_MM <= value <= MAX_LENGTH_MM:
        raise InputError(f"{name} should be from {MIN_LENGTH_MM:g} to {MAX_LENGTH_MM:g} mm (got {value:g})")
    return float(value)


def box(size: Iterable[float]) -> Shape:
    """A box with the given lengths along x, y and z."""
    lengths = [checked_length("size", length) for length in size]
    if len(lengths) != 3:
        raise InputError(f"size should be three lengths (got {len(lengths)})")
    return _box(*lengths)


@lru_cache(maxsize=1024)
def _box(x: float, y: float, z: float) -> Shape:
    size = np.array([x, y, z])
    part = _extruded(_SQUARE * size[:2] / 2, z)
    poses = []
    for up in {size[axis]: axis for axis in range(3)}.values():
        along = max((axis for axis in range(3) if axis != up), key=lambda axis: size[axis])
        poses.append(pose_at([part], _ORIGIN, frame(_AXES[up], _AXES[along])))
    return replace(_solid("box", part, x * y * z, size**2 / 12, poses), box_mm=(x, y, z))


@lru_cache(maxsize=1024)
def prism(sides: int, across: float, height: float) -> Shape:
    """A regular prism along z with a flat towards +x. `across` is the diameter of its inscribed circle.

    With an odd number of sides the axis is off the origin, which is the centre of the bounding box.
    """
    if sides != int(sides) or not 3 <= sides <= MAX_SIDES:
        raise InputError(f"sides should be a whole number from 3 to {MAX_SIDES} (got {sides})")
    sides, across, height = int(sides), checked_length("across", across), checked_length("height", height)
    if sides == 4:
        return replace(box((across, across, height)), prism_mm=(sides, across, height))
    half_turn = math.pi / sides
    radius = across / 2 / math.cos(half_turn)
    profile = _ring(sides, radius, -half_turn)
    centre = np.array([-(profile[:, 0].max() + profile[:, 0].min()) / 2 if sides % 2 else 0.0, 0.0, 0.0])
    part = _extruded(profile + centre[:2], height)
    side = across * math.tan(half_turn)
    lying = _ON_SIDE if height >= side else frame(-_AXES[0], _AXES[1])
    poses = [pose_at([part], centre, _AXES, name="upright"), pose_at([part], centre, lying, name="on_side")]
    spread = radius**2 * (2 + math.cos(2 * half_turn)) / 12
    volume = sides * side * across / 4 * height
    shape = _solid("prism", part, volume, np.array([spread, spread, height**2 / 12]), poses)
    return replace(shape, centre_mm=centre, prism_mm=(sides, across, height))


@lru_cache(maxsize=1024)
def cylinder(diameter: float, height: float) -> Shape:
    """A cylinder along z. Its mass is exact; its surface and its convex part are an inscribed prism."""
    diameter, height = checked_length("diameter", diameter), checked_length("height", height)
    part = _extruded(_ring(MAX_SIDES, diameter / 2, 0.0), height)
    poses = [
        pose_at([part], _ORIGIN, _AXES, name="upright"),
        pose_at([part], _ORIGIN, _ON_SIDE, name="lying", rolls=True),
    ]
    spread = np.array([diameter**2 / 16, diameter**2 / 16, height**2 / 12])
    shape = _solid("cylinder", part, math.pi * diameter**2 / 4 * height, spread, poses)
    turn = 2 * math.pi / MAX_SIDES
    return replace(shape, cylinder_mm=(diameter, height), parts_error=1 - math.sin(turn) / turn)


def _ring(count: int, radius: float, start: float) -> Floats:
    angles = start + 2 * np.pi * np.arange(count) / count
    # Rounded so that corners which mirror each other agree to the last bit.
    ring: Floats = np.round(radius * np.column_stack([np.cos(angles), np.sin(angles)]), 12) + 0.0
    return ring


def _extruded(profile: Floats, height: float) -> ConvexPart:
    count = len(profile)
    vertices = np.empty((2, count, 3))
    vertices[:, :, :2] = profile
    vertices[:, :, 2] = [[-height / 2], [height / 2]]
    edges = np.concatenate([profile[1:], profile[:1]]) - profile
    normals = np.zeros((count + 2, 3))
    normals[:count, :2] = edges[:, ::-1] * (1, -1) / np.hypot(*edges.T)[:, None] + 0.0
    normals[count:, 2] = (-1, 1)
    points = vertices.reshape(-1, 3)
    return ConvexPart(points, normals, (points @ normals.T).max(axis=0), _faces(count)[0])


@lru_cache
def _faces(count: int) -> tuple[tuple[Ints, ...], Ints]:
    """The faces and triangles of any prism with `count` sides."""
    walls = [np.array([at, (at + 1) % count, (at + 1) % count + count, at + count]) for at in range(count)]
    faces = (*walls, np.arange(count)[::-1].copy(), np.arange(count) + count)
    return faces, fan(faces)


def _solid(label: str, part: ConvexPart, volume: float, spread: Floats, poses: list[RestingPose]) -> Shape:
    return Shape(
        digest=digest_of(label, part.vertices),
        vertices=part.vertices,
        triangles=_faces(len(part.vertices) // 2)[1],
        parts=(part,),
        volume_mm3=volume,
        centre_mm=np.zeros(3),
        inertia_mm2=inertia_of(np.diag(spread)),
        poses=steadiest_first(poses),
    )
