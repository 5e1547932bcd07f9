"""How sharply surfaces curve where they touch. Radii are (3, 3): along a unit vector t, `t @ radii @ t`."""

import math
from functools import lru_cache

import numpy as np

from splash_sim.geometry.arrays import Floats
from splash_sim.geometry.convex import ConvexPart
from splash_sim.geometry.polytopes import edges_of
from splash_sim.geometry.surface import frame
from splash_sim.physics.model.body import Body
from splash_sim.physics.tolerances import (
    FACET_RAD,
    FLAT_RADIUS_MM,
    SHORTEST_LINE_MM,
    TOUCH_MM,
    TYPICAL_SIZE_MM,
)

FLAT: Floats = FLAT_RADIUS_MM * np.eye(3)


def facet_radii(body: Body, part: int, normal: Floats) -> Floats | None:
    """Those of the curve that a part's facets stand for, where it faces that way. None if it is no curve."""
    own = body.piece.shape.parts[part]
    if not own.curved.any():
        return None
    facing = own.normals @ (normal @ body.rotation)
    face = int(facing.argmax())
    if not own.curved[face] or facing[face] < math.cos(FACET_RAD / 2):
        return None
    radii = _radii_by_face(own)[face]
    if (axis := cone_axis(body)) is not None:
        # Its radius grows along a facet. The one that counts is under its centre, which is on the axis.
        along = np.cross(np.cross(axis, own.normals[face]), own.normals[face])
        depth = own.offsets[face] - own.normals[face] @ body.piece.shape.centre_mm
        radii = depth * np.eye(3) + FLAT_RADIUS_MM * np.outer(along, along) / (along @ along)
    turned: Floats = body.rotation @ radii @ body.rotation.T
    return turned


def cone_axis(body: Body) -> Floats | None:
    """In its own frame, if it is a true cone."""
    return next((curve.axis for curve in body.piece.shape.curves() if curve.kind == "cone"), None)


def corner_radii(body: Body, part: int, normal: Floats) -> Floats:
    """Those of the face, the edge or the corner with which a part faces that way."""
    corners = body.piece.shape.parts[part].vertices @ body.rotation.T
    heights = corners @ normal
    outmost = corners[heights >= heights.max() - TOUCH_MM]
    _, spans, ways = np.linalg.svd(outmost - outmost[0], full_matrices=False)
    straight = ways[spans > SHORTEST_LINE_MM]
    radii: Floats = FLAT_RADIUS_MM * straight.T @ straight
    return radii


def rolling_radii(one: Floats, other: Floats, normal: Floats) -> Floats | None:
    """(k, 3): each way in which two surfaces can roll, times the root of the radius of that rolling.

    Their curvatures add. None where they meet flat, or at a sharp edge or point.
    """
    plane, blunt = frame(normal)[:2], TOUCH_MM / 10 * np.eye(2)
    curvature = sum(np.linalg.inv(plane @ radii @ plane.T + blunt) for radii in (one, other))
    sharpness, ways = np.linalg.eigh(curvature)
    # A gentler curve leaves a plane by under TOUCH_MM across a typical piece, so it is flat.
    rolls = (sharpness > 5 * TOUCH_MM / TYPICAL_SIZE_MM**2) & (sharpness < 1 / SHORTEST_LINE_MM)
    return (ways[:, rolls] / np.sqrt(sharpness[rolls])).T @ plane if rolls.any() else None


@lru_cache(maxsize=1024)
def _radii_by_face(part: ConvexPart) -> Floats:
    """Each gentle edge gives half its angle to the face on either side, spread over that face's area.

    Facets come in uneven widths, so each takes its sharpness from itself and its neighbours together.
    """
    bends, counts = np.zeros((len(part.faces), 3, 3)), np.zeros(len(part.faces))
    areas, beside = np.zeros(len(part.faces)), []
    for face, ring in enumerate(part.faces):
        around = part.vertices[ring] - part.vertices[ring[0]]
        areas[face] = np.cross(around[:-1], around[1:]).sum(axis=0) @ part.normals[face] / 2
    for start, end, *faces in edges_of(part).tolist():
        angle = math.acos(min(float(part.normals[faces[0]] @ part.normals[faces[1]]), 1.0))
        if angle < FACET_RAD:
            edge = part.vertices[end] - part.vertices[start]
            for face in faces:
                across = np.cross(edge, part.normals[face])
                bends[face] += angle / 2 / math.hypot(*edge) * np.outer(across, across)
                counts[face] += 1
            beside += [faces, faces[::-1]] * bool(part.curved[faces].all())
    # Where a part ends, the curve goes on beyond it.
    bends *= np.where(counts == 1, 2, 1)[:, None, None]
    own, (ours, theirs) = np.trace(bends, axis1=1, axis2=2), np.array(beside, int).reshape(-1, 2).T
    turn, area = (values + np.bincount(ours, values[theirs], len(own)) for values in (own, areas))
    bends *= (turn / area / np.where(own > 0, own, 1))[:, None, None]
    # Along its normal a face gets no length, or a contact that is a hair askew of it would seem flat.
    normals = part.normals[:, :, None] * part.normals[:, None, :]
    return np.linalg.inv(bends + normals / SHORTEST_LINE_MM + np.eye(3) / FLAT_RADIUS_MM).astype(np.float64)
