"""The player who thinks ahead: one Monte Carlo search for every decision."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from splash_sim.core.checks import whole_number
from splash_sim.game.engine import step
from splash_sim.game.state import Choice
from splash_sim.game.strategies.aims import distinct
from splash_sim.game.strategies.base import Strategy, View
from splash_sim.game.strategies.careful import ease
from splash_sim.game.strategies.planning.imagine import Imagination
from splash_sim.game.strategies.planning.plans import Aimed, placements
from splash_sim.game.strategies.planning.records import FAILS, HOLDS
from splash_sim.game.strategies.planning.rollout import outcomes
from splash_sim.game.strategies.saboteur import Saboteur
from splash_sim.game.strategies.trapper import Trapper

MAX_BUDGET = 1_000_000
_GAMES_A_TRIAL, _MOST_TRIALS = 32, 512  # of the budget, for each simulation in one search of a knock
_GAMES_A_TRY, _MOST_TRIES = 128, 512  # and for each try on the real tower, in one round
_DRAFT_SHARE = 4  # a pick gets one part in so many of the budget, since one piece matters little
_HABIT = 0.015  # what the last plan in the order of habit must gain over the first, as a chance to win
_LEAST_GAMES = 6  # for a plan in a round
_FATES = np.array([HOLDS, FAILS, HOLDS])


@dataclass
class Planner(Strategy):
    """Tries each choice in imagined games, and makes the one that wins most often.

    Attributes:
        budget: The most games that it imagines for one decision. Its tries on the real tower grow with it.
            With too few to compare two choices, it plays as `trapper` where traps pay, and else as
            `saboteur`. There, 640 or more also let it try in the engine which pieces a collapse takes.

    Raises:
        InputError: `budget` is not a whole number from 0 to 1,000,000.

    Example:
        >>> from splash_sim.game.strategies import Planner
        >>> Planner(budget=200).label
        'planner(budget=200)'
    """

    name = "planner"
    budget: int = 4096

    def __post_init__(self) -> None:
        self.budget = whole_number("budget", self.budget, 0, MAX_BUDGET)

    def decide(self, view: View) -> Choice:
        state, budget = view.state, self.budget
        if state.pool:
            budget //= _DRAFT_SHARE
        trials, is_placing = min(self.budget // _GAMES_A_TRIAL, _MOST_TRIALS), state.decision.kind == "place"
        aims = placements(view, trials) if is_placing and _affords(budget, 2) else []
        while not _affords(budget, len(aims)):
            aims.pop()
        choices = [aimed.placement for aimed in aims] if is_placing else _picks(view)
        if not (choices and _affords(budget, len(choices))):
            return (Trapper() if state.rules.traps_pay else Saboteur()).decide(view)
        return choices[_search(view, choices, aims, budget, trials) if len(choices) > 1 else 0]


def _affords(budget: int, plans: int) -> bool:
    return plans * _rounds(plans) * _LEAST_GAMES <= budget


def _search(view: View, choices: Sequence[Choice], aims: Sequence[Aimed], budget: int, trials: int) -> int:
    """Sequential halving: each round plays more games and tries, and drops the worse half of the plans.

    Imagined games say what a placement is worth if it holds and if it fails. Its real risk weighs them.
    """
    imagination = Imagination(view.state, view.hands, trials)
    firsts: Sequence[Aimed | None] = aims or [None] * len(choices)
    starts = np.concatenate(
        [imagination.game(step(view.state, one), first) for one, first in zip(choices, firsts, strict=True)]
    )
    alive, left, won = np.arange(len(starts)), budget, np.zeros((len(starts), 2))
    tries, played = min(budget // _GAMES_A_TRY, _MOST_TRIES), np.zeros(2)
    habit = 0.0 if aims and view.state.rules.traps_pay else _HABIT
    while len(alive) > 1:
        for index in alive.tolist() if aims else ():
            aims[index].try_out(view, tries // len(alive) // 2 * 2, 2 * tries)
            starts["first_sound"][index] = aims[index].sound
        # The same seeds for every plan, so that luck cancels in the comparison.
        seeds = view.rng.integers(2**63, size=left // _rounds(len(alive)) // len(alive))
        fates = np.resize(_FATES, len(seeds))
        wins = outcomes(imagination.table, imagination.moves, starts[alive], fates, seeds)
        by_fate = fates[:, None] == (HOLDS, FAILS)
        won[alive], played, left = won[alive] + wins @ by_fate, played + by_fate.sum(axis=0), left - wins.size
        risks = np.array([aims[index].risk for index in alive.tolist()]) if aims else played[1] / played.sum()
        holds, fails = (won[alive] / played).T
        worths = (holds + risks * (fails - holds) - habit * alive / len(starts)).round(9)
        alive = alive[np.lexsort((alive, -worths))[: math.ceil(len(alive) / 2)]]
    return int(alive[0])


def _rounds(plans: int) -> int:
    return (plans - 1).bit_length()


def _picks(view: View) -> Sequence[Choice]:
    """In order of habit. A light piece can lean a tower or ride a leaning one, and a heavy one fells more."""
    rules, decision = view.state.rules, view.state.decision
    is_kept = decision.kind in ("draft", "take")
    pieces = sorted(view.options, key=lambda piece: piece.mass_g, reverse=is_kept != rules.traps_pay)
    if decision.kind == "borrow":  # whose piece it is matters, so like pieces are not merged
        return pieces
    if decision.kind != "take":
        return distinct(pieces, by_colour=rules.matching != "none")
    orders = pieces, sorted(pieces, key=ease, reverse=True), sorted(pieces, key=ease)
    takes = (order[:count] for order in orders for count in (decision.least, decision.most))
    return list({frozenset(piece.id for piece in taken): taken for taken in takes}.values())
