"""The games of one design at several tables, read together."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import pandas as pd

from splash_sim.analysis.statistics.cells import CellTables
from splash_sim.analysis.statistics.estimates import Measure, proportion
from splash_sim.analysis.statistics.fairness import Fairness, fairness
from splash_sim.analysis.statistics.outcomes import course_measures

_RUN_STRIDE = 10**7  # more games than any run has


@dataclass(frozen=True, eq=False)
class Plays:
    """By the number of players. Games of one number have one seed at every table, and so are one block."""

    tables: dict[int, CellTables]

    @classmethod
    def of(cls, *runs: Iterable[CellTables]) -> Self:
        """Each run has seeds of its own."""
        parts: dict[int, list[tuple[int, CellTables]]] = {}
        for number, run in enumerate(runs):
            for cell in run:
                parts.setdefault(cell.players, []).append((number * _RUN_STRIDE, cell))
        return cls({players: _joined(parts[players]) for players in sorted(parts)})

    @property
    def cells(self) -> list[CellTables]:
        return list(self.tables.values())

    @property
    def games(self) -> int:
        return sum(len(cell.games) for cell in self.cells)

    @cached_property
    def placements(self) -> pd.DataFrame:
        return _named(pd.concat([cell.placements for cell in self.cells], ignore_index=True))

    @cached_property
    def attempts(self) -> pd.DataFrame:
        """The placements on a tower."""
        return _named(pd.concat([cell.attempts for cell in self.cells], ignore_index=True))

    @cached_property
    def courses(self) -> dict[int, dict[str, Measure]]:
        return {players: course_measures(cell) for players, cell in self.tables.items()}

    @cached_property
    def fairness(self) -> dict[int, Fairness]:
        return dict(zip(self.tables, fairness(self.cells), strict=True))


def falls(attempts: pd.DataFrame) -> Measure | None:
    """The share of them that collapsed, if there are any."""
    return proportion(attempts["block"], attempts["collapsed"]) if len(attempts) else None


def _named(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.astype(dict.fromkeys(("shape", "pose", "on_shape", "on_pose"), str))


def _joined(parts: Sequence[tuple[int, CellTables]]) -> CellTables:
    def frame(name: str) -> pd.DataFrame:
        shifted: list[pd.DataFrame] = []
        for shift, cell in parts:
            rows = getattr(cell, name)
            shifted.append(rows.assign(cell=0, game=rows["game"] + shift, block=rows["block"] + shift))
        return pd.concat(shifted, ignore_index=True)

    first = parts[0][1]
    return replace(first, games=frame("games"), placements=frame("placements"), holdings=frame("holdings"))
