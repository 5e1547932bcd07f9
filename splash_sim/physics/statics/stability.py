"""Whether a balance on curves is stable: whether every way of rolling without slipping lifts the weight.

The curvatures of the two surfaces add, which gives the usual results:

- A body of radius r on a fixed one of radius R, with its centre of mass c above the contact, is stable if 1/c
  > 1/r + 1/R.
- A block of height h is stable across a fixed cylinder of radius r if h < 2r.
- Three logs in a pyramid need a friction of 0.268.
- A ball or a log on a level table stands, with a margin of 0. So does a rocker, such as a crescent on its
  back, unless it is let go hard enough to leave that pose.

Balls, half-balls and lying cylinders touch by their true surfaces. A lying cone touches by its facets, with
its true radius. For rounded edges and meshes, the radius is read from the angles between facets, and is
assumed to be right within CURVE_DOUBT. An unstable balance falls even where an engine would hold it, by
symmetry or on a facet.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from splash_sim.geometry.arrays import Floats
from splash_sim.geometry.rotations import cross
from splash_sim.physics.model.body import TABLE, Body
from splash_sim.physics.model.contacts import Contact
from splash_sim.physics.model.curvature import cone_axis
from splash_sim.physics.model.tower import Tower
from splash_sim.physics.statics.equilibrium import Equilibrium
from splash_sim.physics.statics.pushes import Pushes
from splash_sim.physics.statics.substructures import Substructure, split
from splash_sim.physics.tolerances import (
    CREEP_RAD,
    CURVE_DOUBT,
    FACET_RAD,
    FREE_SHARE,
    NEGLIGIBLE_SHARE,
    TOUCH_MM,
)

_CROSSED_AXES = np.cross(np.eye(3)[:, None], np.eye(3)).reshape(3, 9)


class Stability(NamedTuple):
    """`stable` is None if the estimate of a radius would decide. If it is False, `falls` is a mechanism."""

    stable: bool | None
    falls: Floats | None = None
    at_rest: bool = False  # whether it is at the bottom of its roll, and not only near it
    grips: bool = False  # whether friction was seen to be enough there


def rolls_freely(tower: Tower) -> bool:
    """Whether some piece could roll on a curve, with no contact slipping or opening."""
    return any(
        any(tower.contacts[number].rolling is not None for number in part.contacts) and _turning(tower, part)
        for part in split(tower).substructures
    )


def stability_of(tower: Tower) -> Stability | None:
    """None if no balance is found, even with each curve rolled a little."""
    balances = (Equilibrium(tower, pushes, CREEP_RAD) for pushes in (Pushes.SURE, Pushes.BEARING))
    if (balance := next((one for one in balances if one.holds()), None)) is None:
        return None
    masses, bodies = np.array([body.piece.mass_g for body in tower.bodies]), _loose_bodies(tower)
    loose = {at: one for at, one in enumerate(tower.contacts) if one.lower in bodies or one.upper in bodies}
    found = balance.forces(set(loose))
    every = ((contact, found[number] / masses.mean()) for number, contact in loose.items())
    bearing = [(contact, own) for contact, own in every if contact.supports or own.any()]
    shares = [own @ contact.normal for contact, own in bearing]
    contacts = _on_true_curves([contact for contact, _ in bearing], shares)
    rolling = _Rolling(tower, bodies, contacts)
    if not rolling.modes.size:
        return Stability(True, at_rest=True)
    weight = np.outer(masses[rolling.bodies] / masses.mean(), [0, 0, -1, 0, 0, 0]).ravel()
    forces = rolling.balanced(np.concatenate([own for _, own in bearing]), weight)
    slope = rolling.modes.T @ weight
    # Against each mode's own inertia, stiffness is alike for light pieces and heavy ones.
    lightest = NEGLIGIBLE_SHARE / rolling.length_mm * masses.min() / masses.mean()
    stiffness, ways = np.linalg.eigh(rolling.stiffness(forces, 1 + CURVE_DOUBT))
    if stiffness[0] < -lightest:
        way = rolling.modes @ ways[:, 0]
        # Either way will do if it is balanced exactly; the choice must not hang on the solver's sign.
        way *= math.copysign(
            1, slope @ ways[:, 0] if abs(slope @ ways[:, 0]) > 1e-12 else way[np.abs(way).argmax()]
        )
        falls = np.zeros((len(tower), 6))
        falls[rolling.bodies] = way.reshape(-1, 6) / np.repeat([1, rolling.length_mm], 3)
        return Stability(False, falls)
    stiffness, ways = np.linalg.eigh(rolling.stiffness(forces, 1 - CURVE_DOUBT))
    if stiffness[0] < -lightest:
        return Stability(None)
    # Within the reach of a contact, a level roll counts as balanced.
    slack = TOUCH_MM / rolling.length_mm * masses.min() / masses.mean()
    at_rest = np.abs(slope @ ways) <= np.maximum(stiffness, 0) * CREEP_RAD * rolling.length_mm + slack
    totals = [own.sum(axis=0) for own in rolling.by_contact(forces)]
    grips = all(
        math.hypot(*cross(total, contact.normal))
        <= tower.friction_at(contact) * (total @ contact.normal) + 1e-9
        for contact, total in zip(contacts, totals, strict=True)
    )
    return Stability(True, None, bool(at_rest.all()), grips)


def _turning(tower: Tower, part: Substructure) -> frozenset[Body]:
    """Its bodies that may turn on its base with no slip. The answer is kept from one tower to the next."""
    bodies = frozenset(tower.bodies[at] for at in part.bodies)
    if not (kept := _slot(None if part.base == TABLE else tower.bodies[part.base], bodies)):
        held, bearing = {part.base}, [one for at in part.contacts if (one := tower.contacts[at]).supports]
        for contact in sorted(bearing, key=lambda one: one.points[0, 2]):
            if contact.lower in held and contact.is_flat:
                held.add(contact.upper)
        loose = [at for at in part.bodies if at not in held]
        bearing = [one for one in bearing if not held.issuperset(one[:2])]
        curves = _on_true_curves(bearing, [np.ones(len(one.points)) for one in bearing])
        turns = bool(bearing) and _Rolling(tower, loose, curves).modes.size
        kept.append(frozenset(tower.bodies[at] for at in loose if turns))
    return kept[0]


@lru_cache(maxsize=256)
def _slot(_base: Body | None, _bodies: frozenset[Body]) -> list[frozenset[Body]]:
    return []


def _loose_bodies(tower: Tower) -> list[int]:
    """Those that may turn, and all that they carry."""
    loose: list[int] = []
    for part in split(tower).substructures:
        loose += [at for at in part.bodies if part.base in loose or tower.bodies[at] in _turning(tower, part)]
    return sorted(loose)


def _on_true_curves(contacts: list[Contact], shares: list[Floats]) -> list[Contact]:
    """With each patch of facets drawn together, across its curve, to where it bears its load."""
    narrowed = list(contacts)
    for at, contact in enumerate(contacts):
        if contact.rolling is None or not contact.faceted:
            continue
        roots = np.linalg.norm(contact.rolling, axis=1)
        ways, middle = contact.rolling / roots[:, None], contact.points.mean(axis=0)
        # One curve may touch with the facets of several convex parts.
        alike = [
            number
            for number, other in enumerate(contacts)
            if other[:2] == contact[:2]
            and other.faceted
            and other.normal @ contact.normal > 1 - NEGLIGIBLE_SHARE
            and (np.abs(ways @ (other.points.mean(axis=0) - middle)) < roots**2 * FACET_RAD / 2).all()
        ]
        points = np.concatenate([contacts[number].points for number in alike])
        borne = np.maximum(np.concatenate([shares[number] for number in alike]), 0) + 1e-12
        off = contact.points - borne @ points / borne.sum()
        narrowed[at] = contact._replace(points=contact.points - off @ ways.T @ ways)
    return narrowed


def _crossed(vectors: Floats) -> Floats:
    """For each vector, the rows of its cross products with the axes."""
    return (vectors @ _CROSSED_AXES).reshape(*vectors.shape, 3)


class _Rolling:
    """Motions are a shift, and a turn times `length_mm`, for each of `bodies`. `modes` slip at no contact."""

    def __init__(self, tower: Tower, bodies: list[int], contacts: list[Contact]) -> None:
        self.bodies, self._contacts, self._size = bodies, contacts, len(bodies)
        self._estimates = [one.faceted and cone_axis(tower.bodies[one.upper]) is None for one in contacts]
        rows = {body: row for row, body in enumerate(self.bodies)}
        self._pairs = [(rows.get(one.upper, TABLE), rows.get(one.lower, TABLE)) for one in contacts]
        self.length_mm = max(float(tower.bodies[body].piece.shape.extent_mm.max()) for body in bodies)
        counts = [len(contact.points) for contact in contacts]
        self._cuts = np.cumsum(counts)[:-1]
        points = np.concatenate([contact.points for contact in contacts])
        centres = np.array([*(tower.bodies[body].centre_mm for body in self.bodies), np.zeros(3)])
        self._ends = np.repeat(self._pairs, counts, axis=0).T
        self._arms = points - centres[self._ends]
        slips = np.zeros((len(points), self._size + 1, 3, 6))
        for ends, arms, sign in zip(self._ends, self._arms, (1, -1), strict=True):
            slips[np.arange(len(points)), ends, :, :3] = sign * np.eye(3)
            slips[np.arange(len(points)), ends, :, 3:] = _crossed(arms) * (sign / self.length_mm)
        self._slips = slips[:, :TABLE].transpose(0, 2, 1, 3).reshape(3 * len(points), -1)
        grip = self._slips.T @ self._slips
        for contact, (upper, lower) in zip(contacts, self._pairs, strict=True):
            if len(contact.points) == 1 and sum(upper == other for other, _ in self._pairs) == 1:
                # A real point of contact is a small patch, on which a piece does not spin freely.
                twist = np.zeros((self._size + 1, 6))
                twist[upper, 3:], twist[lower, 3:] = contact.normal, -contact.normal
                grip += np.outer(twist[:TABLE], twist[:TABLE])
        firmness, ways = np.linalg.eigh(grip)
        free = firmness < FREE_SHARE**2
        self.modes, self._held = ways[:, free], ways[:, ~free] / np.sqrt(firmness[~free])

    def by_contact(self, forces: Floats) -> list[Floats]:
        return np.split(forces, self._cuts)

    def balanced(self, forces: Floats, weight: Floats) -> Floats:
        """The nearest forces that bear the weight at the true points of contact."""
        left = weight + self._slips.T @ forces.ravel()
        nearest: Floats = forces - (self._slips @ (self._held @ (self._held.T @ left))).reshape(-1, 3)
        return nearest

    def stiffness(self, forces: Floats, facet_factor: float) -> Floats:
        """The second derivatives of the energy along the modes, with estimated radii times that factor."""
        turns = np.zeros((self._size + 1, 3, self.modes.shape[1]))
        turns[:TABLE] = self.modes.reshape(self._size, 6, -1)[:, 3:] / self.length_mm
        # A piece that turns swings each of its points of contact in towards its centre.
        swings = np.zeros((self._size + 1, 3, 3))
        for bodies, arms, sign in zip(self._ends, self._arms, (1, -1), strict=True):
            outer = forces[:, :, None] * arms[:, None, :]
            inward = (forces * arms).sum(axis=1)[:, None, None] * np.eye(3) - (
                outer + outer.swapaxes(1, 2)
            ) / 2
            np.add.at(swings, bodies, sign * inward)
        total: Floats = (turns.swapaxes(1, 2) @ swings @ turns).sum(axis=0)
        # And on a curve the contact moves on, which lifts the point that touched.
        for contact, (upper, lower), own, is_estimate in zip(
            self._contacts, self._pairs, self.by_contact(forces), self._estimates, strict=True
        ):
            if contact.rolling is not None:
                rolled = contact.rolling @ _crossed(contact.normal) @ (turns[upper] - turns[lower])
                load = float(own.sum(axis=0) @ contact.normal)
                total += load * (facet_factor if is_estimate else 1) * rolled.T @ rolled
        return total
