"""The balance of forces in a substructure, as a linear programme over the forces at its contacts."""

import math

import numpy as np

from splash_sim.core.compiling import compiled
from splash_sim.geometry import polygons
from splash_sim.geometry.arrays import Floats, Ints
from splash_sim.geometry.clipping import nearest_edge
from splash_sim.geometry.linear_programme import LinearProgramme, Optimum, UnsolvedProgramme
from splash_sim.physics.model.contacts import Contact
from splash_sim.physics.model.tower import Tower
from splash_sim.physics.statics.pushes import Pushes, directions_of, places_of
from splash_sim.physics.statics.substructures import Substructure
from splash_sim.physics.tolerances import BALANCED_SHARE, KNIFE_EDGE_MM, MOST_PROBES

_COMPASS = np.vstack([np.eye(2), -np.eye(2)])
_FAR_MM = 1e4  # keeps the shifts bounded


class Programme:
    """Six equations a piece. The unknowns are the strengths of pushes at the corners of the contacts, a
    sideways shift of the masses, and what is left unbalanced.

    Each body bears its one of `masses` at its one of `centres`. A contact on a true curve may bear its load
    as far off as rolling by `roll_rad` would take it.
    """

    def __init__(
        self, tower: Tower, part: Substructure, masses: Floats, centres: Floats, pushes: Pushes,
        roll_rad: float = 0.0, moving: Floats | None = None,
    ) -> None:  # fmt: skip
        """`moving` is how much of each mass shifts: all of it, unless given."""
        self._contacts, size = [tower.contacts[number] for number in part.contacts], len(part.bodies)
        self._unit_g = float(masses.sum()) / size
        rows = {body: row for row, body in enumerate(part.bodies)}
        self._ends = np.array(
            [(rows.get(one.upper, size), rows.get(one.lower, size)) for one in self._contacts], np.int64
        ).reshape(-1, 2)
        places = [places_of(contact, roll_rad) for contact in self._contacts]
        directions = [directions_of(tower, contact, pushes) for contact in self._contacts]
        counts = np.array([*zip(map(len, places), map(len, directions), strict=True)], np.int64)
        none, weights = np.empty((0, 3)), masses / self._unit_g
        matrix, self._owners, self._directions = _columns(
            np.concatenate([none, *places]),
            np.concatenate([none, *directions]),
            counts.reshape(-1, 2),
            self._ends,
            centres,
            weights,
            weights if moving is None else moving / self._unit_g,
        )
        count, self._unknowns = len(self._owners), len(matrix)
        self._shift, self._slack = slice(count, count + 2), slice(count + 2, None)
        loads = np.zeros(6 * size)
        loads[2::6] = weights
        self._programme = LinearProgramme(matrix, loads)

    def balances(self, shift: Floats) -> bool:
        return self._nearest_balance(shift).value < BALANCED_SHARE

    def forces(self) -> list[Floats]:
        """For each contact, the force at each of its points in one balance, in g of weight."""
        strengths = self._nearest_balance(np.zeros(2)).x[: len(self._owners), None] * self._unit_g
        every = strengths * self._directions
        return [
            every[self._owners == at].reshape(len(contact.points), -1, 3).sum(axis=1)
            for at, contact in enumerate(self._contacts)
        ]

    def shifts(self, within_mm: float = KNIFE_EDGE_MM, *, nearest_only: bool = False) -> Floats:
        """The polygon of shifts that keep the balance; or as much of it as gives the edge nearest to none."""
        # Asked first in a form that always has an answer, since HiGHS can fail to prove infeasibility.
        if self._nearest_balance(None).value >= BALANCED_SHARE:
            return np.empty((0, 2))
        found = [self._probe(direction) for direction in _COMPASS]
        points = [best.x[self._shift] for best in found if best is not None]
        if len(points) < len(found):
            return np.empty((0, 2))
        settled: set[tuple[int, int]] = set()
        while True:
            ring = polygons.hull_indices(np.array(points), KNIFE_EDGE_MM / 10)
            edges = [edge for edge in zip(ring, ring[1:] + ring[:1], strict=True) if edge not in settled]
            edges = [(a, b) for a, b in edges if math.dist(points[a], points[b]) > within_mm]
            if not edges or len(points) + len(settled) >= MOST_PROBES:
                return np.array(points)[ring]
            # The edge nearest the origin comes first, since it sets the margin.
            a, b = min(edges, key=lambda edge: _outward(points[edge[0]], points[edge[1]]) @ points[edge[0]])
            outward = _outward(points[a], points[b])
            best = self._probe(outward)
            if best is not None and outward @ (best.x[self._shift] - points[a]) > within_mm:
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
        opening = np.hypot(*(spins[self._ends[:, 0]] - spins[self._ends[:, 1]]).T)
        return margin, self._contacts[int(np.argmax(borne * opening))]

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
        try:
            return self._programme.minimise(costs, lower, upper)
        except UnsolvedProgramme:
            return None  # it balances by no more than the solver's tolerance, so no margin is claimed

    def _open(self) -> tuple[Floats, Floats, Floats]:
        """No costs, and the widest bounds."""
        lower, upper = np.zeros(self._unknowns), np.full(self._unknowns, np.inf)
        lower[self._shift], upper[self._shift] = -_FAR_MM, _FAR_MM
        return np.zeros(self._unknowns), lower, upper


def _outward(start: Floats, end: Floats) -> Floats:
    (dx, dy), length = end - start, math.dist(start, end)
    return np.array([dy / length, -dx / length])


@compiled
def _columns(
    places: Floats, directions: Floats, counts: Ints, ends: Ints, centres: Floats, weights: Floats,
    moving: Floats,
) -> tuple[Floats, Ints, Floats]:  # fmt: skip
    """What each unknown adds to the equations; and for each push, its contact and its direction."""
    size, count = len(weights), 0
    for contact in range(len(counts)):
        count += counts[contact, 0] * counts[contact, 1]
    matrix = np.zeros((count + 2 + 12 * size, 6 * size))
    owners, pushed = np.empty(count, np.int64), np.empty((count, 3))
    push = first_place = first_direction = 0
    for contact in range(len(counts)):
        for place in range(first_place, first_place + counts[contact, 0]):
            for way in range(first_direction, first_direction + counts[contact, 1]):
                x, y, z = directions[way, 0], directions[way, 1], directions[way, 2]
                owners[push], pushed[push, 0], pushed[push, 1], pushed[push, 2] = contact, x, y, z
                for body, sign in ((ends[contact, 0], 1.0), (ends[contact, 1], -1.0)):
                    if body < size:
                        a, b = places[place, 0] - centres[body, 0], places[place, 1] - centres[body, 1]
                        c = places[place, 2] - centres[body, 2]
                        for row, part in enumerate((x, y, z, b * z - c * y, c * x - a * z, a * y - b * x)):
                            matrix[push, 6 * body + row] = sign * part
                push += 1
        first_place, first_direction = first_place + counts[contact, 0], first_direction + counts[contact, 1]
    for body in range(size):
        matrix[count, 6 * body + 4], matrix[count + 1, 6 * body + 3] = moving[body], -moving[body]
        # Each piece's shortfall is measured against its own weight, so that a light one is not overlooked.
        for row in range(6 * body, 6 * body + 6):
            matrix[count + 2 + row, row] = weights[body]
            matrix[count + 2 + 6 * size + row, row] = -weights[body]
    return matrix, owners, pushed
