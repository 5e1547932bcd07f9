"""Whether a tower at rest stays at rest: in closed form for a column, and by linear programme otherwise."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from splash_sim.geometry.arrays import Floats
from splash_sim.geometry.clipping import nearest_edge
from splash_sim.physics.model.body import TABLE
from splash_sim.physics.model.column import FLOOR, MASS, X, Y, Z
from splash_sim.physics.model.tower import Tower
from splash_sim.physics.statics.column import survey
from splash_sim.physics.statics.programme import Equilibrium, Pushes
from splash_sim.physics.tolerances import KNIFE_EDGE_MM, SURE_MARGIN_MM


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
    """

    stands: bool | None
    margin_mm: float | None = None
    weakest: WeakestContact | None = None
    wedged: bool = False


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
    if (column := tower.column) is not None:
        margin, row, _ = survey(*column.arrays, 0.0, 0.0)
        outline = column.contacts[row, : column.corners[row]]
        upper = tower.bodies[tower.upwards[row]]
        points = np.column_stack([outline, np.full(len(outline), upper.bounds[0, 2])])
        weakest = _named(tower, tower.upwards[row - 1] if row else TABLE, tower.upwards[row], points)
        return Statics(None if abs(margin) <= KNIFE_EDGE_MM else margin > 0, margin, weakest)
    return analyse_by_programme(tower)


@lru_cache(maxsize=8)
def stands(tower: Tower) -> bool | None:
    """`analyse(tower).stands`, without the cost of the margin. Within a hair of the edge it gives None."""
    if tower.column is not None or not tower.bodies:
        return analyse(tower).stands
    if any(body.rolls for body in tower.bodies):
        return None
    if Equilibrium(tower, Pushes.SURE).holds(SURE_MARGIN_MM):
        return True
    return None if mechanism(tower) is None else False


def analyse_by_programme(tower: Tower) -> Statics:
    """As `analyse`, without the short cut for columns."""
    if any(body.rolls for body in tower.bodies):
        return Statics(None)  # the facets that stand in for a curve would lend it a base that it lacks
    margin = weakest = None
    if found := Equilibrium(tower, Pushes.SURE).margin():
        margin, contact = found
        weakest = _named(tower, contact.lower, contact.upper, contact.points)
    if margin is not None and margin > KNIFE_EDGE_MM:
        return Statics(True, margin, weakest)
    if _mechanism_by_programme(tower) is None:
        return Statics(None, margin, weakest)
    wedged = Equilibrium(tower, Pushes.WEDGING).mechanism() is None
    return Statics(False, margin, weakest, wedged)


@lru_cache(maxsize=8)
def _mechanism_by_programme(tower: Tower) -> Floats | None:
    return Equilibrium(tower, Pushes.POSSIBLE).mechanism()


def mechanism(tower: Tower) -> Floats | None:
    """A way for a tower that cannot stand to start falling: (n, 6) velocities and spins, at any scale."""
    if (column := tower.column) is None:
        return _mechanism_by_programme(tower)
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


def _named(tower: Tower, lower: int, upper: int, points: Floats) -> WeakestContact:
    return WeakestContact(None if lower == TABLE else tower.ids[lower], tower.ids[upper], points)
