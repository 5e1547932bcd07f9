"""Where the load of a piece may lie, if one body bears it. That depends on the contacts and on no mass."""

from functools import cached_property, lru_cache

import numpy as np

from splash_sim.geometry import polygons
from splash_sim.geometry.arrays import Floats
from splash_sim.geometry.clipping import common_part
from splash_sim.geometry.meetings import SQUARE_SINE
from splash_sim.physics.model.body import TABLE, Body
from splash_sim.physics.model.surface import Surface
from splash_sim.physics.model.tower import Tower
from splash_sim.physics.statics.programme import Programme
from splash_sim.physics.statics.pushes import Pushes, places_of, pushes_up
from splash_sim.physics.statics.substructures import Substructure
from splash_sim.physics.tolerances import AIM_MM, REACH_MM


class SupportRegion:
    """Polygons are seen from above."""

    def __init__(self, tower: Tower, part: Substructure, roll_rad: float) -> None:
        self._problem, self._roll_rad = (tower, part), roll_rad
        self._outlines: dict[Pushes, Floats] = {}
        contacts = [tower.contacts[number] for number in part.contacts]
        self._bearing = [one for one in contacts if one.upper in part.bodies and pushes_up(tower, one)]
        # Forces in one plane add up to a single push from within the hull of their points.
        self.is_planar = len(self._bearing) in (0, len(contacts)) and all(
            np.abs(one.normal - contacts[0].normal).max() < SQUARE_SINE
            and abs((one.points[0] - contacts[0].points[0]) @ one.normal) <= REACH_MM
            for one in contacts[1:]
        )

    @cached_property
    def upright(self) -> Floats:
        """Where pushes straight up can bear it. If the contacts are in one plane, no others can."""
        if not self._bearing:
            return np.empty((0, 2))
        places = np.concatenate([places_of(one, self._roll_rad)[:, :2] for one in self._bearing])
        return places[polygons.hull_indices(places)]

    @cached_property
    def footprint(self) -> Floats:
        """As much of it as lies between the contacts, without a programme if pushes straight up will do."""
        tower, part = self._problem
        if self.is_planar or len(self._bearing) == len(part.contacts):
            return polygons.hull(self.upright) if len(self.upright) > polygons.MAX_CORNERS else self.upright
        points = np.concatenate([tower.contacts[number].points[:, :2] for number in part.contacts])
        return common_part(polygons.hull(points), self.outline(Pushes.BEARING))

    def outline(self, pushes: Pushes) -> Floats:
        """All of it, to within what an aim needs."""
        if self.is_planar:
            return self.upright
        if pushes not in self._outlines:
            tower, part = self._problem
            centre = tower.bodies[part.bodies[0]].centre_mm
            programme = Programme(tower, part, np.ones(1), centre[None], pushes, self._roll_rad)
            self._outlines[pushes] = programme.shifts(AIM_MM) + centre[:2]
        return self._outlines[pushes]


def support_region(tower: Tower, part: Substructure, roll_rad: float) -> SupportRegion:
    """That of a substructure of one body. A pair of bodies keeps it from one tower to the next."""
    base = tower.table if part.base == TABLE else tower.bodies[part.base]
    if not (kept := _slot(base, tower.bodies[part.bodies[0]], roll_rad)):
        kept.append(SupportRegion(tower, part, roll_rad))
    return kept[0]


@lru_cache(maxsize=256)
def _slot(_base: Body | Surface, _body: Body, _roll_rad: float) -> list[SupportRegion]:
    return []
