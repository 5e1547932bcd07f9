"""Reading text and TOML as people save them."""

import codecs
import os
import re
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from splash_sim.core.errors import InputError

FORMAT_VERSION = 1
MAX_TEXT_BYTES = 50_000_000

PathLike = str | os.PathLike[str]


def read_text(path: PathLike) -> str:
    """The text of a UTF-8, UTF-16 or Windows-1252 file, with Unix line ends and no byte-order mark."""
    try:
        with Path(path).open("rb") as file:
            data = file.read(MAX_TEXT_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from None
    if len(data) > MAX_TEXT_BYTES:
        raise InputError(f"{path}: larger than the limit of {MAX_TEXT_BYTES // 1_000_000} MB")
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    for encoding in ("utf-16",) if wide else ("utf-8-sig", "cp1252"):
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            return re.sub(r"\r+\n|\r", "\n", text)
    raise InputError(f"{path}: not a text file; save it as UTF-8")


def read_toml(path: PathLike) -> dict[str, Any]:
    """The tables of a TOML file, less its checked `format_version`."""
    try:
        data = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}: not valid TOML: {error}") from None
    except RecursionError:
        raise InputError(f"{path}: not valid TOML: nested too deeply") from None
    check_version(data.pop("format_version", FORMAT_VERSION), path)
    return data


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
        while stem in stems:
            stem += "_"
        stems.append(stem)
    return stems
