"""What is known of each kind of piece, and the flags that it earns."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from splash_sim.analysis.review.estimate import Estimate
from splash_sim.analysis.review.rounds import Round
from splash_sim.analysis.review.trials import BELOW, UNJUDGED, WHOLE, Outcomes, Trials
from splash_sim.analysis.statistics.cells import CellTables
from splash_sim.analysis.statistics.estimates import ALPHA, Measure, proportion
from splash_sim.analysis.statistics.values import DealModel
from splash_sim.geometry.arrays import Ints

FLAGS = ("dead_end", "hard", "easy", "strong", "weak")
# Each gap must be cleared by an interval that allows for every kind in the set.
HARD_GAP = 0.05
EASY_GAP = 0.02
WORTH_GAP = 0.02
ODDS_RATIO = 2.0  # that the risks of a hard or an easy piece and a typical one must also differ by
DEAD_END_SHARE = 0.85


@dataclass(frozen=True, kw_only=True)
class Card:
    name: str
    flags: tuple[str, ...]
    pose: str  # the best, in which it was tried
    placing: Estimate | None  # trial towers that fall as it is placed
    building_on: Estimate | None  # those of the rest that fall under the pieces after it
    carries_nothing: Estimate | None  # an expert's tries that fall off its best pose, if it was in doubt
    worth: Estimate | None  # the change in win chance from being dealt one more
    collapses_on: Estimate | None  # the share of all collapses in games that came with it on top


def piece_cards(
    trials: Trials,
    outcomes: Outcomes,
    until: Round,
    dealt: CellTables | None = None,
    table: CellTables | None = None,
) -> list[Card]:
    """`dealt` has games with pieces dealt at random, and `table` has ordinary ones."""
    names = list(trials.pieces)
    best = {name: trials.best(name, outcomes) for name in names}
    standing = {name: trials.standing(series, outcomes, until) for name, series in best.items()}
    bare = {
        name: _carries_nothing(
            trials.standing(series, outcomes, until) for series in trials.doubts(name, outcomes)
        )
        for name in names
    }
    dead_ends = {name for name, falls in bare.items() if falls and falls.estimate >= DEAD_END_SHARE}
    trouble = {name: _trouble(levels) for name, levels in standing.items()}
    deals, alpha = DealModel(dealt) if dealt else None, ALPHA / len(names)
    cards = []
    for name, levels in standing.items():
        others = [risk for other, risk in trouble.items() if risk and other not in {name, *dead_ends}]
        value = deals.value(name) if deals and name in deals.shapes else None
        flags = _risk_flags(trouble[name], others, alpha) | _worth_flags(value, alpha)
        if name in dead_ends:
            flags = flags - {"easy"} | {"dead_end"} | ({"hard"} if others else set())
        cards.append(
            Card(
                name=name,
                flags=tuple(flag for flag in FLAGS if flag in flags),
                pose=trials.pieces[name].shape.poses[best[name].pose].name,
                placing=Estimate.share(levels[levels >= BELOW] == BELOW),
                building_on=Estimate.share(levels[levels > BELOW] < WHOLE),
                carries_nothing=bare[name],
                worth=Estimate.of(value) if value else None,
                collapses_on=_collapses_on(name, table) if table else None,
            )
        )
    return cards


def _carries_nothing(by_pose: Iterable[Ints]) -> Estimate | None:
    falls = (Estimate.share(levels[levels != UNJUDGED] < 2) for levels in by_pose)
    return min(filter(None, falls), default=None)


def _trouble(levels: Ints) -> Measure | None:
    """The trial towers that fall at the piece or above it."""
    reached = np.flatnonzero(levels >= BELOW)
    return proportion(reached, levels[reached] < WHOLE) if len(reached) else None


def _risk_flags(own: Measure | None, others: list[Measure], alpha: float) -> set[str]:
    """Against the median of the others, which one bad piece does not move as it would their mean."""
    if own is None or not others:
        return set()
    typical = sorted(others, key=lambda risk: risk.estimate)[(len(others) - 1) // 2]
    low, high = (own - typical).interval(alpha)
    if low > HARD_GAP and _much_riskier(own, typical):
        return {"hard"}
    return {"easy"} if high < -EASY_GAP and _much_riskier(typical, own) else set()


def _much_riskier(one: Measure, other: Measure) -> bool:
    return one.estimate * (1 - other.estimate) >= ODDS_RATIO * other.estimate * (1 - one.estimate)


def _worth_flags(value: Measure | None, alpha: float) -> set[str]:
    if value is None:
        return set()
    low, high = value.interval(alpha)
    return {"strong"} if low > WORTH_GAP else {"weak"} if high < -WORTH_GAP else set()


def _collapses_on(name: str, table: CellTables) -> Estimate | None:
    falls = table.placements[table.placements["collapsed"]]
    return Estimate.of(proportion(falls["block"], falls["on_shape"] == name)) if len(falls) else None
