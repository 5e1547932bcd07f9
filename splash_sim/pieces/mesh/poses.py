"""The ways a solid can rest on a table."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from splash_sim.geometry import polygons
from splash_sim.geometry.arrays import Floats
from splash_sim.pieces.shapes.shape import ConvexPart, RestingPose

_TOUCH_MM = 0.05  # patches this near are one foot, as far as the name of a pose goes
_HAIR_MM = 5e-4  # half the width given to a foot that is only an edge or a point
_HAIR = _HAIR_MM * np.array([[1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0], [1.0, -1.0]])


def pose_at(
    parts: Sequence[ConvexPart],
    centre: Floats,
    rotation: Floats,
    *,
    name: str = "",
    rolls: bool = False,
    tolerance: float = 1e-9,
) -> RestingPose:
    """How `parts` rest when turned by `rotation`. With no `name`, one is made from the proportions."""
    clouds = [(part.vertices - centre) @ rotation.T for part in parts]
    everything = np.concatenate(clouds)
    low, high = everything.min(axis=0).tolist(), everything.max(axis=0).tolist()
    feet: list[Floats] = []
    tops: list[Floats] = []
    tipping = 0.0
    if not rolls:
        contacts = _touching(clouds, low[2], tolerance)
        feet = _patches(contacts, tolerance)
        support = contacts[0] if len(contacts) == 1 else polygons.hull(np.vstack(contacts), tolerance)
        if len(contacts) > 1:
            feet += _thin_feet(contacts, feet, support)
        tops = _patches(_touching(clouds, high[2], tolerance), tolerance)
        tipping = math.degrees(math.atan2(polygons.edge_distances(support).min(), -low[2]))
    extent = [top - bottom for top, bottom in zip(high, low, strict=True)]
    return RestingPose(
        name=name or ("rolling" if rolls else _name(extent, feet, tops)),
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
        if covered < polygons.area(support) * (1 - 1e-4):
            thin.append(polygons.hull((contact[:, None] + _HAIR).reshape(-1, 2)))
    return thin


def _name(extent: list[float], feet: list[Floats], tops: list[Floats]) -> str:
    (width, length), height = sorted(extent[:2]), extent[2]
    slack = 1.001
    if len(feet) > 1 and not _are_joined(feet):
        return "on_feet"
    if not tops:
        return "sloped"
    if _is_hollow(feet) != _is_hollow(tops) and _are_joined(tops):
        return "on_rim" if _is_hollow(feet) else "rim_up"
    if height > length * slack:
        return "upright"
    if height > width * slack:
        return "on_edge"
    return "lying" if height * slack >= width and length > width * slack else "flat"


def _is_hollow(patches: list[Floats]) -> bool:
    if len(patches) < 3:
        return False
    return sum(map(polygons.area, patches)) < 0.8 * polygons.area(polygons.hull(np.vstack(patches)))


def _are_joined(patches: list[Floats]) -> bool:
    reached, left = patches[:1], patches[1:]
    for patch in reached:
        near = [polygons.touch(patch, other, _TOUCH_MM) for other in left]
        reached += [other for other, touches in zip(left, near, strict=True) if touches]
        left = [other for other, touches in zip(left, near, strict=True) if not touches]
    return not left
