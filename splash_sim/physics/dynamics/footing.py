"""The corners that a body stands on. Engines keep only some of them, and not those that bear the load."""

import math
from typing import NamedTuple

import numpy as np

from splash_sim.core.compiling import compiled
from splash_sim.geometry import polygons
from splash_sim.geometry.arrays import Floats
from splash_sim.geometry.clipping import nearest_edge
from splash_sim.physics.dynamics.collider import collider_of
from splash_sim.physics.model.body import TABLE
from splash_sim.physics.model.scenario import Scenario


class Footing(NamedTuple):
    """Rows are in the body's principal frame, and those that the load needs most come first."""

    lower: int  # what it stands on, or one of them
    corners: Floats  # (k, 3), from the centre of mass
    outwards: Floats  # (k, 3): the level direction in which each corner is the farthest
    up: Floats
    centrality: float  # the load's distance from the edge, as a share of the middle's
    slides: bool  # whether its supports all slope one way, too steeply for its friction
    lands_at_mm: float  # the height of its centre once it is down, if it drops level; else infinite


def footing_of(scenario: Scenario, number: int) -> Footing | None:
    """None for a body that would rest on a point, or on nothing."""
    tower, start = scenario.tower, scenario.starts[number]
    body, row = tower.bodies[number], tower.upwards.index(number)
    if (column := tower.column) is not None:
        lower = tower.upwards[row - 1] if row else TABLE
        ring = np.full((column.corners[row], 3), body.bounds[0, 2])
        ring[:, :2], slides = column.contacts[row, : len(ring)], False
    elif under := [one for one in tower.contacts if one.upper == number and one.supports]:
        lower, points = under[0].lower, np.concatenate([one.points for one in under])
        ring = points[polygons.hull_indices(points[:, :2])]
        slides = all(
            one.slope > scenario.grip * tower.friction_at(one) and one.normal[:2] @ under[0].normal[:2] > 0
            for one in under
        )
    else:
        return None
    if len(ring) < 2:
        return None
    above = [tower.bodies[at] for at in tower.upwards[row:]]
    loads = np.array([(*one.centre_mm.tolist(), one.piece.mass_g) for one in above])
    corners, outwards, centrality = _ranked(ring, loads)
    frame = body.rotation @ collider_of(body.piece.shape).axes
    level = not any(start.spin_deg_s) and np.array_equal(start.rotation, body.rotation)
    height = float(body.centre_mm[2]) if level else math.inf
    return Footing(
        lower, (corners - body.centre_mm) @ frame, outwards @ frame, frame[2], centrality, slides, height
    )


@compiled
def _ranked(ring: Floats, loads: Floats) -> tuple[Floats, Floats, float]:
    """Cuts off, one by one, the corner farthest from both the whole load and the top piece, which lands."""
    count, mass = len(ring), loads[:, 3].sum()
    x, y = (loads[:, 0] * loads[:, 3]).sum() / mass, (loads[:, 1] * loads[:, 3]).sum() / mass
    marks = ((x, y), (loads[-1, 0], loads[-1, 1]))
    corners, outwards, left = np.zeros((count, 3)), np.zeros((count, 3)), list(range(count))
    for rank in range(count - 1, -1, -1):
        best, farthest = 0, -math.inf
        for at in range(len(left) if rank > 2 else 0):
            a, b = ring[left[at - 1]], ring[left[(at + 1) % len(left)]]
            ex, ey, inside = b[0] - a[0], b[1] - a[1], math.inf
            for mark in marks:
                inside = min(inside, (ex * (mark[1] - a[1]) - ey * (mark[0] - a[0])) / math.hypot(ex, ey))
            if inside > farthest:
                best, farthest = at, inside
        corner = left.pop(best)
        corners[rank] = ring[corner]
        for neighbour in (corner - 1, (corner + 1) % count):
            dx, dy = ring[corner, 0] - ring[neighbour, 0], ring[corner, 1] - ring[neighbour, 1]
            outwards[rank, 0] += dx / (math.hypot(dx, dy) + 1e-12)
            outwards[rank, 1] += dy / (math.hypot(dx, dy) + 1e-12)
        outwards[rank] /= math.hypot(outwards[rank, 0], outwards[rank, 1]) + 1e-12
    flat = ring[:, :2].copy()
    room = nearest_edge(flat, count, flat[:, 0].mean(), flat[:, 1].mean())[0]
    margin = min(nearest_edge(flat, count, x, y)[0], nearest_edge(flat, count, *marks[1])[0])
    return corners, outwards, margin / room if room > 0 else 0.0
