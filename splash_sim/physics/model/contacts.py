"""Where convex parts touch, overlap, or would meet if one were lowered."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from splash_sim.geometry import polygons
from splash_sim.geometry.arrays import Floats
from splash_sim.geometry.clipping import clip
from splash_sim.geometry.linear_programme import minimise
from splash_sim.geometry.surface import frame
from splash_sim.physics.model.body import TABLE, Body
from splash_sim.physics.tolerances import (
    KNIFE_EDGE_MM,
    REACH_MM,
    ROUNDING_MM,
    SAME_FACE_COSINE,
    SUPPORTING_NORMAL_Z,
    SWALLOWED_SHARE,
    TOUCH_MM,
)
from splash_sim.pieces.shapes.shape import ConvexPart

UP = np.array([0.0, 0.0, 1.0])


class Contact(NamedTuple):
    """A patch, edge or point where `lower` pushes `upper` along `normal`, which never points down."""

    lower: int
    upper: int
    normal: Floats
    points: Floats  # (k, 3)
    depth_mm: float

    @property
    def supports(self) -> bool:
        return bool(self.normal[2] > SUPPORTING_NORMAL_Z)

    @property
    def is_flat(self) -> bool:
        """Whether it is a patch, not an edge or a point."""
        spans = np.linalg.svd(self.points - self.points[0], compute_uv=False)
        return len(spans) > 1 and bool(spans[1] > TOUCH_MM)


def find_contacts(bodies: Sequence[Body]) -> list[Contact]:
    """Every contact among `bodies`, and with the table."""
    contacts = []
    for index, body in enumerate(bodies):
        if body.bounds[0, 2] <= REACH_MM:
            feet = body.corners[body.corners[:, 2] <= REACH_MM]
            outline = feet[polygons.hull_indices(feet[:, :2])]
            contacts.append(Contact(TABLE, index, UP, outline, -float(body.bounds[0, 2])))
    bounds = np.array([body.bounds for body in bodies]).reshape(-1, 2, 3)
    for first, second in _near_pairs(bounds, bounds):
        if first < second:
            ones, others = bodies[first].parts, bodies[second].parts
            for one, other in _near_pairs(_bounds(ones), _bounds(others)):
                if touch := _touch(ones[one], others[other]):
                    normal, points, depth = touch
                    ends = (first, second, normal) if normal[2] >= 0 else (second, first, -normal)
                    contacts.append(Contact(*ends, points, depth))
    return contacts


def lift_to_clear(body: Body, obstacles: Sequence[Body], graze_mm: float = KNIFE_EDGE_MM) -> float:
    """How far `body` must move up (or down, if negative) to be where it first touches when lowered.

    Walls that overlap by less than `graze_mm` slide past each other.
    """
    lift = -float(body.bounds[0, 2])
    fixed = [part for obstacle in obstacles for part in obstacle.parts]
    own, theirs = _bounds(body.parts), _bounds(fixed)
    pairs = _near_pairs(own[:, :, :2], theirs[:, :, :2], reach=-ROUNDING_MM)
    for most, one, other in sorted(((theirs[b, 1, 2] - own[a, 0, 2], a, b) for a, b in pairs), reverse=True):
        if most <= lift:
            break
        moving, still = body.parts[one], fixed[other]
        # The greatest lift at which the two still share a point.
        normals = np.vstack([moving.normals, still.normals])
        lifted = np.concatenate([-moving.normals[:, 2], np.zeros(len(still.normals))])
        limits = np.concatenate([moving.offsets, still.offsets]) - graze_mm * (
            np.abs(normals[:, 2]) < SUPPORTING_NORMAL_Z
        )
        if best := minimise([0, 0, 0, -1], at_most=(np.column_stack([normals, lifted]), limits)):
            lift = max(lift, float(best.x[3]))
    return lift


def _bounds(parts: Sequence[ConvexPart]) -> Floats:
    return np.array([[part.vertices.min(axis=0), part.vertices.max(axis=0)] for part in parts]).reshape(
        -1, 2, 3
    )


def _near_pairs(ones: Floats, others: Floats, reach: float = REACH_MM) -> list[tuple[int, int]]:
    near = (ones[:, None, 0] <= others[None, :, 1] + reach) & (others[None, :, 0] <= ones[:, None, 1] + reach)
    return [(one, other) for one, other in np.argwhere(near.all(axis=2)).tolist()]


def _touch(one: ConvexPart, other: ConvexPart) -> tuple[Floats, Floats, float] | None:
    """The normal from `one` to `other`, the points in contact, and the depth of overlap."""
    axes = np.vstack([one.normals, -other.normals])
    gaps = np.concatenate(
        [(b.vertices @ a.normals.T).min(axis=0) - a.offsets for a, b in ((one, other), (other, one))]
    )
    best = int(gaps.argmax())
    if gaps[best] > REACH_MM:
        return None
    if gaps[best] < -REACH_MM:
        return _crossing(one, other)
    if (axes[gaps >= -REACH_MM] @ axes[best]).min() < SAME_FACE_COSINE:
        return None  # corner against corner, which bears nothing
    own = best < len(one.normals)
    owner, visitor, face = (one, other, best) if own else (other, one, best - len(one.normals))
    points = _patch(owner, face, visitor, max(float(gaps[best]), 0.0) + TOUCH_MM)
    return (axes[best], points, -float(gaps[best])) if len(points) else None


def _patch(owner: ConvexPart, face: int, visitor: ConvexPart, reach: float) -> Floats:
    """The corners of `visitor` that lie in the plane of a face, cut down to that face."""
    basis, offset = frame(owner.normals[face]), owner.offsets[face]
    local = visitor.vertices @ basis.T
    touching = polygons.hull(local[local[:, 2] - offset <= reach, :2])
    window = owner.vertices[owner.faces[face]] @ basis[:2].T
    patch, spare = np.empty((2, 2 * (len(touching) + len(window)), 2))
    patch[: len(touching)] = touching
    count = clip(patch, len(touching), window, 1.0, 0.0, 0.0, spare)
    points: Floats = patch[:count] @ basis[:2] + offset * basis[2]
    return points


def _crossing(one: ConvexPart, other: ConvexPart) -> tuple[Floats, Floats, float] | None:
    """Edge against edge, or a real overlap: by the largest ball in both, whose radius may be negative."""
    normals = np.vstack([one.normals, other.normals])
    limits = np.concatenate([one.offsets, other.offsets])
    ball = minimise([0, 0, 0, -1], at_most=(np.column_stack([normals, np.ones(len(normals))]), limits))
    if ball is None:
        return None
    push = -ball.limit_prices[: len(one.normals)] @ one.normals
    size = float(np.linalg.norm(push))
    apart = size > SWALLOWED_SHARE
    # The prices turn the radius into the overlap along the normal, unless one part swallows the ball.
    depth = float(ball.x[3]) / (size if apart else 0.5)
    if depth < -REACH_MM:
        return None
    return (push / size if apart else UP), ball.x[None, :3], depth
