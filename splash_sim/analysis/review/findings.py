"""What the rounds played so far show of a design, as data."""

from dataclasses import dataclass, fields, is_dataclass
from typing import Any

from splash_sim.analysis.estimate import Estimate, Rate
from splash_sim.analysis.review.advice import Advice, Attempt
from splash_sim.analysis.review.cards import Card, Partner, Partners, piece_cards
from splash_sim.analysis.review.design import Design
from splash_sim.analysis.review.faults import find_faults
from splash_sim.analysis.review.inquiry import Evidence
from splash_sim.analysis.review.pairs import Pair, pairs
from splash_sim.analysis.review.parts import LEAST_GAMES, Part, is_stuck, judge_brief
from splash_sim.analysis.review.plays import Plays
from splash_sim.analysis.review.scenes import Moments, choose_moments
from splash_sim.analysis.review.side_games import Family, Sabotage, family, sabotage
from splash_sim.analysis.statistics.fairness import Verdict
from splash_sim.pieces.cutting.screen import Caution, screen

_USUAL_PLAYERS = 4


@dataclass(frozen=True, kw_only=True)
class Table:
    """Games between honest players of one hand."""

    players: int
    games: int
    fairness: Verdict
    wins: list[Estimate]  # of each player or team, in the order of play
    largest_gap: float  # the furthest that a share may be from an even one
    minutes: Estimate
    turns: Estimate
    collapses: Estimate
    unfinished: Estimate
    is_stuck: bool  # whether its games often have no winner

    @property
    def is_known(self) -> bool:
        """Whether it has had the games for its means to be shown."""
        return self.games >= LEAST_GAMES


@dataclass(frozen=True, kw_only=True, eq=False)
class Findings:
    design: Design
    rounds: int
    games: int  # all that were played: of changes, sabotage and handicaps too
    plain_games: int  # those behind the cards and the tables
    failed: int  # games that the physics could not judge
    brief: dict[str, Part]
    cards: list[Card]
    pairs: list[Pair]
    tables: list[Table]
    attempts: list[Attempt]  # one for each fault, worked on or not
    family: Family
    sabotage: Sabotage
    remedies: list[Sabotage]
    moments: Moments
    cautions: list[Caution]
    assumed: list[str]

    @property
    def advice(self) -> list[Advice]:
        """Best first: what spoils no part of the brief, and takes away most of its fault."""
        every = [advice for attempt in self.attempts for advice in attempt.advice]
        return sorted(every, key=lambda advice: (len(advice.spoils), -round(advice.mended, 1)))

    @property
    def usual_table(self) -> Table:
        """The one nearest to four players, of those that have had enough games."""
        known = [table for table in self.tables if table.is_known] or self.tables[:1]
        return min(known, key=lambda table: abs(table.players - _USUAL_PLAYERS))

    @property
    def remedy(self) -> Sabotage | None:
        """The first change of rule that is shown to stop a sabotage that pays."""
        return next((one for one in self.remedies if self.sabotage.pays and one.pays is False), None)

    def flagged(self, flag: str) -> list[str]:
        """A dead end is hard too, but is listed only as a dead end."""
        cards = [card for card in self.cards if flag != "hard" or "dead_end" not in card.flags]
        return [card.name for card in cards if flag in card.flags]

    def to_dict(self) -> dict[str, Any]:
        return {
            "name": self.design.name,
            "games": self.games,
            "plain_games": self.plain_games,
            "failed": self.failed,
            "brief": _plain(self.brief),
            "pieces": _plain(self.cards),
            "fits": [pair.to_dict() for pair in self.pairs],
            "tables": _plain(self.tables),
            "family": _plain(self.family),
            "sabotage": [_plain(one) | {"pays": one.pays} for one in (self.sabotage, *self.remedies)],
            "warnings": list(map(str, self.cautions)),
            "assumed": self.assumed,
        }


def _plain(value: Any) -> Any:
    if isinstance(value, Estimate | Rate):
        return value.to_dict()
    if isinstance(value, Part | Partner | Partners):
        value = value._asdict()
    if is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in fields(value)}
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return [_plain(item) for item in value] if isinstance(value, list | tuple) else value


def read_findings(design: Design, evidence: Evidence) -> Findings:
    plays, main = evidence.plays, evidence.tables[design.player_counts[0]]
    dealt = plays.cells[0] if design.rules.draft == "random" else evidence.side_games.get("deals")
    plain, *remedies = sabotage(design, evidence)
    cards = piece_cards(design, plays, dealt)
    waiting = {fault.key: Attempt(fault.problem) for fault in find_faults(design, plays, cards)}
    games, failed = map(sum, zip(*evidence.counts.values(), strict=True))
    return Findings(
        design=design,
        rounds=evidence.rounds,
        games=games,
        plain_games=plays.games,
        failed=failed,
        brief=judge_brief(design, plays),
        cards=cards,
        pairs=list(pairs(design, plays)),
        tables=[_table(plays, players) for players in plays.tables],
        attempts=[
            *evidence.attempts.values(),
            *(attempt for key, attempt in waiting.items() if key not in evidence.attempts),
        ],
        family=family(design, evidence),
        sabotage=plain,
        remedies=remedies,
        moments=choose_moments(main),
        cautions=screen(design.pieces),
        assumed=list(
            dict.fromkeys(note for cell in (main, *evidence.side_games.values()) for note in cell.assumed)
        ),
    )


def _table(plays: Plays, players: int) -> Table:
    seats, course = plays.fairness[players], plays.courses[players]
    return Table(
        players=players,
        games=len(plays.tables[players].games),
        fairness=seats.verdict,
        wins=[Estimate.of(share) for share in seats.shares.values()],
        largest_gap=seats.gap_high,
        is_stuck=is_stuck(course),
        **{name: Estimate.of(course[name]) for name in ("minutes", "turns", "collapses", "unfinished")},
    )
