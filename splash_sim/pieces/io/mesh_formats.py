"""The triangles in a mesh file, and the unit if the file states one."""

import struct
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path

import numpy as np

from splash_sim.core.errors import InputError, RunError
from splash_sim.geometry.arrays import Floats
from splash_sim.pieces.io import glb, obj, ply, step, stl, three_mf
from splash_sim.pieces.io.mesh_reading import check_bytes
from splash_sim.pieces.tolerances import MAX_COORDINATE

Read = tuple[Floats, str | None, *tuple[str, ...]]  # corners, the unit, and notes on what was passed over

_READERS: dict[str, Callable[[bytes], Read]] = {
    "stl": stl.read,
    "obj": obj.read,
    "ply": ply.read,
    "glb": glb.read,
    "3mf": three_mf.read,
    "step": step.read,
    "stp": step.read,
}
FORMATS = tuple(_READERS)

# What a reader meets in a damaged file. Bad XML is a SyntaxError, and an encrypted archive a RuntimeError.
_DAMAGE = (
    ValueError, LookupError, TypeError, AttributeError, ArithmeticError, SyntaxError, RuntimeError, EOFError,
    OSError, struct.error, zipfile.BadZipFile, zlib.error,
)  # fmt: skip


def read_triangles(path: Path) -> Read:
    """The (t, 3, 3) corners as saved, with every body in its place."""
    kind = path.suffix.lower().lstrip(".")
    if kind not in FORMATS:
        raise InputError(f"not a mesh format that is read; export it as {', '.join(FORMATS).upper()}")
    try:
        check_bytes(path.stat().st_size)
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}") from None
    if not data.strip():
        raise InputError("the file is empty")
    try:
        with np.errstate(all="ignore"):
            corners, unit, *notes = _READERS[kind](data)
    except (InputError, RunError):
        raise
    except _DAMAGE as error:
        cause = f"{error} is missing or unknown" if isinstance(error, KeyError) else error
        raise InputError(f"not a valid {kind.upper()} file, or cut short ({cause!s:.80})") from None
    if not len(corners):
        raise InputError(f"it holds no faces; is it a whole {kind.upper()} file of a solid?")
    if not (np.abs(corners) < MAX_COORDINATE).all():
        raise InputError("it holds coordinates that are not finite, or absurdly large")
    return corners, unit, *notes
