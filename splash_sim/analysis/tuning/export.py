"""The tuned design as files: a study that `sweep` plays, and the piece set with its STL files."""

import os
from pathlib import Path
from typing import Any

import tomli_w

from splash_sim.core.files import FORMAT_VERSION
from splash_sim.pieces.io.piece_files import save_pieces
from splash_sim.study.spec.definition import Study, plain
from splash_sim.study.spec.grid import build_cells
from splash_sim.study.store.chunks import write_atomically

STUDY_FILE = "tuned.toml"
PIECES_FOLDER = "pieces"


def export(study: Study, folder: Path) -> tuple[Path, Path | None]:
    """Write the one cell of `study` into `folder`. Returns the study file and, for Splash, the piece file."""
    data = _rebased(plain(study.given()), study.folder, folder)
    pieces_file = None
    if (pieces := getattr(build_cells(study)[0].setup, "pieces", None)) is not None:
        pieces_file = save_pieces(pieces, folder / PIECES_FOLDER)
        data["pieces"] = pieces_file.relative_to(folder).as_posix()
        changes = data.pop("sweep", {}).items()
        data["sweep"] = {path: value for path, value in changes if not path.lower().startswith("pieces")}
    if not data.get("sweep"):
        data.pop("sweep", None)
    text = tomli_w.dumps({"format_version": FORMAT_VERSION, **data})
    write_atomically(folder / STUDY_FILE, [text.encode()])
    return folder / STUDY_FILE, pieces_file


def _rebased(value: Any, old: Path, new: Path) -> Any:
    """`value`, with each name of a file in `old`, such as "mine.py:Bold", leading there from `new`."""
    if isinstance(value, dict):
        return {key: _rebased(item, old, new) for key, item in value.items()}
    if isinstance(value, list):
        return [_rebased(item, old, new) for item in value]
    if not isinstance(value, str):
        return value
    stem, mark, rest = value.partition(".py:")
    file = old / (stem + mark[:-1])
    if not (file.suffix and file.is_file()):
        return value
    return Path(os.path.relpath(file.resolve(), new.resolve())).as_posix() + mark[-1:] + rest
