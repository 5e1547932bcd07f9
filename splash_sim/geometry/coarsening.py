"""The ring with the fewest corners that stays near a given one."""

import numpy as np

from splash_sim.geometry.arrays import Bools, Floats, Ints
from splash_sim.geometry.rings import cross, edges, turns

_HOLLOW_COST = 4.0  # in corners, since a corner in a hollow also costs a convex part
_MOVED_COST = 0.01  # of two equal answers, the one on the true ring wins
_REACH = 400  # the most corners that one edge may replace
_SUNK_SHARE = 0.9  # of the tolerance


def coarsened(ring: Floats, tolerance: float, pinned: Ints, flats: Ints, *, sink: bool = True) -> Floats:
    """A shortest path through the corners that could stand in for the ring's own.

    The `pinned` corners stay, and the edges `flats` keep their lines. With `sink`, a corner in a hollow may
    move into the solid, which lets an edge there err to both sides. Nothing leaves the ring's hull.
    """
    count, hollow = len(ring), turns(ring) < 0
    fixed, flat = np.isin(np.arange(count), pinned), np.isin(np.arange(count), flats)
    fixed |= (flat | np.roll(flat, 1)) & ~hollow
    if np.ptp(ring, axis=0).min() < 4 * tolerance:  # so that it cannot collapse to a line
        fixed[[0, count // 3, 2 * count // 3]] = True
    order = (np.arange(count + 1) + int(np.argmax(fixed * 10 + np.abs(turns(ring))))) % count
    path, fixed, flat, hollow = ring[order], fixed[order], flat[order], hollow[order]
    fixed[[0, -1]] = True
    places, points, moved = _candidates(path, hollow & ~fixed & sink, flat, tolerance)
    price = np.where(hollow[places], _HOLLOW_COST, 1.0) + _MOVED_COST * moved
    stops, flat_places = np.flatnonzero(fixed), np.flatnonzero(flat[:-1])
    cost, before = np.full(len(points), np.inf), np.zeros(len(points), dtype=int)
    cost[0] = 0
    for node, place in enumerate(places[:-1].tolist()):
        if cost[node] == np.inf:
            continue
        last = min(int(stops[np.searchsorted(stops, place, "right")]), place + _REACH)
        ahead = np.arange(*np.searchsorted(places, [place, last], "right"))
        steps, passed = points[ahead] - points[node], places[ahead] - place - 1
        allowed = _stays_near(path[place + 1 : last + 1] - points[node], steps, passed, tolerance)
        for edge in flat_places[(flat_places >= place) & (flat_places < last)]:
            along = path[edge + 1] - path[edge]
            off = np.abs(cross(along, points[[node, *ahead]] - path[edge])) > 1e-9 * (along @ along)
            allowed &= (places[ahead] <= edge) | ~(off[0] | off[1:])
        # Even steps err least, so long ones cost a trifle more.
        offer = cost[node] + price[ahead] + 1e-3 * (passed / count) ** 2
        better = allowed & (offer < cost[ahead])
        cost[ahead[better]], before[ahead[better]] = offer[better], node
    chosen = [int(before[-1])]
    while chosen[-1]:
        chosen.append(int(before[chosen[-1]]))
    return points[chosen[::-1]]


def _candidates(path: Floats, movable: Bools, flat: Bools, tolerance: float) -> tuple[Ints, Floats, Bools]:
    """In order along the path: the corner that each stands for, where it is, and whether it is off it."""
    along = edges(path[:-1])
    along /= np.hypot(*along.T)[:, None]
    found = [(place, point, False) for place, point in enumerate(path)]
    for place in np.flatnonzero(movable).tolist():
        tangent = along[place - 1] + along[place]
        inwards = np.array([-tangent[1], tangent[0]]) / np.hypot(*tangent)
        found.append((place, path[place] + _SUNK_SHARE * tolerance * inwards, True))
        # A flat edge may run on into the fillet at its end.
        for edge, step in ((place - 1, 1), (place, -1)):
            near = place + step
            while flat[edge] and movable[near]:
                depth = float(cross(along[edge], path[near] - path[place]))
                if abs(depth) > _SUNK_SHARE * tolerance:
                    break
                found.append((near, path[near] - depth * np.array([-along[edge, 1], along[edge, 0]]), True))
                near += step
    found.sort(key=lambda candidate: candidate[0])
    places, points, moved = (np.array(column) for column in zip(*found, strict=True))
    return places, points, moved


def _stays_near(corners: Floats, steps: Floats, passed: Ints, tolerance: float) -> Bools:
    """Whether each step from the origin comes within `tolerance` of the first `passed` corners."""
    distances = np.hypot(*corners.T)
    ahead = corners[np.argmax(distances > tolerance)]
    angles, directions = (np.arctan2(cross(ahead, some), some @ ahead) for some in (corners, steps))
    leeway = np.where(distances > tolerance, np.arcsin(tolerance / np.maximum(distances, tolerance)), np.inf)
    low = np.maximum.accumulate(np.concatenate([[-np.inf], angles - leeway]))[passed]
    high = np.minimum.accumulate(np.concatenate([[np.inf], angles + leeway]))[passed]
    farthest = np.maximum.accumulate(np.concatenate([[1e-12], distances]))[passed]
    near: Bools = (low <= directions) & (directions <= high) & (np.hypot(*steps.T) >= farthest)
    return near
