"""One game of a study, played again by itself."""

import pickle
from pathlib import Path
from typing import Any, NamedTuple

from splash_sim.core.errors import InputError, RunError
from splash_sim.core.files import PathLike
from splash_sim.study.games import join_seats
from splash_sim.study.run.playing import batch_of
from splash_sim.study.schedule import Chunk
from splash_sim.study.spec.cell import Cell
from splash_sim.study.spec.definition import MAX_GAMES
from splash_sim.study.store.chunks import CELLS_FILE, FolderStore
from splash_sim.study.store.manifest import read_manifest
from splash_sim.study.store.pickling import HoldsCode, unship
from splash_sim.study.store.versions import version_mismatch


class Replay(NamedTuple):
    record: Any
    cell: Cell
    seed: int
    seating: list[str]
    checked: bool  # false if the folder has no row to check it against


def replay(folder: PathLike, *, cell: int = 0, game: int, trust: bool = False) -> Any:
    """The full record of one row of a study, checked against that row.

    The folder is all that is needed. If it holds users' own strategies, their code runs only with `trust`.
    """
    return replay_row(Path(folder), cell, game, trust).record


def replay_row(folder: Path, cell: int, game: int, trust: bool) -> Replay:
    manifest = read_manifest(folder)
    counts = {"cell": (cell, len(manifest["cells"])), "game": (game, manifest["games"] or MAX_GAMES)}
    for name, (number, count) in counts.items():
        if not 0 <= number < count:
            raise InputError(f"{folder}: has no {name} {number}; its {name}s are 0 to {count - 1}")
    chosen = _stored_cells(folder / CELLS_FILE, trust)[cell]
    batch = batch_of(chosen, Chunk(int(cell), int(game), int(game) + 1))
    (record,) = batch.play_each(chosen.setup.play)
    played = {"winners": join_seats(record.winners), "ended_by": record.ended_by, "turns": record.turns}
    stored = _stored_row(FolderStore(folder, manifest["game"]), cell, game, list(played))
    if stored not in (None, played):
        mismatch = version_mismatch(manifest["versions"])
        cause = (
            f"it was played with {mismatch}" if mismatch else "does a strategy draw its own random numbers?"
        )
        raise RunError(f"game {game} of cell {cell} now gives {played}, but {stored} is stored; {cause}")
    seating = [chosen.entrants[index].label for index in batch.seats[0]]
    return Replay(record, chosen, int(batch.seeds[0]), seating, stored is not None)


def _stored_cells(path: Path, trust: bool) -> list[Cell]:
    try:
        return unship(path.read_bytes(), trust=trust)
    except HoldsCode:
        raise InputError(
            f"{path.parent}: replaying runs the code of the strategies stored in it. "
            "If you trust the folder, add --trust (in Python, trust=True)"
        ) from None
    except (OSError, EOFError, pickle.UnpicklingError, ImportError, AttributeError, TypeError) as error:
        raise InputError(f"{path}: cannot be read ({error}); run the study again to restore it") from None


def _stored_row(store: FolderStore, cell: int, game: int, columns: list[str]) -> dict[str, Any] | None:
    for chunk in store.chunks():
        if chunk.cell == cell and chunk.start <= game < chunk.stop:
            row: dict[str, Any] = (
                store.read(chunk, "games", columns).slice(game - chunk.start, 1).to_pylist()[0]
            )
            return row
    return None
