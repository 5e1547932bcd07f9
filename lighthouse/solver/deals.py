"""The deals that the solver must tell apart, and their chances."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations
from math import comb, factorial

from lighthouse.engine import start
from lighthouse.rules import DISKS, Setup
from lighthouse.solver.space import Plan, plan_of
from lighthouse.state import Lighthouse
from splash_sim.core.errors import InputError

MAX_DEALS = 20_000


def plans_of(setup: Setup, lighthouses: Sequence[Lighthouse]) -> tuple[Plan, ...]:
    """The plans in a fixed order, so that equivalent tables give equal results."""
    return tuple(sorted(plan_of(setup, lighthouse) for lighthouse in lighthouses))


def winnable(setup: Setup, lighthouses: Sequence[Lighthouse]) -> bool:
    """Whether the supply covers these islands.

    A finished lighthouse holds two disks of each of its colours, however it was built. So a supply either
    makes the co-operative game impossible or never runs out, and the search can ignore it.
    """
    islands_with = Counter(colour for lighthouse in lighthouses for colour in lighthouse.colours)
    return all(islands_with[colour] * DISKS // 2 <= most for colour, most in setup.rules.disk_limits.items())


def winnable_deals(setup: Setup) -> dict[tuple[Plan, ...], float]:
    """The chance of each different opening table that can be won."""
    ways = comb(len(setup.rules.islands) - 1, setup.islands_in_play - 1)
    if setup.bonus_to_others:
        ways *= factorial(setup.islands_in_play) // factorial(setup.islands_per_player) ** setup.players
    if ways > MAX_DEALS:
        raise InputError(
            f"this set-up has {ways:,} deals, and the solver's limit is {MAX_DEALS:,}; "
            "use `simulate` with another strategy than optimal"
        )
    counts: Counter[tuple[Plan, ...]] = Counter()
    for others in combinations(range(1, len(setup.rules.islands)), setup.islands_in_play - 1):
        cards = (0, *others)
        for dealt in _shares(cards, setup.islands_per_player) if setup.bonus_to_others else [cards]:
            lighthouses = start(setup, cards=dealt).lighthouses
            if winnable(setup, lighthouses):
                counts[plans_of(setup, lighthouses)] += 1
    return {plans: count / ways for plans, count in counts.items()}


def _shares(cards: tuple[int, ...], each: int) -> Iterator[tuple[int, ...]]:
    """Every way to give `each` of the cards to each seat."""
    if not cards:
        yield ()
        return
    for share in combinations(cards, each):
        for rest in _shares(tuple(card for card in cards if card not in share), each):
            yield share + rest
