"""What the rounds played so far show of a design, as data."""

from dataclasses import dataclass, fields, is_dataclass, replace
from typing import Any, Literal

import numpy as np
from scipy.stats import binomtest

from splash_sim.analysis.review.cards import Card, piece_cards
from splash_sim.analysis.review.design import CROWDS, DEALS, DUELS, FAMILY, PLAIN, SABOTAGE, SABOTEUR, Design
from splash_sim.analysis.review.estimate import Estimate
from splash_sim.analysis.review.rounds import ROUNDS
from splash_sim.analysis.review.scenes import Moments, choose_moments
from splash_sim.analysis.review.trials import UNJUDGED
from splash_sim.analysis.review.work import Work
from splash_sim.analysis.statistics.cells import CellTables, split_cells
from splash_sim.analysis.statistics.estimates import ALPHA, MIN_GAMES, proportion
from splash_sim.analysis.statistics.fairness import seat_fairness
from splash_sim.analysis.statistics.findings.finding import EVEN_WITHIN
from splash_sim.analysis.statistics.outcomes import course_measures, side_shares
from splash_sim.analysis.statistics.pieces import RISKS, RiskModel
from splash_sim.core.errors import RunError

# A table is called fair once no player's share can be further than this from an even one.
FAIR_WITHIN = 0.10
_USUAL_PLAYERS = 4


@dataclass(frozen=True, kw_only=True)
class Table:
    """Games between honest players of one hand."""

    players: int
    games: int
    fairness: Literal["fair", "unfair", "open"]
    wins: list[Estimate]  # of each player or team, in the order of play
    largest_gap: float | None  # the furthest that a share may be from an even one
    minutes: Estimate
    turns: Estimate
    collapses: Estimate
    unfinished: Estimate
    kinds_meet: (
        bool  # whether most games put different kinds on like towers, so that a tuning can compare them
    )


@dataclass(frozen=True, kw_only=True)
class Family:
    """The first hand against the second."""

    hands: tuple[str, str]
    wins: Estimate | None  # of the first, when they take turns to start
    handicap: str | None
    handicap_rules: dict[str, Any] | None  # by seat, with the starter first
    handicap_wins: Estimate | None  # on games that the search never saw
    handicap_status: str | None


@dataclass(frozen=True, kw_only=True)
class Sabotage:
    """A saboteur against honest players, in as many seats."""

    change: dict[str, str]  # to the rules
    wins: Estimate | None

    @property
    def pays(self) -> bool | None:
        """None if the games cannot tell."""
        if self.wins is None:
            return None
        return True if self.wins.ci_low > 0.5 else False if self.wins.ci_high <= 0.5 + EVEN_WITHIN else None


@dataclass(frozen=True, kw_only=True, eq=False)
class Findings:
    design: Design
    rounds: int
    games: int
    failed: int  # games that the physics could not judge
    unjudged_trials: int
    partners: list[str]  # the steady kinds in the trial towers
    cards: list[Card]
    tables: list[Table]
    family: Family
    sabotage: Sabotage
    remedies: list[Sabotage]
    moments: Moments
    assumed: list[str]

    @property
    def usual_table(self) -> Table:
        """The one nearest to four players, of those that have had enough games."""
        known = [table for table in self.tables if table.games >= MIN_GAMES] or self.tables[:1]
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
            "failed": self.failed,
            "unjudged_trials": self.unjudged_trials,
            "pieces": _plain(self.cards),
            "tables": _plain(self.tables),
            "family": _plain(self.family),
            "sabotage": [_plain(one) | {"pays": one.pays} for one in (self.sabotage, *self.remedies)],
            "assumed": self.assumed,
        }


def _plain(value: Any) -> Any:
    if isinstance(value, Estimate):
        return value.to_dict()
    if is_dataclass(value):
        return {field.name: _plain(getattr(value, field.name)) for field in fields(value)}
    return [_plain(item) for item in value] if isinstance(value, list | tuple) else value


def read_findings(work: Work, rounds: int) -> Findings:
    """From the first `rounds` rounds alone, whatever else the folder holds."""
    design, until = work.design, ROUNDS[rounds - 1]
    results = work.results(until)
    cells = {name: split_cells(one) for name, one in results.items()}
    duels = {cell.number: cell for cell in cells[DUELS]}
    if (plain := duels.get(PLAIN)) is None:
        raise RunError(f"{design.name}: the physics could judge no game; see {work.folder / DUELS}")
    # Each study numbers its cells from 0.
    tables = [replace(cell, number=cell.players) for cell in (plain, *cells.get(CROWDS, ()))]
    sabotage, *remedies = (
        Sabotage(change=change, wins=_wins(duels.get(number), SABOTEUR, "strategy"))
        for number, change in enumerate(({}, *design.remedies), SABOTAGE)
    )
    return Findings(
        design=design,
        rounds=rounds,
        games=sum(len(one.games) for one in results.values()),
        failed=sum(len(one.failures) for one in results.values()),
        unjudged_trials=sum(
            int((work.trials.standing(series, work.outcomes, until) == UNJUDGED).sum())
            for series in work.trials.chosen(work.outcomes)
        ),
        partners=[piece.name for piece in work.trials.partners],
        cards=piece_cards(work.trials, work.outcomes, until, next(iter(cells.get(DEALS, ())), None), plain),
        tables=_tables(tables),
        family=_family(design, duels.get(FAMILY), work.handicap(until)),
        sabotage=sabotage,
        remedies=remedies,
        moments=choose_moments(plain),
        assumed=list(dict.fromkeys(note for cell in duels.values() for note in cell.assumed)),
    )


def _tables(cells: list[CellTables]) -> list[Table]:
    gaps, tables = seat_fairness(cells).set_index("cell")["gap_high"], []
    for cell in cells:
        wins = [Estimate.of(share) for share in side_shares(cell).values()]
        unfair, gap, course = (
            is_unfair(wins, ALPHA / len(cells)),
            gaps.get(cell.number),
            course_measures(cell),
        )
        tables.append(
            Table(
                players=cell.players,
                games=len(cell.games),
                fairness="unfair" if unfair else "fair" if gap is not None and gap <= FAIR_WITHIN else "open",
                wins=wins,
                kinds_meet=_kinds_meet(cell),
                largest_gap=None if gap is None else float(gap),
                **{
                    name: Estimate.of(course[name])
                    for name in ("minutes", "turns", "collapses", "unfinished")
                },
            )
        )
    return tables


def is_unfair(wins: list[Estimate], alpha: float) -> bool:
    """By an exact test of each share, which holds for however few games."""
    tests = (binomtest(round(one.estimate * one.games), one.games, 1 / len(wins)) for one in wins)
    return any(test.pvalue < alpha / (1 if len(wins) == 2 else len(wins)) for test in tests)


def _kinds_meet(cell: CellTables) -> bool:
    excesses = (excess for risk in RISKS for excess in RiskModel(cell.attempts, risk).excesses().values())
    return any(2 * excess.games > len(cell.games) for excess in excesses)


def _wins(cell: CellTables | None, label: str, factor: Literal["strategy", "hand"]) -> Estimate | None:
    """The share of the wins that went to players with `label`."""
    if cell is None or label not in cell.holders[factor].labels or not cell.won.any():
        return None
    winners, decided = cell.won.sum(axis=1), cell.won.any(axis=1)
    own = cell.seats_and_wins(label, factor)[1][decided]
    if np.all(winners[decided] == 1):
        return Estimate.share(own)
    return Estimate.of(proportion(cell.blocks[decided], own, winners[decided]))


def _family(design: Design, cell: CellTables | None, found: dict[str, Any] | None) -> Family:
    first, second = (hand.name for hand in design.hands)
    return Family(
        hands=(first, second),
        wins=_wins(cell, first.replace("|", "/"), "hand"),
        handicap=found["terms"] if found else None,
        handicap_rules={key: found["rules"][key] for key in ("pieces_per_seat", "drops_to_end")}
        if found
        else None,
        handicap_wins=Estimate(**found["after"]) if found else None,
        handicap_status=found["status"] if found else None,
    )
