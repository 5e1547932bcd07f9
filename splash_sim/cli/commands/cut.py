"""`splash-sim cut`: sheets for a laser cutter."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from splash_sim.cli.common import JsonFlag, print_json
from splash_sim.core.errors import InputError

if TYPE_CHECKING:
    from splash_sim.pieces.piece_set import PieceSet


def register(app: typer.Typer) -> None:
    app.command()(cut)


def cut(
    pieces: Annotated[
        list[str],
        typer.Argument(metavar="SET...", help="Piece sets, meshes or drawings, to share the sheets."),
    ],
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="The folder to write. An earlier cut is replaced.")
    ],
    sheet: Annotated[str, typer.Option(metavar="SIZE", help="Two lengths, such as 12x8in.")] = "300x200",
    kerf: Annotated[str, typer.Option(metavar="MM", help="The width that the beam burns away.")] = "0.2",
    gap: Annotated[str, typer.Option(metavar="MM", help="Between the lines of two pieces.")] = "2",
    margin: Annotated[str, typer.Option(metavar="MM", help="From any line to the sheet's edge.")] = "5",
    boards: Annotated[
        str | None, typer.Option(metavar="MM,MM", help="Thicknesses at hand, besides the outlines'.")
    ] = None,
    grain: Annotated[
        str | None,
        typer.Option(help="width or height: lay that of each piece along the sheet's first length."),
    ] = None,
    sets: Annotated[int, typer.Option(help="How many of each set to make.")] = 1,
    thickness: Annotated[
        str | None, typer.Option(metavar="MM", help="For a SET that is an SVG or DXF drawing: its board's.")
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace files that you made or edited.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Nest every piece on sheets for a laser: SVG, DXF, a picture of each, and a parts list."""
    from splash_sim.pieces.io.outline_files import is_drawing
    from splash_sim.reports.cutting import cut as run

    if thickness is not None and not any(map(is_drawing, pieces)):
        raise InputError("--thickness is for a drawing; name the boards for a set with --boards")
    loaded = [_drawing(one, thickness) if thickness and is_drawing(one) else one for one in pieces]
    files = run(
        loaded,
        out,
        sheet=sheet,
        kerf=kerf,
        gap=gap,
        margin=margin,
        boards=boards or (),
        grain=grain,
        sets=sets,
        overwrite=overwrite,
    )
    if as_json:
        print_json(files.to_dict())
    else:
        print(files)


def _drawing(file: str, thickness: str) -> "PieceSet":
    """Read as `pieces` reads it, whose options settle what a drawing leaves open."""
    from splash_sim.cli.commands.pieces import load_one
    from splash_sim.pieces.cutting.job import board_mm

    try:
        return load_one(Path(file), {"thickness": board_mm(thickness)}, None, False)
    except InputError as error:
        where = ". Do that with `splash-sim pieces --export`, and cut the set that it writes"
        raise InputError(f"{error}{where * (' --' in str(error))}") from None
