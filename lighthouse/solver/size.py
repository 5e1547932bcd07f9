"""How large a solve would be, worked out before anything is allocated."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement
from math import comb, prod
from numbers import Real

import numpy as np
from numpy.typing import NDArray

from lighthouse.rules import MAX_TURNS, Setup
from lighthouse.solver.rolls import hands_of
from lighthouse.solver.space import KEY_BITS, Plan, Space
from splash_sim.core.errors import InputError

GB = 1e9
MAX_STATES = 20_000_000_000
# Python, NumPy and the compiler.
OVERHEAD_BYTES = 300_000_000
# Past this many, counting the merged positions would itself be slow, so the unmerged number stands in.
_COUNTABLE = 2_000_000_000
_POINTER = "use `simulate` with another strategy than optimal"


@dataclass(frozen=True)
class Size:
    states: int  # positions x Wally x boat, and x seats where the seat matters
    working_bytes: int


def lanes(setup: Setup) -> tuple[int, int]:
    """The inner axes of every table: Wally's island, and the seat if the rules care whose turn it is."""
    return setup.islands_in_play, setup.players if setup.bonus_to_others else 1


def size_of(space: Space, layers: int) -> Size:
    """The size of solving `space` for `layers` positions of the boat."""
    levels = level_sizes(space)
    positions, width = int(levels.sum()), prod(lanes(space.setup))
    two_levels = 2 * int(levels.max()) * hands_of(space.setup.rules).partial
    return Size(
        positions * width * layers, OVERHEAD_BYTES + 8 * (positions + width * (positions + two_levels))
    )


def level_sizes(space: Space) -> NDArray[np.float64]:
    """The number of positions at each level, without listing them."""
    kinds = Counter(space.plans)
    later = {kind: kind.reachable() for kind in kinds}
    unmerged = prod(comb(count + len(later[kind]) - 1, count) for kind, count in kinds.items())
    reached_by = Counter(plan for plans in later.values() for plan in plans)
    # A plan that only one kind of lighthouse can reach multiplies the count. The others can coincide, so
    # each branch lists the different (key, level) totals that they make.
    branches = [(np.ones(1), {(0, 0)})]
    for kind, count in kinds.items():
        shared = [plan for plan in later[kind] if reached_by[plan] > 1 and unmerged <= _COUNTABLE]
        own = _selections_by_level(later[kind].difference(shared), count)
        grown = []
        for sharing in range(count + 1 if shared else 1):
            picks = combinations_with_replacement(shared, sharing)
            added = {(space.key(pick), sum(plan.pieces for plan in pick)) for pick in picks}
            for by_level, totals in branches:
                sums = {(key + more, level + higher) for key, level in totals for more, higher in added}
                grown.append((np.convolve(by_level, own[count - sharing]), sums))
        branches = grown
    sizes = np.zeros(space.top_level + 1)
    for by_level, totals in branches:
        counts = np.convolve(by_level, np.bincount([level for _, level in totals]))[: len(sizes)]
        sizes[: len(counts)] += counts
    return sizes


def _selections_by_level(plans: Iterable[Plan], most: int) -> NDArray[np.float64]:
    """Entry (n, level): the ways to pick n of `plans`, with repeats, that need `level` pieces in all."""
    pieces = [plan.pieces for plan in plans]
    ways = np.zeros((most + 1, most * max(pieces, default=0) + 1))
    ways[0, 0] = 1
    for needed in pieces:
        for picked in range(1, most + 1):
            ways[picked, needed:] += ways[picked - 1, : ways.shape[1] - needed]
    return ways


def check_solvable(setup: Setup, memory_gb: float) -> None:
    if not setup.cooperative:
        raise InputError(f"rules.mode: the solver covers only the co-operative game; {_POINTER}")
    if setup.rules.max_turns < MAX_TURNS:
        raise InputError(f"rules.max_turns: the solver sets no limit on turns; leave it out, or {_POINTER}")
    if not isinstance(memory_gb, Real) or not float(memory_gb) > 0:
        raise InputError(f"memory_gb: should be a positive number (got {memory_gb!r:.60})")


def checked_states(spaces: Sequence[Space], layers: int, memory_gb: float, bytes_per_state: int = 0) -> int:
    """The states of all `spaces`, unless they pass a limit. One at a time keeps `bytes_per_state` more."""
    states = 0
    for done, space in enumerate(spaces, 1):
        size = size_of(space, layers)
        needed_gb = (size.working_bytes + size.states * bytes_per_state) / GB
        task = "a table of the best moves" if bytes_per_state else "solving this set-up"
        if needed_gb > memory_gb:
            raise InputError(
                f"{task} needs about {needed_gb:.3g} GB for {size.states:.2g} states, and the limit is "
                f"{memory_gb:g} GB; raise it (--memory-gb, or memory_gb=), or {_POINTER}"
            )
        states += size.states
        in_all = states * len(spaces) / done
        if in_all > MAX_STATES or space.bits > KEY_BITS:
            raise InputError(
                f"{task} means about {in_all:.2g} states, which is more than the "
                f"solver can take (at most {MAX_STATES:.0e}, and {KEY_BITS} bits a position); {_POINTER}"
            )
    return states
