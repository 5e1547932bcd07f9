"""A box whose edges are eased: rounded to a radius, or chamfered at 45 degrees."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import cache, lru_cache
from itertools import product
from typing import ClassVar, Self

import numpy as np

from splash_sim.core.errors import InputError
from splash_sim.core.settings import Settings
from splash_sim.geometry import revolved
from splash_sim.geometry.arrays import Floats
from splash_sim.geometry.convex import ConvexPart, convex_part, part_triangles
from splash_sim.geometry.surface import frame, mass_properties
from splash_sim.pieces.mesh.poses import pose_at
from splash_sim.pieces.shapes.curves import Curve
from splash_sim.pieces.shapes.keys import LengthOrZero, ThreeLengths, checked_length
from splash_sim.pieces.shapes.primitive import UPRIGHT, Primitive, Surface
from splash_sim.pieces.shapes.round_fit import samples, sides_around
from splash_sim.pieces.shapes.shape import Cut, Shape
from splash_sim.pieces.tolerances import (
    DRAWN_EDGE_STEPS,
    EDGE_STEPS,
    MIN_LENGTH_MM,
    ON_END_COSINE,
    ROUND_EDGE_FROM_SIDES,
)

_CORNERS = np.array(list(product((-1.0, 1.0), repeat=3)))


class BoxKeys(Settings):
    size: ThreeLengths
    edge_radius: LengthOrZero = 0.0
    chamfer: LengthOrZero = 0.0


def box_rests(size: Floats) -> list[tuple[str, Floats]]:
    """A rotation for each different face of a box, with its longer side along x."""
    rests = []
    for up in {size[axis]: axis for axis in range(3)}.values():
        along = max((axis for axis in range(3) if axis != up), key=lambda axis: size[axis])
        rests.append(("", frame(UPRIGHT[up], UPRIGHT[along])))
    return rests


class EasedBox(Primitive):
    """Files and stored data reach it through `Box`, whose name and keys it shares."""

    form = "box"
    axes: ClassVar[Mapping[str, str]] = {**Shape.axes, "edge_radius": "", "chamfer": ""}
    Keys = BoxKeys

    @classmethod
    @lru_cache(maxsize=1024)
    def of(cls, *measures: float) -> "EasedBox":
        size, (radius, chamfer) = np.array([checked_length("size", x) for x in measures[:3]]), measures[3:]
        if radius and chamfer:
            raise InputError("give edge_radius or chamfer, not both")
        key, ease = ("chamfer", float(chamfer)) if chamfer else ("edge_radius", float(radius))
        if not 0 < ease <= (most := (size.min() - MIN_LENGTH_MM) / 2):
            raise InputError(
                f"{key} should be above 0 and at most {most:g} mm, to leave each face a flat (got {ease:g})"
            )
        core = size / 2 - ease
        part = _eased(core, ease, 1 if chamfer else EDGE_STEPS)
        volume, spread = _chamfered_mass(part) if chamfer else _rounded_mass(core, ease)
        return cls.convex(
            {**dict(zip(Shape.axes, size.tolist(), strict=True)), key: ease},
            part,
            volume=volume,
            spread=spread,
            rests=box_rests(size),
            drawn=None if chamfer else _eased(core, ease, DRAWN_EDGE_STEPS),
        )

    @classmethod
    def recognised(cls, surface: Surface) -> Shape | None:
        normals, slack = surface.flats[:, :3], surface.unevenness
        square = [normal for normal in normals[1:] if abs(normal @ normals[0]) < 1 - ON_END_COSINE**10]
        if not square:
            return None
        turn = frame(normals[0], square[0])
        if as_saved := all(surface.is_along(np.abs(axis), UPRIGHT[np.abs(axis).argmax()]) for axis in turn):
            turn = turn[np.abs(turn).argmax(axis=0)]
        elif surface.keep_axes:
            return None
        corners = surface.corners @ turn.T
        low, high = corners.min(axis=(0, 1)), corners.max(axis=(0, 1))
        # How far each point lies under the three nearest faces of the sharp box, the nearest first.
        under = np.sort((high - low) / 2 - np.abs(samples(corners) - (low + high) / 2), axis=2)
        size = surface.tidy_sides(high - low if as_saved else np.sort(high - low)[::-1])
        limits = (3 * slack, (min(size) - MIN_LENGTH_MM) / 2 - surface.tolerance)
        if limits[0] < (chamfer := _chamfer_of(under, slack)) <= limits[1]:
            return cls.of(*size, 0.0, surface.tidy(chamfer))
        if not limits[0] < (radius := _radius_of(under[:, :3].reshape(-1, 3), slack)) <= limits[1]:
            return None
        depths = radius - np.linalg.norm(np.maximum(radius - under, 0), axis=2)
        on_edge = (under[..., 0] > slack).any(axis=1)
        sides = sides_around(corners[on_edge], depths[on_edge], radius, slack, ROUND_EDGE_FROM_SIDES)
        if sides is None or depths.min() < -slack:
            return None
        shape = cls.of(*size, surface.tidy(radius), 0.0)
        return shape.as_meshed(sides, surface.volume, "a box with round edges")

    def with_dimensions(self, dimensions: Mapping[str, float]) -> "EasedBox":
        return self.of(*(dimensions.get(name, 0.0) for name in self.axes))

    def stretched(self, factors: Floats) -> Self:
        """The edges keep their radius or chamfer, as the same tool cuts them, unless it no longer fits."""
        *size, (key, ease) = self.measures.items()
        lengths = {name: length * by for (name, length), by in zip(size, factors.tolist(), strict=True)}
        ease = min(ease, (min(lengths.values()) - MIN_LENGTH_MM) / 2)
        shape = self.with_dimensions(lengths | {key: ease})
        poses = tuple(
            pose_at(shape.parts, shape.centre_mm, old.rotation, name=old.name) for old in self.poses
        )
        share = self.volume_mm3 / self.with_dimensions(self.measures).volume_mm3  # under 1 if from a mesh
        geometry = ("digest", "measures", "vertices", "parts", "inertia_mm2", "parts_error")
        return replace(
            self,
            **{name: getattr(shape, name) for name in geometry},
            volume_mm3=shape.volume_mm3 * share,
            poses=poses,
            cut=Cut(self, factors),
        )

    def rolls(self, rotation: Floats) -> bool:
        return "edge_radius" in self.measures and bool(np.abs(rotation[2]).max() < ON_END_COSINE)

    def curves(self) -> tuple[Curve, ...]:
        if not (radius := self.measures.get("edge_radius")):
            return ()
        core = np.array(list(self.measures.values())[:3]) / 2 - radius
        edges = (
            Curve("cylinder", signs * core, UPRIGHT[axis], radius, 0.0, (0.0, 2 * float(core[axis])))
            for axis in range(3)
            for signs in _CORNERS[_CORNERS[:, axis] < 0]
        )
        corners = (
            Curve("sphere", signs * core, signs / math.sqrt(3), radius, 0.0, (radius / math.sqrt(3), radius))
            for signs in _CORNERS
        )
        return (*edges, *corners)


@cache
def _unit_box(steps: int) -> ConvexPart:
    """A cube of side 4 eased by 1. Every eased box has its faces and its normals."""
    points = (_CORNERS[:, None] * (1 + revolved.octant(steps))).reshape(-1, 3)
    if steps == DRAWN_EDGE_STEPS:
        return revolved.triangulated(points)
    flats = np.vstack([UPRIGHT, -UPRIGHT])
    return convex_part(points, 1e-9) if steps == 1 else revolved.faceted(points, flats)


def _eased(core: Floats, ease: float, steps: int) -> ConvexPart:
    """`core` is half the size of the flats."""
    unit = _unit_box(steps)
    vertices = np.sign(unit.vertices) * (core + (np.abs(unit.vertices) - 1) * ease)
    return replace(unit, vertices=vertices, offsets=(vertices @ unit.normals.T).max(axis=0))


def _chamfered_mass(part: ConvexPart) -> tuple[float, Floats]:
    volume, _, inertia = mass_properties(part_triangles(part))
    return volume, np.trace(inertia) / 2 - np.diag(inertia)


def _rounded_mass(core: Floats, radius: float) -> tuple[float, Floats]:
    """The volume and the variances of the mass, summed over the core, slabs, edges and corners."""
    # The size of a ball in 0 to 3 dimensions, and the mean of |x| and of x squared in it.
    ball = (1.0, 2 * radius, math.pi * radius**2, 4 / 3 * math.pi * radius**3)
    first = (0.0, radius / 2, 4 * radius / (3 * math.pi), 3 * radius / 8)
    second = (0.0, radius**2 / 3, radius**2 / 4, radius**2 / 5)
    volume, moments = 0.0, np.zeros(3)
    for beyond in _CORNERS > 0:  # the axes along which this region lies beyond the core
        count = int(beyond.sum())
        size = ball[count] * float((2 * core[~beyond]).prod())
        volume += size
        moments += size * np.where(beyond, core**2 + 2 * core * first[count] + second[count], core**2 / 3)
    return volume, moments / volume


def _chamfer_of(under: Floats, tolerance: float) -> float:
    """The chamfer on whose box all the points lie, or 0."""
    edge = under[..., 0] + under[..., 1]
    chamfer = float(edge.min())
    depths = np.minimum.reduce([under[..., 0], edge - chamfer, under.sum(axis=2) - 2 * chamfer])
    return chamfer if np.abs(depths).max() <= 2 * tolerance else 0.0


def _radius_of(under: Floats, tolerance: float) -> float:
    """The least radius that puts vertices on a rounded edge, or 0. Those beside a flat say too little."""
    a, b, c = under[(under[:, 0] > tolerance) & (under[:, 0] > under[:, 1] / 5)].T
    if not len(a):
        return 0.0
    on_edge = a + b + np.sqrt(2 * a * b)
    on_corner = (a + b + c + np.sqrt(np.maximum((a + b + c) ** 2 - 2 * (a * a + b * b + c * c), 0))) / 2
    radii = np.where(c < on_edge, on_corner, on_edge)
    return float(np.quantile(radii[radii <= radii.min() + 4 * tolerance], 0.1))
