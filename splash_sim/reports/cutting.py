"""`cut`: a folder with all that a maker needs. It is here because it draws, which `pieces` may not."""

import math
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from splash_sim.core.errors import InputError
from splash_sim.core.files import PathLike, file_stems
from splash_sim.core.progress import Progress
from splash_sim.core.progress_bar import progress_bar
from splash_sim.core.seals import is_sealed_picture, sealed_picture
from splash_sim.core.text_tables import text_table
from splash_sim.core.writing import check_not_input, write_files
from splash_sim.pieces.cutting import sheet_files
from splash_sim.pieces.cutting.job import Job, Length
from splash_sim.pieces.cutting.parts import Part, parts_of
from splash_sim.pieces.cutting.screen import NO_SAFETY_TEST, USUAL_KERF_MM, cautions_for, cautions_in_words
from splash_sim.pieces.cutting.sheets import Sheet, lay_out
from splash_sim.pieces.io import dxf_writing, stl
from splash_sim.pieces.io.piece_files import load_pieces
from splash_sim.pieces.piece_set import PieceSet
from splash_sim.pieces.shapes.eased_box import EasedBox
from splash_sim.plots import style
from splash_sim.plots.sheets import plot_sheet

_PARTS_LIST, _NOT_CUT = "parts.csv", "not_cut"
_SHEET_FILE = re.compile(r"sheet_[\d.]+mm_\d+\.(svg|dxf|png)")
_PICTURE_DPI = 150
_IS_UNEDITED = {
    ".svg": sheet_files.is_unedited_svg,
    ".dxf": dxf_writing.is_unedited,
    ".png": is_sealed_picture,
    ".csv": sheet_files.is_unedited_csv,
    ".stl": stl.is_unedited,
}


@dataclass(frozen=True)
class CutFiles:
    """What `cut` wrote.

    Attributes:
        folder: Where the files are.
        job: The options, in mm.
        sheets: Each has `thickness_mm`, `pieces`, `used`, `length_mm`, `plot()`, and the `stem` of its files.
        not_cut: For each kind that no sheet gives, its `name`, `copies`, `reason` and `stl` file.
        warnings: What a maker should know.

    Example:
        >>> import splash_sim
        >>> [kind["name"] for kind in splash_sim.cut("workshop", "to_cut", boards=12).not_cut]
        ['cylinder', 'arch']
    """

    folder: Path
    job: Job
    sheets: tuple[Sheet, ...]
    not_cut: tuple[dict[str, Any], ...]
    warnings: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        """What `splash-sim cut --json` prints."""
        return {
            "sheet_mm": list(self.job.sheet_mm),
            "kerf_mm": self.job.kerf_mm,
            "sheets": [self._describe(sheet) for sheet in self.sheets],
            "not_cut": list(self.not_cut),
            "parts_list": str(self.folder / _PARTS_LIST),
            "warnings": list(self.warnings),
        }

    def _describe(self, sheet: Sheet) -> dict[str, Any]:
        files = {"svg": "svg", "dxf": "dxf", "picture": "png"}
        return {key: str(self.folder / f"{sheet.stem}.{suffix}") for key, suffix in files.items()} | {
            "thickness_mm": sheet.thickness_mm,
            "copies": len(sheet.copies),
            "pieces": sheet.pieces,
            "used": round(sheet.used, 4),
            "length_mm": round(sheet.length_mm, 2),
        }

    def __str__(self) -> str:
        rows = [
            (one.stem, str(len(one.copies)), f"{one.used:.0%}", f"{math.ceil(one.length_mm)} mm")
            for one in self.sheets
        ]
        table = text_table([("Sheet", "Pieces", "Used", "Length needed"), *rows], right_from=1)
        (width, height), parts = self.job.sheet_mm, self.folder / _PARTS_LIST
        wrote = (
            f"Wrote each {width:g} x {height:g} mm sheet as SVG, DXF and PNG, and {parts}.\n"
            f"The lines allow for a {self.job.kerf_mm:g} mm kerf, so turn off the laser program's own offset."
        )
        lines = [table, wrote] if rows else [f"No sheet gives any piece. Wrote {parts}."]
        lines += [f"Not cut: {one['name']}, as {one['reason']}. See {one['stl']}" for one in self.not_cut]
        clear = f"No thin wood, narrow slot or small part was found. {NO_SAFETY_TEST}"
        return "\n".join([*lines, *self.warnings, *[clear] * (NO_SAFETY_TEST not in self.warnings)])


def cut(
    pieces: PathLike | PieceSet | Sequence[PathLike | PieceSet],
    out: PathLike,
    *,
    sheet: Sequence[Length] | str = (300, 200),
    kerf: Length = USUAL_KERF_MM,
    gap: Length = 2.0,
    margin: Length = 5.0,
    boards: Sequence[Length] | Length = (),
    grain: str | None = None,
    sets: int = 1,
    overwrite: bool = False,
    progress: Progress | bool | None = None,
) -> CutFiles:
    """Nest every copy on sheets, and write them as SVG, DXF and PNG, with a parts list.

    Lengths are mm, or text with a unit, such as "1/4in". The same input gives the same bytes.

    Args:
        pieces: A set, as `load_pieces` takes it, or a list of sets that share the sheets.
        out: The folder. Unedited files of an earlier cut in it are replaced or removed.
        sheet: Its two lengths, as a pair or as in "12x8in".
        kerf: The width that the beam burns away. Each line lies half of it clear of the wood.
        gap: The least distance between the lines of two pieces.
        margin: The least distance from a line to the sheet's edge.
        boards: Thicknesses at hand besides the outlines'. Any other flat piece is cut if it has one of them.
            With no outline and no board, stock sizes from 3 to 12.7 mm are assumed.
        grain: "width" or "height" lays that direction of every piece along the sheet's first length.
        sets: How many of each set to make, up to 2,000 pieces in all.
        overwrite: Also replace files that someone made or edited.
        progress: Whether to show a bar, or a function that is told the pieces placed and their total.

    Raises:
        InputError: If an option is out of range, a piece is larger than the sheet, or a user's file is in
            the way. Nothing is written then.
        RunError: If the disk is full. The old files are kept.

    Example:
        >>> import splash_sim
        >>> splash_sim.cut("workshop", "to_cut", sheet="12x8in", boards=9).sheets[0].stem
        'sheet_9mm_1'
    """
    job = Job.of(sheet, kerf, gap, margin, boards, grain, sets)
    if not isinstance(out, str | os.PathLike) or (Path(out).exists() and not Path(out).is_dir()):
        raise InputError(f"out: should be a folder (got {str(out)!r:.200})")
    listed = pieces if isinstance(pieces, list | tuple) and pieces else [pieces]
    folder, loaded = Path(out), [load_pieces(one) for one in listed]  # type: ignore[arg-type]
    parts = parts_of(loaded, job)
    sheets: list[Sheet] = []
    with progress_bar(progress, "pieces") as tell:
        tell(0, total := sum(part.copies for part in parts if part.blank))
        for one in lay_out(parts, job):
            sheets.append(one)
            tell(sum(len(done.copies) for done in sheets), total)
    rest = [part for part in parts if part.blank is None]
    stems = file_stems(part.name for part in rest)
    meshes = {part: Path(_NOT_CUT, f"{stem}.stl") for part, stem in zip(rest, stems, strict=True)}
    contents = {folder / name: content for name, content in _files(parts, sheets, meshes).items()}
    sources = [source for one in loaded for source in one.sources]
    for path in contents:
        check_not_input(path, sources)
    write_files(contents, overwrite=overwrite, is_ours=lambda path, old: _IS_UNEDITED[path.suffix](old))
    not_cut = tuple(
        {"name": part.name, "copies": part.copies, "reason": part.why_not_cut, "stl": str(folder / mesh)}
        for part, mesh in meshes.items()
    )
    warnings = [*_clear_stale(folder, [*contents], sources), *_warnings(loaded, parts, job)]
    return CutFiles(folder, job, tuple(sheets), not_cut, tuple(warnings))


def _files(parts: list[Part], sheets: list[Sheet], meshes: dict[Part, Path]) -> dict[Path, bytes]:
    files = {path: stl.encode(part.shape.vertices[part.shape.triangles]) for part, path in meshes.items()}
    for sheet in sheets:
        with style.offscreen():
            picture = style.render(style.figure_of(plot_sheet(sheet)), dpi=_PICTURE_DPI)
        files[Path(f"{sheet.stem}.svg")] = sheet_files.sheet_svg(sheet)
        files[Path(f"{sheet.stem}.dxf")] = sheet_files.sheet_dxf(sheet)
        files[Path(f"{sheet.stem}.png")] = sealed_picture(picture)
    rows: list[dict[str, object]] = []
    for part in parts:
        places = {f"{sheet.stem}.svg": sheet.pieces.get(part.name, 0) for sheet in sheets}
        places |= {meshes[part].as_posix(): part.copies} if part in meshes else {}
        size = " x ".join(f"{side:.4g}" for side in part.shape.extent_mm)
        kind = {"name": part.name, "size_mm": size, "board_mm": part.board_mm}
        rows += [kind | {"copies": copies, "file": file} for file, copies in places.items() if copies]
    return files | {Path(_PARTS_LIST): sheet_files.parts_csv(rows)}


def _clear_stale(folder: Path, written: list[Path], sources: list[Path]) -> list[str]:
    """Remove what an earlier cut left, so that nobody cuts it. A user's work is kept, with a warning."""
    sheets = (path for path in folder.iterdir() if _SHEET_FILE.fullmatch(path.name))
    inputs, warnings = {source.resolve() for source in sources}, []
    for path in sorted({*sheets, *(folder / _NOT_CUT).glob("*.stl")} - set(written)):
        if path.is_file() and path.resolve() not in inputs and _IS_UNEDITED[path.suffix](path.read_bytes()):
            path.unlink()
        else:
            warnings.append(f"{path}: is no part of this cut, and was kept as it holds work of yours")
    return warnings


def _warnings(sets: list[PieceSet], parts: list[Part], job: Job) -> list[str]:
    eased = [part.name for part in parts if part.blank and isinstance(part.shape, EasedBox)]
    cautions = [one for part in parts for one in cautions_for(part.name, part.shape, job.kerf_mm, part.blank)]
    return [
        *dict.fromkeys(note for pieces in sets for note in pieces.notes),
        *(f"{part.name}: {note}" for part in parts for note in part.shape.notes if _may_change_size(note)),
        *(f"{name}: is cut with sharp edges; ease them by hand, as they were simulated" for name in eased),
        *cautions_in_words(cautions),
    ]


def _may_change_size(note: str) -> bool:
    """Notes on how a shape collides do not concern a maker."""
    return "convex part" not in note
