"""The player who thinks ahead: Monte Carlo search over every decision."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from splash_sim.aiming.risk import quick_risk
from splash_sim.core.checks import whole_number
from splash_sim.game.engine import drop_taker, step
from splash_sim.game.footprints import footings, steadiest_pose
from splash_sim.game.match import judge_for
from splash_sim.game.state import Choice
from splash_sim.game.strategies.aims import (
    best_aim,
    distinct,
    leans,
    over_top,
    overhanging,
    prospect,
    stances,
    strikers,
    wrecking,
)
from splash_sim.game.strategies.base import Strategy, View
from splash_sim.game.strategies.careful import Careful, ease
from splash_sim.game.strategies.looking import look
from splash_sim.game.strategies.planning.figures import is_block_on_block
from splash_sim.game.strategies.planning.imagine import Imagination, Records
from splash_sim.game.strategies.planning.knocks import best_knock
from splash_sim.game.strategies.planning.rollout import outcomes
from splash_sim.game.strategies.trapper import Trapper
from splash_sim.geometry.arrays import Floats
from splash_sim.judge.judge import Judge
from splash_sim.physics.model.placement import Placement, is_over_top
from splash_sim.pieces.piece import Piece

MAX_BUDGET = 1_000_000
_GAMES_A_TRIAL = 32  # of the budget, for each simulation in one search of a knock
_MOST_TRIALS = 512
_LEANS = (0.4,)
_SITES = 3  # the safe regions that it tries, where a piece may go anywhere
_DOUBT = 0.75  # standard errors by which a plan must beat the usual choice
_SHORTLIST = 5  # the fits of figures that it tries on the real tower
_TRIES = 16  # behind the risk of each


class Plan(NamedTuple):
    choice: Choice
    ends: tuple[int, ...] = ()  # how many pieces stood after each trial of it in the engine


@dataclass
class Planner(Strategy):
    """Tries each choice in imagined games, and makes the one that wins most often.

    Attributes:
        budget: The most games that it imagines for one decision. With none it makes its usual choice:
            that of `trapper` where traps pay, and a collapse where those do. There, a budget of 640 or more
            also lets it try in the engine which pieces a collapse takes.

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
        duel, trials = self.budget // 6, min(self.budget // _GAMES_A_TRIAL, _MOST_TRIALS)
        knocks = _knocks(view, trials)
        # They remember their failed moves, so each planner has its own.
        careful, trapper = vars(self).setdefault("_advisers", (Careful(), Trapper()))
        usual = _usual(view, trapper if view.state.rules.traps_pay else careful, knocks)
        others = [plan for plan in (*_plans(view), *knocks) if plan != usual] if duel else []
        others = [others[index] for index in view.rng.permutation(len(others))]
        while len(others) * _rounds(len(others)) > self.budget - 2 * duel:
            others.pop()
        if not others:
            return usual.choice
        imagination = Imagination(view.state, view.hands, trials)
        starts = [_start(view, imagination, plan) for plan in (usual, *others)]

        def imagine(indices: Sequence[int], games: int) -> Floats:
            # The same seeds for every plan, so that luck cancels in the comparison.
            seeds = view.rng.integers(2**63, size=games)
            return _less_luck(
                np.array(
                    [
                        outcomes(
                            imagination.table, imagination.scatters, imagination.fits, starts[index], seeds
                        )
                        for index in indices
                    ]
                )
            )

        best, left = _halve(imagine, range(1, len(starts)), self.budget - 2 * duel)
        gains = np.subtract(*imagine([best, 0], duel + left // 2))
        # The best of many noisy estimates flatters itself, so it must beat the usual choice on fresh games.
        convinced = gains.sum() > _DOUBT * math.sqrt(gains @ gains)
        return (others[best - 1] if convinced else usual).choice


def _less_luck(results: Floats) -> Floats:
    """Wins, (plans, games), less the part that luck explains: a control variate, which keeps their mean."""
    won, luck = results[..., 0], results[..., 1]
    # The 1 shrinks the slope while there are too few games to fit it.
    adjusted: Floats = won - luck * ((won - won.mean()) * luck).sum() / ((luck * luck).sum() + 1)
    return adjusted


def _halve(
    imagine: Callable[[Sequence[int], int], Floats], alive: Sequence[int], budget: int
) -> tuple[int, int]:
    """Sequential halving: each round drops the worse half. Gives the survivor, and the budget left over."""
    won = dict.fromkeys(alive, 0.0)
    while len(alive) > 1:
        games = budget // _rounds(len(alive)) // len(alive)
        for index, results in zip(alive, imagine(alive, games), strict=True):
            won[index] += results.sum()
        budget -= games * len(alive)
        alive = sorted(alive, key=lambda index: -won[index])[: math.ceil(len(alive) / 2)]
    return alive[0], budget


def _rounds(plans: int) -> int:
    return (plans - 1).bit_length()


def _knocks(view: View, trials: int) -> list[Plan]:
    """Where a collapse pays, the placements found to take other pieces down, the best first."""
    plans, judge = [], judge_for(view.state.rules, Judge())
    if view.state.decision.kind == "place" and not view.state.rules.traps_pay:
        for piece in strikers(view.options):
            if knock := best_knock(view.tower, piece, view.hand, trials, judge):
                aim = overhanging(view.tower, piece, steadiest_pose(piece), *knock.way)
                plans += [Plan(aim, knock.standing)] * is_over_top(view.tower, aim)
    return sorted(plans, key=lambda plan: sum(plan.ends) / len(plan.ends))


def _usual(view: View, adviser: Strategy, knocks: Sequence[Plan]) -> Plan:
    """What it plays unless the search finds better. Imagined players choose much the same."""
    state, rules = view.state, view.state.rules
    choice = adviser.decide(view)
    if rules.traps_pay or not isinstance(choice, Placement) or view.tower.top is None:
        return Plan(choice)
    pieces_left = len(state.reserves[view.seat]) + (state.held is not None)
    wet = drop_taker(state)
    if rules.drop_limit(wet) - state.drops[wet] > pieces_left:
        return Plan(choice)
    if rules.lone_fall == "retry":
        return knocks[0] if knocks else Plan(choice)
    return Plan(wrecking(view.tower, choice, view.hand, anywhere=view.anywhere))


def _plans(view: View) -> Iterator[Plan]:
    state, decision = view.state, view.state.decision
    pieces = distinct(view.options, by_colour=state.rules.matching != "none")
    if decision.kind == "take":
        for reverse in (True, False):
            ranked = sorted(view.options, key=ease, reverse=reverse)
            yield from (Plan(ranked[:count]) for count in sorted({decision.least, decision.most}))
    elif decision.kind == "place":
        figures = []
        for piece, pose in stances(pieces):
            if is_block_on_block(view.tower, piece, pose) and (
                view.anywhere or view.tower.column is not None
            ):
                yield from map(Plan, _block_placements(view, piece, pose))
            else:
                figures.append((piece, pose))
        yield from map(Plan, _figure_placements(view, figures))
    else:
        # Whose piece is borrowed matters, so like pieces are not merged.
        yield from map(Plan, view.options if decision.kind == "borrow" else pieces)


def _block_placements(view: View, piece: Piece, pose: int) -> Iterator[Placement]:
    """Centred, crossed, leaning, and collapsing on purpose."""
    tower, anywhere = view.tower, view.anywhere
    aim = best_aim(tower, piece, pose, view.hand, anywhere)
    yield over_top(tower, aim.placement, anywhere)
    if anywhere:
        yield from view.aims(piece, pose, _SITES)[1:]
    along, across = footings(piece.shape)[pose].top_mm
    if along != across and tower.top is not None:
        yield over_top(tower, replace(aim.placement, yaw_deg=aim.placement.yaw_deg + 90), anywhere)
    yield from leans(tower, aim, _LEANS, anywhere)
    if pose == piece.playable[0] and tower.top is not None:
        yield wrecking(tower, aim.placement, view.hand, anywhere=anywhere)


def _figure_placements(view: View, figures: Sequence[tuple[Piece, int]]) -> Iterator[Placement]:
    """The few that the table of fits likes best, and a collapse on purpose where that pays."""
    tower, hand, anywhere, rules = view.tower, view.hand, view.anywhere, view.state.rules
    seen = sorted((prospect(tower, *stance, hand, anywhere) for stance in figures), key=lambda one: one.risk)
    for one in seen[:_SHORTLIST]:
        yield over_top(tower, look(tower, one, hand, anywhere, rules.top_only).placement, anywhere)
    if seen and tower.top is not None and not rules.traps_pay:
        yield wrecking(tower, seen[0].placement, hand, anywhere=anywhere)


def _start(view: View, imagination: Imagination, plan: Plan) -> Records:
    """Where a plan leads by the real rules, with the real odds of the placement that it commits to."""
    after = step(view.state, plan.choice)
    if after.held is None:
        return imagination.game(after)
    hand, top_only = view.hands[after.builder], after.rules.top_only
    placement = after.intended or Careful().safest(
        after.tower, [after.held], hand, view.anywhere, top_only=top_only
    )
    risk = quick_risk(after.tower, placement, hand, view.anywhere, top_only=top_only, tries=_TRIES)
    return imagination.game(after, placement, risk, plan.ends)
