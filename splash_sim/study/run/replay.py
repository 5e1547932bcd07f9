"""One game of a study, played again by itself."""

import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow.compute as pc

from splash_sim.core.checks import whole_number
from splash_sim.core.errors import InputError, RunError
from splash_sim.core.files import PathLike
from splash_sim.study.run.playing import batch_of
from splash_sim.study.schedule import MAX_GAMES, Chunk
from splash_sim.study.spec.cell import Cell, value_text
from splash_sim.study.store.cells import own_labels, read_cell
from splash_sim.study.store.chunks import FolderStore
from splash_sim.study.store.manifest import read_manifest, release_mismatch
from splash_sim.study.store.versions import physics_mismatch

Row = dict[str, Any]


@dataclass(frozen=True, kw_only=True, eq=False)
class Replay:
    record: Any
    cell: Cell
    game: int
    seed: int
    seating: list[str]
    checked: bool  # false if the folder has no row to check it against
    differences: dict[str, Row]  # by column, the value that is `stored` and the value `now`
    played_with: str | None  # the version or the physics of the row, if not today's

    @property
    def note(self) -> str:
        if not self.checked:
            return "The folder has no row for this game."
        if not self.differences:
            return "This matches the stored row."
        player = "physics" if self.cell.conditions.physics_identity() else "version"
        origin = f" The row was played with {self.played_with}." if self.played_with else ""
        return (
            f"Today's {player} plays this game differently from the stored row: "
            f"{_differences_text(self.differences)}.{origin}"
        )

    def to_dict(self) -> dict[str, Any]:
        """What `replay --json` prints."""
        return {
            **self.record.to_dict(),
            "cell": self.cell.number,
            "game": self.game,
            "seed": self.seed,
            "seating": self.seating,
            "checked": self.checked,
            "matches": not self.differences if self.checked else None,
            "differences": self.differences,
            "note": self.note,
        }

    def __str__(self) -> str:
        title = f"Game {self.game} of cell {self.cell.number} ({self.cell.label}): {' | '.join(self.seating)}"
        return "\n\n".join([title, self.cell.conditions.account(self.record), self.note])


def replay(folder: PathLike, *, cell: int = 0, game: int, trust: bool = False) -> Any:
    """The full record of one row of a study, played again and checked against that row.

    If today's physics plays it differently, a warning says so, and the record is today's.

    Args:
        folder: The study's results. Nothing else is needed, and it is not changed.
        cell: The row's cell.
        game: The row's game.
        trust: Whether to run the code of users' own strategies that is stored in the folder.

    Raises:
        InputError: There is no such row, a file is damaged, or the folder's code is not trusted or was
            pickled by another version of Python.
        RunError: The game fails, or a strategy does not repeat its choices.

    Example:
        >>> import splash_sim
        >>> results = splash_sim.sweep({"game": "lighthouse", "games": 10}, "replayed", workers=1)
        >>> splash_sim.replay("replayed", game=7).turns == int(results.games["turns"][7])
        True
    """
    again = replay_row(Path(folder), cell, game, trust)
    if again.differences:
        warnings.warn(f"{folder}: game {game} of cell {cell}: {again.note}", stacklevel=2)
    return again.record


def replay_row(folder: Path, cell: int, game: int, trust: bool) -> Replay:
    manifest = read_manifest(folder)
    cell = _position(folder, "cell", cell, len(manifest["cells"]))
    game = _position(folder, "game", game, manifest["games"] or MAX_GAMES)
    chosen = read_cell(folder, manifest, cell, trust=trust)
    conditions, batch = chosen.conditions, batch_of(chosen, Chunk(cell, game, game + 1))
    record = batch.play(conditions, 0)
    played = conditions.row(record)
    stored = _stored_row(FolderStore(folder, manifest), cell, game)
    differences = {
        column: {"stored": stored[column], "now": value}
        for column, value in played.items()
        if column in stored and stored[column] != value
    }
    physics = physics_mismatch(manifest["cells"][cell]["physics"], conditions.physics_identity())
    played_with = physics or release_mismatch(manifest)
    # Where nothing else has changed, or the game does not even repeat itself, the user's code is the cause.
    if (
        differences
        and own_labels(chosen)
        and (not played_with or batch.play(conditions, 0).to_dict() != record.to_dict())
    ):
        raise RunError(
            f"game {game} of cell {cell} does not repeat: {_differences_text(differences)}; "
            "does a strategy draw its own random numbers?"
        )
    return Replay(
        record=record,
        cell=chosen,
        game=game,
        seed=int(batch.seeds[0]),
        seating=[chosen.entrants[index].label for index in batch.seats[0]],
        checked=bool(stored),
        differences=differences,
        played_with=played_with,
    )


def _position(folder: Path, name: str, number: int, count: int) -> int:
    try:
        return whole_number(name, number, 0, count - 1)
    except InputError:
        raise InputError(f"{folder}: has no {name} {number}; its {name}s are 0 to {count - 1}") from None


def _differences_text(differences: dict[str, Row]) -> str:
    return ", ".join(
        f"{column} was {value_text(values['stored']) or 'none'} and is {value_text(values['now']) or 'none'}"
        for column, values in differences.items()
    )


def _stored_row(store: FolderStore, cell: int, game: int) -> Row:
    for chunk in store.chunks():
        if chunk.cell == cell and chunk.start <= game < chunk.stop:
            rows = store.read(chunk, "games")
            return dict(next(iter(rows.filter(pc.field("game") == game).to_pylist()), {}))
    return {}
