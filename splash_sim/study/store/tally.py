"""Counts of what happened in one cell. They take the same memory however many games there are."""

from collections import Counter
from typing import Any, ClassVar

import pandas as pd
import pyarrow as pa

from splash_sim.core.intervals import wilson
from splash_sim.study.win_rates import win_rates


class Tally:
    GAME_COLUMNS: ClassVar = ["seating", "winners", "ended_by", "hands"]
    PLACEMENT_COLUMNS: ClassVar = ["decided_by", "audited", "audit_disagreed", "reruns"]

    def __init__(self) -> None:
        self.games = 0
        self._outcomes: Counter[tuple[str, str]] = Counter()
        self._hand_outcomes: Counter[tuple[str, str]] = Counter()
        self._endings: Counter[str] = Counter()
        self._deciders: Counter[str] = Counter()
        self._audited = self._disagreed = self._reruns = 0

    def add_games(self, games: pa.Table) -> None:
        self.games += len(games)
        for seating, winners, ending, count in _count(games, ["seating", "winners", "ended_by"]):
            self._outcomes[seating, winners] += count
            self._endings[ending] += count
        if "hands" in games.column_names:
            for hands, winners, count in _count(games, ["hands", "winners"]):
                self._hand_outcomes[hands, winners] += count

    def add_placements(self, placements: pa.Table) -> None:
        for decider, audited, disagreed, reruns, count in _count(placements, self.PLACEMENT_COLUMNS):
            self._deciders[decider] += count
            self._audited += count * audited
            self._disagreed += count * disagreed
            self._reruns += count * reruns

    def win_rates(self, by: str) -> pd.DataFrame:
        """By "strategy", "seat" or "hand". Hands are listed by seat as strategies are, and counted alike."""
        outcomes = self._hand_outcomes if by == "hand" else self._outcomes
        rows = [(0, *outcome, count) for outcome, count in sorted(outcomes.items())]
        counted = pd.DataFrame(rows, columns=["cell", "seating", "winners", "count"])
        rates = win_rates(counted, "seat" if by == "seat" else "strategy")
        return rates.drop(columns="cell").rename(columns={"strategy": by})

    def margin(self) -> float:
        """The farthest that any win rate's interval reaches from it, by strategy or by seat."""
        rates = pd.concat([self.win_rates("strategy"), self.win_rates("seat")])
        above, below = rates["ci_high"] - rates["win_rate"], rates["win_rate"] - rates["ci_low"]
        return float(max(above.max(), below.max()))

    def outcomes(self) -> dict[str, Any]:
        by_hand = self.win_rates("hand").to_dict("records") if self._hand_outcomes else []
        return {
            "games": self.games,
            "by_strategy": self.win_rates("strategy").to_dict("records"),
            "by_seat": self.win_rates("seat").to_dict("records"),
            **({"by_hand": by_hand} if len(by_hand) > 1 else {}),
            "ended_by": dict(sorted(self._endings.items())),
        }

    def verdicts(self) -> dict[str, Any]:
        """The share of the placements that each judge decided, the reruns for energy, and the audit."""
        placements = self._deciders.total()
        low, high = wilson(self._disagreed, self._audited)
        return {
            "placements": placements,
            "reruns": self._reruns,
            "decided_by": {name: count / placements for name, count in sorted(self._deciders.items())},
            "audit": {"audited": self._audited, "disagreed": self._disagreed, "ci_low": low, "ci_high": high},
        }


def _count(table: pa.Table, columns: list[str]) -> list[tuple[Any, ...]]:
    counted = table.group_by(columns, use_threads=False).aggregate([([], "count_all")])
    return list(zip(*counted.select([*columns, "count_all"]).to_pydict().values(), strict=True))
