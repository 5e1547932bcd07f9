"""`splash-sim calibrate`: fit a hand to the heights of real towers."""

from pathlib import Path
from typing import Annotated

import typer

from splash_sim.cli.common import (
    EngineOption,
    JsonFlag,
    PiecesOption,
    PlotOption,
    SeedOption,
    print_json,
    save_plot,
)


def calibrate(
    heights: Annotated[
        Path,
        typer.Argument(
            metavar="HEIGHTS.csv",
            help="CSV or .xlsx: a height column, with player and count, or with passed, tested and age.",
        ),
    ],
    stack: Annotated[
        str | None,
        typer.Option(help="The order that was repeated. By default one of each kind, standing tall."),
    ] = None,
    pieces: PiecesOption = None,
    hand: Annotated[
        str | None,
        typer.Option(help="The hand whose errors are scaled. The adult's, or the child's of the file's age."),
    ] = None,
    tries: Annotated[
        int | None, typer.Option(help="For counts of who passed: each person's tries. 1 by default.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The hand file. HEIGHTS_hand.toml by default.")
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace hand files or a picture that you made or edited.")
    ] = False,
    samples: Annotated[int, typer.Option(help="Simulated towers for each hand tried.")] = 4000,
    engine_samples: Annotated[
        int, typer.Option(help="Doubtful releases to simulate. 0: statics alone.")
    ] = 100,
    engine: EngineOption = "pybullet",
    seed: SeedOption = 0,
    plot: PlotOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Fit a hand to real towers, and write a hand file.

    A height is a count, not a length: the pieces that stood before the one that brought the tower down.
    """
    from splash_sim.analysis.calibration import fit
    from splash_sim.core.progress_bar import progress_bar

    with progress_bar(None, "steps") as progress:
        found = fit.calibrate(
            heights,
            stack=stack,
            pieces=pieces,
            hand=hand,
            tries=tries,
            samples=samples,
            engine_samples=engine_samples,
            engine=engine,
            seed=seed,
            progress=progress,
        )
    files = found.save(out or fit.usual_hand_file(heights), overwrite=overwrite)
    save_plot(found, plot, overwrite)
    if as_json:
        print_json(found.to_dict(files))
    else:
        print(found.summary(files))


def register(app: typer.Typer) -> None:
    app.command()(calibrate)
