"""The one way a file is written: whole or not at all, and never over an input or a user's edit."""

import errno
import hashlib
import os
import secrets
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from splash_sim.core.errors import InputError, RunError
from splash_sim.core.files import PathLike

_SEAL = b"# Written by splash-sim, which will not replace it once it is edited. Checksum "
# The machine failed, and not the name that the user gave.
RUN_FAILURES = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO)


@contextmanager
def new_file(path: PathLike, *, inputs: Iterable[PathLike] = ()) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once the block ends without an error. Its folder is made."""
    check_not_input(path, inputs)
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


def write_file(path: PathLike, content: bytes | str, *, inputs: Iterable[PathLike] = ()) -> Path:
    """Write `content`, as UTF-8 if it is text."""
    with new_file(path, inputs=inputs) as file:
        file.write(content.encode() if isinstance(content, str) else content)
    return Path(path)


def check_not_input(path: PathLike, inputs: Iterable[PathLike]) -> None:
    """Refuse to write a file that the same call has read, under whatever name."""
    for source in inputs:
        with suppress(OSError, ValueError):
            if Path(os.path.realpath(path)).samefile(source):
                break
    else:
        return
    raise InputError(f"{path}: is also an input, so it was not replaced; choose another name")


def sealed(toml: str) -> bytes:
    """TOML with a last line from which `is_sealed` can tell whether anyone has edited it."""
    body = toml.encode()
    return body + _SEAL + _checksum(body) + b"\n"


def is_sealed(content: bytes) -> bool:
    body, found, checksum = content.replace(b"\r\n", b"\n").rpartition(_SEAL)
    return bool(found) and checksum.strip() == _checksum(body)


def check_replaceable(path: PathLike, content: bytes, is_ours: Callable[[bytes], bool] = is_sealed) -> None:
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


def _checksum(body: bytes) -> bytes:
    return hashlib.sha256(body).hexdigest()[:12].encode()
