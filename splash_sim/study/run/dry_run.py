"""A dry run: the cells and games of a study, and how long it would take. Nothing is written."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from splash_sim.core.files import PathLike
from splash_sim.study.run.folder import check_folder
from splash_sim.study.run.plan import plan_cells
from splash_sim.study.run.playing import play_chunk
from splash_sim.study.run.workers import worker_count
from splash_sim.study.schedule import Chunk
from splash_sim.study.spec.cell import Cell
from splash_sim.study.spec.definition import StudySource, load_study
from splash_sim.study.spec.grid import build_cells
from splash_sim.study.store.chunks import FolderStore, MemoryStore
from splash_sim.study.store.manifest import describe_study

_TIMED_CELLS = 6
_TIMING_S = 4.0


def dry_run(
    source: StudySource, out: PathLike | None = None, *, workers: int | None = None, engine: str | None = None
) -> dict[str, Any]:
    """Check a study and time a few of its games. Nothing is written.

    Args:
        source: A TOML file, or a mapping with the same keys.
        out: A results folder, whose games are not counted again.
        workers: The processes to estimate the time for. Every core by default.
        engine: Plays on this engine, in place of the study's own.

    Returns:
        The `cells`, the `games` in all, the `games_to_play`, and `estimated_seconds` from `games_timed`.

    Raises:
        InputError: `sweep` would refuse the study or the folder.
        RunError: A timed game failed.

    Example:
        >>> import splash_sim
        >>> splash_sim.dry_run({"game": "lighthouse", "games": 10, "sweep": {"players": [2, 3]}})["games"]
        20
    """
    study = load_study(source).on_engine(engine)
    cells = build_cells(study)
    count = worker_count(workers)
    if out is None:
        plans = plan_cells(cells, study, MemoryStore())
    else:
        wanted = describe_study(study, cells)
        store = FolderStore(Path(out), check_folder(Path(out), study, cells, wanted) or wanted)
        plans = plan_cells(cells, study, store, store.damaged())
    waiting = [(plan.cell, plan.expected - plan.done) for plan in plans if plan.expected > plan.done]
    to_play = sum(games for _, games in waiting)
    timed, seconds_a_game = _time_games(waiting) if waiting else (0, 0.0)
    return {
        "game": study.game,
        "precision": study.precision,
        "cells": [
            {"cell": cell.number, "label": cell.label, "values": cell.values, "games": plan.expected}
            for cell, plan in zip(cells, plans, strict=True)
        ],
        "games": sum(plan.expected for plan in plans),
        "games_to_play": to_play,
        "workers": count,
        "games_timed": timed,
        "estimated_seconds": to_play * seconds_a_game / count,
    }


def _time_games(waiting: Sequence[tuple[Cell, int]]) -> tuple[int, float]:
    """The games timed and the seconds a game, from a few cells drawn from all over the grid."""
    sample = [waiting[index] for index in np.random.default_rng(0).permutation(len(waiting))[:_TIMED_CELLS]]
    timings = [_time_cell(cell, games, _TIMING_S / len(sample)) for cell, games in sample]
    each = np.average([seconds / games for games, seconds in timings], weights=[games for _, games in sample])
    return sum(games for games, _ in timings), float(each)


def _time_cell(cell: Cell, games: int, allowed_s: float) -> tuple[int, float]:
    """Play chunks that double in size until the time is used."""
    largest = cell.conditions.chunk_sizes(cell.strategies)[1]
    play_chunk(cell, Chunk(cell.number, 0, 1))  # compiling and solving are not part of a game's cost
    started, played = time.perf_counter(), 0
    while played < games and (not played or time.perf_counter() - started < allowed_s / 2):
        stop = min(played + min(max(played, 1), largest), games)
        play_chunk(cell, Chunk(cell.number, played, stop))
        played = stop
    return played, time.perf_counter() - started
