"""Cuts a polygon, which may have holes, into few convex ones.

Every hollow corner needs a cut. Cuts that serve two corners are made first, as many as do not cross.
"""

from collections.abc import Sequence

import numpy as np

from splash_sim.geometry.arrays import Bools, Floats, Ints
from splash_sim.geometry.rings import cross, successors, turns

_STRAIGHT = 1e-9  # radians; a smaller turn is rounding


def convex_partition(rings: Sequence[Floats]) -> list[Floats]:
    """Anticlockwise convex polygons that tile the solid on the left of `rings`."""
    loops = _Loops(rings)
    for first, second in _double_cuts(loops):
        loops.cut(first, second)
    while len(hollows := loops.hollows()):
        corner = int(hollows[0])
        others = loops.in_cone(corner)
        seen = next((other for other in others.tolist() if loops.sees(corner, other)), None)
        loops.cut(corner, loops.corner_opposite(corner) if seen is None else seen)
    return [loop[turns(loop) > _STRAIGHT] for loop in loops.loops()]


class _Loops:
    """Corners linked into loops. A cut splits a loop or joins two, and doubles the corners at its ends."""

    def __init__(self, rings: Sequence[Floats]) -> None:
        self.points = np.concatenate(rings)
        self.following = successors(rings)

    def sides(self) -> tuple[Floats, Floats]:
        """The unit directions in which the boundary reaches and leaves each corner."""
        leaving = _unit(self.points[self.following] - self.points)
        return leaving[np.argsort(self.following)], leaving

    def hollows(self) -> Ints:
        return np.flatnonzero(cross(*self.sides()) < -_STRAIGHT)

    def in_cone(self, corner: int) -> Ints:
        """The corners, nearest first, to which a cut would leave a hollow corner convex on both sides."""
        steps = self.points - self.points[corner]
        lengths = np.hypot(*steps.T)
        inside = [cross(side[corner], steps) >= -_STRAIGHT / 2 * lengths for side in self.sides()]
        found = np.flatnonzero(inside[0] & inside[1] & (lengths > 0))
        return found[np.argsort(lengths[found], kind="stable")]

    def sees(self, corner: int, other: int) -> bool:
        """Whether the cut runs through the solid alone, and reaches `other` from its inside."""
        start, end = self.points[corner], self.points[other]
        back = _unit(start - end)
        reaching, leaving = (side[other] for side in self.sides())
        left = [bool(cross(side, back) > _STRAIGHT) for side in (reaching, leaving)]
        if not (any(left) if cross(reaching, leaving) < 0 else all(left)):
            return False
        apart = (self.points != start).any(axis=1) & (self.points != end).any(axis=1)
        between = ((self.points - start) @ back < 0) & ((self.points - end) @ back > 0)
        grazed = apart & between & (np.abs(cross(back, self.points - start)) < _STRAIGHT)
        return not (grazed.any() or _crosses(start, end, self.points, self.points[self.following]).any())

    def corner_opposite(self, corner: int) -> int:
        """A new corner where the line that halves a hollow corner meets the boundary."""
        reaching, leaving = (side[corner] for side in self.sides())
        ray, steps = _unit(reaching - leaving), self.points[self.following] - self.points
        offsets = self.points - self.points[corner]
        sides = cross(ray, offsets)
        met = np.flatnonzero((sides <= 0) & (sides[self.following] > 0))
        distances = cross(offsets[met], steps[met]) / cross(ray, steps[met])
        nearest = int(np.argmin(np.where(distances > _STRAIGHT, distances, np.inf)))
        edge, new = met[nearest], len(self.points)
        self.points = np.vstack([self.points, self.points[corner] + distances[nearest] * ray])
        self.following = np.append(self.following, self.following[edge])
        self.following[edge] = new
        return new

    def cut(self, first: int, second: int) -> None:
        count = len(self.points)
        self.points = np.vstack([self.points, self.points[[first, second]]])
        self.following = np.append(self.following, self.following[[first, second]])
        self.following[[first, second]] = count + 1, count

    def loops(self) -> list[Floats]:
        left, found = set(range(len(self.points))), []
        while left:
            loop = [min(left)]
            while (corner := int(self.following[loop[-1]])) != loop[0]:
                loop.append(corner)
            left -= set(loop)
            found.append(self.points[loop])
        return found


def _double_cuts(loops: _Loops) -> list[tuple[int, int]]:
    """Cuts that each settle two hollow corners. Those that rule out the fewest others are taken first."""
    cones = {corner: set(loops.in_cone(corner).tolist()) for corner in loops.hollows().tolist()}
    facing = [(one, two) for one in cones for two in cones[one] if one < two and one in cones.get(two, ())]
    pairs = np.array(sorted(pair for pair in facing if loops.sees(*pair)), dtype=int).reshape(-1, 2)
    starts, ends = loops.points[pairs[:, 0]], loops.points[pairs[:, 1]]
    clash = _crosses(starts[:, None], ends[:, None], starts, ends)
    clash |= (pairs[:, None, :, None] == pairs[None, :, None, :]).any(axis=(2, 3))
    lengths, free, chosen = np.hypot(*(ends - starts).T), np.arange(len(pairs)), []
    while len(free):
        best = free[np.lexsort((lengths[free], clash[np.ix_(free, free)].sum(axis=1)))[0]]
        chosen.append((int(pairs[best, 0]), int(pairs[best, 1])))
        free = free[~clash[best, free]]
    return chosen


def _crosses(start: Floats, end: Floats, starts: Floats, ends: Floats) -> Bools:
    """Whether segments cross at a point inside both."""
    step, steps = end - start, ends - starts
    crossing: Bools = (cross(step, starts - start) * cross(step, ends - start) < 0) & (
        cross(steps, start - starts) * cross(steps, end - starts) < 0
    )
    return crossing


def _unit(steps: Floats) -> Floats:
    unit: Floats = steps / np.linalg.norm(steps, axis=-1, keepdims=True)
    return unit
