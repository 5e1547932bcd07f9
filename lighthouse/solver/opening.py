"""The value of the opening position, averaged over the deals."""

from lighthouse.checks import thread_count
from lighthouse.rules import Setup
from lighthouse.solver.deals import winnable_deals
from lighthouse.solver.induction import induct
from lighthouse.solver.size import check_solvable, checked_states
from lighthouse.solver.space import Space
from splash_sim.core.progress import Progress


def opening_values(
    setup: Setup, memory_gb: float, threads: int | None, progress: Progress
) -> tuple[tuple[float, ...], int, int]:
    """The chance of winning by number of sea cards, the number of deals solved, and of states."""
    check_solvable(setup, memory_gb)
    threads, layers = thread_count(threads), setup.sea_cards + 1
    deals = {Space(setup, plans): chance for plans, chance in winnable_deals(setup).items()}
    states = checked_states(list(deals), layers, memory_gb)
    totals = [0.0] * layers
    done = 0
    for space, chance in deals.items():
        for ahead, level, values in induct(space, *space.list_keys(), layers, threads):
            done += values.size
            progress(done, states)
            if level == space.top_level:
                # Seat 0 starts, as if the last seat had just played.
                totals[ahead] += chance * float(values[0, 0, -1])
        del values  # or this deal's buffers would be held while the next one's are made
    # Rounding can leave a certain win a hair above 1.
    return tuple(min(total, 1.0) for total in totals), len(deals), states
