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
    plot: PlotOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Tune piece sizes, counts or rules towards targets, and confirm the gain on fresh seeds."""
    from splash_sim.analysis.tuning.search import tune as search

    tuning = search(file, out, workers=workers)
    save_plot(tuning, plot)
    if as_json:
        print_json(tuning.to_dict())
        return
    print(f"{tuning}\n\nTuned study: {tuning.study_file}")
    if tuning.pieces_file:
        print(f"Tuned pieces, with an STL file each: {tuning.pieces_file}")
    for when, results in (("before", tuning.before), ("after", tuning.after)):
        print(f"The games {when}, for `splash-sim report`: {results.folder}")
