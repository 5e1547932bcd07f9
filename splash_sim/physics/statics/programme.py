"""The balance of forces in any tower, as a linear programme over the forces at its contacts."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from splash_sim.geometry import polygons
from splash_sim.geometry.arrays import Floats
from splash_sim.geometry.clipping import nearest_edge
from splash_sim.geometry.linear_programme import Optimum, minimise
from splash_sim.geometry.surface import frame
from splash_sim.physics.model.body import TABLE
from splash_sim.physics.model.contacts import UP, Contact
from splash_sim.physics.model.tower import Tower
from splash_sim.physics.tolerances import (
    BALANCED_SHARE,
    FARTHEST_SHIFT_MM,
    FRICTION_CONE_SIDES,
    KNIFE_EDGE_MM,
    MOST_PROBES,
    ROUNDING_MM,
)


class Equilibrium:
    """Six equations a piece. The unknowns are the strengths of pushes at the corners of the contacts.

    A `sure` programme pushes only along normals, and straight up where friction allows it, so it cannot
    hold a tower by wedging. Otherwise the pushes span a little more than each whole friction cone, but
    for flat walls that stand side by side, which are smooth unless `walls_grip`.
    """

    def __init__(
        self, tower: Tower, contacts: Sequence[Contact], *, sure: bool, walls_grip: bool = False
    ) -> None:
        from scipy.sparse import coo_array

        self._contacts = contacts
        frictions = [body.piece.friction for body in tower.bodies] + [tower.table_friction]
        rows, columns, values = [np.empty(0, int)], [np.empty(0, int)], [np.empty(0)]
        self._owners: list[int] = []
        for number, contact in enumerate(contacts):
            friction = math.sqrt(frictions[contact.lower] * frictions[contact.upper])
            if not (sure or walls_grip or contact.supports) and contact.is_flat:
                friction = 0.0
            pushes = (_sure_pushes if sure else _cone)(contact.normal, friction)
            forces, points = (
                np.tile(pushes, (len(contact.points), 1)),
                contact.points.repeat(len(pushes), axis=0),
            )
            for index, sign in ((contact.upper, 1), (contact.lower, -1)):
                if index != TABLE:
                    torques = np.cross(points - tower.bodies[index].centre_mm, forces)
                    values.append(sign * np.hstack([forces, torques]).ravel())
                    rows.append(np.tile(6 * index + np.arange(6), len(forces)))
                    columns.append(len(self._owners) + np.arange(len(forces)).repeat(6))
            self._owners += [number] * len(forces)
        places = np.concatenate(rows), np.concatenate(columns)
        self._pushes = coo_array((np.concatenate(values), places), shape=(6 * len(tower), len(self._owners)))
        self.masses = np.array([body.piece.mass_g for body in tower.bodies])

    def mechanism(self) -> Floats | None:
        """None if the tower can balance. Otherwise a way for it to fall: (n, 6) velocities and spins."""
        return self._imbalance(0 * self.masses, self.masses)

    def holds(self, margin_mm: float) -> bool:
        """Whether it balances with the masses shifted to each corner of a triangle round that margin."""
        from scipy.sparse import block_diag, diags_array, hstack

        shifted, weights, _ = self._equations(self.masses, self.masses)
        angles = 2 * np.pi * np.arange(3) / 3
        torques = shifted.tocsc()[:, -2:] @ (2 * margin_mm * np.array([np.cos(angles), np.sin(angles)]))
        slack = diags_array(self.masses.repeat(6) / self.masses.mean())
        costs = np.concatenate([np.zeros(len(self._owners)), np.ones(2 * len(weights))])
        matrix = block_diag([hstack([self._pushes, slack, -slack])] * 3)
        best = minimise(np.tile(costs, 3), equal=(matrix, (weights - torques.T).ravel()), bounds=(0, None))
        return best is not None and best.value < BALANCED_SHARE

    def shifts(self, moving: Floats, masses: Floats) -> Floats:
        """The polygon of sideways shifts that keep the balance, where `moving` of the `masses` shift."""
        # Asked first in a form that always has an answer, since HiGHS can fail to prove infeasibility.
        if self._imbalance(moving, masses) is not None:
            return np.empty((0, 2))
        found = [self._probe(direction, moving, masses) for direction in np.vstack([np.eye(2), -np.eye(2)])]
        points = [best.x[-2:] for best in found if best is not None]
        if len(points) < len(found):
            return np.empty((0, 2))
        settled: set[tuple[int, int]] = set()
        while True:
            ring = polygons.hull_indices(np.array(points), KNIFE_EDGE_MM / 10)
            edges = [edge for edge in zip(ring, ring[1:] + ring[:1], strict=True) if edge not in settled]
            edges = [(a, b) for a, b in edges if np.linalg.norm(points[b] - points[a]) > KNIFE_EDGE_MM]
            if not edges or len(points) + len(settled) >= MOST_PROBES:
                return np.array(points)[ring]
            # The edge nearest the origin comes first, since it sets the margin.
            a, b = min(edges, key=lambda edge: _outward(points[edge[0]], points[edge[1]]) @ points[edge[0]])
            outward = _outward(points[a], points[b])
            best = self._probe(outward, moving, masses)
            if best is not None and outward @ (best.x[-2:] - points[a]) > KNIFE_EDGE_MM:
                points.append(best.x[-2:])
            else:
                settled.add((a, b))

    def margin(self) -> tuple[float, Contact] | None:
        """How far every centre of mass could shift the same way, and the contact that would then open."""
        shifts = self.shifts(self.masses, self.masses)
        if not len(shifts):
            return None
        margin, x, y = nearest_edge(shifts, len(shifts), 0.0, 0.0)
        towards = np.array([x, y]) / margin if abs(margin) > KNIFE_EDGE_MM else -shifts.mean(axis=0)
        best = self._probe(towards, self.masses, self.masses)
        if best is None:
            return None
        spins = np.vstack([best.equation_prices.reshape(-1, 6)[:, 3:5], np.zeros(2)])
        borne = np.bincount(self._owners, best.x[:-2], len(self._contacts))
        opening = [np.linalg.norm(spins[contact.upper] - spins[contact.lower]) for contact in self._contacts]
        return margin, self._contacts[int(np.argmax(borne * np.array(opening)))]

    def _imbalance(self, moving: Floats, masses: Floats) -> Floats | None:
        from scipy.sparse import diags_array, hstack

        # Each piece's shortfall is measured against its own weight, so that a light one is not overlooked.
        slack = diags_array(masses.repeat(6) / masses.mean())
        matrix, weights, bounds = self._equations(moving, masses)
        best = minimise(
            np.concatenate([np.zeros(len(bounds)), np.ones(12 * len(masses))]),
            equal=(hstack([matrix, slack, -slack]), weights),
            bounds=bounds + [(0, np.inf)] * (12 * len(masses)),
        )
        return None if best is None or best.value < BALANCED_SHARE else -best.equation_prices.reshape(-1, 6)

    def _probe(self, direction: Floats, moving: Floats, masses: Floats) -> Optimum | None:
        """The balance with the greatest shift along `direction`."""
        matrix, weights, bounds = self._equations(moving, masses)
        costs = np.concatenate([np.zeros(len(self._owners)), -direction])
        return minimise(costs, equal=(matrix, weights), bounds=bounds)

    def _equations(self, moving: Floats, masses: Floats) -> tuple[Any, Floats, list[tuple[float, float]]]:
        """The matrix, the right side and the bounds. The last two unknowns are the shift."""
        from scipy.sparse import coo_array, hstack

        torques = np.zeros((len(masses), 6, 2))
        torques[:, 4, 0], torques[:, 3, 1] = moving / masses.mean(), -moving / masses.mean()
        return (
            hstack([self._pushes, coo_array(torques.reshape(-1, 2))]),
            np.outer(masses / masses.mean(), [0, 0, 1, 0, 0, 0]).ravel(),
            [(0.0, np.inf)] * len(self._owners) + [(-FARTHEST_SHIFT_MM, FARTHEST_SHIFT_MM)] * 2,
        )


def _outward(start: Floats, end: Floats) -> Floats:
    (dx, dy), length = end - start, math.dist(start, end)
    return np.array([dy / length, -dx / length])


def _sure_pushes(normal: Floats, friction: float) -> Floats:
    slope = math.hypot(normal[0], normal[1])
    if slope < ROUNDING_MM:
        return UP[None]
    return np.array([normal, UP]) if slope < friction * normal[2] else normal[None]


def _cone(normal: Floats, friction: float) -> Floats:
    angles = 2 * np.pi * (np.arange(FRICTION_CONE_SIDES) + 0.5) / FRICTION_CONE_SIDES
    around = np.column_stack([np.cos(angles), np.sin(angles)]) @ frame(normal)[:2]
    pushes: Floats = normal + around * friction / math.cos(math.pi / FRICTION_CONE_SIDES)
    return pushes
