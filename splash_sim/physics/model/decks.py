"""The places on a piece where another could lie: faces, bridges from bump to bump, and crowns of curves."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from splash_sim.geometry import polygons
from splash_sim.geometry.arrays import Floats
from splash_sim.geometry.convex import ConvexPart, convex_part
from splash_sim.physics.model.body import Body
from splash_sim.physics.model.contacts import UP
from splash_sim.physics.model.curvature import FLAT, facet_radii, rolling_radii
from splash_sim.physics.tolerances import NEAR_MM, TOUCH_MM
from splash_sim.pieces.shapes.shape import Shape


class Deck(NamedTuple):
    shadow: Floats  # (k, 2)
    normal: Floats
    gap: Floats | None = None  # (2, 2): the ends of the widest hollow that it bridges
    rolling: Floats | None = None  # on a curve, as a contact's
    crown: Floats = np.zeros(2)  # where that curve is level


@lru_cache(maxsize=64)
def decks_of(body: Body, friction: float) -> list[Deck]:
    """The faces of its convex hull that are gentle enough to hold a piece. A curve's facets make one."""
    hull, decks, facets = _hull_of(body.piece.shape), [], []
    normals, corners = hull.normals @ body.rotation.T, hull.vertices @ body.rotation.T + body.position
    for face in np.flatnonzero(normals[:, 2] > _least_up(friction)).tolist():
        ring, normal = corners[hull.faces[face]], normals[face]
        middles = (ring + np.roll(ring, 1, axis=0)) / 2
        outside = np.array([(middles @ part.normals.T - part.offsets).max(axis=1) for part in body.parts])
        if (hollow := outside.min(axis=0) > NEAR_MM).any():
            widest = int((np.linalg.norm(ring - middles, axis=1) * hollow).argmax())
            decks.append(Deck(polygons.hull(ring[:, :2]), normal, ring[[widest - 1, widest], :2]))
        elif (radii := facet_radii(body, int(outside.sum(axis=1).argmin()), normal)) is not None:
            facets.append((normal[2], ring[:, :2], radii))
        else:
            decks.append(Deck(polygons.hull(ring[:, :2]), normal))
    if facets:
        _, highest, radii = max(facets, key=lambda facet: facet[0])
        crown = highest.mean(axis=0)
        if body.core is not None:
            radii, crown = body.core.radii_mm, body.core.points[:, :2].mean(axis=0)
        shadow = polygons.hull(np.vstack([ring for _, ring, _ in facets]))
        decks.append(Deck(shadow, UP, None, rolling_radii(radii, FLAT, UP), crown))
    return decks


@lru_cache(maxsize=64)
def hollows_of(body: Body, friction: float) -> list[Floats]:
    """The shadows of the places within its hull where a piece might fit, the largest first."""
    decks = decks_of(body, friction)
    found = [deck.shadow for deck in decks if deck.gap is not None]
    for number, part in enumerate(body.parts):
        others = body.parts[:number] + body.parts[number + 1 :]
        for face in np.flatnonzero(part.normals[:, 2] > _least_up(friction)).tolist():
            ring, normal = part.vertices[part.faces[face]], part.normals[face]
            above = ring.mean(axis=0) + NEAR_MM * normal
            buried = any((other.normals @ above <= other.offsets).all() for other in others)
            outermost = (body.corners @ normal).max() <= part.offsets[face] + NEAR_MM
            if not buried and not outermost:
                found.append(polygons.hull(ring[:, :2]))
    return sorted(found, key=polygons.area, reverse=True)


def _least_up(friction: float) -> float:
    return min(math.cos(math.atan(friction)), 1 - 1e-12)


@lru_cache(maxsize=256)
def _hull_of(shape: Shape) -> ConvexPart:
    if len(shape.parts) == 1:
        return shape.parts[0]
    return convex_part(np.vstack([part.vertices for part in shape.parts]), max(shape.level_mm, TOUCH_MM / 10))
