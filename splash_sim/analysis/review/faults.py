"""What is wrong with a design, each with the measure that a change must improve."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

from splash_sim.analysis.review.brief import MOST_FALLS
from splash_sim.analysis.review.cards import Card, risk_standings
from splash_sim.analysis.review.design import Design
from splash_sim.analysis.review.parts import judge_brief, place_of, within
from splash_sim.analysis.review.plays import Plays, falls
from splash_sim.analysis.statistics.estimates import EVEN_WITHIN, Measure
from splash_sim.analysis.statistics.pieces import RISKS
from splash_sim.analysis.tuning.side_effects import average
from splash_sim.core.wording import Unit

Reading = Callable[[Plays], Measure | None]
_VERBS = {"placing": "place", "building on": "build on"}
_TELLING_FALLS = 6  # that a piece should add in the games of one trial
_ALL_FALLS = "Moves that fell the tower"


@dataclass(frozen=True, kw_only=True)
class Fault:
    about: str  # a part of the brief, or "piece"
    piece: str | None = None
    problem: str  # a sentence
    label: str  # of what is shown before and after
    unit: Unit = "share"
    shown: Reading
    miss: Reading  # the less the better
    goal: float  # the miss at which the fault is gone
    games: int  # that can show a large gain, over all the tables

    @property
    def key(self) -> tuple[str, str | None]:
        return self.about, self.piece


def find_faults(design: Design, plays: Plays, cards: list[Card]) -> Iterator[Fault]:
    """What the brief asks comes first, but for fairness, which takes the most games to settle."""
    missed = {name for name, part in judge_brief(design, plays).items() if part.status == "missed"}
    if "length" in missed:
        yield _length(design, plays)
    if "age" in missed and within(_all_falls(plays), 0, MOST_FALLS) == "missed":
        problem = f"The tower falls too often for a child of {design.brief.age:g}."
        yield Fault(
            about="age",
            problem=problem,
            label=_ALL_FALLS,
            shown=_all_falls,
            miss=_all_falls,
            goal=MOST_FALLS,
            games=12,
        )
    hard = [_hard(card, plays) for card in cards if "hard" in card.flags]
    yield from (fault for _, fault in sorted(hard, key=lambda found: -found[0]))
    unfair = [
        players
        for players, seats in plays.fairness.items()
        if seats.verdict == "unfair" and players in design.trial_counts
    ]
    if "players" in missed and unfair:
        yield _unfair(max(unfair, key=lambda players: _gap(plays, players)), plays)


def without_piece(fault: Fault, plays: Plays) -> Fault:
    """A piece that is left out has no risk to measure, so all moves count."""
    rows = plays.attempts
    rest = falls(rows[(rows["shape"] != fault.piece) & (rows["on_shape"] != fault.piece)])
    goal = rest.estimate if rest else 0.0
    return replace(fault, label=_ALL_FALLS, shown=_all_falls, miss=_all_falls, goal=goal)


def _all_falls(plays: Plays) -> Measure | None:
    return falls(plays.attempts)


def _minutes(plays: Plays) -> Measure:
    return average([course["minutes"] for course in plays.courses.values()])


def _length(design: Design, plays: Plays) -> Fault:
    assert design.brief.length is not None
    least, most = design.brief.length
    middle = (least + most) / 2

    def off_the_middle(tried: Plays) -> Measure:
        gaps = [course["minutes"].shifted(-middle) for course in tried.courses.values()]
        return average([gap if gap.estimate >= 0 else -gap for gap in gaps])

    return Fault(
        about="length",
        problem=f"Games are too {'short' if _minutes(plays).estimate < middle else 'long'}.",
        label="Minutes a game",
        unit="number",
        shown=_minutes,
        miss=off_the_middle,
        goal=(most - least) / 4,
        games=12,
    )


def _falls_with(name: str, columns: list[str], plays: Plays) -> Measure | None:
    return falls(plays.attempts[(plays.attempts[columns] == name).any(axis=1)])


def _hard(card: Card, plays: Plays) -> tuple[float, Fault]:
    """With the collapses a game that the piece adds. The fewer they are, the more games a trial needs."""
    name, risks = card.name, card.hard_at
    reading = partial(_falls_with, name, [RISKS[risk][0] for risk in risks])
    excesses = [found.excess.estimate for risk in risks if (found := risk_standings(plays, risk).get(name))]
    now, caused, goal = reading(plays), 0.0, 0.0
    if now is not None:
        # On the towers that it meets, a typical piece would fall too.
        goal = max(now.estimate - max(excesses, default=1.0), 0.0)
        caused = (now.estimate - goal) * (now.trials or 0) / plays.games
    to = " and to ".join(_VERBS[risk] for risk in risks)
    label = f"Falls from “{name}”" if "placing" not in risks else f"Falls as “{name}” is placed"
    label += " or built on" * (len(risks) > 1)
    problem = (
        f"Next to nothing stands on “{name}”." if "dead_end" in card.flags else f"“{name}” is hard to {to}."
    )
    return caused, Fault(
        about="piece",
        piece=name,
        problem=problem,
        label=label,
        shown=reading,
        miss=reading,
        goal=goal,
        games=min(max(math.ceil(_TELLING_FALLS / max(caused, 1e-6)), 24), 96),
    )


def _gap(plays: Plays, players: int) -> float:
    seats = plays.fairness[players]
    return seats.gap(seats.uneven[0])


def _unfair(players: int, plays: Plays) -> Fault:
    seats = plays.fairness[players]
    side = seats.uneven[0]

    def share(tried: Plays) -> Measure | None:
        return tried.fairness[players].shares.get(side)

    def off_even(tried: Plays) -> Measure | None:
        gap = (found := share(tried)) and found.shifted(-seats.even)
        return gap and (gap if gap.estimate >= 0 else -gap)

    return Fault(
        about="players",
        problem=f"The order of play is unfair for {players} players.",
        label=f"Wins of {place_of(side, seats)}, of {players}",
        shown=share,
        miss=off_even,
        goal=EVEN_WITHIN,
        games=72,
    )
