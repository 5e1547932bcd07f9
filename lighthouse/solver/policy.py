"""Best play: the exact value of each choice in one position, and whole tables for playing many games."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from lighthouse.actions import Place
from lighthouse.engine import bare_islands, colours_after, legal_choices, with_piece
from lighthouse.rules import Setup
from lighthouse.solver.deals import plans_of, winnable, winnable_deals
from lighthouse.solver.induction import induct
from lighthouse.solver.lookahead import Table, turn_value
from lighthouse.solver.rolls import number_of
from lighthouse.solver.size import GB, check_solvable, checked_states, lanes, size_of
from lighthouse.solver.space import Plan, Space
from lighthouse.state import State
from splash_sim.core.errors import InputError

# Single precision halves a table, and can cost a move no more than 1e-7 of a win.
STORED = np.dtype(np.float32)
NO_TABLE = Table(
    np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros((0, 4), np.int64), np.zeros((0,) * 4, STORED)
)


@dataclass(frozen=True, eq=False)
class Policy:
    """Values at the ends of turns, for the boat at `first_boat` and beyond. No space: no way to win."""

    space: Space | None = None
    table: Table = NO_TABLE
    first_boat: int = 0

    def value_after(self, state: State, place: Place) -> float:
        if self.space is None:
            return 0.0
        left = colours_after(state, place) if state.colours else ()
        held = [number_of(state.setup.rules, face) for face in left]
        after = with_piece(state, place)
        key = self.space.key(plans_of(state.setup, after.lighthouses))
        position = key, after.pieces_to_go(), state.wally, state.seat
        return turn_value(self.table, state.boat - self.first_boat, *position, np.array(held, np.int64))

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in self.table)


_kept: dict[tuple[Setup, tuple[Plan, ...]], Policy] = {}


def check_policy(setup: Setup, memory_gb: float) -> None:
    """Refuse a set-up for which some deal's table would pass the limits."""
    check_solvable(setup, memory_gb)
    _check_tables(setup, memory_gb)


@lru_cache(maxsize=64)
def _check_tables(setup: Setup, memory_gb: float) -> None:
    spaces = [Space(setup, plans) for plans in winnable_deals(setup)]
    checked_states(spaces, setup.sea_cards + 1, memory_gb, STORED.itemsize)


def policy_for(setup: Setup, cards: Sequence[int], memory_gb: float, threads: int | None = None) -> Policy:
    """The table of a deal. Tables are kept for later games, as far as `memory_gb` allows."""
    lighthouses = bare_islands(setup, cards)
    if not winnable(setup, lighthouses):
        return Policy()
    deal = setup, plans_of(setup, lighthouses)
    if deal not in _kept:
        check_policy(setup, memory_gb)
        space = Space(*deal)
        size = size_of(space, setup.sea_cards + 1)
        room = memory_gb * GB - size.working_bytes - size.states * STORED.itemsize
        held = sum(policy.nbytes for policy in _kept.values())
        # Other set-ups go first, and then the newest, since batches pass through the deals in one order.
        for old in sorted(_kept, key=lambda old: old[0] != setup)[::-1]:
            if held > room:
                held -= _kept.pop(old).nbytes
        _kept[deal] = _whole_policy(space, threads)
    return _kept[deal]


def _whole_policy(space: Space, threads: int | None) -> Policy:
    keys, starts = space.list_keys()
    layers = space.setup.sea_cards + 1
    values = np.empty((layers, len(keys), *lanes(space.setup)), STORED)
    for ahead, level, solved in induct(space, keys, starts, layers, threads):
        values[layers - 1 - ahead, starts[level] : starts[level + 1]] = solved
    return Policy(space, Table(keys, starts, space.moves(), values))


def choice_values(state: State, memory_gb: float) -> dict[Place, float]:
    """The exact chance of winning after each legal choice. It solves from `state` on."""
    setup = state.setup
    check_solvable(setup, memory_gb)
    choices = [choice for choice in legal_choices(state) if isinstance(choice, Place)]
    if not choices:
        raise InputError(f"there is no choice to make: the game is in its {state.phase!r} phase")
    policy = _turn_policy(state, memory_gb) if winnable(setup, state.lighthouses) else Policy()
    return {choice: policy.value_after(state, choice) for choice in choices}


def _turn_policy(state: State, memory_gb: float) -> Policy:
    """Keep only the positions in which this turn can end."""
    space = Space(state.setup, plans_of(state.setup, state.lighthouses))
    layers = state.setup.sea_cards + 1 - state.boat
    checked_states([space], layers, memory_gb)
    keys, starts = space.list_keys()
    lowest = max(space.top_level - len(state.setup.rules.dice), 0)
    solved = induct(space, keys, starts, layers)
    kept = [values.copy() for ahead, level, values in solved if ahead == layers - 1 and level >= lowest]
    table = Table(keys[starts[lowest] :], starts - starts[lowest], space.moves(), np.concatenate(kept)[None])
    return Policy(space, table, state.boat)
