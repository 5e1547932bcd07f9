"""Who supports whom."""

from collections.abc import Iterable
from typing import NamedTuple

from splash_sim.physics.model.body import TABLE
from splash_sim.physics.model.tower import Tower


class Supports(NamedTuple):
    under: tuple[frozenset[int], ...]  # for each body, those that bear it, or TABLE
    unperched: dict[int, set[int]]  # the bodies that lie on no face yet, and what each leans on

    def with_dependants(self, lost: Iterable[int]) -> set[int]:
        """`lost`, and every body that has no other support."""
        gone = set(lost)
        while more := {
            index for index, under in enumerate(self.under) if index not in gone and under and under <= gone
        }:
            gone |= more
        return gone


def supports_of(tower: Tower) -> Supports:
    under: list[set[int]] = [set() for _ in tower.bodies]
    if tower.column is not None:
        for lower, upper in zip([TABLE, *tower.upwards], tower.upwards, strict=False):
            under[upper].add(lower)
        return Supports(tuple(map(frozenset, under)), {})
    unperched: dict[int, set[int]] = {index: set() for index in range(len(tower))}
    for contact in tower.contacts:
        if contact.supports:
            under[contact.upper].add(contact.lower)
            if contact.is_flat:
                unperched.pop(contact.upper, None)
        else:
            unperched.get(contact.lower, set()).add(contact.upper)
        unperched.get(contact.upper, set()).add(contact.lower)
    return Supports(tuple(map(frozenset, under)), unperched)
