"""The files beside a review's page: each piece of advice ready to load, and a tuning file."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from splash_sim.analysis.review.advice import Advice
from splash_sim.analysis.review.design import Design, stated
from splash_sim.analysis.review.tuning_file import PIECES_FILE, TUNING_FILE, TuningFile, toml_lines
from splash_sim.core.files import FORMAT_VERSION
from splash_sim.core.seals import is_sealed, sealed
from splash_sim.core.writing import check_replaceable, write_file
from splash_sim.geometry.arrays import Floats
from splash_sim.pieces.io.piece_files import save_pieces

_MARGIN_MM = 1.0


class AdviceFiles(NamedTuple):
    pieces: Path
    rules: Path
    overlay: Path

    @classmethod
    def of(cls, advice: Advice, folder: Path) -> "AdviceFiles":
        own = folder / "advice" / str(advice.number)
        return cls(own / "pieces" / "pieces.toml", own / "rules.toml", own / "change.svg")


def write_advice(advice: Advice, folder: Path, *, overwrite: bool) -> None:
    """Raises InputError rather than replace an edit."""
    files = AdviceFiles.of(advice, folder)
    save_pieces(advice.pieces, files.pieces.parent, overwrite=overwrite)
    lines = toml_lines({"format_version": FORMAT_VERSION, **stated(advice.rules)})
    write_file(files.rules, sealed("\n".join([*lines, ""])), overwrite=overwrite)
    if advice.outlines is not None:
        write_markup(files.overlay, overlay(*advice.outlines), overwrite=overwrite)


def write_markup(path: Path, text: str, *, overwrite: bool) -> None:
    """HTML or SVG, with its seal in a comment."""
    write_file(path, sealed(f"{text}\n<!--\n") + b"-->\n", overwrite=overwrite, is_ours=is_unedited_markup)


def is_unedited_markup(content: bytes) -> bool:
    return is_sealed(content.rstrip().removesuffix(b"-->"))


def overlay(old: list[Floats], new: list[Floats], paint: str = "#c9ccd0") -> str:
    """An SVG drawing in mm of the new outline over the old figure."""
    corners = np.concatenate([*old, *new]) * (1, -1)
    (x, y), (width, height) = corners.min(axis=0) - _MARGIN_MM, np.ptp(corners, axis=0) + 2 * _MARGIN_MM

    def path(rings: list[Floats]) -> str:
        return " ".join("M " + " L ".join(f"{x:.3f},{-y:.3f}" for x, y in ring) + " Z" for ring in rings)

    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" data-format-version="{FORMAT_VERSION}" '
        f'width="{width:.3f}mm" height="{height:.3f}mm" '
        f'viewBox="{x:.3f} {y:.3f} {width:.3f} {height:.3f}">\n'
        f'<path id="old" fill="{paint}" fill-rule="evenodd" d="{path(old)}"/>\n'
        f'<path id="new" fill="none" stroke="#1d2329" stroke-width="{width / 110:.3f}" d="{path(new)}"/>\n'
        "</svg>\n"
    )


def write_tuning_file(tuning: TuningFile, design: Design, folder: Path, *, overwrite: bool) -> None:
    """With a copy of the pieces. Raises InputError rather than replace an edit."""
    path = folder / TUNING_FILE
    if not overwrite:
        check_replaceable(path, sealed(tuning.toml))
    save_pieces(design.pieces, (path.parent / PIECES_FILE).parent, overwrite=overwrite)
    write_file(path, sealed(tuning.toml), overwrite=overwrite)
