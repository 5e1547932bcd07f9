"""The value of the opening position, averaged over the deals."""

from collections.abc import Sequence

import numpy as np

from lighthouse.checks import thread_count
from lighthouse.rules import Setup
from lighthouse.solver.deals import openings, winnable_deals
from lighthouse.solver.induction import induct
from lighthouse.solver.size import check_solvable, checked_states
from lighthouse.solver.space import Space
from splash_sim.core.progress import Progress


def opening_values(
    setups: Sequence[Setup], memory_gb: float, threads: int | None, progress: Progress
) -> tuple[list[tuple[float, ...]], int, int]:
    """Each set-up's chance of winning by number of sea cards, the number of deals solved, and of states.

    The set-ups differ in their head start alone. Every head start is a position that bare islands can
    reach, so one solve of those serves them all, wherever in the ring each card lies.
    """
    first = setups[0]
    check_solvable(first, memory_gb)
    threads, layers = thread_count(threads), first.sea_cards + 1
    tables = {Space(first, plans): deals for plans, deals in winnable_deals(first).items()}
    states = checked_states(list(tables), layers, memory_gb)
    totals = np.zeros((len(setups), layers))
    done = 0
    for space, deals in tables.items():
        keys, starts = space.list_keys()
        chances = [openings(setup, space, deals) for setup in setups]
        for ahead, level, values in induct(space, keys, starts, layers, threads):
            done += values.size
            progress(done, states)
            for total, setup, by_key in zip(totals, setups, chances, strict=True):
                if level == space.top_level - setup.head_start_disks:
                    rows = np.searchsorted(keys[starts[level] : starts[level + 1]], list(by_key))
                    # Seat 0 starts, as if the last seat had just played.
                    total[ahead] += np.sum(values[rows, 0, -1] * list(by_key.values()))
        del keys, values  # or this deal's arrays would be held while the next one's are made
    # Rounding can leave a certain win a hair above 1.
    return [tuple(total) for total in np.minimum(totals, 1.0).tolist()], len(tables), states
