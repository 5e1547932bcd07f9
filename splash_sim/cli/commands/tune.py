"""`splash-sim tune`: search for a design that meets the designer's targets."""

import sys
import time
from pathlib import Path
from typing import Annotated

import typer

from splash_sim.cli.common import JsonFlag, PlotOption, print_json, save_plot


def register(app: typer.Typer) -> None:
    app.command()(tune)


def _even_two_hands(
    file: Path,
    out: Path,
    workers: int | None,
    engine: str | None,
    plot: Path | None,
    overwrite: bool,
    as_json: bool,
) -> None:
    from splash_sim.analysis.tuning.handicap import find_handicap
    from splash_sim.cli.study_text import asides
    from splash_sim.core.errors import InputError

    if plot is not None:
        raise InputError("--plot draws a tuning's trials, and --handicap has none")
    with asides("Finished games are kept; run the same command to resume."):
        found = find_handicap(file, out, workers=workers, engine=engine, overwrite=overwrite)
    if as_json:
        print_json(found.to_dict())
    else:
        print(found)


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
    handicap: Annotated[
        bool,
        typer.Option("--handicap", help="FILE is a study of two hands: find the handicap that evens them."),
    ] = False,
    review_minutes: Annotated[
        float | None,
        typer.Option(
            min=0, help="For the page on before and after. By default, a quarter of the tuning's time."
        ),
    ] = None,
    plot: PlotOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Tune piece sizes, counts or rules towards targets, and confirm the gain on fresh seeds."""
    if handicap:
        return _even_two_hands(file, out, workers, engine, plot, overwrite, as_json)
    from splash_sim.analysis.tuning.search import tune as search
    from splash_sim.cli.study_text import asides
    from splash_sim.core.errors import InputError, RunError
    from splash_sim.reports.review.tuned import review_tuning

    began = time.monotonic()
    with asides("Finished trials are kept; run the same command to resume."):
        tuning = search(file, out, workers=workers, overwrite=overwrite, engine=engine)
    save_plot(tuning, plot, overwrite)
    if as_json:
        print_json(tuning.to_dict())
    else:
        print(tuning.account(), flush=True)
    minutes = (time.monotonic() - began) / 60 / 4 if review_minutes is None else review_minutes
    page = None
    with asides("The tuning is complete; run the same command to finish its review."):
        try:
            page = review_tuning(
                tuning, file, engine=engine, minutes=minutes, workers=workers, overwrite=overwrite
            )
        except (InputError, RunError) as error:
            print(f"warning: the tuning is complete, but its review was not written: {error}")
    if page is not None:
        print(f"Before and after, on one page: {page.path}", file=sys.stderr if as_json else sys.stdout)
