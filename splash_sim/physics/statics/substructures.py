"""The groups of pieces that can be balanced one at a time.

If all that joins a group to the table passes through one piece, the group only adds its weight to that
piece, whatever the forces within it. Such groups are the biconnected components of the graph of contacts.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from splash_sim.geometry.arrays import Floats
from splash_sim.physics.model.body import TABLE
from splash_sim.physics.model.tower import Tower


class Substructure(NamedTuple):
    bodies: list[int]
    base: int  # the body that bears them all, or TABLE
    contacts: list[int]  # the numbers of those among its bodies, and with its base


class Split(NamedTuple):
    substructures: list[Substructure]  # each comes after the one that holds its base
    carries: Floats  # (n, n): 1 where the row's body takes the whole weight of the column's, or is it


@lru_cache(maxsize=64)
def split(tower: Tower) -> Split:
    """By a depth-first search from the table. A group that touches nothing hangs from it by no contact."""
    size = len(tower)
    neighbours: dict[int, list[int]] = {body: [] for body in range(TABLE, size)}
    for lower, upper, *_ in tower.contacts:
        neighbours[lower].append(upper)
        neighbours[upper].append(lower)
    rank = {TABLE: 0}
    parent: dict[int, int] = {}
    reach: dict[int, int] = {}  # the first rank that a body's branch touches

    def visit(body: int, came_from: int) -> None:
        rank[body], parent[body] = len(rank), came_from
        for other in neighbours[body]:
            if other not in rank:
                visit(other, body)
        reach[body] = min(
            (reach[other] if parent.get(other) == body else rank[other] for other in neighbours[body]),
            default=0,
        )

    for body in (*neighbours[TABLE], *tower.upwards):
        if body not in rank:
            visit(body, TABLE)
    substructures: list[Substructure] = []
    home: dict[int, Substructure] = {}
    for body, below in parent.items():
        if reach[body] >= rank[below]:
            substructures.append(Substructure([], below, []))
        home[body] = substructures[-1] if reach[body] >= rank[below] else home[below]
        home[body].bodies.append(body)
    for number, contact in enumerate(tower.contacts):
        home[max(contact[:2], key=rank.__getitem__)].contacts.append(number)
    carries = np.eye(size)
    for bodies, base, _ in reversed(substructures):
        if base != TABLE:
            carries[base] += carries[bodies].sum(axis=0)
    return Split(substructures, carries)
