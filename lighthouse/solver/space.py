"""The positions of the lighthouses, with interchangeable ones merged.

A lighthouse matters only by the colours that it still needs: its *plan*. A position is how many lighthouses
have each plan, packed into the bit fields of one integer *key*. Its *level* is the number of pieces still to
place, so every placement goes down one level and adds a constant to the key.
"""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lighthouse.rules import DISKS, LIGHT, Setup
from lighthouse.state import Lighthouse

KEY_BITS = 63
# The columns of `Space.moves`.
FIELD, CHANGE, COLOUR, OWNER = range(4)
ANYONE = -1


class Plan(NamedTuple):
    """The orders of colours that would finish a lighthouse: two for a bare island, and then one."""

    orders: tuple[tuple[str, ...], ...]
    owner: int  # ANYONE, unless the rules care

    @property
    def pieces(self) -> int:
        return len(self.orders[0])

    def next_plans(self) -> dict[str, "Plan"]:
        return {order[0]: Plan((order[1:],), self.owner) for order in self.orders if order}

    def reachable(self) -> set["Plan"]:
        """This plan and all later ones, down to the finished lighthouse."""
        return {self}.union(*(plan.reachable() for plan in self.next_plans().values()))


def plan_of(setup: Setup, lighthouse: Lighthouse) -> Plan:
    light = (LIGHT,) * (setup.pieces_per_lighthouse - DISKS)
    built = len(lighthouse.disks)
    stacks = [pair * (DISKS // 2) for pair in (lighthouse.colours, lighthouse.colours[::-1])]
    orders = sorted(stack[built:] + light for stack in stacks if stack[:built] == lighthouse.disks)
    owner = lighthouse.owner if setup.bonus_to_others else ANYONE
    return Plan(((),) if lighthouse.finished else tuple(orders), owner)


def plan_at(setup: Setup, colours: tuple[str, str], owner: int, height: int) -> Plan:
    """The plan of a lighthouse of `height` pieces, built from the first of its `colours`."""
    finished = height == setup.pieces_per_lighthouse
    return plan_of(setup, Lighthouse(0, colours, owner, (colours * DISKS)[:height], finished))


class Space:
    """Every position that can follow from lighthouses with the given plans."""

    def __init__(self, setup: Setup, plans: Iterable[Plan]) -> None:
        self.setup = setup
        self.plans = tuple(plans)
        self.top_level = sum(plan.pieces for plan in self.plans)
        most = Counter(later for plan in self.plans for later in plan.reachable() if later.pieces)
        self._units: dict[Plan, int] = {}
        self._fields: dict[Plan, int] = {}
        self.bits = 0
        # An island's own plans lie side by side, which keeps a position's successors close in memory.
        for plan in sorted(most, key=lambda plan: (sorted(set(plan.orders[0]) - {LIGHT})[1:], plan)):
            self._units[plan] = 1 << self.bits
            self.bits += most[plan].bit_length()
            self._fields[plan] = (1 << self.bits) - self._units[plan]

    def key(self, plans: Iterable[Plan]) -> int:
        return sum(self._units[plan] for plan in plans if plan.pieces)

    def moves(self) -> NDArray[np.int64]:
        """A row for each way to place a piece: the plan's bit field, the change in key, colour and owner."""
        colours = self.setup.rules.colours
        rows = [
            (field, self.key([after]) - self.key([plan]), colours.index(colour), plan.owner)
            for plan, field in self._fields.items()
            for colour, after in plan.next_plans().items()
        ]
        return np.array(rows, np.int64).reshape(-1, 4)

    def list_keys(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """All keys, in order of level and then of key, and the row at which each level starts."""
        moves = self.moves()
        levels = [np.array([self.key(self.plans)], np.int64)]
        for _ in range(self.top_level):
            above = levels[-1]
            found = np.concatenate([above[(above & move[FIELD]) != 0] + move[CHANGE] for move in moves])
            found.sort()
            levels.append(found[np.concatenate(([True], found[1:] != found[:-1]))])
        levels.reverse()
        return np.concatenate(levels), np.cumsum([0, *map(len, levels)], dtype=np.int64)
