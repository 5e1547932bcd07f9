"""Whether a tower at rest stays at rest: in closed form for a column, and by linear programme otherwise."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from splash_sim.geometry.arrays import Floats
from splash_sim.geometry.clipping import nearest_edge
from splash_sim.physics.model.body import TABLE
from splash_sim.physics.model.column import FLOOR, MASS, X, Y, Z
from splash_sim.physics.model.tower import Tower
from splash_sim.physics.statics.bases import parts_of
from splash_sim.physics.statics.chain import chain_of
from splash_sim.physics.statics.column import survey
from splash_sim.physics.statics.equilibrium import Equilibrium
from splash_sim.physics.statics.pushes import Pushes
from splash_sim.physics.statics.stability import Stability, rolls_freely, stability_of
from splash_sim.physics.tolerances import KNIFE_EDGE_MM, LEVEL_SLOPE, MECHANISM_SHARE, SURE_MARGIN_MM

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


def analyse(tower: Tower) -> Statics:
    """Whether a tower at rest stays at rest, by statics alone.

    Args:
        tower: Any tower.

    Returns:
        `stands`, `margin_mm` and the `weakest` contact.

    Raises:
        RunError: If the linear programme cannot be solved.

    Example:
        >>> from splash_sim import Placement, Tower, analyse, load_pieces, stacked
        >>> pieces = load_pieces()
        >>> tower = stacked(Tower(), Placement(pieces.piece("small_cube")))
        >>> analyse(stacked(tower, Placement(pieces.piece("plate"), x_mm=1))).margin_mm
        2.5
    """
    if not tower.bodies:
        return Statics(True)
    if (column := tower.column) is None:
        if len(parts := parts_of(tower)) > 1:
            return _weakest_of([analyse(part) for part in parts])
        return _analyse_off_column(tower)
    margin, row, _ = survey(*column.arrays, 0.0, 0.0)
    outline = column.contacts[row, : column.corners[row]]
    upper = tower.bodies[tower.upwards[row]]
    points = np.column_stack([outline, np.full(len(outline), upper.bounds[0, 2])])
    weakest = _named(tower, tower.upwards[row - 1] if row else TABLE, tower.upwards[row], points)
    return Statics(None if abs(margin) <= KNIFE_EDGE_MM else margin > 0, margin, weakest)


@lru_cache(maxsize=16)
def stands(tower: Tower) -> bool | None:
    """`analyse(tower).stands`, without the cost of the margin. Within a hair of the edge it gives None."""
    if tower.column is not None or not tower.bodies:
        return analyse(tower).stands
    if len(parts := parts_of(tower)) > 1:
        return min(map(stands, parts), key=_WORST_FIRST.index)
    if (curved := _stability(tower)) is not None and not curved.stable:
        return curved.stable
    if (curved is not None or not rolls_freely(tower)) and has_margin(tower, SURE_MARGIN_MM):
        return True
    if _rests_on_true_curve(tower):
        return True
    return None if _balance(tower, Pushes.POSSIBLE).holds() else False


def has_margin(tower: Tower, margin_mm: float) -> bool:
    """Whether a tower that stands surely has that margin. This is quicker than finding all of it."""
    return any(balance.holds(margin_mm) for balance in trusted_balances(tower))


def is_unstable(tower: Tower) -> bool:
    """Whether it balances on a curve from which the least touch would roll it."""
    return (curved := _stability(tower)) is not None and curved.stable is False


def is_stability_known(tower: Tower) -> bool:
    """False if the tower rests on a curve, and statics cannot tell whether it would stay there."""
    return tower.column is not None or not rolls_freely(tower) or stands(tower) is not None


def _weakest_of(parts: list[Statics]) -> Statics:
    weakest = min(parts, key=lambda part: (_WORST_FIRST.index(part.stands), part.margin_mm or 0.0))
    return replace(weakest, stability_known=all(part.stability_known for part in parts))


@lru_cache(maxsize=16)
def _analyse_off_column(tower: Tower) -> Statics:
    if is_unstable(tower):
        return Statics(False)
    statics = _by_chain(tower) or analyse_by_programme(tower)
    if not rolls_freely(tower):
        return statics
    verdict = stands(tower)
    if verdict and _rests_on_true_curve(tower):
        return Statics(True, 0.0, statics.weakest)  # any shift rolls it
    return replace(statics, stands=verdict, stability_known=verdict is not None)


def _by_chain(tower: Tower) -> Statics | None:
    if (chain := chain_of(tower)) is None or not chain.is_whole:
        return None
    margin, row, _ = survey(*chain.arrays, 0.0, 0.0)
    weakest = _named(tower, chain.order[row - 1] if row else TABLE, chain.order[row], chain.points[row])
    return Statics(True, margin, weakest) if margin > SURE_MARGIN_MM else None


def analyse_by_programme(tower: Tower) -> Statics:
    """Whether the forces can balance, without the short cuts for columns, and without regard to stability."""
    margin = weakest = None
    for balance in trusted_balances(tower):
        if (found := balance.margin()) and (margin is None or found[0] > KNIFE_EDGE_MM):
            margin, contact = found
            weakest = _named(tower, contact.lower, contact.upper, contact.points)
            if margin > KNIFE_EDGE_MM:
                return Statics(True, margin, weakest)
    if _balance(tower, Pushes.POSSIBLE).holds():
        return Statics(None, margin, weakest)
    return Statics(False, margin, weakest, Equilibrium(tower, Pushes.WEDGING).holds())


def trusted_balances(tower: Tower) -> Iterator[Equilibrium]:
    """Under the forces that prove a balance. Level faces need no friction, so there it is not relied on."""
    yield _balance(tower, Pushes.SURE)
    if any(one.slope > LEVEL_SLOPE and (one.supports or not one.is_flat) for one in tower.contacts):
        yield _balance(tower, Pushes.BEARING)


def _stability(tower: Tower) -> Stability | None:
    return stability_of(tower) if tower.column is None and rolls_freely(tower) else None


def _rests_on_true_curve(tower: Tower) -> bool:
    """Whether it is at rest and stable, on a curve so exact that it leaves no margin."""
    curved = _stability(tower)
    exact = any(contact.rolling is not None and not contact.faceted for contact in tower.contacts)
    if curved is None or not (exact and curved.stable and curved.at_rest):
        return False
    return curved.grips or _balance(tower, Pushes.BEARING).holds()


@lru_cache(maxsize=16)
def _balance(tower: Tower, pushes: Pushes) -> Equilibrium:
    return Equilibrium(tower, pushes)


def mechanism(tower: Tower) -> Floats | None:
    """A way for a tower that cannot stand to start falling: (n, 6) velocities and spins, at any scale."""
    if (column := tower.column) is None:
        curved = _stability(tower)
        falls = None if curved is None else curved.falls
        return Equilibrium(tower, Pushes.POSSIBLE).mechanism() if falls is None else falls
    margin, row, _ = survey(*column.arrays, 0.0, 0.0)
    if margin >= 0:
        return None
    load = column.loads[row:]
    x, y = load[:, MASS] @ load[:, X : Y + 1] / load[:, MASS].sum()
    _, hinge_x, hinge_y = nearest_edge(column.contacts[row], column.corners[row], x, y)
    spin = np.array([hinge_y - y, x - hinge_x, 0.0])
    arms = load[:, X : Z + 1] - (hinge_x, hinge_y, load[0, FLOOR])
    motion = np.zeros((len(tower), 6))
    motion[tower.upwards[row:], :3], motion[tower.upwards[row:], 3:] = np.cross(spin, arms), spin
    return motion


def moved_by(motion: Floats) -> set[int]:
    """The bodies that take part in a mechanism."""
    paces = np.linalg.norm(motion, axis=1)
    return set(np.flatnonzero(paces > MECHANISM_SHARE * paces.max()).tolist())


def _named(tower: Tower, lower: int, upper: int, points: Floats) -> WeakestContact:
    return WeakestContact(None if lower == TABLE else tower.ids[lower], tower.ids[upper], points)
