"""`splash-sim tune`: search for a design that meets the designer's targets."""

from pathlib import Path
from typing import Annotated

import typer

from splash_sim.cli.common import JsonFlag, PlotOption, print_json, save_plot


def register(app: typer.Typer) -> None:
    app.command()(tune)


def tune(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A study file with a [tune] table.")],
    out: Annotated[Path, typer.Option(help="The folder to work in. The same command resumes there.")],
    workers: Annotated[int | None, typer.Option(help="Worker processes. Every core by default.")] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace files that have been edited, such as tuned.toml.")
    ] = False,
    engine: Annotated[
        str | None, typer.Option(help="pybullet or mujoco, in place of the file's own.")
    ] = None,
    plot: PlotOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Tune piece sizes, counts or rules towards targets, and confirm the gain on fresh seeds."""
    from splash_sim.analysis.tuning.search import tune as search
    from splash_sim.cli.study_text import asides

    with asides("Finished trials are kept; run the same command to resume."):
        tuning = search(file, out, workers=workers, overwrite=overwrite, engine=engine)
    save_plot(tuning, plot)
    if as_json:
        print_json(tuning.to_dict())
    else:
        print(tuning.account())
