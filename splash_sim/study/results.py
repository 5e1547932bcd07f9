"""A study's results as DataFrames."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from splash_sim.drawable import Drawable
from splash_sim.study.tables import SPLASH


def _no_rows(table: str) -> pd.DataFrame:
    frame: pd.DataFrame = SPLASH[table].empty_table().to_pandas()
    return frame


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Results(Drawable):
    """What a study recorded. Tables are sorted by `cell`, then `game`, and their text is categorical.

    Lighthouse Ambush has no placements and no holdings.
    """

    manifest: dict[str, Any]
    games: pd.DataFrame
    placements: pd.DataFrame = field(default_factory=lambda: _no_rows("placements"))
    holdings: pd.DataFrame = field(default_factory=lambda: _no_rows("holdings"))
    folder: Path | None = None

    @cached_property
    def cells(self) -> pd.DataFrame:
        """A row a cell: its label, the games recorded, each swept value, its settings, what is assumed."""
        played = self.games["cell"].value_counts()
        return pd.DataFrame(
            {
                "cell": cell["cell"],
                "label": cell["label"],
                "games": int(played.get(cell["cell"], 0)),
                "players": cell["settings"]["players"],
                **cell["values"],
                "settings": cell["settings"],
                "assumed": cell["assumed"],
            }
            for cell in self.manifest["cells"]
        )

    def to_frame(self) -> pd.DataFrame:
        """A row a game, with its cell's swept values."""
        swept = [path for path in self.manifest["swept"] if path not in self.games.columns]
        return self.games.merge(self.cells[["cell", *swept]], on="cell", how="left")

    def __repr__(self) -> str:
        return f"Results({self.manifest['game']}, {len(self.cells)} cells, {len(self.games):,} games)"
