"""Where finished chunks are kept: in a folder, a Parquet file for each table, or in memory."""

import re
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Protocol

import pyarrow as pa
from filelock import FileLock, Timeout

from splash_sim.core.errors import InputError, RunError
from splash_sim.core.writing import write_own_file
from splash_sim.migrations.tables import stored_tables, upgraded_table
from splash_sim.study.games.seated_hands import hand_names
from splash_sim.study.schedule import Chunk
from splash_sim.study.store.layout import FAILED_FOLDER
from splash_sim.study.store.parquet import decode_table
from splash_sim.study.tables import schemas_of

_CHUNK_NAME = re.compile(r"cell(\d+)_(\d+)-(\d+)\.parquet")
_FAILED_GAME = re.compile(r"_game(\d{9})(\.json|_mesh\d+\.stl)$")
_DRAFTS = f".{'[0-9a-f]' * 12}.tmp"  # as `own_file` names them


class DamagedChunk(InputError):
    """A file of a chunk that no longer holds what was written."""

    def __init__(self, path: Path, cause: object) -> None:
        super().__init__(path, str(cause).strip())
        self.fault = f"{path}: is damaged ({self.args[1]})"

    def __str__(self) -> str:
        return f"{self.fault}; run the study again, with the version that made it, to restore it"


class Store(Protocol):
    def chunks(self) -> list[Chunk]:
        """The finished chunks, in order."""

    def read(self, chunk: Chunk, table: str, columns: list[str] | None = None) -> pa.Table:
        """One table of a chunk, with those of `columns` that it has."""

    def add(self, chunk: Chunk, files: dict[str, bytes]) -> None: ...

    def remove(self, chunk: Chunk) -> None: ...


class MemoryStore:
    def __init__(self) -> None:
        self._files: dict[Chunk, dict[str, bytes]] = {}

    def chunks(self) -> list[Chunk]:
        return sorted(self._files)

    def read(self, chunk: Chunk, table: str, columns: list[str] | None = None) -> pa.Table:
        return decode_table(self._files[chunk][table], columns)

    def add(self, chunk: Chunk, files: dict[str, bytes]) -> None:
        self._files[chunk] = files

    def remove(self, chunk: Chunk) -> None:
        del self._files[chunk]

    def failure_files(self) -> dict[str, bytes]:
        """What a folder would hold to show the failed games, by the path there."""
        held = (item for chunk in self.chunks() for item in self._files[chunk].items())
        return {name: content for name, content in held if name.startswith(f"{FAILED_FOLDER}/")}


class FolderStore:
    """A chunk is finished once every table has its file. Each file appears whole, or not at all."""

    def __init__(self, folder: Path, manifest: Mapping[str, Any]) -> None:
        self.folder = folder
        self._manifest = manifest
        self._schemas = schemas_of(manifest["game"], manifest["metrics"])
        self._tables = stored_tables(self._schemas, manifest)

    def chunks(self) -> list[Chunk]:
        return sorted(set.intersection(*map(self._listed, self._tables)))

    def read(self, chunk: Chunk, table: str, columns: list[str] | None = None) -> pa.Table:
        path = self._path(chunk, table)
        try:
            if self._manifest["format_version"] > 1:
                found = decode_table(path.read_bytes(), columns)
            else:
                stored = decode_table(path.read_bytes()) if table in self._tables else None
                hands = self._manifest["cells"][chunk.cell]["settings"].get("hands", [])
                names = hand_names(hands, [hand["name"] for hand in hands])
                found = upgraded_table(stored, self._schemas[table], names)
            wanted = [field for field in self._schemas[table] if columns is None or field.name in columns]
            if columns is not None:
                found = found.select([name for name in found.column_names if name in columns])
            if set(found.schema) != set(wanted):
                raise ValueError("its columns are not those of its table")
        except (pa.ArrowException, OSError, ValueError, KeyError) as error:
            raise DamagedChunk(path, error) from None
        return found

    def damaged(self) -> dict[Chunk, DamagedChunk]:
        """The finished chunks that cannot be read whole."""
        faults = {}
        for chunk in self.chunks():
            try:
                for table in self._tables:
                    self.read(chunk, table)
            except DamagedChunk as error:
                faults[chunk] = error
        return faults

    def add(self, chunk: Chunk, files: dict[str, bytes]) -> None:
        with resumable():
            for name in files:
                if name not in self._tables:
                    write_own_file(self.folder / name, files[name])
            for table in reversed(self._tables):
                write_own_file(self._path(chunk, table), files[table])

    def remove(self, chunk: Chunk) -> None:
        for table in self._tables:
            self._path(chunk, table).unlink(missing_ok=True)
        for path in (self.folder / FAILED_FOLDER).glob(f"cell{chunk.cell:04}_game*"):
            if (game := _FAILED_GAME.search(path.name)) and chunk.start <= int(game[1]) < chunk.stop:
                path.unlink()

    def tidy(self) -> None:
        """Remove what a crash left half done or damaged, so that it is played again."""
        for folder in (self.folder, *(self.folder / table for table in (*self._tables, FAILED_FOLDER))):
            for leftover in folder.glob(_DRAFTS):
                leftover.unlink()
        for chunk in set.union(*map(self._listed, self._tables)).difference(self.chunks()):
            self.remove(chunk)
        for chunk, error in self.damaged().items():
            self.remove(chunk)
            warnings.warn(f"{error.fault}, so its games are played again", stacklevel=2)

    def _listed(self, table: str) -> set[Chunk]:
        names = (_CHUNK_NAME.fullmatch(path.name) for path in (self.folder / table).glob("*.parquet"))
        return {Chunk(int(name[1]), int(name[2]), int(name[3]) + 1) for name in names if name}

    def _path(self, chunk: Chunk, table: str) -> Path:
        return self.folder / table / f"cell{chunk.cell:04}_{chunk.start:09}-{chunk.stop - 1:09}.parquet"


@contextmanager
def resumable() -> Iterator[None]:
    """Add to a failure to write that no finished work is lost."""
    try:
        yield
    except RunError as error:
        raise RunError(f"{error}. Finished chunks are kept; run the same command to resume") from error


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Hold the folder for one run. The system lets go when the process ends, however it ends."""
    lock = FileLock(folder / ".lock", timeout=0)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise InputError(f"{folder}: is in use by another run; nothing was changed") from None
    except OSError as error:
        raise InputError(f"{folder}: cannot be used as a folder for results: {error.strerror}") from None
    try:
        yield
    finally:
        lock.release()
