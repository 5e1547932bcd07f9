"""What the games show of each kind of piece, and the flags that it earns."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

import numpy as np

from splash_sim.aiming.fits import fits_on
from splash_sim.analysis.estimate import Estimate, Rate
from splash_sim.analysis.review.design import Design
from splash_sim.analysis.review.pairs import Stance, commonest, most_played, usual_stances
from splash_sim.analysis.review.plays import Plays, falls
from splash_sim.analysis.statistics.cells import CellTables
from splash_sim.analysis.statistics.estimates import ALPHA, MIN_GAMES, Measure, proportion, weighted_sum
from splash_sim.analysis.statistics.pieces import RISKS, RiskModel
from splash_sim.analysis.statistics.values import DealModel

FLAGS = ("dead_end", "hard", "easy", "strong", "weak")
# A difference must be sure, by an interval that allows for every kind in the set, and this large.
RISK_GAP = 0.05
WORTH_GAP = 0.02  # which its whole interval must clear
ODDS_RATIO = 1.5  # that the risks of a hard or an easy piece and a typical one must also differ by
DEAD_END_SHARE = 0.85
_LOADS = 12  # the kinds that a dead end is tried with
LEAST_MEETINGS = 10  # of two kinds, before their rate is shown


class Partner(NamedTuple):
    name: str
    falls: Rate


class Partners(NamedTuple):
    best: Partner
    worst: Partner


class Standing(NamedTuple):
    """One of a kind's two risks beside that of the set's typical kinds, on like towers."""

    typical: Measure
    excess: Measure
    corrected: Measure  # its share of collapses, had it met the towers that all kinds together met

    def flag(self, alpha: float) -> str | None:
        (low, high), usual = self.excess.interval(alpha), self.typical.estimate
        own = min(max(usual + self.excess.estimate, 0), 1)
        if self.excess.games < MIN_GAMES or abs(self.excess.estimate) < RISK_GAP:
            return None
        if low > 0 and own * (1 - usual) >= ODDS_RATIO * usual * (1 - own):
            return "hard"
        return "easy" if high < 0 and usual * (1 - own) >= ODDS_RATIO * own * (1 - usual) else None


@dataclass(frozen=True, kw_only=True)
class Card:
    name: str
    flags: tuple[str, ...]
    hard_at: tuple[str, ...]  # which of "placing" and "building on"
    pose: str  # the one most played
    poses_played: dict[str, Rate]
    falls_when_placed: Rate | None
    falls_from_it: Rate | None
    placing: Estimate | None  # the first of those, corrected for the towers that it met
    building_on: Estimate | None  # and the second
    placed_on: Partners | None
    carrying: Partners | None
    worth: Estimate | None  # the change in win chance from being dealt one more


def piece_cards(design: Design, plays: Plays, dealt: CellTables | None = None) -> list[Card]:
    """`dealt` has games with the pieces dealt at random."""
    usual, rows = usual_stances(design, plays), plays.attempts
    loads = [usual[name] for name in most_played(design, plays, _LOADS)]
    standings = {risk: risk_standings(plays, risk) for risk in RISKS}
    deals, alpha, cards = DealModel(dealt) if dealt else None, ALPHA / len(usual), []
    for name, stance in usual.items():
        own = {risk: found[name] for risk, found in standings.items() if name in found}
        marks = {risk: standing.flag(alpha / len(RISKS)) for risk, standing in own.items()}
        placed, loaded = (falls(rows[rows[column] == name]) for column in ("shape", "on_shape"))
        value = deals.value(name) if deals and name in deals.shapes else None
        hard_at = tuple(risk for risk, mark in marks.items() if mark == "hard")
        flags = _worth_flags(value, alpha)
        if _is_dead_end(design, stance, loads, loaded):
            flags.add("dead_end")
            hard_at = tuple(dict.fromkeys(["building on", *hard_at]))
        if hard_at and len(usual) > 1:
            flags.add("hard")
        elif "easy" in marks.values() and all(one.excess.estimate <= 0 for one in own.values()):
            flags.add("easy")
        corrected = {
            risk: Estimate.of(one.corrected)._replace(games=plays.games) for risk, one in own.items()
        }
        cards.append(
            Card(
                name=name,
                flags=tuple(flag for flag in FLAGS if flag in flags),
                hard_at=hard_at,
                pose=stance.pose_name,
                poses_played=_poses_played(plays, name),
                falls_when_placed=Rate.of(placed) if placed else None,
                falls_from_it=Rate.of(loaded) if loaded else None,
                placing=corrected.get("placing"),
                building_on=corrected.get("building on"),
                placed_on=_partners(plays, name, "shape", "on_shape"),
                carrying=_partners(plays, name, "on_shape", "shape"),
                worth=Estimate.of(value) if value else None,
            )
        )
    return cards


def risk_standings(plays: Plays, risk: str) -> dict[str, Standing]:
    """The typical kinds are the middle half of the others, so that one bad piece does not move them."""
    rows = plays.attempts[plays.attempts[RISKS[risk][0]] != ""]
    if (overall := falls(rows)) is None:
        return {}
    model, found = RiskModel(rows, risk), {}
    excesses = model.excesses()
    ranked = sorted(excesses, key=lambda name: excesses[name].estimate)
    for name in ranked:
        others = [other for other in ranked if other != name]
        middle = others[len(others) // 4 : len(others) - (len(others) + 2) // 4]
        typical = falls(rows[rows[RISKS[risk][0]].isin(middle)])
        if typical and (excess := model.contrast(name, middle)):
            others_share = float((rows[RISKS[risk][0]] != name).mean())
            total = weighted_sum([overall, excesses[name]], np.array([1, others_share]))
            corrected = total.shifted(min(max(total.estimate, 0), 1) - total.estimate).within(0, 1)
            found[name] = Standing(typical, excess, corrected)
    return found


def _is_dead_end(design: Design, usual: Stance, loads: Sequence[Stance], loaded: Measure | None) -> bool:
    """By the table of fits, since players leave such a piece for last, unless the games show otherwise."""
    if loaded and loaded.interval()[1] < DEAD_END_SHARE:
        return False

    def carried(pose: int) -> Iterable[float]:
        for load in loads:
            yield max((fit.chance for fit in fits_on(usual.piece, pose, *load, design.hands[0])), default=0)

    poses = dict.fromkeys([usual.pose, *usual.piece.playable])
    return all(fmean(carried(pose)) <= 1 - DEAD_END_SHARE for pose in poses)


def _worth_flags(value: Measure | None, alpha: float) -> set[str]:
    if value is None:
        return set()
    low, high = value.interval(alpha)
    return {"strong"} if low > WORTH_GAP else {"weak"} if high < -WORTH_GAP else set()


def _poses_played(plays: Plays, name: str) -> dict[str, Rate]:
    rows = plays.placements[plays.placements["shape"] == name]
    return {
        pose: Rate.of(proportion(rows["block"], rows["pose"] == pose)) for (pose,) in commonest(rows, "pose")
    }


def _partners(plays: Plays, name: str, own: str, other: str) -> Partners | None:
    """By the ends of their intervals, so that a few lucky meetings do not decide."""
    rows = plays.attempts[(plays.attempts[own] == name) & (plays.attempts[other] != "")]
    met = [
        Partner(str(partner), Rate.of(measure))
        for partner, theirs in rows.groupby(other)
        if len(theirs) >= LEAST_MEETINGS and (measure := falls(theirs))
    ]
    if not met:
        return None
    best, worst = min(met, key=lambda one: one.falls.ci_high), max(met, key=lambda one: one.falls.ci_low)
    return Partners(best, worst) if best.falls.p < worst.falls.p else None
