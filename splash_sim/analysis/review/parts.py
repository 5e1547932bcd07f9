"""Whether the games meet each part of the brief."""

from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

from splash_sim.analysis.estimate import Estimate, Rate
from splash_sim.analysis.review.brief import MOST_FALLS, SMALL_PARTS_AGE
from splash_sim.analysis.review.design import Design
from splash_sim.analysis.review.plays import Plays, falls
from splash_sim.analysis.statistics.estimates import Measure
from splash_sim.analysis.statistics.fairness import Fairness
from splash_sim.core.wording import counted, listed, number
from splash_sim.pieces.cutting.screen import screen

# With fewer games, no mean or rate is shown or judged: its interval would rest on too little.
LEAST_GAMES = 8
_OFTEN_UNFINISHED = 0.05
ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth")

Status = Literal["met", "missed", "undecided"]


class Part(NamedTuple):
    asked: Any
    found: Any
    status: Status
    sentence: str


def judge_brief(design: Design, plays: Plays) -> dict[str, Part]:
    judges = {"players": _players, "age": _age, "length": _length}
    return {name: judge(design, plays) for name, judge in judges.items() if getattr(design.brief, name)}


def within(measure: Measure | None, least: float, most: float) -> Status:
    if measure is None or measure.games < LEAST_GAMES:
        return "undecided"
    low, high = measure.interval()
    return "met" if least <= low and high <= most else "missed" if high < least or low > most else "undecided"


def is_stuck(course: dict[str, Measure]) -> bool:
    """Whether its games often end with no winner."""
    return within(course["unfinished"], 0, _OFTEN_UNFINISHED) == "missed"


def players_text(counts: Iterable[int]) -> str:
    counts = list(counts)
    if len(counts) > 2 and counts == list(range(counts[0], counts[-1] + 1)):
        return f"{counts[0]} to {counts[-1]} players"
    return f"{listed(list(map(str, counts)))} players"


def place_of(side: str, seats: Fairness) -> str:
    return f"the {ORDINALS[list(seats.shares).index(side)]} to play"


def _together(design: Design, statuses: dict[int, Status]) -> Status:
    each = {statuses.get(players, "undecided") for players in design.player_counts}
    return "missed" if "missed" in each else "undecided" if "undecided" in each else "met"


def _players(design: Design, plays: Plays) -> Part:
    """Each number must be able to play, finish, and have a fair order of play."""
    verdicts = {players: one.verdict for players, one in plays.fairness.items()}
    stuck = [players for players, course in plays.courses.items() if is_stuck(course)]
    unfair = [players for players, verdict in verdicts.items() if verdict == "unfair"]
    asked = design.brief.players
    found = {str(players): verdicts.get(players, "open") for players in design.player_counts}
    found_all = found | {str(players): "unfinished" for players in stuck}
    found_all |= {str(players): "cannot play" for players in design.refusals}
    if design.refusals:
        why = next(iter(design.refusals.values())).partition(": ")[2]
        return Part(asked, found_all, "missed", f"{players_text(design.refusals)} cannot play: {why}.")
    if stuck:
        return Part(asked, found_all, "missed", f"With {players_text(stuck)}, games often have no winner.")
    if unfair:
        worst = max((plays.fairness[players] for players in unfair), key=lambda one: one.gap(one.uneven[0]))
        share = Estimate.of(worst.shares[side := worst.uneven[0]]).quoted().text(" of games")
        seat = f"{place_of(side, worst)} wins {share}, where {number(worst.even, 'share')} is even"
        return Part(
            asked, found, "missed", f"The order of play is unfair for {players_text(unfair)}: {seat}."
        )
    if set(found.values()) == {"fair"}:
        return Part(asked, found, "met", "Each number of players can play, and the order of play is fair.")
    games = counted(plays.games, "game")
    return Part(
        asked,
        found,
        "undecided",
        f"Each number can play, but {games} cannot show if the order of play is fair.",
    )


def _age(design: Design, plays: Plays) -> Part:
    age, measure = design.brief.age or 0, falls(plays.attempts)
    status, found = within(measure, 0, MOST_FALLS), None if measure is None else Rate.of(measure).to_dict()
    small = [caution.piece for caution in screen(design.pieces) if caution.kind == "small_part"]
    if small and age < SMALL_PARTS_AGE:
        names = listed([f"“{name}”" for name in small], 4)
        return Part(
            age, found, "missed", f"Under three years a child may choke on small parts, such as {names}."
        )
    who = f"A child of {age:g}" if design.hands[0].age else f"At {age:g}, the {design.hands[0].name} hand"
    if measure is None or measure.games < LEAST_GAMES:
        return Part(age, found, status, f"Too few games have been played to tell if it suits age {age:g}.")
    side = {"met": "within", "missed": "over", "undecided": "too near to tell from"}[status]
    rate = Rate.of(measure).quoted().text(" of moves")
    limit = f"the assumed limit of {number(MOST_FALLS, 'share')}"
    return Part(age, found, status, f"{who} fells the tower in {rate}, which is {side} {limit}.")


def _length(design: Design, plays: Plays) -> Part:
    assert design.brief.length is not None
    least, most = asked = design.brief.length
    minutes = {players: course["minutes"] for players, course in plays.courses.items()}
    statuses = {players: within(measure, least, most) for players, measure in minutes.items()}
    status, band = _together(design, statuses), f"the {least:g} to {most:g} asked"
    known = {players: Estimate.of(one) for players, one in minutes.items() if one.games >= LEAST_GAMES}
    found = {str(players): one.to_dict() for players, one in known.items()}
    if not (deciding := [players for players in known if statuses[players] == status]):
        return Part(asked, found, status, "Too few games have been played to tell how long one lasts.")
    furthest = max(deciding, key=lambda players: abs(known[players].estimate - (least + most) / 2))
    lasts = f"A game of {furthest} players lasts {known[furthest].quoted('number').text(' minutes')}"
    side = {"met": "within", "undecided": "too near to tell from"}.get(
        status, "short of" if known[furthest].estimate < least else "over"
    )
    others = [players for players in deciding if players != furthest and status != "undecided"]
    too = f"; it is {'within' if status == 'met' else 'outside'} that for {players_text(others)} too"
    return Part(asked, found, status, f"{lasts}, {side} {band}{too * bool(others)}.")
