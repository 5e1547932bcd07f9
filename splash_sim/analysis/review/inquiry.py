"""What a review knows after each round."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from splash_sim.analysis.review.advice import Attempt
from splash_sim.analysis.review.plays import Plays
from splash_sim.analysis.review.work import Work
from splash_sim.analysis.statistics.cells import CellTables
from splash_sim.analysis.tuning.handicap import Handicap

MAIN_SEEDS = "games"

# A line of work. Before each round it yields what that will cost, in games, or None if it must wait.
Strand = Iterator[int | None]


@dataclass(frozen=True, kw_only=True, eq=False)
class Evidence:
    rounds: int = 0
    counts: Mapping[str, tuple[int, int]] = field(default_factory=dict)  # as `Work.counts`
    tables: Mapping[int, CellTables] = field(default_factory=dict)  # by players, on the main seeds
    controls: Mapping[int, list[CellTables]] = field(default_factory=dict)  # the unchanged side of fresh runs
    side_games: Mapping[str, CellTables] = field(default_factory=dict)
    handicap: Handicap | None = None
    attempts: Mapping[tuple[str, str | None], Attempt] = field(default_factory=dict)  # by fault

    @cached_property
    def plays(self) -> Plays:
        """All the ordinary games of the design as it is."""
        return Plays.of(self.tables.values(), *self.controls.values())


@dataclass
class Inquiry:
    work: Work
    evidence: Evidence = field(default_factory=Evidence)

    def learn(self, name: str, key: Any, value: Any) -> None:
        """Set one entry of one of the evidence's mappings."""
        entries: dict[str, Any] = {name: {**getattr(self.evidence, name), key: value}}
        self.evidence = replace(self.evidence, **entries)
