"""The outermost places on a piece where another could lie: faces, and crowns of curves."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from splash_sim.geometry import polygons
from splash_sim.geometry.arrays import Floats, Ints
from splash_sim.geometry.convex import ConvexPart, convex_part
from splash_sim.physics.model.body import Body
from splash_sim.physics.model.contacts import UP
from splash_sim.physics.model.curvature import FLAT, facet_radii, rolling_radii
from splash_sim.physics.tolerances import CREEP_MM, TOUCH_MM
from splash_sim.pieces.shapes.shape import Shape


class Deck(NamedTuple):
    shadow: Floats  # (k, 2)
    normal: Floats
    rolling: Floats | None = None  # on a curve, as a contact's
    crown: Floats = np.zeros(2)  # where that curve is level


@lru_cache(maxsize=64)
def decks_of(body: Body, friction: float) -> list[Deck]:
    """The solid faces of its hull that are gentle enough to hold a piece. A curve's facets make one."""
    (hull, owners), decks, facets = _hull_of(body.piece.shape), [], []
    normals, corners = hull.normals @ body.rotation.T, hull.vertices @ body.rotation.T + body.position
    gentle = normals[:, 2] > min(math.cos(math.atan(friction)), 1 - 1e-12)
    for face in np.flatnonzero(gentle & (owners >= 0)).tolist():
        ring, normal = corners[hull.faces[face]], normals[face]
        if (radii := facet_radii(body, int(owners[face]), normal)) is not None:
            facets.append((normal[2], ring[:, :2], radii))
        else:
            decks.append(Deck(polygons.hull(ring[:, :2]), normal))
    if facets:
        _, highest, radii = max(facets, key=lambda facet: facet[0])
        crown = highest.mean(axis=0)
        if body.core is not None:
            radii, crown = body.core.radii_mm, body.core.points[:, :2].mean(axis=0)
        shadow = polygons.hull(np.vstack([ring for _, ring, _ in facets]))
        decks.append(Deck(shadow, UP, rolling_radii(radii, FLAT, UP), crown))
    return decks


@lru_cache(maxsize=256)
def _hull_of(shape: Shape) -> tuple[ConvexPart, Ints]:
    """The hull, and for each face the part that lies at its middle, or -1 if it spans a hollow."""
    hull = shape.parts[0]
    if len(shape.parts) > 1:
        points = np.vstack([part.vertices for part in shape.parts])
        hull = convex_part(points, max(shape.level_mm, TOUCH_MM / 10))
    middles = np.array([hull.vertices[face].mean(axis=0) for face in hull.faces])
    outside = np.array([(middles @ part.normals.T - part.offsets).max(axis=1) for part in shape.parts])
    return hull, np.where(outside.min(axis=0) > CREEP_MM, -1, outside.argmin(axis=0))
