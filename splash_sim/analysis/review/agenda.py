"""The order of a review's rounds. It follows the seed and the games so far, and never the clock."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

from splash_sim.analysis.review.advising import advising
from splash_sim.analysis.review.design import Design
from splash_sim.analysis.review.inquiry import MAIN_SEEDS, Evidence, Inquiry, Strand
from splash_sim.analysis.review.parts import LEAST_GAMES, within
from splash_sim.analysis.review.plays import Plays
from splash_sim.analysis.review.side_games import side_games
from splash_sim.analysis.review.work import Work
from splash_sim.analysis.statistics.estimates import MIN_GAMES
from splash_sim.core.errors import RunError

_FIRST_GAMES = 2
OPENING_GAMES = 72  # over all the tables, before anything else is tried
_MOST_GAMES = 2000  # at one table
_GROWTH = 1.4
_STEP = 8  # games, which keep two workers busy to the end
# How the games after the opening are shared. Half of those for advice are of the design as it is.
_TABLES_SHARE, _ADVICE_SHARE, _SIDE_SHARE = 2, 7, 1


@dataclass
class _Line:
    strand: Strand
    share: int
    spent: int = 0
    next_cost: int | None = None

    def advance(self) -> None:
        self.spent += self.next_cost or 0
        self.next_cost = next(self.strand, None)


def rounds(work: Work) -> Iterator[Evidence]:
    """The evidence after each round, until no question is left that more games could settle."""
    inquiry, counts = Inquiry(work), work.design.player_counts
    opening = max(math.ceil(OPENING_GAMES / len(counts)), MIN_GAMES)

    def ended() -> Evidence:
        inquiry.evidence = replace(
            inquiry.evidence, rounds=inquiry.evidence.rounds + 1, counts=dict(work.counts)
        )
        work.note_rounds(inquiry.evidence.rounds)
        return inquiry.evidence

    steps = [
        (counts[0], _FIRST_GAMES),
        *((players, games) for games in (LEAST_GAMES, opening) for players in counts),
    ]
    for players, games in steps:
        _play_table(inquiry, players, games)
        yield ended()
    lines = [
        _Line(_tables(inquiry), _TABLES_SHARE),
        _Line(advising(inquiry), _ADVICE_SHARE),
        _Line(side_games(inquiry), _SIDE_SHARE),
    ]
    while True:
        for line in lines:
            if line.next_cost is None:
                line.advance()
        if not (ready := [line for line in lines if line.next_cost is not None]):
            return
        min(ready, key=lambda line: (line.spent + (line.next_cost or 0)) / line.share).advance()
        yield ended()


def _play_table(inquiry: Inquiry, players: int, games: int) -> None:
    work, name = inquiry.work, f"players_{players}"
    if not (cells := work.play(name, MAIN_SEEDS, games, players=players)):
        raise RunError(f"{work.design.name}: the physics could judge no game; see {work.folder / name}")
    inquiry.learn("tables", players, cells[0])


def _tables(inquiry: Inquiry) -> Strand:
    """More ordinary games, for the table that has had fewest for what is still in doubt there."""
    design = inquiry.work.design
    while True:
        plays = inquiry.evidence.plays
        held = {players: sum(inquiry.work.counts[f"players_{players}"]) for players in design.player_counts}
        if not (short := [players for players, games in held.items() if games < _MOST_GAMES]):
            return
        players = min(short, key=lambda one: len(plays.tables[one].games) / _doubt(design, plays, one))
        games = min(_STEP * math.ceil(_GROWTH * held[players] / _STEP), _MOST_GAMES)
        yield games - held[players]
        _play_table(inquiry, players, games)


def _doubt(design: Design, plays: Plays, players: int) -> int:
    length = design.brief.length and within(plays.courses[players]["minutes"], *design.brief.length)
    return 1 + (plays.fairness[players].verdict == "open") + 2 * (length == "undecided")
