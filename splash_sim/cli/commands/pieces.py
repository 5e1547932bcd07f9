"""`splash-sim pieces`: show what was understood of a piece set."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from splash_sim.cli.common import JsonFlag, PlotOption, print_json, save_plot
from splash_sim.core.errors import InputError, NeedsKey, located

if TYPE_CHECKING:
    from splash_sim.pieces.piece_set import PieceSet

_THINNEST_BOARD_MM = 1.5  # a bare number that is less was likely meant in the drawing's unit
_ADVICE = {
    "unit": "give it with --unit, or a drawing's size with --width",
    "body": "choose one with --body",
    "engrave": "give one of those to --engrave",
}


def pieces(
    file: Annotated[
        str,
        typer.Argument(
            metavar="[FILE]", help="A piece set (TOML, CSV or .xlsx), one mesh or drawing, boxed or workshop."
        ),
    ] = "boxed",
    unit: Annotated[
        str | None, typer.Option(help="For one mesh or drawing: its unit, such as mm, cm, m or in.")
    ] = None,
    body: Annotated[
        str | None, typer.Option(help="For one file: which body, from 1. For a drawing, also a name or all.")
    ] = None,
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
    thickness: Annotated[
        str | None,
        typer.Option(metavar="LENGTH", help="For one drawing: its board's, as in 10 (mm) or 3/8in."),
    ] = None,
    width: Annotated[
        str | None, typer.Option(metavar="LENGTH", help="For one drawing: scale it to this.")
    ] = None,
    height: Annotated[
        str | None, typer.Option(metavar="LENGTH", help="For one drawing: scale it to this.")
    ] = None,
    engrave: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="For one drawing: a layer or colour that is not cut, or none. Repeatable."
        ),
    ] = None,
) -> None:
    """Show each piece's size, mass and poses, and if it can be made. --plot draws cuts, marks and poses."""
    from splash_sim.pieces.cutting.screen import cautions_in_words, screen
    from splash_sim.pieces.io.piece_files import check_empty, load_pieces, save_pieces

    if export is not None and not overwrite:
        check_empty(export)
    lengths = {"thickness": thickness, "width": width, "height": height}
    typed = {"unit": unit, "body": body, "engrave": engrave, **_in_unit(lengths, unit)}
    options = {key: value for key, value in typed.items() if value is not None}
    piece_set = load_one(Path(file), options, plot, overwrite) if options else load_pieces(file)
    cautions = screen(piece_set)
    save_plot(piece_set, plot, overwrite)
    exported = None if export is None else save_pieces(piece_set, export, overwrite=overwrite)
    if as_json:
        found = {"warnings": cautions_in_words(cautions), "cautions": [one._asdict() for one in cautions]}
        print_json(piece_set.to_dict() | found | ({"exported": str(exported)} if exported else {}))
    else:
        print(piece_set, *cautions_in_words(cautions), sep="\n")
        if exported:
            drawings = any(kind.shape.form == "outline" for kind in piece_set.kinds)
            also = ", with SVG and DXF files for each outline" * drawings
            print(f"Wrote {exported} and an STL file for each kind{also}.")


def _in_unit(typed: dict[str, str | None], unit: str | None) -> dict[str, float]:
    """Typed lengths are mm unless they say otherwise, but a piece's keys are all in its `unit`."""
    from splash_sim.pieces.io.typed_lengths import length_mm
    from splash_sim.pieces.io.units import UNIT_MM, unit_named

    lengths = {}
    for key, text in typed.items():
        if text is not None:
            with located(f"--{key}"):
                lengths[key] = length_mm(text)
                if lengths[key] < _THINNEST_BOARD_MM and lengths[key] != length_mm(text, unit or "mm"):
                    raise InputError(
                        f"{text} could be {text}mm or {text}{unit_named(unit or 'mm')}; say which"
                    )
            lengths[key] /= UNIT_MM[unit_named(unit or "mm")]
    return lengths


def load_one(file: Path, options: dict[str, Any], plot: Path | None, overwrite: bool) -> "PieceSet":
    """A drawing of several figures is a set. One that is ambiguous has its candidates drawn."""
    from splash_sim.pieces.io.drawing import Ambiguous
    from splash_sim.pieces.io.outline_files import EVERY_BODY
    from splash_sim.pieces.io.piece_files import load_single

    try:
        return load_single(file, **options)
    except Ambiguous as error:
        if error.is_set:
            return load_one(file, options | {"body": EVERY_BODY}, plot, overwrite)
        save_plot(error, plot, overwrite, inputs=[file])
        every = f", or each with --body {EVERY_BODY}" * (EVERY_BODY in error.advice)
        drawn = f"{plot} shows them" if plot else "--plot draws them"
        raise InputError(f"{error.cause}; {_ADVICE['body']}{every}. {drawn}") from None
    except NeedsKey as error:
        raise InputError(f"{error.cause}; {_ADVICE.get(error.key, error.advice)}") from None


def register(app: typer.Typer) -> None:
    app.command()(pieces)
