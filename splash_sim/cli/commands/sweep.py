"""`splash-sim sweep`: play a study's games, and print who wins."""

from pathlib import Path
from typing import Annotated

import typer

from splash_sim.cli.common import JsonFlag, PlotOption, print_json, save_plot


def sweep(
    study: Annotated[Path, typer.Argument(metavar="STUDY.toml", help="The study file.")],
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The folder for the results. Use it again to resume.")
    ] = None,
    workers: Annotated[int | None, typer.Option(help="Worker processes. One a core by default.")] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Play on the Dask cluster with this scheduler.")
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="List the cells and estimate the time. Writes nothing.")
    ] = False,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace a games.csv or a picture that you made or edited.")
    ] = False,
    engine: Annotated[
        str | None, typer.Option(help="pybullet or mujoco, in place of the study's own.")
    ] = None,
    plot: PlotOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Play every game of a study, for either game, and print the win rates."""
    from splash_sim.cli.study_text import asides, forecast_text, summary_text
    from splash_sim.core.errors import InputError
    from splash_sim.study.run.dry_run import dry_run as forecast
    from splash_sim.study.run.runner import run_study

    if out is None and not dry_run:
        raise InputError("--out is missing: name a folder for the results")
    with asides("Finished chunks are kept; run the same command to resume."):
        if dry_run:
            fields = forecast(study, out, workers=workers, engine=engine)
        else:
            run = run_study(
                study, out, workers=workers, scheduler=scheduler, overwrite=overwrite, engine=engine
            )
            fields = run.to_dict()
    if plot is not None and not dry_run:
        save_plot(run.results(), plot, overwrite)
    if as_json:
        print_json(fields)
    else:
        print(forecast_text(fields) if dry_run else summary_text(fields))


def register(app: typer.Typer) -> None:
    app.command()(sweep)
