"""ZIP files that hold one document with the drawings and meshes that it names."""

import os
import re
import tempfile
import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from splash_sim.core.errors import InputError

MAX_ZIPPED_FILES, MAX_UNZIPPED_BYTES = 1000, 200_000_000


def is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip"


@contextmanager
def unzipped(path: Path, suffixes: Collection[str]) -> Iterator[Path]:
    """The one file in a ZIP file with one of `suffixes`, among the rest in a temporary folder.

    An InputError raised within names the ZIP file in place of that folder.
    """
    with tempfile.TemporaryDirectory(prefix="splash-sim-") as folder:
        found = [inner for inner in _extract(path, folder) if inner.suffix.lower() in suffixes]
        if len(found) != 1:
            raise InputError(f"{path}: should hold one {' or '.join(suffixes)} file, but holds {len(found)}")
        try:
            yield found[0]
        except InputError as error:
            raise InputError(str(error).replace(f"{folder}{os.sep}", f"{path}/")) from None


def _extract(path: Path, folder: str) -> list[Path]:
    try:
        with zipfile.ZipFile(path) as archive:
            members = [
                member
                for member in archive.infolist()
                if not member.is_dir() and not re.search(r"(^|/)(__MACOSX|\.(?!/)|~\$)", member.filename)
            ]
            if len(members) > MAX_ZIPPED_FILES or sum(one.file_size for one in members) > MAX_UNZIPPED_BYTES:
                raise InputError(
                    f"{path}: unpacks to more than the limit of {MAX_ZIPPED_FILES:,} files "
                    f"or {MAX_UNZIPPED_BYTES // 1_000_000} MB"
                )
            return [Path(archive.extract(member, folder)) for member in members]
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError) as error:
        raise InputError(f"{path}: cannot be unpacked: {getattr(error, 'strerror', None) or error}") from None
