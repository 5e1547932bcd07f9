"""STEP, which OpenCASCADE turns into triangles."""

import re
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

from splash_sim.core.errors import InputError
from splash_sim.core.writing import write_own_file
from splash_sim.geometry.arrays import Floats
from splash_sim.pieces.io import glb
from splash_sim.pieces.tolerances import STEP_CHORD_MM, STEP_FACET_RAD, STEP_TIME_LIMIT_S

# A process of its own, since OpenCASCADE prints on standard output, and can crash on a damaged file.
_CONVERT = (
    "import sys, cascadio; "
    f"cascadio.step_to_glb(*sys.argv[1:], {STEP_CHORD_MM}, {STEP_FACET_RAD}, use_parallel=False)"
)
_SOLID = re.compile(rb"=\s*(CLOSED_SHELL|TESSELLATED_SOLID)\s*\(")
_SHEET = re.compile(rb"=\s*(OPEN_SHELL|GEOMETRIC_SET)\s*\((?:'[^']*'|[^';])*+;")


def read(data: bytes) -> tuple[Floats, str, *tuple[str, ...]]:
    """The triangles in mm, whatever unit the file states, and any note."""
    if b"ISO-10303-21" not in data[:1000] or b"END-ISO-10303-21" not in data:
        raise ValueError("it lacks its first or last line")
    if find_spec("cascadio") is None:
        raise InputError('STEP needs the step extra: run pip install ".[step]" in the project, or export STL')
    # Surfaces beside a solid are a designer's aids. In a file with no solid, they may join to make one.
    data, sheets = _SHEET.subn(rb"=\1('',());", data) if _SOLID.search(data) else (data, 0)
    notes = ["loose sheets or curves beside its solid are passed over"] * bool(sheets)
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "model.step"), Path(folder, "model.glb")
        write_own_file(source, data[data.index(b"ISO-10303-21") :])
        try:
            command = [sys.executable, "-c", _CONVERT, str(source), str(target)]
            subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=STEP_TIME_LIMIT_S)
        except subprocess.TimeoutExpired:
            raise InputError(f"it took over {STEP_TIME_LIMIT_S} s to read; export it as STL") from None
        if not target.exists():
            raise ValueError("OpenCASCADE finds no solid in it")
        return glb.read(target.read_bytes())[0] * 1000, "mm", *notes
