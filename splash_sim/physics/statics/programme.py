"""The balance of forces in any tower, as a linear programme over the forces at its contacts."""

import math
from collections.abc import Sequence
from enum import Enum, auto

import numpy as np

from splash_sim.geometry import polygons
from splash_sim.geometry.arrays import Floats
from splash_sim.geometry.clipping import nearest_edge
from splash_sim.geometry.linear_programme import LinearProgramme, Optimum
from splash_sim.geometry.surface import frame
from splash_sim.physics.model.contacts import UP, Contact
from splash_sim.physics.model.tower import Tower
from splash_sim.physics.tolerances import (
    BALANCED_SHARE,
    FARTHEST_SHIFT_MM,
    FRICTION_CONE_SIDES,
    KNIFE_EDGE_MM,
    LEVEL_SLOPE,
    MOST_PROBES,
    SUPPORTING_NORMAL_Z,
    TOUCH_MM,
)

_TURNS = 2 * np.pi * np.arange(FRICTION_CONE_SIDES) / FRICTION_CONE_SIDES
_HALF_SIDE = math.pi / FRICTION_CONE_SIDES
_INSIDE_CONE = np.column_stack([np.cos(_TURNS), np.sin(_TURNS)])
_ROUND_CONE = np.column_stack([np.cos(_TURNS + _HALF_SIDE), np.sin(_TURNS + _HALF_SIDE)]) / math.cos(
    _HALF_SIDE
)
_TRIANGLE = np.array([[2.0, 0.0], [-1.0, math.sqrt(3)], [-1.0, -math.sqrt(3)]])  # round a circle of radius 1


class Pushes(Enum):
    """Which forces a contact may give. Each allows more than the one before."""

    SURE = auto()  # along the normal, and straight up where friction allows it
    BEARING = auto()  # also those within the friction cone that bear weight, and so cannot wedge
    POSSIBLE = auto()  # a little more than the whole cone, but flat walls side by side are smooth
    WEDGING = auto()  # and walls grip too


class Equilibrium:
    """Six equations a piece. The unknowns are the strengths of pushes at the corners of the contacts, a
    sideways shift of the masses, and what is left unbalanced.

    `added` is a further mass at each piece's centre. If it is given, it alone shifts. A contact on a true
    curve may bear its load as far off as rolling by `roll_rad` would take it.
    """

    def __init__(
        self, tower: Tower, pushes: Pushes, added: Floats | None = None, roll_rad: float = 0.0
    ) -> None:
        self._contacts: Sequence[Contact] = tower.contacts
        masses = np.array([body.piece.mass_g for body in tower.bodies]) + (0.0 if added is None else added)
        weights, size = masses / masses.mean(), len(tower)
        moving = weights if added is None else added / masses.mean()
        allowed = [_pushes(tower, contact, pushes) for contact in self._contacts]
        pairs = [
            (_places(contact, roll_rad), own) for contact, own in zip(self._contacts, allowed, strict=True)
        ]
        counts = np.array([len(places) * len(own) for places, own in pairs], int)
        self._owners = np.arange(len(pairs)).repeat(counts)
        none = np.empty((0, 3))
        self._directions = np.concatenate([none, *(np.tile(own, (len(places), 1)) for places, own in pairs)])
        points = np.concatenate([none, *(places.repeat(len(own), axis=0) for places, own in pairs)])
        count = len(self._owners)
        self._shift, self._slack = slice(count, count + 2), slice(count + 2, None)
        columns = np.zeros((count + 2, size + 1, 6))  # the table is the last, and is left out
        centres = np.array([*(body.centre_mm for body in tower.bodies), UP])
        ends = np.array([(contact.upper, contact.lower) for contact in self._contacts], int).reshape(-1, 2)
        for bodies, sign in zip(ends[self._owners].T, (1, -1), strict=True):
            torques = np.cross(points - centres[bodies], self._directions)
            columns[np.arange(count), bodies] = sign * np.hstack([self._directions, torques])
        columns[count, :size, 4], columns[count + 1, :size, 3] = moving, -moving
        # Each piece's shortfall is measured against its own weight, so that a light one is not overlooked.
        slack = np.diag(weights.repeat(6))
        matrix = np.vstack([columns[:, :size].reshape(count + 2, -1), slack, -slack])
        self._programme = LinearProgramme(matrix, np.outer(weights, [0, 0, 1, 0, 0, 0]).ravel())
        self._unknowns = len(matrix)

    def mechanism(self) -> Floats | None:
        """None if the tower can balance. Otherwise a way for it to fall: (n, 6) velocities and spins."""
        best = self._nearest_balance(np.zeros(2))
        return None if best.value < BALANCED_SHARE else -best.prices.reshape(-1, 6)

    def forces(self) -> list[Floats]:
        """For each contact, the force at each of its points in one balance, in mean weights of a piece."""
        every = self._nearest_balance(np.zeros(2)).x[: len(self._owners), None] * self._directions
        return [
            every[self._owners == at].reshape(len(contact.points), -1, 3).sum(axis=1)
            for at, contact in enumerate(self._contacts)
        ]

    def holds(self, margin_mm: float) -> bool:
        """Whether it balances with the masses shifted to each corner of a triangle round that margin."""
        return all(self._nearest_balance(margin_mm * corner).value < BALANCED_SHARE for corner in _TRIANGLE)

    def shifts(self, *, nearest_only: bool = False) -> Floats:
        """The polygon of shifts that keep the balance; or as much of it as gives the edge nearest to none."""
        # Asked first in a form that always has an answer, since HiGHS can fail to prove infeasibility.
        if self._nearest_balance(None).value >= BALANCED_SHARE:
            return np.empty((0, 2))
        found = [self._probe(direction) for direction in np.vstack([np.eye(2), -np.eye(2)])]
        points = [best.x[self._shift] for best in found if best is not None]
        if len(points) < len(found):
            return np.empty((0, 2))
        settled: set[tuple[int, int]] = set()
        while True:
            ring = polygons.hull_indices(np.array(points), KNIFE_EDGE_MM / 10)
            edges = [edge for edge in zip(ring, ring[1:] + ring[:1], strict=True) if edge not in settled]
            edges = [(a, b) for a, b in edges if math.dist(points[a], points[b]) > KNIFE_EDGE_MM]
            if not edges or len(points) + len(settled) >= MOST_PROBES:
                return np.array(points)[ring]
            # The edge nearest the origin comes first, since it sets the margin.
            a, b = min(edges, key=lambda edge: _outward(points[edge[0]], points[edge[1]]) @ points[edge[0]])
            outward = _outward(points[a], points[b])
            best = self._probe(outward)
            if best is not None and outward @ (best.x[self._shift] - points[a]) > KNIFE_EDGE_MM:
                points.append(best.x[self._shift])
            elif nearest_only and not settled and outward @ points[a] > KNIFE_EDGE_MM:
                return np.array(points)[ring]
            else:
                settled.add((a, b))

    def margin(self) -> tuple[float, Contact] | None:
        """How far every centre of mass could shift the same way, and the contact that would then open."""
        shifts = self.shifts(nearest_only=True)
        if not len(shifts):
            return None
        margin, x, y = nearest_edge(shifts, len(shifts), 0.0, 0.0)
        best = self._probe(np.array([x, y]) / margin if abs(margin) > KNIFE_EDGE_MM else -shifts.mean(axis=0))
        if best is None:
            return None
        spins = np.vstack([best.prices.reshape(-1, 6)[:, 3:5], np.zeros(2)])
        borne = np.bincount(self._owners, best.x[: len(self._owners)], len(self._contacts))
        opening = [math.dist(spins[contact.upper], spins[contact.lower]) for contact in self._contacts]
        return margin, self._contacts[int(np.argmax(borne * np.array(opening)))]

    def _nearest_balance(self, shift: Floats | None) -> Optimum:
        """The least that is left unbalanced at that shift, or at any."""
        costs, lower, upper = self._open()
        costs[self._slack] = 1
        if shift is not None:
            lower[self._shift] = upper[self._shift] = shift
        best = self._programme.minimise(costs, lower, upper)
        assert best is not None, "the slack can meet any load"
        return best

    def _probe(self, direction: Floats) -> Optimum | None:
        """The balance with the greatest shift along `direction`."""
        costs, lower, upper = self._open()
        costs[self._shift], upper[self._slack] = -direction, 0
        return self._programme.minimise(costs, lower, upper)

    def _open(self) -> tuple[Floats, Floats, Floats]:
        """No costs, and the widest bounds."""
        lower, upper = np.zeros(self._unknowns), np.full(self._unknowns, np.inf)
        lower[self._shift], upper[self._shift] = -FARTHEST_SHIFT_MM, FARTHEST_SHIFT_MM
        return np.zeros(self._unknowns), lower, upper


def _outward(start: Floats, end: Floats) -> Floats:
    (dx, dy), length = end - start, math.dist(start, end)
    return np.array([dy / length, -dx / length])


def _places(contact: Contact, roll_rad: float) -> Floats:
    """Where a contact may push. On a true curve, that is a little to each side of each point."""
    if contact.rolling is None or (contact.faceted and len(contact.points) > 2):
        return contact.points
    roots = np.linalg.norm(contact.rolling, axis=1, keepdims=True)
    steps = contact.rolling * (TOUCH_MM / roots + roots * roll_rad * (not contact.faceted))
    places: Floats = contact.points[:, None] + np.vstack([steps, -steps])
    return places.reshape(-1, 3)


def _pushes(tower: Tower, contact: Contact, kind: Pushes) -> Floats:
    normal, friction = contact.normal, tower.friction_at(contact)
    level = contact.slope < LEVEL_SLOPE
    sure = UP[None] if level else np.array([normal, UP]) if contact.slope < friction else normal[None]
    smooth = not contact.supports and (
        kind is Pushes.BEARING or (kind is Pushes.POSSIBLE and contact.is_flat)
    )
    if kind is Pushes.SURE or smooth:
        return sure
    # The pyramid is set by the slope, or else by the piece, so that it turns with the tower.
    axes = tower.bodies[contact.upper].rotation.T
    across = frame(normal, axes[int(abs(axes[0, 2]) > 0.8)] if level else UP)[:2]
    if kind is Pushes.BEARING:
        cone = normal + friction * _INSIDE_CONE @ across
        return np.vstack([sure, cone[cone[:, 2] > SUPPORTING_NORMAL_Z]])
    whole: Floats = normal + friction * _ROUND_CONE @ across
    return whole
