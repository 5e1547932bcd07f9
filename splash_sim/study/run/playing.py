"""Playing a chunk, and making its tables. The same code runs in the parent and in every kind of worker."""

import pickle
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa

from splash_sim.core.errors import RunError
from splash_sim.study.games.conditions import Batch, Columns
from splash_sim.study.schedule import Chunk, Integers, game_seeds
from splash_sim.study.spec.cell import Cell
from splash_sim.study.spec.metrics import measured
from splash_sim.study.store.layout import failed_stem
from splash_sim.study.store.parquet import encode_table
from splash_sim.study.tables import schemas_of

ChunkFiles = dict[str, bytes]  # each table as Parquet, and by their paths the files of any failed game


class GameFailed(RunError):
    """A game that raised. `seed` and the cell's settings reproduce it."""

    def __init__(self, message: str, cell: int, game: int, seed: int) -> None:
        super().__init__(message, cell, game, seed)
        self.cell, self.game, self.seed = cell, game, seed

    def __str__(self) -> str:
        return str(self.args[0])


def batch_of(cell: Cell, chunk: Chunk, measure: Callable[[int, Any], None] | None = None) -> Batch:
    games = np.arange(chunk.start, chunk.stop)
    places = cell.places(games)
    seats, seeds = cell.cycle[places % len(cell.cycle)], game_seeds(cell.seed, cell.blocks(games))

    @contextmanager
    def blame(index: int) -> Iterator[None]:
        try:
            yield
        except (Exception, SystemExit) as error:
            game, seed = int(games[index]), int(seeds[index])
            where = f"game {game} of cell {cell.number} (seed {seed}, seating {cell.seating(seats[index])})"
            raise GameFailed(f"{where} failed: {_cause(error)}", cell.number, game, seed) from error

    def stem(index: int) -> str:
        return failed_stem(cell.number, int(games[index]))

    return Batch(cell.strategies, seats, seeds, cell.hand_shifts(places), blame, measure, stem)


def play_chunk(cell: Cell, chunk: Chunk) -> ChunkFiles:
    measures = {name: np.full(chunk.size, np.nan) for name in cell.metrics}

    def measure(index: int, record: Any) -> None:
        for name, metric in cell.metrics.items():
            measures[name][index] = measured(name, metric, record)

    batch = batch_of(cell, chunk, measure if cell.metrics else None)
    tables, files = cell.conditions.tabulate(batch)
    for name, schema in schemas_of(cell.conditions.game, cell.metrics).items():
        index = np.asarray(tables[name]["index"], dtype=np.int64)
        columns = tables[name] | _common_columns(cell, chunk, batch, index, tables[name].get("seat"))
        if name == "games":
            columns |= {
                metric: pa.array(values[index], from_pandas=True) for metric, values in measures.items()
            }
        arrays = [_array(columns[field.name], field.type) for field in schema]
        files[name] = encode_table(pa.table(arrays, schema=schema))
    return files


def play_shipped(cell: bytes, chunk: Chunk) -> ChunkFiles:
    return play_chunk(_unpacked(cell), chunk)


@lru_cache(maxsize=1)
def _unpacked(cell: bytes) -> Cell:
    unpacked: Cell = pickle.loads(cell)
    return unpacked


def _common_columns(cell: Cell, chunk: Chunk, batch: Batch, index: Integers, seats: Any) -> Columns:
    """The columns that need no game to be played. `seats` is the table's own column, if it has one."""
    games = chunk.start + index
    columns = {"cell": np.full(len(games), cell.number), "game": games, "block": cell.blocks(games)}
    if seats is not None:
        labels = pa.array([entrant.label for entrant in cell.entrants])
        return columns | {"strategy": labels.take(batch.seats[index, np.asarray(seats, dtype=int)])}
    used, which = np.unique(cell.places(games) % len(cell.cycle), return_inverse=True)
    seatings = pa.array([cell.seating(seats) for seats in cell.cycle[used]], pa.string())
    players = np.full(len(games), cell.conditions.players)
    return columns | {
        "seed": batch.seeds[index],
        "players": players,
        "seating": seatings.take(which),
    }


def _array(values: Any, kind: pa.DataType) -> pa.Array:
    if pa.types.is_dictionary(kind):
        return pa.array(values, pa.string()).dictionary_encode()
    return pa.array(values, kind)


def _cause(error: BaseException) -> str:
    """What was raised first, and on which line, since a worker's traceback is not shown."""
    first = error
    while first.__cause__ is not None:
        first = first.__cause__
    text = str(error) if isinstance(error, RunError) else f"{type(error).__name__}: {error}"
    frames = traceback.extract_tb(first.__traceback__)
    return f"{text} ({frames[-1].filename}, line {frames[-1].lineno})" if frames else text
