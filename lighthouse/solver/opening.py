"""The value of the opening position, averaged over the deals."""

from collections.abc import Callable

from lighthouse.checks import thread_count
from lighthouse.rules import Setup
from lighthouse.solver.deals import winnable_deals
from lighthouse.solver.induction import induct
from lighthouse.solver.size import check_solvable, checked_states
from lighthouse.solver.space import Space


def opening_values(
    setup: Setup, memory_gb: float, threads: int | None, progress: Callable[[float], None]
) -> tuple[tuple[float, ...], int, int]:
    """The chance of winning by number of sea cards, the number of deals solved, and of states."""
    check_solvable(setup, memory_gb)
    threads, layers = thread_count(threads), setup.sea_cards + 1
    deals = {Space(setup, plans): chance for plans, chance in winnable_deals(setup).items()}
    states = checked_states(list(deals), layers, memory_gb)
    totals = [0.0] * layers
    for space, chance in deals.items():
        for ahead, value in enumerate(_solve_deal(space, threads, lambda done: progress(done / states))):
            totals[ahead] += chance * value
    # Rounding can leave a certain win a hair above 1.
    return tuple(min(total, 1.0) for total in totals), len(deals), states


def _solve_deal(space: Space, threads: int, count_states: Callable[[int], None]) -> list[float]:
    by_sea_cards = []
    for _, level, values in induct(space, *space.list_keys(), space.setup.sea_cards + 1, threads):
        count_states(values.size)
        if level == space.top_level:
            # Seat 0 starts, as if the last seat had just played.
            by_sea_cards.append(float(values[0, 0, -1]))
    return by_sea_cards
