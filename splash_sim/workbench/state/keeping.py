"""The folder in which a workbench keeps its work.

`workbench.json` is small, and names the parts, which are written first and never changed. So a crash at any
moment leaves a whole state, and a change writes only what it changed.
"""

import hashlib
import json
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from filelock import FileLock, Timeout

from splash_sim.core.errors import InputError
from splash_sim.core.files import check_version, parse_json, read_json
from splash_sim.core.writing import write_file

Value = TypeVar("Value")

INDEX_FILE, VERSION = "workbench.json", 1
_HEADING = {"holds": "the work of splash-sim's workbench", "format_version": VERSION}
_NAME = re.compile(r"[0-9a-f]{16}")


class Store:
    """One workbench at a time may hold a folder."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._lock = folder, FileLock(folder / ".workbench.lock", thread_local=False)
        self._written: dict[str, Any] | None = None
        self._parts: dict[int, tuple[object, str]] = {}  # by the id of the value, which is held to keep it so
        self._named: set[int] = set()
        try:
            folder.mkdir(parents=True, exist_ok=True)
            self._lock.acquire(timeout=0)
        except Timeout:
            raise InputError(f"{folder}: another workbench is keeping its work there") from None
        except OSError as error:
            raise InputError(f"{folder}: cannot be written: {error.strerror}") from None

    def index(self) -> dict[str, Any] | None:
        """What `commit` was last given, if anything."""
        if not (path := self.folder / INDEX_FILE).exists():
            return None
        if not _is_index(data := read_json(path)):
            raise InputError(f"{path}: is not the workbench's own file, so it was left alone")
        check_version(data.get("format_version"), path, VERSION)
        return {key: value for key, value in data.items() if key not in _HEADING}

    def part(self, name: str, from_data: Callable[[Any], Value]) -> Value:
        for value, known in self._parts.values():
            if known == name:
                return value  # type: ignore[return-value]
        stored = read_json(path := self._path(name))
        if name_of(stored) != name:
            raise InputError(f"{path}: is damaged")
        made = from_data(stored["part"])
        self._parts[id(made)] = made, name
        return made

    def name(self, value: Value, to_data: Callable[[Value], Any]) -> str:
        """The name of a value that never changes, for the next `commit`. It is written if it is new."""
        if id(value) not in self._parts:
            stored = {"format_version": VERSION, "part": to_data(value)}
            # A part is named by its content, so any other content under that name is damage.
            write_file(
                self._path(name := name_of(stored)), json.dumps(stored).encode(), is_ours=lambda _: True
            )
            self._parts[id(value)] = value, name
        self._named.add(id(value))
        return self._parts[id(value)][1]

    def commit(self, index: dict[str, Any]) -> None:
        """Write the index if it has changed, and delete the parts that it no longer names."""
        named, self._named = self._named, set()
        if index == self._written:
            return
        content = json.dumps(_HEADING | index, indent=1).encode()
        write_file(self.folder / INDEX_FILE, content, is_ours=_holds_an_index)
        self._written, known = index, {name for _, name in self._parts.values()}
        self._parts = {key: self._parts[key] for key in named}
        for name in known - {name for _, name in self._parts.values()}:
            with suppress(OSError):
                self._path(name).unlink()

    def subfolder(self, name: str) -> Path:
        """The place of the part or the review that `name_of` has named."""
        if not _NAME.fullmatch(name):
            raise InputError(f"{self.folder / INDEX_FILE}: is damaged: {name!r:.40} names no part")
        return self.folder / "workbench-parts" / name

    def close(self) -> None:
        self._lock.release()

    def _path(self, name: str) -> Path:
        return self.subfolder(name).with_suffix(".json")


def name_of(data: object) -> str:
    return hashlib.sha256(json.dumps(data).encode()).hexdigest()[:16]


def _is_index(data: object) -> bool:
    return isinstance(data, dict) and data.get("holds") == _HEADING["holds"]


def _holds_an_index(content: bytes) -> bool:
    try:
        return _is_index(parse_json(content, INDEX_FILE))
    except InputError:
        return False
