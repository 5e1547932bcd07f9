"""Who won in each cell, and what decided the verdicts: what `sweep` prints."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pyarrow as pa

from splash_sim.study.schedule import Chunk
from splash_sim.study.store.chunks import Store
from splash_sim.study.store.layout import FAILED_FOLDER
from splash_sim.study.store.manifest import Manifest
from splash_sim.study.store.tally import Tally
from splash_sim.study.tables import SCHEMAS

Summary = dict[str, Any]
Part = tuple[int, pa.Table, pa.Table | None]  # a cell, and some of its games with their placements


def summarise(manifest: Manifest, parts: Iterable[Part], failures: list[dict[str, Any]]) -> Summary:
    tallies = [Tally() for _ in manifest["cells"]]
    overall = Tally()
    for cell, games, placements in parts:
        tallies[cell].add_games(games)
        if placements is not None:
            tallies[cell].add_placements(placements)
            overall.add_placements(placements)
    physical = "placements" in SCHEMAS[manifest["game"]]
    precision = manifest["precision"]
    failed = Counter(failure["cell"] for failure in failures)
    cells = [
        {key: cell[key] for key in ("cell", "label", "values", "draw", "group") if key in cell}
        | tally.outcomes()
        | {"failed": failed[cell["cell"]]}
        | ({"precise": bool(tally.games) and tally.margin() <= precision} if precision else {})
        | (tally.verdicts() if physical else {})
        for cell, tally in zip(manifest["cells"], tallies, strict=True)
    ]
    return {
        "game": manifest["game"],
        "games": sum(tally.games for tally in tallies),
        "failed": len(failures),
        "failures": failures,
        "precision": precision,
        "draws": (manifest.get("uncertain") or {}).get("draws"),
        "cells": cells,
        **(overall.verdicts() if physical else {}),
        "assumed": list(dict.fromkeys(note for cell in manifest["cells"] for note in cell["assumed"])),
    }


def summarise_store(manifest: Manifest, store: Store) -> Summary:
    physical = "placements" in SCHEMAS[manifest["game"]]
    parts = (
        (
            chunk.cell,
            store.read(chunk, "games", Tally.GAME_COLUMNS),
            store.read(chunk, "placements", Tally.PLACEMENT_COLUMNS) if physical else None,
        )
        for chunk in store.chunks()
    )
    return summarise(manifest, parts, failures_in(store, store.chunks()) if physical else [])


def failures_in(store: Store, chunks: Iterable[Chunk]) -> list[dict[str, Any]]:
    return [row for chunk in chunks for row in store.read(chunk, "failures").to_pylist()]


def failure_note(failed: int, judged: int, folder: Path | None) -> str:
    """What to tell of the games that were left out."""
    shown = f" {folder / FAILED_FOLDER} has a tower file for each." if folder else ""
    return f"{failed:,} of {failed + judged:,} games could not be judged, and count in no result.{shown}"
