"""The files of a cache. One that is damaged counts as absent, and one that cannot be written is left out."""

import hashlib
from contextlib import suppress
from pathlib import Path

from splash_sim.core.errors import InputError, RunError
from splash_sim.core.files import FORMAT_VERSION
from splash_sim.core.writing import write_own_file


def read_cached(path: Path) -> bytes | None:
    """Exactly what was stored under this name, or None."""
    try:
        heading, _, content = path.read_bytes().partition(b"\n")
    except OSError:
        return None
    return content if heading == _heading(path, content) else None


def write_cached(path: Path, content: bytes) -> None:
    with suppress(InputError, RunError):
        write_own_file(path, _heading(path, content) + b"\n" + content)


def _heading(path: Path, content: bytes) -> bytes:
    checksum = hashlib.sha256(path.name.encode() + content).hexdigest()
    return f"splash-sim cache, format_version {FORMAT_VERSION}, checksum {checksum}".encode()
