"""The tuned design as files: a study that `sweep` plays, and the piece set with its files to print or cut."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import tomli_w

from splash_sim.analysis.tuning.definition import Problem
from splash_sim.core.files import FORMAT_VERSION, relative_path
from splash_sim.core.seals import sealed
from splash_sim.core.writing import check_not_input, check_replaceable, write_file
from splash_sim.pieces.io.piece_files import save_pieces
from splash_sim.study.spec.definition import Study, plain
from splash_sim.study.spec.grid import build_cells

STUDY_FILE = "tuned.toml"
PIECES_FILE = "pieces/pieces.toml"


def check_inputs_are_safe(problem: Problem, folder: Path) -> None:
    """Refuse a folder whose exported files the tuning itself reads."""
    named = _texts(plain([problem.start.given(), problem.search.ranges]))
    inputs = [file for text in named if (file := _file_named(text, problem.start.folder))]
    inputs += [Path(problem.source)] if problem.source else []
    for output in (folder / STUDY_FILE, *(folder / PIECES_FILE).parent.glob("*")):
        check_not_input(output, inputs)


def exported_paths(study: Study, folder: Path) -> tuple[Path, Path | None]:
    """The study file and, for Splash, the piece file."""
    return folder / STUDY_FILE, folder / PIECES_FILE if study.game == "splash" else None


def export(study: Study, folder: Path, *, overwrite: bool = False) -> None:
    """Write the one cell of `study` into `folder`. Edited files are replaced only with `overwrite`."""
    data = _rebased(plain(study.given()), study.folder, folder)
    if (pieces := getattr(build_cells(study)[0].conditions, "pieces", None)) is not None:
        data["pieces"] = PIECES_FILE
        changes = data.pop("sweep", {}).items()
        data["sweep"] = {path: value for path, value in changes if not path.lower().startswith("pieces")}
    if not data.get("sweep"):
        data.pop("sweep", None)
    text = tomli_w.dumps({"format_version": FORMAT_VERSION, **data})
    if not overwrite:
        check_replaceable(folder / STUDY_FILE, sealed(text))
    if pieces is not None:
        save_pieces(pieces, (folder / PIECES_FILE).parent, overwrite=overwrite)
    write_file(folder / STUDY_FILE, sealed(text), overwrite=overwrite)


def _rebased(value: Any, old: Path, new: Path) -> Any:
    """`value`, with each name of a file in `old`, such as "mine.py:Bold", leading there from `new`."""
    if isinstance(value, dict):
        return {key: _rebased(item, old, new) for key, item in value.items()}
    if isinstance(value, list):
        return [_rebased(item, old, new) for item in value]
    if not isinstance(value, str) or (file := _file_named(value, old)) is None:
        return value
    _, mark, rest = value.partition(".py:")
    return relative_path(file, new) + mark[-1:] + rest


def _file_named(text: str, folder: Path) -> Path | None:
    stem, mark, _ = text.partition(".py:")
    file = folder / (stem + mark[:-1]).replace("\\", "/")
    return file if file.suffix and file.is_file() else None


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)
