"""The balance of forces in any tower, a substructure at a time. Most of them need no programme."""

import math
from functools import cached_property

import numpy as np

from splash_sim.geometry import polygons
from splash_sim.geometry.arrays import Floats
from splash_sim.geometry.clipping import common_part, nearest_edge
from splash_sim.physics.model.contacts import Contact
from splash_sim.physics.model.tower import Tower
from splash_sim.physics.statics.programme import Programme
from splash_sim.physics.statics.pushes import Pushes
from splash_sim.physics.statics.substructures import Substructure, split
from splash_sim.physics.statics.support_region import support_region
from splash_sim.physics.tolerances import AIM_MM, BALANCED_SHARE

_TRIANGLE = np.array([[2.0, 0.0], [-1.0, math.sqrt(3)], [-1.0, -math.sqrt(3)]])  # round a circle of radius 1


class Equilibrium:
    """A contact on a true curve may bear its load as far off as rolling by `roll_rad` would take it."""

    def __init__(self, tower: Tower, pushes: Pushes, roll_rad: float = 0.0) -> None:
        parts, self._carries = split(tower)
        own = np.array([body.piece.mass_g for body in tower.bodies])
        masses = self._carries @ own
        centres = (
            self._carries
            @ (np.array([body.centre_mm for body in tower.bodies]) * own[:, None])
            / masses[:, None]
        )
        self._parts = [
            _Loaded(tower, part, masses[part.bodies], centres[part.bodies], pushes, roll_rad)
            for part in parts
        ]

    def holds(self, margin_mm: float = 0.0) -> bool:
        """Whether it balances, with the masses shifted that far in any direction."""
        return all(part.holds(margin_mm) for part in reversed(self._parts))

    def forces(self, contacts: set[int]) -> dict[int, Floats]:
        """For at least those contacts, the force at each point in one balance, in g of weight."""
        return {
            number: forces
            for part in self._parts
            if not contacts.isdisjoint(part.contacts)
            for number, forces in zip(part.contacts, part.programme.forces(), strict=True)
        }

    def margin(self) -> tuple[float, Contact] | None:
        """How far every centre of mass could shift the same way, and the contact that would then open."""
        least = None
        # Those in closed form come first, since proving that another has more is cheaper than finding it.
        for part in sorted(self._parts, key=lambda one: (not one.is_closed, one.least_margin_mm)):
            if least is not None and part.holds(max(least[0], 0.0)):
                continue
            if (found := part.margin()) is None:
                return None
            least = found if least is None or found[0] < least[0] else least
        return least

    def places_for(self, bearer: int, mass_g: float, region: Floats) -> Floats:
        """The part of `region` over which that body can take a further mass."""
        for part in reversed(self._parts):
            if (added := self._carries[part.bodies, bearer] * mass_g).any():
                region = common_part(region, part.places_for(added, region))
            elif not part.holds(0.0):
                return region[:0]
            if len(region) < 3:
                break
        return region


class _Loaded:
    """A substructure under its weight and all that it carries."""

    def __init__(
        self,
        tower: Tower,
        part: Substructure,
        masses: Floats,
        centres: Floats,
        pushes: Pushes,
        roll_rad: float,
    ) -> None:
        self.bodies, self.contacts, self.centres = part.bodies, part.contacts, centres
        self._tower, self._part, self._masses, self._forces = tower, part, masses, (pushes, roll_rad)
        self._region = support_region(tower, part, roll_rad) if len(part.bodies) == 1 else None
        self.is_closed = self._region is not None and self._region.is_planar
        self.least_margin_mm = -math.inf  # what pushes straight up would leave
        if self._region is not None and len(upright := self._region.upright):
            self.least_margin_mm = nearest_edge(upright, len(upright), *centres[0, :2].tolist())[0]

    @cached_property
    def programme(self) -> Programme:
        return Programme(self._tower, self._part, self._masses, self.centres, *self._forces)

    def holds(self, margin_mm: float) -> bool:
        if self.least_margin_mm > margin_mm - BALANCED_SHARE:
            return True
        if self.is_closed:
            return False
        if self._region is not None and self._forces == (Pushes.BEARING, 0.0):
            known = self._region.footprint  # kept from turn to turn, whatever the load
            if (
                len(known) > 2
                and nearest_edge(known, len(known), *self.centres[0, :2].tolist())[0] > margin_mm
            ):
                return True
        return all(map(self.programme.balances, _TRIANGLE[: 3 if margin_mm else 1] * margin_mm))

    def margin(self) -> tuple[float, Contact] | None:
        if not self.is_closed:
            return self.programme.margin()
        if self.least_margin_mm == -math.inf:
            return None
        contacts = [self._tower.contacts[number] for number in self.contacts]
        points = np.concatenate([contact.points for contact in contacts])
        corners = points[polygons.hull_indices(points[:, :2])] if len(contacts) > 1 else points
        return self.least_margin_mm, contacts[0]._replace(points=corners)

    def places_for(self, added: Floats, wanted: Floats) -> Floats:
        """Where those further masses may be together, at least within the polygon `wanted`."""
        mass, masses = float(added.sum()), self._masses + added
        if self._region is None:
            middle = np.array([*wanted.mean(axis=0), 0.0])
            centres = self.centres + (middle - self.centres) * (added / masses)[:, None]
            programme = Programme(self._tower, self._part, masses, centres, *self._forces, added)
            places: Floats = programme.shifts(AIM_MM) + middle[:2]
            return places
        outline = self._region.outline(self._forces[0])
        return self.centres[0, :2] + (outline - self.centres[0, :2]) * (float(masses[0]) / mass)
