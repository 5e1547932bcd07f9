"""Trying changes: the table of fits screens many, paired games choose, and fresh games confirm."""

import math
from collections.abc import Generator
from dataclasses import dataclass
from typing import Any

from splash_sim.analysis.estimate import Estimate
from splash_sim.analysis.review.advice import Advice, Attempt
from splash_sim.analysis.review.cards import piece_cards
from splash_sim.analysis.review.changes import Change, changes_for, removal
from splash_sim.analysis.review.design import Design
from splash_sim.analysis.review.faults import Fault, find_faults, without_piece
from splash_sim.analysis.review.inquiry import MAIN_SEEDS, Inquiry, Strand
from splash_sim.analysis.review.parts import LEAST_GAMES, judge_brief
from splash_sim.analysis.review.plays import Plays, falls
from splash_sim.analysis.review.screening import promising
from splash_sim.analysis.statistics.cells import CellTables
from splash_sim.analysis.statistics.estimates import ALPHA, MIN_GAMES, Measure
from splash_sim.analysis.tuning.side_effects import side_effects
from splash_sim.study.run.failures import TooManyFailures

_LOOKS = (1, 2, 4)  # the sizes of a fresh run at which it is judged, which share the chance of a false yes
# Shares of a fault.
_WORTH_TELLING, _MENDED = 0.25, 0.6
# What a gain is worth beside one that keeps the piece's size, its board and the box's contents.
_WORTH = {"size": 0.6, "count": 0.8}
_MOST_CONFIRMED = 2  # changes that are given a fresh run for one fault, besides leaving a piece out
_NEGLIGIBLE = 0.005  # no games are spent on a smaller miss
_SCREEN_COST = 10
_LOOK_AGAIN = 1.2  # times as many games, before faults are sought again


def advising(inquiry: Inquiry) -> Strand:
    design, looked_at = inquiry.work.design, 0
    while True:
        evidence = inquiry.evidence
        if evidence.plays.games < _LOOK_AGAIN * looked_at:
            yield None
            continue
        found = find_faults(design, evidence.plays, piece_cards(design, evidence.plays))
        faults = [fault for fault in found if fault.key not in evidence.attempts]
        looked_at = 0 if faults else evidence.plays.games
        if faults:
            yield from _Mending(inquiry, faults[0], len(evidence.attempts) + 1).rounds()


@dataclass
class _Mending:
    inquiry: Inquiry
    fault: Fault
    number: int

    @property
    def _design(self) -> Design:
        return self.inquiry.work.design

    def _note(self, **fields: Any) -> None:
        attempt = self.inquiry.evidence.attempts.get(self.fault.key, Attempt(self.fault.problem))
        self.inquiry.learn("attempts", self.fault.key, attempt._replace(**fields))

    def rounds(self) -> Strand:
        fault, plays = self.fault, self.inquiry.evidence.plays
        self._note()
        changes = changes_for(fault, self._design, plays)
        self._note(proposed=len(changes))
        if fault.piece is not None and changes:
            yield _SCREEN_COST
            changes = promising(self.inquiry.work, plays, fault.piece, changes)
        hopes: dict[Change, float] = {}
        for at, change in enumerate(changes):
            yield fault.games
            hopes[change] = self._tried(at, change)
            self._note(played=len(hopes))
        ranked = sorted(changes, key=lambda change: -min(hopes[change], 1) * _WORTH.get(change.family, 1))
        finalists = [(fault, change) for change in ranked if hopes[change] >= _WORTH_TELLING][
            :_MOST_CONFIRMED
        ]
        if fault.piece is not None and (last_resort := removal(self._design, plays, fault.piece)):
            finalists.append((without_piece(fault, plays), last_resort))
        for at, (measured, change) in enumerate(finalists):
            attempt = self.inquiry.evidence.attempts[fault.key]
            if change not in hopes:
                self._note(proposed=attempt.proposed + 1, played=attempt.played + 1)
            if advice := (yield from self._confirmed(at, measured, change)):
                self._note(advice=(*attempt.advice, advice))
                if advice.mended >= _MENDED and not advice.spoils:
                    break
        self._note(is_over=True)

    def _play(self, name: str, seeds: str, games: int, design: Design) -> list[CellTables]:
        keys = {
            "pieces": design.pieces,
            "rules": design.rules,
            "sweep": {"players": self._design.trial_counts},
        }
        try:
            cells = self.inquiry.work.play(f"advice_{self.number}/{name}", seeds, games, **keys)
        except TooManyFailures:
            return []
        return cells if len(cells) == len(self._design.trial_counts) else []

    def _each(self, games: int) -> int:
        return math.ceil(games / len(self._design.trial_counts))

    def _tried(self, at: int, change: Change) -> float:
        """The share of the fault that it seems to take away, on the seeds of the main games."""
        games = self._each(self.fault.games)
        tried = self._play(f"trial_{at}", MAIN_SEEDS, games, change.design)
        main = self.inquiry.evidence.tables
        before = Plays.of(main[players] for players in self._design.trial_counts)
        return _gain(self.fault, before, Plays.of(tried))[1] if tried else 0.0

    def _confirmed(self, at: int, fault: Fault, change: Change) -> Generator[int, None, Advice | None]:
        """No game of a fresh run had a part in finding the fault, or in choosing the change."""
        seeds, least = f"fresh_{self.number}", max(self._each(2 * fault.games), LEAST_GAMES)
        for games in (look * least for look in _LOOKS):
            yield 2 * games * len(self._design.trial_counts)
            control = self._play("unchanged", seeds, games, self._design)
            fresh = self._play(f"fresh_{at}", seeds, games, change.design)
            if not (control and fresh):
                return None
            held = self.inquiry.evidence.controls.get(self.number)
            if not held or len(held[0].games) < len(control[0].games):
                self.inquiry.learn("controls", self.number, control)
            before, after = Plays.of(control), Plays.of(fresh)
            gain, mended = _gain(fault, before, after)
            if gain is None or mended <= 0 or _fells_more(fault, before, after):
                return None
            is_sure = after.games >= MIN_GAMES and gain.interval(ALPHA / len(_LOOKS))[0] > 0
            if is_sure:
                return (
                    self._advice(fault, change, before, after, mended) if mended >= _WORTH_TELLING else None
                )
        return None

    def _advice(self, fault: Fault, change: Change, before: Plays, after: Plays, mended: float) -> Advice:
        design, attempts = self._design, self.inquiry.evidence.attempts.values()
        old, new = fault.shown(before), fault.shown(after)
        assert old is not None and new is not None
        now, then = judge_brief(design, self.inquiry.evidence.plays), judge_brief(change.design, after)
        return Advice(
            number=1 + sum(len(attempt.advice) for attempt in attempts),
            change=change.words,
            problem=fault.problem,
            piece=fault.piece,
            measure=fault.label,
            unit=fault.unit,
            before=Estimate.of(old)._replace(games=before.games),
            after=Estimate.of(new)._replace(games=after.games),
            mended=min(mended, 1.0),
            side_effects=side_effects(
                before.cells, after.cells, but=["turns", *["minutes"] * (fault.about == "length")]
            ),
            brief={part: (now[part].status, then[part].status) for part in now},
            own_part=then[fault.about].sentence if fault.about in then else "",
            pieces=change.design.pieces,
            rules=change.design.rules,
            changes_rules=change.design.rules != design.rules,
            outlines=change.outlines,
        )


def _gain(fault: Fault, before: Plays, after: Plays) -> tuple[Measure | None, float]:
    """The paired fall in the miss, and its share of the way to the goal."""
    old, new = fault.miss(before), fault.miss(after)
    if old is None or new is None or old.estimate <= fault.goal + _NEGLIGIBLE:
        return None, 0.0
    return old - new, (old.estimate - new.estimate) / (old.estimate - fault.goal)


def _fells_more(fault: Fault, before: Plays, after: Plays) -> bool:
    """Whether a change to a piece has only moved its trouble elsewhere, and added to it."""
    old, new = falls(before.attempts), falls(after.attempts)
    return bool(fault.piece is not None and old and new and (new - old).interval()[0] > 0)
