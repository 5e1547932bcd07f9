"""Reading text, TOML and JSON as people save them."""

import json
import math
import os
import re
import tomllib
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes

from splash_sim.core.errors import InputError

FORMAT_VERSION = 1
MAX_TEXT_BYTES = 50_000_000
MAX_NESTING = 32  # lists and tables within one another

PathLike = str | os.PathLike[str]


def read_bytes(path: PathLike) -> bytes:
    """The content of a file that is within the limit on size."""
    try:
        with Path(path).open("rb") as file:
            data = file.read(MAX_TEXT_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from None
    if len(data) > MAX_TEXT_BYTES:
        raise InputError(f"{path}: larger than the limit of {MAX_TEXT_BYTES // 1_000_000} MB")
    return data


def read_text(path: PathLike) -> str:
    """The text of a UTF-8, UTF-16 or Windows-1252 file, with Unix line ends and no byte-order mark."""
    text = decoded(read_bytes(path))
    if text is None or "\0" in text:
        raise InputError(f"{path}: not a text file; save it as UTF-8")
    return text


def decoded(data: bytes, code_page: str = "cp1252") -> str | None:
    """`data` as UTF-8, as UTF-16 with a byte-order mark, or in `code_page`, with Unix line ends."""
    # No sample to score, so the first that fits wins. By its looks, a short UTF-8 file can seem Windows-1252.
    found = from_bytes(
        data,
        cp_isolation=["utf_8", "utf_16", code_page],
        steps=1,
        chunk_size=1,
        threshold=math.inf,
        preemptive_behaviour=False,
    ).best()
    return None if found is None else re.sub(r"\r+\n|\r", "\n", str(found))


def read_toml(path: PathLike) -> dict[str, Any]:
    """The tables of a TOML file, less its checked `format_version`."""
    data: dict[str, Any] = _parse(read_text(path), path, "TOML", tomllib.loads)
    check_version(data.pop("format_version", FORMAT_VERSION), path)
    return data


def read_json(path: PathLike) -> Any:
    """The value in a JSON file. Its caller checks its shape and its `format_version`."""
    return parse_json(read_text(path), path)


def parse_json(text: str | bytes, source: object) -> Any:
    """The value in JSON text. `source` names where the text came from, for the error."""
    return _parse(text, source, "JSON", json.loads)


def _parse(text: str | bytes, source: object, language: str, loads: Callable[[Any], Any]) -> Any:
    too_deep = InputError(f"{source}: nested too deeply; the limit is {MAX_NESTING} levels")
    try:
        data = loads(text)
    except ValueError as error:
        raise InputError(f"{source}: not valid {language}: {error}") from None
    except RecursionError:
        raise too_deep from None
    level = [data]
    for _ in range(MAX_NESTING + 1):
        holders = [value for value in level if isinstance(value, dict | list)]
        if not holders:
            return data
        level = [item for held in holders for item in (held.values() if isinstance(held, dict) else held)]
    raise too_deep


def relative_path(path: PathLike, folder: PathLike) -> str:
    """How a file in `folder` names `path`, with forward slashes: in full, if it is on another drive."""
    whole = os.path.realpath(path)
    with suppress(ValueError):
        whole = os.path.relpath(whole, os.path.realpath(folder))
    return whole.replace(os.path.sep, "/")


def check_version(version: object, source: object, newest: int = FORMAT_VERSION) -> None:
    """Refuse what a later release wrote, rather than misread it."""
    if version not in range(1, newest + 1):
        raise InputError(
            f"{source}: format_version is {version!r}, but this release reads up to {newest}; "
            "upgrade splash-sim"
        )


def file_stems(names: Iterable[str]) -> list[str]:
    """For each of a user's names, a different one that is safe in a file's name."""
    stems: list[str] = []
    for name in names:
        stem = re.sub(r"[^\w-]+", "_", name.casefold())[:60]
        while stem in stems or re.fullmatch(r"con|prn|aux|nul|(com|lpt)\d", stem):  # devices, on Windows
            stem += "_"
        stems.append(stem)
    return stems
