"""The ways a solid can rest on a table."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from splash_sim.geometry import polygons
from splash_sim.geometry.arrays import Floats
from splash_sim.geometry.convex import ConvexPart
from splash_sim.pieces.tolerances import (
    EXACT_LEVEL_MM,
    HOLLOW_BELOW_SHARE,
    JOINED_FEET_MM,
    SAME_SIDE_RATIO,
    THIN_FOOT_MM,
    UNCOVERED_SUPPORT_SHARE,
)

_HAIR = THIN_FOOT_MM * np.array([[1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0], [1.0, -1.0]])


@dataclass(frozen=True, eq=False)
class RestingPose:
    """A way for a shape to lie on a table. Poses that differ only by a symmetry count once.

    Polygons are convex, anticlockwise seen from above, (k, 2), and measured from the centre of mass.
    """

    name: str
    rotation: Floats  # (3, 3), from the shape's frame to the world, before any yaw
    height_mm: float
    centre_height_mm: float
    feet: tuple[Floats, ...]  # the level patches it stands on; none if it rolls
    tops: tuple[Floats, ...]  # the level patches at its full height; none under a slope, ridge or curve
    outline: Floats  # the convex hull of its shadow
    tipping_deg: float = 0.0  # the least tilt of the table that tips it over; 0 if it rolls


def pose_at(
    parts: Sequence[ConvexPart],
    centre: Floats,
    rotation: Floats,
    *,
    name: str = "",
    rolls: bool = False,
    tolerance: float = EXACT_LEVEL_MM,
) -> RestingPose:
    """How `parts` rest when turned by `rotation`. With no `name`, one is made from the proportions."""
    clouds = [(part.vertices - centre) @ rotation.T for part in parts]
    everything = np.concatenate(clouds)
    low, high = everything.min(axis=0).tolist(), everything.max(axis=0).tolist()
    feet: list[Floats] = []
    crowns = [cloud for part, cloud in zip(parts, clouds, strict=True) if not _is_facet(part, rotation[2])]
    tops = _patches(_touching(crowns, high[2], tolerance), tolerance)
    tipping = 0.0
    if not rolls:
        contacts = _touching(clouds, low[2], tolerance)
        feet = _patches(contacts, tolerance)
        support = contacts[0] if len(contacts) == 1 else polygons.hull(np.vstack(contacts), tolerance)
        if len(contacts) > 1:
            feet += _thin_feet(contacts, feet, support)
        if len(support) > 1:
            tipping = math.degrees(math.atan2(polygons.edge_distances(support).min(), -low[2]))
    extent = [top - bottom for top, bottom in zip(high, low, strict=True)]
    return RestingPose(
        name=name or ("rolling" if rolls else _name(extent, feet, tops, tolerance)),
        rotation=rotation,
        height_mm=extent[2],
        centre_height_mm=-low[2],
        feet=tuple(feet),
        tops=tuple(tops),
        outline=polygons.hull(everything[:, :2], tolerance),
        tipping_deg=tipping,
    )


def steadiest_first(poses: Iterable[RestingPose]) -> tuple[RestingPose, ...]:
    """In order of tipping angle, with numbers added to names that repeat."""
    seen: Counter[str] = Counter()
    ordered = []
    for pose in sorted(
        poses, key=lambda pose: (-round(pose.tipping_deg, 2), round(pose.centre_height_mm, 3))
    ):
        seen[pose.name] += 1
        ordered.append(replace(pose, name=f"{pose.name}_{seen[pose.name]}") if seen[pose.name] > 1 else pose)
    return tuple(ordered)


def renamed(poses: Sequence[RestingPose], names: Sequence[str]) -> tuple[RestingPose, ...]:
    """With better names. A name that is "", or in use, is passed over."""
    taken = {"", *(pose.name for pose in poses)}
    named = []
    for pose, name in zip(poses, names, strict=True):
        named.append(pose if name in taken else replace(pose, name=name))
        taken.add(name)
    return tuple(named)


def name_unless_rim(pose: RestingPose, tolerance: float) -> str:
    """A better name for a pose that is named after a rim which is none, such as a cross. Otherwise ""."""
    if not pose.name.startswith(("on_rim", "rim_up")):
        return ""
    patches = pose.feet if pose.name.startswith("on_rim") else pose.tops
    middle = np.vstack(patches).mean(axis=0)
    if all(polygons.edge_distances(patch - middle).min() < -tolerance for patch in patches):
        return ""
    return _by_proportions([*np.ptp(pose.outline, axis=0).tolist(), pose.height_mm], tolerance)


def _is_facet(part: ConvexPart, outward: Floats) -> bool:
    """Whether the face that looks most nearly that way stands for a curve."""
    return bool(part.curved[(part.normals @ outward).argmax()])


def _touching(clouds: list[Floats], level: float, tolerance: float) -> list[Floats]:
    """Where each part meets a level: a polygon, an edge or a point."""
    near = (cloud[np.abs(cloud[:, 2] - level) <= tolerance, :2] for cloud in clouds)
    return [polygons.hull(points, tolerance) for points in near if len(points)]


def _patches(contacts: list[Floats], tolerance: float) -> list[Floats]:
    return polygons.joined([contact for contact in contacts if len(contact) >= 3], tolerance)


def _thin_feet(contacts: list[Floats], feet: list[Floats], support: Floats) -> list[Floats]:
    """Slivers for the edges and points that widen the support beyond the level feet."""
    thin: list[Floats] = []
    for contact in contacts:
        if len(contact) >= 3:
            continue
        covered = polygons.area(polygons.hull(np.vstack(feet + thin))) if feet or thin else 0.0
        if covered < polygons.area(support) * (1 - UNCOVERED_SUPPORT_SHARE):
            thin.append(polygons.hull((contact[:, None] + _HAIR).reshape(-1, 2)))
    return thin


def _name(extent: list[float], feet: list[Floats], tops: list[Floats], tolerance: float) -> str:
    if len(feet) > 1 and not _are_joined(feet):
        return "on_feet"
    if not tops:
        return "sloped"
    if _is_hollow(feet) != _is_hollow(tops) and _are_joined(tops):
        return "on_rim" if _is_hollow(feet) else "rim_up"
    return _by_proportions(extent, tolerance)


def _by_proportions(extent: list[float], tolerance: float) -> str:
    (width, length), height = sorted(extent[:2]), extent[2]
    slack = max(SAME_SIDE_RATIO, 1 + tolerance / height)
    if height > length * slack:
        return "upright"
    if height > width * slack:
        return "on_edge"
    return "lying" if height * slack >= width and length > width * slack else "flat"


def _is_hollow(patches: list[Floats]) -> bool:
    if len(patches) < 3:
        return False
    return sum(map(polygons.area, patches)) < HOLLOW_BELOW_SHARE * polygons.area(
        polygons.hull(np.vstack(patches))
    )


def _are_joined(patches: list[Floats]) -> bool:
    reached, left = patches[:1], patches[1:]
    for patch in reached:
        near = [polygons.touch(patch, other, JOINED_FEET_MM) for other in left]
        reached += [other for other, touches in zip(left, near, strict=True) if touches]
        left = [other for other, touches in zip(left, near, strict=True) if not touches]
    return not left
