"""The one way a file is written: whole or not at all, and never over an input or a user's work."""

import errno
import os
import secrets
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO

from splash_sim.core.errors import InputError, RunError
from splash_sim.core.files import PathLike
from splash_sim.core.seals import is_sealed, is_sealed_picture, sealed_picture

# The machine failed, and not the name that the user gave.
RUN_FAILURES = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO)

IsOurs = Callable[[bytes], bool]  # whether the product wrote this content, and nobody has edited it


def write_file(
    path: PathLike, content: bytes, *, overwrite: bool = False, is_ours: IsOurs = is_sealed
) -> Path:
    """Write a file whose name a user chose. Without `overwrite`, it replaces only what `is_ours` knows."""
    write_files({Path(path): content}, overwrite=overwrite, is_ours=lambda _, present: is_ours(present))
    return Path(path)


def write_files(
    contents: dict[Path, bytes],
    *,
    overwrite: bool = False,
    is_ours: Callable[[Path, bytes], bool] = lambda _, present: is_sealed(present),
) -> None:
    """`write_file` for files that belong together. All are checked and written before any takes its place.

    They then take their places in order, so a file should come after those that it names.
    """
    if not overwrite:
        for path, content in contents.items():
            check_replaceable(path, content, partial(is_ours, path))
    with ExitStack() as drafts:
        for path, content in reversed(contents.items()):
            file = drafts.enter_context(own_file(path))
            file.write(content)
            file.flush()


def write_picture(path: PathLike, picture: bytes, *, overwrite: bool = False) -> Path:
    """`write_file` for a picture, which may replace one that the product drew."""

    def is_ours(present: bytes) -> bool:
        return is_sealed_picture(present) or present == picture  # earlier releases sealed none

    return write_file(path, sealed_picture(picture), overwrite=overwrite, is_ours=is_ours)


def write_own_file(path: PathLike, content: bytes) -> Path:
    """Write all of an `own_file` at once."""
    with own_file(path) as file:
        file.write(content)
    return Path(path)


@contextmanager
def own_file(path: PathLike) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once the block ends without an error. Its folder is made.

    It replaces anything, so it is only for a cache, a temporary folder, or a folder that a run has claimed.
    """
    try:
        if Path(path).exists() and not Path(path).is_file():  # a pipe or a device cannot be replaced
            with Path(path).open("wb") as file:
                yield file
            return
        target = Path(os.path.realpath(path))
        with suppress(FileNotFoundError):
            target.stat()  # fails on a loop of links
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".{secrets.token_hex(6)}.tmp")
        try:
            with draft.open("xb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            with suppress(OSError):
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        kind = RunError if error.errno in RUN_FAILURES else InputError
        raise kind(f"{path}: cannot be written: {error.strerror or error}") from None


def check_not_input(path: PathLike, inputs: Iterable[PathLike]) -> None:
    """Refuse to write a file that the same call has read, under whatever name."""
    for source in inputs:
        with suppress(OSError, ValueError):
            if Path(os.path.realpath(path)).samefile(source):
                break
    else:
        return
    raise InputError(f"{path}: is also an input, so it was not replaced; choose another name")


def check_replaceable(path: PathLike, content: bytes, is_ours: IsOurs = is_sealed) -> None:
    """Refuse to put `content` over a file that holds something else, unless `is_ours` knows that file."""
    try:
        present = Path(path).read_bytes() if Path(path).is_file() else b""
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from None
    if present and present != content and not is_ours(present):
        raise InputError(
            f"{path}: holds work of yours, so it was not replaced; "
            "choose another name, or add --overwrite (in Python, overwrite=True)"
        )
