"""`splash-sim calibrate`: fit a hand to the heights of real towers."""

from pathlib import Path
from typing import Annotated, Any

import typer

from splash_sim.cli.common import JsonFlag, PiecesOption, PlotOption, SeedOption, print_json, save_plot


def calibrate(
    heights: Annotated[
        Path, typer.Argument(metavar="HEIGHTS.csv", help="A height column, and perhaps a player column.")
    ],
    stack: Annotated[
        str | None,
        typer.Option(help="The order that was repeated. By default one of each kind, standing tall."),
    ] = None,
    pieces: PiecesOption = None,
    hand: Annotated[
        str, typer.Option(help="The hand whose errors are scaled: a preset or a file.")
    ] = "adult",
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The hand file. HEIGHTS_hand.toml by default.")
    ] = None,
    samples: Annotated[int, typer.Option(help="Simulated towers for each hand tried.")] = 4000,
    engine_samples: Annotated[
        int, typer.Option(help="Doubtful releases to simulate. 0: statics alone.")
    ] = 100,
    seed: SeedOption = 0,
    plot: PlotOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Fit a hand to real towers, and write a hand file.

    A height is a count, not a length: the pieces that stood before the one that brought the tower down.
    """
    from splash_sim.analysis.calibration import fit
    from splash_sim.core.errors import InputError

    if out is not None:
        _check_replaceable(out)
    found = fit.calibrate(
        heights,
        stack=stack,
        pieces=pieces,
        hand=hand,
        samples=samples,
        engine_samples=engine_samples,
        seed=seed,
    )
    try:
        files = found.save(out or heights.with_name(f"{heights.stem}_hand.toml"))
    except OSError as error:
        raise InputError(f"{error.filename}: cannot be written: {error.strerror}; choose --out") from None
    save_plot(found, plot)
    fields: dict[str, Any] = found.to_dict() | {"hand_file": str(files[0])}
    for player, file in zip(fields["players"], files[1:], strict=True):
        player["hand_file"] = str(file)
    if as_json:
        print_json(fields)
    else:
        print(_text(fields))


def _check_replaceable(out: Path) -> None:
    from splash_sim.core.errors import InputError
    from splash_sim.hands.hand import load_hand

    if out.exists() and out.stat().st_size:
        try:
            load_hand(out)
        except InputError:
            raise InputError(
                f"{out}: exists and is no hand file, so it is kept; choose another --out"
            ) from None


def _text(fields: dict[str, Any]) -> str:
    lines = [f"Stack, repeated: {', '.join(fields['stack'])}"]
    lines += [
        f"{fit['player']}: aim error {fit['aim_sd_mm']:.2f} mm (95% interval {fit['ci_low']:.2f} to "
        f"{fit['ci_high']:.2f}) from {fit['towers']} towers of {fit['mean_height']:.1f} pieces on average; "
        f"wrote {fit['hand_file']}"
        for fit in (fields, *fields["players"])
    ]
    lines += [f"Assumed: {fields['assumed']}.", *(f"note: {note}" for note in fields["notes"])]
    return "\n".join(lines)


def register(app: typer.Typer) -> None:
    app.command()(calibrate)
