"""The player who thinks ahead: Monte Carlo search over every decision."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from splash_sim.game.engine import drop_taker, step
from splash_sim.game.odds_quick import quick_risk
from splash_sim.game.state import Choice, GameState
from splash_sim.game.strategies.aims import best_aim, distinct, leans, over_top, stances, wrecking
from splash_sim.game.strategies.base import Strategy, View, check_range
from splash_sim.game.strategies.careful import Careful, ease
from splash_sim.game.strategies.planning.imagine import Imagination
from splash_sim.game.strategies.planning.rollout import NOBODY, Opening, Position, wins

MAX_BUDGET = 1_000_000
_LEANS = (0.4, 0.7)
_CAREFUL = Careful()


class Plan(NamedTuple):
    choice: Choice
    wrecks: bool = False  # it means to collapse the tower on its later turns too


@dataclass
class Planner(Strategy):
    """Tries each choice in imagined games, and makes the one that wins most often.

    `budget` is the most games that it imagines for one decision. With none it plays as `careful` does.
    """

    name = "planner"
    budget: int = 1024

    def __post_init__(self) -> None:
        check_range("budget", self.budget, 0, MAX_BUDGET, whole=True)
        self.budget = int(self.budget)

    def decide(self, view: View) -> Choice:
        usual = Plan(_CAREFUL.decide(view))
        others = [plan for plan in _plans(view) if plan != usual]
        plans = [usual, *(others[index] for index in view.rng.permutation(len(others)))]
        while len(plans) * _rounds(len(plans)) > self.budget:
            plans.pop()
        if len(plans) == 1:
            return usual.choice
        return self._best(view, plans).choice

    def _best(self, view: View, plans: Sequence[Plan]) -> Plan:
        """Sequential halving: each round gets an equal share of the budget, and drops the worse half."""
        imagination = Imagination(view.state, view.hands)
        starts = [_start(view, imagination, plan) for plan in plans]
        won, alive, left = [0] * len(plans), list(range(len(plans))), self.budget
        while len(alive) > 1:
            # The same seeds for every plan, so that luck cancels in the comparison.
            seeds = view.rng.integers(2**63, size=left // _rounds(len(alive)) // len(alive))
            for index in alive:
                won[index] += wins(imagination.table, *starts[index], view.seat, seeds)
            left -= len(seeds) * len(alive)
            alive = sorted(alive, key=lambda index: (-won[index], index))[: math.ceil(len(alive) / 2)]
        return plans[alive[0]]


def _rounds(plans: int) -> int:
    return (plans - 1).bit_length()


def _plans(view: View) -> Iterator[Plan]:
    state, decision = view.state, view.state.decision
    pieces = distinct(view.options, by_colour=state.rules.matching != "none")
    if decision.kind == "take":
        for reverse in (True, False):
            ranked = sorted(view.options, key=ease, reverse=reverse)
            yield from (Plan(ranked[:count]) for count in sorted({decision.least, decision.most}))
    elif decision.kind == "place":
        wants_drops = state.rules.drops_result == "win" and drop_taker(state) == view.seat
        for piece, pose in stances(pieces):
            aim = best_aim(view.tower, piece, pose)
            yield Plan(over_top(view.tower, aim.placement))
            yield from map(Plan, leans(view.tower, aim, _LEANS))
            if pose == 0 and view.tower.top is not None:
                yield Plan(wrecking(view.tower, aim.placement, view.hand), wrecks=wants_drops)
    else:
        # Whose piece is borrowed matters, so like pieces are not merged.
        yield from map(Plan, view.options if decision.kind == "borrow" else pieces)


def _start(view: View, imagination: Imagination, plan: Plan) -> tuple[Position, Opening]:
    """Where a plan leads by the real rules, with the real odds of the placement that it commits to."""
    after: GameState = step(view.state, plan.choice)
    position, wrecker = imagination.position(after), view.seat if plan.wrecks else NOBODY
    if after.held is None:
        return position, imagination.opening(None)
    hand = view.hands[after.builder]
    placement = after.intended or _CAREFUL.safest(after.tower, [after.held], hand)
    return position, imagination.opening(placement, quick_risk(after.tower, placement, hand), wrecker)
