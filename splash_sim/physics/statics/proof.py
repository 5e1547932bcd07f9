"""What statics can prove of a tower at rest. A column has closed forms; any other needs its contacts.

In a column, each contact must hold the centre of mass of all that it carries. The margin is the least
distance from such a centre to the edge of its contact polygon.

Any other tower is split into substructures, and has the least of their margins. For a single piece on slopes
gentle enough for friction to push straight up, the column's rule holds for the contacts as seen from above;
in a hollow that margin errs on the low side. Any other group is a linear programme. With friction a programme
accepts wedging forces that may never arise, so it is asked with each kind of `Pushes` in turn:

- If it balances on SURE pushes, it stands, with that margin.
- If a contact slopes and it balances on BEARING ones, it stands as a ladder does. This assumes that friction
  gives what is needed of it.
- If it needs POSSIBLE ones, friction may hold it, and the engine decides.
- If it needs WEDGING ones, it is `wedged`, and is taken to fall. So is a tower that none balance.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from splash_sim.geometry.arrays import Floats
from splash_sim.geometry.clipping import buffers
from splash_sim.physics.model.body import TABLE, Body
from splash_sim.physics.model.column import FLOOR, MASS, X, Y
from splash_sim.physics.model.tower import Tower
from splash_sim.physics.statics.bases import parts_of
from splash_sim.physics.statics.column import cut_to_balance, survey
from splash_sim.physics.statics.equilibrium import Equilibrium
from splash_sim.physics.statics.foot import Foot, foot_of
from splash_sim.physics.statics.pushes import Pushes
from splash_sim.physics.statics.skip_rule import (
    FALLS,
    STANDS,
    UNDECIDED,
    Blow,
    margin_needed_mm,
    outcome_of_release,
)
from splash_sim.physics.statics.stability import Stability, rolls_freely, stability_of
from splash_sim.physics.tolerances import BALANCED_SHARE, EXACT_MM, KNIFE_EDGE_MM, NEGLIGIBLE_SHARE

_WORST_FIRST = (False, None, True)


@dataclass(frozen=True, eq=False)
class WeakestContact:
    """The contact that opens first. `lower` is None for the table."""

    lower: str | None
    upper: str
    points_mm: Floats  # (k, 3), its corners


@dataclass(frozen=True, eq=False)
class Statics:
    """`stands` is None where statics cannot tell: on a knife edge, or where friction may hold it.
    A tower that only the grip between neighbours' walls could hold is `wedged`, and is taken not to stand.

    `margin_mm` is how far all centres of mass could shift, together and in the worst direction, before the
    tower tips. It is negative for a tower past its edge, and None where no shift would balance it.

    `stability_known` is False if it rests on a curve, and statics cannot tell whether it would stay there.
    """

    stands: bool | None
    margin_mm: float | None = None
    weakest: WeakestContact | None = None
    wedged: bool = False
    stability_known: bool = True


@lru_cache(maxsize=64)
def prove(tower: Tower) -> "Proof":
    """Each of its answers is worked out when it is first asked for."""
    if tower.column is not None:
        return _OfColumn(tower)
    return _OfParts(tower) if len(parts_of(tower)) > 1 else Proof(tower)


class Proof:
    def __init__(self, tower: Tower) -> None:
        self.tower = tower
        self._balances: dict[Pushes, Equilibrium] = {}

    @cached_property
    def stands(self) -> bool | None:
        """As in `statics`, without the cost of the margin. Within a hair of the edge it is None."""
        if (curved := self._stability) is not None and not curved.stable:
            return curved.stable
        if (curved is not None or not self.rolls) and self.has_margin(EXACT_MM):
            return True
        if self._rests_on_true_curve:
            return True
        return None if self._balance(Pushes.POSSIBLE).holds() else False

    @cached_property
    def statics(self) -> Statics:
        if self.is_unstable:
            return Statics(False)
        statics = self._by_foot() or self.by_programme()
        if not self.rolls:
            return statics
        if self.stands and self._rests_on_true_curve:
            return Statics(True, 0.0, statics.weakest)  # any shift rolls it
        return replace(statics, stands=self.stands, stability_known=self.stands is not None)

    @cached_property
    def foot(self) -> Foot:
        return foot_of(self.tower)

    @cached_property
    def rolls(self) -> bool:
        """Whether some piece could roll on a curve, with no contact slipping or opening."""
        return rolls_freely(self.tower)

    @property
    def is_unstable(self) -> bool:
        """Whether it balances on a curve from which the least touch would roll it."""
        return self._stability is not None and self._stability.stable is False

    def has_margin(self, margin_mm: float) -> bool:
        """Whether a tower that stands surely has that margin. This is quicker than finding all of it."""
        return self._balance(self._trusted[-1]).holds(margin_mm)

    def after(self, blow: Blow) -> int:
        """STANDS, FALLS or UNDECIDED, by the skip rule, if its last piece arrives with that energy."""
        if not self.stands or (self.rolls and blow.drop_mm):
            return UNDECIDED
        if not any(blow):
            return STANDS
        if self.foot.order[len(self.tower) - 1 :] == [len(self.tower) - 1]:
            return STANDS if outcome_of_release(*self.foot.arrays, *blow)[0] == STANDS else UNDECIDED
        needed_mm = margin_needed_mm(self.tower, blow)
        return STANDS if needed_mm < self.tower.height_mm and self.has_margin(needed_mm) else UNDECIDED

    def toppling(self) -> set[int]:
        """The bodies that surely move, even where an engine would hold them by symmetry or on a facet."""
        if self._stability is None or self._stability.falls is None:
            return set()
        paces = np.linalg.norm(self._stability.falls, axis=1)
        return set(np.flatnonzero(paces > NEGLIGIBLE_SHARE * paces.max()).tolist())

    def bearable(self, bearer: Body, mass_g: float, region: Floats) -> Floats:
        """The part of a convex `region` over which `bearer` can take that mass, by the forces of `stands`."""
        if len(region) < 3:
            return region[:0]
        return self._places_for(self.tower.bodies.index(bearer), mass_g, region)

    def _places_for(self, bearer: int, mass_g: float, region: Floats) -> Floats:
        return self._balance(self._trusted[-1]).places_for(bearer, mass_g, region)

    def by_programme(self) -> Statics:
        """Whether the forces can balance, with no regard to stability."""
        margin = weakest = None
        for balance in map(self._balance, self._trusted):
            if (found := balance.margin()) and (margin is None or found[0] > KNIFE_EDGE_MM):
                margin, contact = found
                weakest = self._named(contact.lower, contact.upper, contact.points)
                if margin > KNIFE_EDGE_MM:
                    return Statics(True, margin, weakest)
        if self._balance(Pushes.POSSIBLE).holds():
            return Statics(None, margin, weakest)
        return Statics(False, margin, weakest, self._balance(Pushes.WEDGING).holds())

    def _by_foot(self) -> Statics | None:
        if len(self.foot.order) < len(self.tower):
            return None
        margin, weakest = self._weakest_of_foot()
        return Statics(True, margin, weakest) if margin > EXACT_MM else None

    def _weakest_of_foot(self) -> tuple[float, WeakestContact]:
        (loads, contacts, corners, _), order = self.foot
        margin, row, _ = survey(*self.foot.arrays, 0.0, 0.0)
        points = np.full((corners[row], 3), loads[row, FLOOR])
        points[:, :2] = contacts[row, : corners[row]]
        return margin, self._named(order[row - 1] if row else TABLE, order[row], points)

    @cached_property
    def _trusted(self) -> tuple[Pushes, ...]:
        """The forces that prove a balance. Level faces need no friction, so there none is relied on."""
        sloping = (one for one in self.tower.contacts if one.slope > BALANCED_SHARE)
        grips = any(one.supports or not one.is_flat for one in sloping)
        return (Pushes.SURE, Pushes.BEARING) if grips else (Pushes.SURE,)

    def _balance(self, pushes: Pushes) -> Equilibrium:
        if pushes not in self._balances:
            self._balances[pushes] = Equilibrium(self.tower, pushes)
        return self._balances[pushes]

    @cached_property
    def _stability(self) -> Stability | None:
        return stability_of(self.tower) if self.rolls else None

    @property
    def _rests_on_true_curve(self) -> bool:
        """Whether it is at rest and stable, on a curve so exact that it leaves no margin."""
        curved = self._stability
        if curved is None or not (curved.stable and curved.at_rest):
            return False
        exact = any(one.rolling is not None and not one.faceted for one in self.tower.contacts)
        return exact and (curved.grips or self._balance(Pushes.BEARING).holds())

    def _named(self, lower: int, upper: int, points: Floats) -> WeakestContact:
        bodies = self.tower.bodies
        return WeakestContact(
            None if lower == TABLE else bodies[lower].piece.id, bodies[upper].piece.id, points
        )


class _OfColumn(Proof):
    rolls = False

    @cached_property
    def stands(self) -> bool | None:
        return self.statics.stands

    @cached_property
    def statics(self) -> Statics:
        if not self.tower.bodies:
            return Statics(True)
        margin, weakest = self._weakest_of_foot()
        return Statics(None if abs(margin) <= KNIFE_EDGE_MM else margin > 0, margin, weakest)

    def has_margin(self, margin_mm: float) -> bool:
        return (math.inf if self.statics.margin_mm is None else self.statics.margin_mm) > margin_mm

    def after(self, blow: Blow) -> int:
        return outcome_of_release(*self.foot.arrays, *blow)[0]

    def toppling(self) -> set[int]:
        if not self.tower.bodies or self.after(Blow()) != FALLS:
            return set()
        return set(self.foot.order[survey(*self.foot.arrays, 0.0, 0.0)[1] :])

    def _places_for(self, bearer: int, mass_g: float, region: Floats) -> Floats:
        (loads, contacts, corners, _), row = self.foot.arrays, self.foot.order.index(bearer)
        # What lies higher weighs on the bearer as if it were part of it.
        borne, work = loads.copy(), buffers(2)
        borne[row, MASS] = loads[row:, MASS].sum()
        borne[row, X : Y + 1] = loads[row:, MASS] @ loads[row:, X : Y + 1] / borne[row, MASS]
        work[0, : len(region)] = region
        count = cut_to_balance(borne, contacts, corners, row + 1, mass_g, work[0], len(region), work[1])
        return work[0, :count]


class _OfParts(Proof):
    """Groups that share nothing but a fixed base are proved one by one, and stay proved from turn to turn."""

    @cached_property
    def stands(self) -> bool | None:
        return min((prove(part).stands for part in parts_of(self.tower)), key=_WORST_FIRST.index)

    @cached_property
    def statics(self) -> Statics:
        parts = [prove(part).statics for part in parts_of(self.tower)]
        weakest = min(parts, key=lambda part: (_WORST_FIRST.index(part.stands), part.margin_mm or 0.0))
        return replace(weakest, stability_known=all(part.stability_known for part in parts))

    def after(self, blow: Blow) -> int:
        return (
            STANDS if self._with(self.tower.bodies[-1]).after(blow) == STANDS and self.stands else UNDECIDED
        )

    def bearable(self, bearer: Body, mass_g: float, region: Floats) -> Floats:
        return self._with(bearer).bearable(bearer, mass_g, region)

    def _with(self, body: Body) -> Proof:
        return prove(next(part for part in parts_of(self.tower) if body in part.bodies))
