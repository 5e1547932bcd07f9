"""A fixed base, and the parts of a tower that share nothing but it."""

from functools import lru_cache

from splash_sim.physics.model.body import TABLE, Body
from splash_sim.physics.model.surface import Surface
from splash_sim.physics.model.tower import Tower
from splash_sim.pieces.piece import Piece


class Base(Piece):
    """A piece that is fixed to the table. In a tower it is the first body."""


def base_of(tower: Tower) -> Body | None:
    return tower.bodies[0] if tower.bodies and isinstance(tower.bodies[0].piece, Base) else None


def loose_bodies(tower: Tower) -> tuple[Body, ...]:
    """The bodies that were placed, and can fall."""
    return tower.bodies[base_of(tower) is not None :]


@lru_cache(maxsize=32)
def parts_of(tower: Tower) -> tuple[Tower, ...]:
    """For each group of pieces that touch, a tower of the base and that group. Each stands by itself.

    A tower with no base, or with fewer than two groups, is its own only part.
    """
    if base_of(tower) is None or tower.column is not None:
        return (tower,)
    groups = {index: {index} for index in range(1, len(tower))}
    for lower, upper, *_ in tower.contacts:
        if not {lower, upper} & {TABLE, 0} and groups[lower] is not groups[upper]:
            joined = groups[lower] | groups[upper]
            groups |= dict.fromkeys(joined, joined)
    parts = dict.fromkeys(tuple(sorted(group)) for group in groups.values())
    if len(parts) < 2:
        return (tower,)
    return tuple(part_with(tower, *(tower.bodies[index] for index in part)) for part in parts)


def part_with(tower: Tower, *bodies: Body) -> Tower:
    """The tower's base with those bodies. The same bodies give the same object, with its caches."""
    return _tower_of((tower.bodies[0], *bodies), tower.table)


@lru_cache(maxsize=256)
def _tower_of(bodies: tuple[Body, ...], table: Surface) -> Tower:
    return Tower(bodies, table.friction, "", *table[1:])
