"""Files that come from the page and go to it. An upload can name no file but those that came with it."""

import io
import json
import os
import re
import tempfile
import zipfile
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any, NamedTuple

from splash_sim.core.archives import is_zip, unzipped
from splash_sim.core.errors import InputError, plain_name
from splash_sim.core.files import read_text
from splash_sim.core.writing import write_own_file
from splash_sim.pieces.tolerances import MAX_MESH_BYTES

MAX_UPLOAD_BYTES = MAX_MESH_BYTES  # the most that any reader takes; each also keeps its own limit
_MOST_NAME_BYTES = 200
_ZIP_ADVICE = "put both in one folder, and open that as a ZIP file"


class File(NamedTuple):
    name: str
    content: bytes


@contextmanager
def received(file: File, zipped: Collection[str] = ()) -> Iterator[Path]:
    """The upload on disk, alone in a new folder, which no message names.

    If `zipped` lists suffixes, a ZIP file is unpacked, and stands for its one file with such a suffix.
    """
    name = re.sub(r'[\x00-\x1f:*?"<>|]', "_", re.split(r"[/\\]", file.name)[-1])
    name = name.encode(errors="replace")[-_MOST_NAME_BYTES:].decode(errors="ignore").strip(". ") or "upload"
    if len(file.content) > MAX_UPLOAD_BYTES:
        raise InputError(f"{name}: larger than the limit of {MAX_UPLOAD_BYTES // 1_000_000} MB")
    with tempfile.TemporaryDirectory(prefix="splash-sim-") as scratch:
        folder = Path(scratch)
        try:
            path = write_own_file(folder / name, file.content)
            with unzipped(path, zipped) if zipped and is_zip(path) else nullcontext(path) as document:
                yield document
        except InputError as error:
            message = str(error.args[0]).replace(f"{folder}{os.sep}", "")
            advice = f"; {_ZIP_ADVICE}" if "no such file" in message.lower() else ""
            error.args = (message + advice,)
            raise


def check_names_no_path(data: object, source: object) -> None:
    """Refuse plain data in which a `file` key leads out of the folder of the upload."""
    waiting = [data]
    while waiting:
        value = waiting.pop()
        if isinstance(value, Mapping):
            _check_pairs(list(value.items()), source)
            waiting += value.values()
        elif isinstance(value, list | tuple):
            waiting += value


def check_json_names_no_path(path: Path) -> None:
    """The same for each value in a JSON or JSON Lines file. Bad JSON is left for its reader to explain."""
    text, at = read_text(path), 0
    decoder = json.JSONDecoder(object_pairs_hook=lambda pairs: _check_pairs(pairs, path))
    with suppress(json.JSONDecodeError, RecursionError):
        while start := re.compile(r"\S").search(text, at):
            try:
                at = decoder.raw_decode(text, start.start())[1]
            except (InputError, json.JSONDecodeError):
                raise
            except ValueError:  # a number of thousands of digits
                return


def bundled(name: str, files: Mapping[str, bytes]) -> File:
    """One file as it is, or several as the ZIP file `name`."""
    if len(files) == 1:
        return File(*next(iter(files.items())))
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for inner, content in files.items():
            archive.writestr(inner, content)
    return File(name, buffer.getvalue())


def folder_bundled(name: str, folder: Path, without: Collection[str] = ()) -> File:
    """The files in a folder, less hidden ones and those in the folders `without`."""
    inside = sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    kept = (path for path in inside if path.parts[0] not in without and not path.name.startswith("."))
    return bundled(name, {path.as_posix(): (folder / path).read_bytes() for path in kept})


def _check_pairs(pairs: list[tuple[Any, Any]], source: object) -> None:
    for key, value in pairs:
        if plain_name(str(key)) == "file" and value is not None:
            parts = [part.strip() for part in re.split(r"[/\\]", str(value))]
            if not parts[0] or ":" in str(value) or any(part.startswith("..") for part in parts):
                raise InputError(
                    f"{source}: names the file {value!r:.80}, but the workbench reads only what you give it; "
                    + _ZIP_ADVICE
                )
