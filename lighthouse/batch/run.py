"""Feeds the compiled loop: in one go, or deal by deal where the solver's tables are needed."""

from collections.abc import Sequence

import numpy as np

from lighthouse.batch.board import new_board
from lighthouse.batch.kernel import Integers, deal_all, play_all
from lighthouse.chance import deal_cards
from lighthouse.engine import bare_islands
from lighthouse.rules import DISKS, Setup
from lighthouse.solver.policy import policy_for
from lighthouse.solver.space import Space, plan_at
from lighthouse.strategies import Optimal, Strategy


def play_compiled(setup: Setup, seated: Sequence[Strategy], seeds: Integers) -> Integers:
    """A row a game: its ending, the seat that played last, and its turns."""
    boards, results = new_board(setup, seated), np.empty((len(seeds), 3), np.int64)
    solvers = [strategy for strategy in seated if isinstance(strategy, Optimal)]
    if not solvers:
        play_all(boards, seeds, results, None, None)
        return results
    owners = np.full((len(seeds), len(setup.rules.islands)), -1, np.int8)
    deal_all(boards, seeds, owners)
    deals = owners if setup.bonus_to_others else np.minimum(owners, 0)
    _, deal_of, counts = np.unique(
        deals.view(f"V{deals.shape[1]}")[:, 0], return_inverse=True, return_counts=True
    )
    solver = min(solvers, key=lambda strategy: strategy.memory_gb)
    for games in np.split(np.argsort(deal_of), np.cumsum(counts))[:-1]:
        results[games] = _play_deal(setup, seated, seeds[games], solver)
    return results


def _play_deal(setup: Setup, seated: Sequence[Strategy], seeds: Integers, solver: Optimal) -> Integers:
    cards = deal_cards(setup, int(seeds[0]))
    policy = policy_for(setup, cards, solver.memory_gb, solver.threads)
    boards, results = new_board(setup, seated), np.empty((len(seeds), 3), np.int64)
    if policy.space is None:
        play_all(boards, seeds, results, None, None)
    else:
        play_all(boards, seeds, results, policy.table, _units(policy.space, cards))
    return results


def _units(space: Space, cards: Sequence[int]) -> Integers:
    """Each lighthouse's share of a position's key, by card, owner, height and first colour."""
    setup = space.setup
    units = np.zeros((len(setup.rules.islands), setup.players, DISKS + 2, 2), np.int64)
    for bare in bare_islands(setup, cards):
        for side, pair in enumerate((bare.colours, bare.colours[::-1])):
            for height in range(setup.pieces_per_lighthouse):
                # Where owners matter, all the games of a deal give this card the same one.
                units[bare.card, :, height, side] = space.key([plan_at(setup, pair, bare.owner, height)])
    return units
