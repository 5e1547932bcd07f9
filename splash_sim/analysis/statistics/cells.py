"""One cell's share of a study's tables, with the seats of each game laid out as arrays."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from splash_sim.analysis.statistics.estimates import proportion
from splash_sim.study.store.results import Results
from splash_sim.study.win_rates import winning_seats


def is_cooperative(settings: dict[str, Any]) -> bool:
    """Whether all players win or lose together, given a cell's resolved settings."""
    return "setup" in settings and settings["setup"]["mode"] == "coop"


@dataclass(frozen=True, kw_only=True, eq=False)
class CellTables:
    number: int
    label: str
    settings: dict[str, Any]
    assumed: list[str]
    games: pd.DataFrame
    placements: pd.DataFrame
    holdings: pd.DataFrame

    @property
    def players(self) -> int:
        return int(self.settings["players"])

    @property
    def cooperative(self) -> bool:
        return is_cooperative(self.settings)

    @property
    def fixed_seats(self) -> bool:
        """Whether the strategies never changed seats, so that seat and strategy cannot be told apart."""
        return len(self.strategies) > 1 and self.games["seating"].nunique() == 1

    @cached_property
    def blocks(self) -> NDArray[np.int64]:
        return self.games["block"].to_numpy(dtype=np.int64)

    @cached_property
    def strategies(self) -> list[str]:
        """The labels that played, in alphabetical order."""
        return sorted({label for seating in self.games["seating"].unique() for label in seating.split("|")})

    @cached_property
    def seated(self) -> NDArray[np.int64]:
        """(games, seats): who sat there, as an index into `strategies`."""
        codes, seatings = pd.factorize(self.games["seating"])
        rows = [[self.strategies.index(label) for label in seating.split("|")] for seating in seatings]
        return np.array(rows, dtype=np.int64)[codes]

    @cached_property
    def won(self) -> NDArray[np.bool_]:
        """(games, seats): whether that seat won."""
        codes, outcomes = pd.factorize(self.games["winners"])
        return np.array([np.isin(range(self.players), winning_seats(text)) for text in outcomes])[codes]

    @cached_property
    def _on_towers(self) -> pd.DataFrame:
        return self.placements[self.placements["tower_size"] > 0]

    @cached_property
    def wreckers(self) -> list[str]:
        """The strategies that clearly knock down more than half of the towers that they build on."""
        return [
            str(strategy)
            for strategy, rows in self._on_towers.groupby("strategy", observed=True)
            if proportion(rows["block"], rows["collapsed"]).interval()[0] > 0.5
        ]

    @cached_property
    def attempts(self) -> pd.DataFrame:
        """The placements that tell of a piece's risk: on a tower, and by no wrecker unless all are."""
        honest = self._on_towers[~self._on_towers["strategy"].isin(self.wreckers)]
        return honest if len(honest) else self._on_towers

    def seats_and_wins(self, strategy: str) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """In each game, how many seats `strategy` held, and how many of them won."""
        held = self.seated == self.strategies.index(strategy)
        return held.sum(axis=1), (held & self.won).sum(axis=1)


def split_cells(results: Results) -> list[CellTables]:
    """The cells that have at least one game."""
    tables = {"games": results.games, "placements": results.placements, "holdings": results.holdings}
    rows = {name: frame.groupby("cell").indices for name, frame in tables.items()}
    return [
        CellTables(
            number=cell["cell"],
            label=cell["label"],
            settings=cell["settings"],
            assumed=cell["assumed"],
            **{
                name: frame.take(np.asarray(rows[name].get(cell["cell"], []), dtype=int))
                for name, frame in tables.items()
            },
        )
        for cell in results.manifest["cells"]
        if cell["cell"] in rows["games"]
    ]
