"""The deals that the solver must tell apart, and their chances."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from math import comb, factorial

from lighthouse.engine import bare_islands
from lighthouse.rules import DISKS, Setup
from lighthouse.solver.space import ANYONE, Plan, Space, plan_at, plan_of
from lighthouse.state import Lighthouse
from splash_sim.core.errors import InputError

MAX_DEALS = 20_000

# The islands in play, in a fixed order: each one's colours as listed, and its owner if the rules care.
Deal = tuple[tuple[tuple[str, str], int], ...]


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


def winnable_deals(setup: Setup) -> dict[tuple[Plan, ...], dict[Deal, float]]:
    """Each different table of bare islands that can be won, with the chance of each deal that gives it."""
    ways = comb(len(setup.rules.islands) - 1, setup.islands_in_play - 1)
    if setup.bonus_to_others:
        ways *= factorial(setup.islands_in_play) // factorial(setup.islands_per_player) ** setup.players
    if ways > MAX_DEALS:
        raise InputError(
            f"this set-up has {ways:,} deals, and the solver's limit is {MAX_DEALS:,}; "
            "use `simulate` with another strategy than optimal"
        )
    counts: dict[tuple[Plan, ...], Counter[Deal]] = defaultdict(Counter)
    for others in combinations(range(1, len(setup.rules.islands)), setup.islands_in_play - 1):
        cards = (0, *others)
        for dealt in _shares(cards, setup.islands_per_player) if setup.bonus_to_others else [cards]:
            lighthouses = bare_islands(setup, dealt)
            if winnable(setup, lighthouses):
                deal = sorted((house.colours, _owner(setup, house.owner)) for house in lighthouses)
                counts[plans_of(setup, lighthouses)][tuple(deal)] += 1
    return {plans: {deal: count / ways for deal, count in deals.items()} for plans, deals in counts.items()}


def openings(setup: Setup, space: Space, deals: Mapping[Deal, float]) -> dict[int, float]:
    """The chance of each key that the head start makes of `deals`, over every order of the ring."""
    stacks = sorted(
        (_owner(setup, place // setup.islands_per_player), height)
        for place, height in enumerate(setup.head_start_heights)
    )
    chances: dict[int, float] = defaultdict(float)
    for deal, chance in deals.items():
        # Each island in turn takes one of its owner's stacks that are left, all being equally likely.
        partial = {(0, tuple(stacks)): chance}
        for colours, owner in deal:
            grown: dict[tuple[int, tuple[tuple[int, int], ...]], float] = defaultdict(float)
            for (key, left), share in partial.items():
                heights = Counter(height for seat, height in left if seat == owner)
                for height, count in heights.items():
                    taken = left.index((owner, height))
                    built = key + space.key([plan_at(setup, colours, owner, height)])
                    grown[built, left[:taken] + left[taken + 1 :]] += share * (count / heights.total())
            partial = grown
        for (key, _), share in partial.items():
            chances[key] += share
    return chances


def _owner(setup: Setup, seat: int) -> int:
    return seat if setup.bonus_to_others else ANYONE


def _shares(cards: tuple[int, ...], each: int) -> Iterator[tuple[int, ...]]:
    """Every way to give `each` of the cards to each seat."""
    if not cards:
        yield ()
        return
    for share in combinations(cards, each):
        for rest in _shares(tuple(card for card in cards if card not in share), each):
            yield share + rest
