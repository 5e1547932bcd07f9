"""A study's results as DataFrames."""

import warnings
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from splash_sim.core.drawable import Drawable
from splash_sim.core.files import PathLike
from splash_sim.study.store.chunks import FolderStore, Store
from splash_sim.study.store.manifest import Manifest, cell_columns, read_manifest
from splash_sim.study.store.summary import Summary, summarise
from splash_sim.study.tables import SPLASH, schemas_of


def _no_rows(table: str) -> pd.DataFrame:
    frame: pd.DataFrame = SPLASH[table].empty_table().to_pandas()
    return frame


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Results(Drawable):
    """What a study recorded. Tables are sorted by `cell`, then `game`, and their text is categorical.

    Attributes:
        manifest: The study as given, each cell's settings and physics, and the versions that played it.
        games: A row for each game that was judged to its end.
        placements: A row a placement. Lighthouse Ambush has none.
        holdings: A row for each piece drafted or dealt. Lighthouse Ambush has none.
        transfers: A row for each piece that a player gave or took. Lighthouse Ambush has none.
        failures: A row for each game that the physics could not judge. No other table holds it.
        folder: Where it is stored, or None if only in memory.

    Example:
        >>> import splash_sim
        >>> results = splash_sim.sweep({"game": "lighthouse", "games": 10}, workers=1)
        >>> results.cells["games"].tolist()
        [10]
    """

    manifest: dict[str, Any]
    games: pd.DataFrame
    placements: pd.DataFrame = field(default_factory=lambda: _no_rows("placements"))
    holdings: pd.DataFrame = field(default_factory=lambda: _no_rows("holdings"))
    transfers: pd.DataFrame = field(default_factory=lambda: _no_rows("transfers"))
    failures: pd.DataFrame = field(default_factory=lambda: _no_rows("failures"))
    folder: Path | None = None

    @cached_property
    def cells(self) -> pd.DataFrame:
        """A row a cell: its label, games judged and failed, swept values, settings and assumptions.

        With uncertain values, it also has the `draw`, and the `group` of cells that differ only by draw.
        """
        played, failed = self.games["cell"].value_counts(), self.failures["cell"].value_counts()
        return pd.DataFrame(
            {
                "cell": cell["cell"],
                "label": cell["label"],
                "games": int(played.get(cell["cell"], 0)),
                "players": cell["settings"]["players"],
                **{path: value for path, value in columns.items() if value is not None or path != "players"},
                "settings": cell["settings"],
                "assumed": cell["assumed"],
                "failed": int(failed.get(cell["cell"], 0)),
            }
            for cell, columns in zip(self.manifest["cells"], cell_columns(self.manifest), strict=True)
        )

    def to_frame(self) -> pd.DataFrame:
        """A row a game, with its cell's swept values."""
        swept = [path for path in cell_columns(self.manifest)[0] if path not in self.games.columns]
        return self.games.merge(self.cells[["cell", *swept]], on="cell", how="left")

    def summary(self) -> Summary:
        """Win rates by strategy and seat, and what decided the verdicts: what `sweep --json` prints."""
        placements = dict(iter(self.placements.groupby("cell")))
        parts = (
            (
                int(games["cell"].iloc[0]),
                pa.Table.from_pandas(games),
                pa.Table.from_pandas(placements[cell]) if cell in placements else None,
            )
            for cell, games in self.games.groupby("cell")
        )
        return summarise(self.manifest, parts, pa.Table.from_pandas(self.failures).to_pylist())

    def __repr__(self) -> str:
        failed = f", failed={len(self.failures):,}" if len(self.failures) else ""
        return f"Results({self.manifest['game']}, cells={len(self.cells)}, games={len(self.games):,}{failed})"


def load(folder: PathLike) -> Results:
    """The results in a study's folder. An unfinished study gives its finished chunks, with a warning.

    Args:
        folder: What `sweep` wrote, in this version or an earlier one. It is not changed.

    Raises:
        InputError: The folder holds no study, a file is damaged, or a later version wrote it.

    Example:
        >>> import splash_sim
        >>> _ = splash_sim.sweep({"game": "lighthouse", "games": 10}, "loaded", workers=1)
        >>> splash_sim.load("loaded")
        Results(lighthouse, cells=1, games=10)
    """
    folder = Path(folder)
    manifest = read_manifest(folder)
    results = read_results(manifest, FolderStore(folder, manifest), folder)
    if manifest["played"] != len(results.games) + len(results.failures):
        held = f"{len(results.games):,} games so far"
        warnings.warn(f"{folder}: the study is unfinished ({held}); run it again to resume", stacklevel=2)
    return results


def read_results(manifest: Manifest, store: Store, folder: Path | None) -> Results:
    chunks = store.chunks()
    frames = {}
    for name, schema in schemas_of(manifest["game"], manifest["metrics"]).items():
        parts = [store.read(chunk, name) for chunk in chunks] or [schema.empty_table()]
        frame = pa.concat_tables(parts).to_pandas()
        # Sorted, or the categories' order would depend on how the games were cut into chunks.
        for column in frame.select_dtypes("category"):
            frame[column] = frame[column].cat.reorder_categories(sorted(frame[column].cat.categories))
        frames[name] = frame
    return Results(manifest=manifest, folder=folder, **frames)
