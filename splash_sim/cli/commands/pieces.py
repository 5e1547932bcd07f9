"""`splash-sim pieces`: show what was understood of a piece set."""

from pathlib import Path
from typing import Annotated, Any

import typer

from splash_sim.cli.common import JsonFlag, PlotOption, print_json, save_plot


def pieces(
    file: Annotated[
        str, typer.Argument(metavar="[FILE]", help="A piece set (TOML or CSV), one mesh, boxed or workshop.")
    ] = "boxed",
    unit: Annotated[str | None, typer.Option(help="For one mesh: its unit, such as mm, cm, m or in.")] = None,
    body: Annotated[int | None, typer.Option(help="For one mesh: which of its bodies, from 1.")] = None,
    export: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Write pieces.toml and STL files in mm to a new folder."),
    ] = None,
    plot: PlotOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Show each piece's size, mass and resting poses, and what was repaired. --plot draws the poses."""
    from splash_sim.core.errors import InputError
    from splash_sim.pieces.io.piece_files import load_pieces, load_single, save_pieces

    if export is not None and export.exists() and (export.is_file() or any(export.iterdir())):
        raise InputError(f"{export}: already holds something; export to a new or empty folder")
    alone = unit is not None or body is not None
    piece_set = load_single(Path(file), unit=unit, body=body) if alone else load_pieces(file)
    fields = piece_set.describe()
    save_plot(piece_set, plot)
    if export is not None:
        fields["exported"] = str(save_pieces(piece_set, export))
    if as_json:
        print_json(fields)
    else:
        print(_text(fields))


def _text(fields: dict[str, Any]) -> str:
    lines = []
    for kind in fields["pieces"]:
        size = " x ".join(f"{length:.5g}" for length in kind["size_mm"])
        cut = f", cut within {kind['tolerance_mm']:g} mm" if kind["tolerance_mm"] else ""
        lines += [
            f"{kind['count']} x {kind['name']}: {kind['shape']}, {size} mm{cut}",
            f"    {kind['volume_mm3']:.1f} mm3, {kind['mass_g']:.4g} g "
            f"at {kind['density_kg_m3']:.0f} kg/m3, friction {kind['friction']:g}",
        ]
        for number, pose in enumerate(kind["poses"]):
            fate = "rolls" if pose["rolls"] else f"tips at {pose['tipping_deg']:.1f} deg"
            top = "" if pose["flat_top"] else ", no level top"
            lines.append(f"    pose {number} {pose['name']}: {pose['height_mm']:.4g} mm high, {fate}{top}")
        if kind["shape"] == "mesh":
            lines.append(f"    its collision shape is off by {kind['parts_error']:.2%} of its volume")
        lines += [f"    note: {note}" for note in kind["notes"]]
    lines += [f"note: {note}" for note in fields["notes"]]
    lines.append(f"Pieces in all: {fields['total']}.")
    if "exported" in fields:
        lines.append(f"Wrote {fields['exported']} and an STL file for each kind.")
    return "\n".join(lines)


def register(app: typer.Typer) -> None:
    app.command()(pieces)
