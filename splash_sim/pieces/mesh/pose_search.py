"""Finds the resting poses of any solid from its convex hull."""

import math
from collections.abc import Sequence

import numpy as np

from splash_sim.geometry import polygons
from splash_sim.geometry.arrays import Floats
from splash_sim.geometry.convex import ConvexPart, convex_part
from splash_sim.geometry.surface import frame
from splash_sim.pieces.mesh.poses import RestingPose, name_unless_rim, pose_at, renamed, steadiest_first
from splash_sim.pieces.solid import Solid
from splash_sim.pieces.tolerances import (
    MAX_POSES,
    MIN_TIPPING_DEG,
    NEARBY_FACET_DEG,
    SAME_POSE_SHARE,
    SAME_YAW_SHARE,
    SMOOTH_DEG,
)

_NEARBY_COSINE = math.cos(math.radians(NEARBY_FACET_DEG))


def find_poses(shape: Solid) -> tuple[RestingPose, ...]:
    """A pose for each face the shape can stand on, and the lowest of those on which it rolls or rocks."""
    tolerance, centre = shape.level_mm, shape.centre_mm
    hull = convex_part(np.vstack([part.vertices for part in shape.parts]), tolerance)
    standing: list[tuple[float, float, Floats]] = []  # minus the tipping angle, centre height, normal
    rolling: list[tuple[float, float, Floats]] = []
    heights = hull.offsets - hull.normals @ centre
    for face, normal, offset, height in zip(hull.faces, hull.normals, hull.offsets, heights, strict=True):
        turn = frame(-normal)
        support = (hull.vertices[face[::-1]] - centre) @ turn[:2].T
        tipping = math.degrees(math.atan2(polygons.edge_distances(support).min(), height))
        found = (-round(tipping, 2), round(height, 3), normal)
        if not (
            _is_curved(shape, hull, normal, offset, tipping) or _is_one_facet(shape, normal, offset, support)
        ):
            standing += [found] * (tipping > 0)
        # A facet in the middle of a rounded edge balances too, but the true curve there would fall away.
        elif height <= heights[hull.normals @ normal > _NEARBY_COSINE].min() + 2 * tolerance:
            rolling.append(found)
    standing.sort(key=lambda found: found[:2])
    steady = [found for found in standing if -found[0] >= MIN_TIPPING_DEG] or standing[: 0 if rolling else 1]
    alike: list[tuple[Floats, list[Floats]]] = []
    for *_, normal in steady:
        signature = _signature(shape, hull, normal)
        group = next(
            (
                g
                for known, g in alike
                if np.allclose(known, signature, rtol=SAME_POSE_SHARE, atol=4 * tolerance)
            ),
            None,
        )
        if group is None:
            alike.append((signature, [normal]))
        else:
            group.append(normal)
    poses = [_pose(shape, hull, group, rolls=False) for _, group in alike[: MAX_POSES - 1]]
    if rolling:
        poses.append(_pose(shape, hull, [min(rolling, key=lambda found: found[1])[2]], rolls=True))
    ordered = steadiest_first(poses)
    return renamed(ordered, [name_unless_rim(pose, 2 * tolerance) for pose in ordered])


def _is_curved(shape: Solid, hull: ConvexPart, normal: Floats, offset: float, tipping_deg: float) -> bool:
    """Whether a face of the parts' hull is one facet of a curve."""
    if (shape.vertices @ normal).max() > offset + 4 * shape.level_mm:
        return True  # the true surface bulges through it
    nearest = np.sort(hull.normals @ normal)[-3]  # a curve goes on at both sides
    return tipping_deg < SMOOTH_DEG and bool(nearest > math.cos(math.radians(SMOOTH_DEG)))


def _is_one_facet(shape: Solid, normal: Floats, offset: float, support: Floats) -> bool:
    """Whether a face of the hull is mostly facets of a curve, and not a span between separate feet."""
    across, area = frame(normal)[:2].T, 0.0
    for part in shape.parts:
        face = int((part.normals @ normal).argmax())
        corners = part.vertices[part.faces[face]]
        if (corners @ normal).min() >= offset - 2 * shape.level_mm:
            if not part.curved[face]:
                return False
            area += polygons.area(corners @ across)
    return area > abs(polygons.area(support)) / 2


def _signature(shape: Solid, hull: ConvexPart, down: Floats) -> Floats:
    """Lengths that are equal for poses which a turn or a mirror makes the same."""
    turn = frame(-down)
    points = (hull.vertices - shape.centre_mm) @ turn.T
    low, high = points[:, 2].min(), points[:, 2].max()
    lengths = [low, high, math.sqrt(down @ shape.inertia_mm2 @ down)]
    for level in (low, high):
        near = points[np.abs(points[:, 2] - level) <= 2 * shape.level_mm, :2]
        patch = polygons.hull(near, shape.level_mm)
        lengths += [np.hypot(*patch.T).max(), np.hypot(*(patch - np.roll(patch, 1, axis=0)).T).sum()]
    return np.array(lengths)


def _pose(shape: Solid, hull: ConvexPart, downs: Sequence[Floats], *, rolls: bool) -> RestingPose:
    """Of equal poses and all their yaws, the one that the geometry singles out, whatever the file's axes.

    Its shadow fits the smallest upright rectangle, longer along x.
    """
    size = float(shape.extent_mm.max())
    options: list[tuple[list[float], Floats, Floats]] = []
    for down in downs[:8]:
        turn = frame(-down)
        points = (hull.vertices - shape.centre_mm) @ turn.T
        directions = polygons.edge_directions(polygons.hull(points[:, :2], shape.level_mm))
        for _ in range(4):
            directions = directions[:, ::-1] * (-1, 1)
            x, y = points[:, :2] @ directions.T, points[:, :2] @ (directions[:, ::-1] * (-1, 1)).T
            width, depth = np.ptp(x, axis=0), np.ptp(y, axis=0)
            keys = np.column_stack([width * depth / size, -width, x.min(0), y.min(0)]) / size
            options += zip(keys.tolist(), [down] * len(keys), directions @ turn[:2], strict=True)
    for column in range(4):
        least = min(key[column] for key, _, _ in options)
        options = [option for option in options if option[0][column] <= least + SAME_YAW_SHARE]
    _, down, along = options[0]
    rotation = np.round(frame(-down, along), 14) + 0.0
    return pose_at(shape.parts, shape.centre_mm, rotation, rolls=rolls, tolerance=2 * shape.level_mm)
