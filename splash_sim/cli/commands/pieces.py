"""`splash-sim pieces`: show what was understood of a piece set."""

from pathlib import Path
from typing import Annotated

import typer

from splash_sim.cli.common import JsonFlag, PlotOption, print_json, save_plot


def pieces(
    file: Annotated[
        str,
        typer.Argument(
            metavar="[FILE]", help="A piece set (TOML, CSV or .xlsx), one mesh or drawing, boxed or workshop."
        ),
    ] = "boxed",
    unit: Annotated[str | None, typer.Option(help="For one mesh: its unit, such as mm, cm, m or in.")] = None,
    body: Annotated[int | None, typer.Option(help="For one mesh: which of its bodies, from 1.")] = None,
    export: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="Write pieces.toml and STL, SVG and DXF files in mm to a new folder."
        ),
    ] = None,
    plot: PlotOption = None,
    as_json: JsonFlag = False,
    overwrite: Annotated[
        bool,
        typer.Option("--overwrite", help="Let --export and --plot replace files, even the set's own."),
    ] = False,
    thickness: Annotated[float | None, typer.Option(help="For one SVG or DXF outline: its board's.")] = None,
) -> None:
    """Show each piece's size, mass and resting poses, and what was repaired. --plot draws the poses."""
    from splash_sim.pieces.io.piece_files import check_empty, load_pieces, load_single, save_pieces

    if export is not None and not overwrite:
        check_empty(export)
    typed = {"unit": unit, "body": body, "thickness": thickness}
    options = {key: value for key, value in typed.items() if value is not None}
    piece_set = load_single(Path(file), **options) if options else load_pieces(file)
    save_plot(piece_set, plot, overwrite)
    exported = None if export is None else save_pieces(piece_set, export, overwrite=overwrite)
    if as_json:
        print_json(piece_set.to_dict() | ({"exported": str(exported)} if exported else {}))
    else:
        print(piece_set)
        if exported:
            drawings = any(kind.shape.form == "outline" for kind in piece_set.kinds)
            also = ", with SVG and DXF files for each outline" * drawings
            print(f"Wrote {exported} and an STL file for each kind{also}.")


def register(app: typer.Typer) -> None:
    app.command()(pieces)
