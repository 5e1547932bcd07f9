"""`splash-sim report`: a study's findings as one web page."""

from pathlib import Path
from typing import Annotated

import typer

from splash_sim.cli.common import JsonFlag, PlotOption, print_json, save_plot


def register(app: typer.Typer) -> None:
    app.command()(report)


def report(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder that a sweep wrote.")],
    out: Annotated[Path | None, typer.Option(help="The page to write. DIR/report.html by default.")] = None,
    baseline: Annotated[int | None, typer.Option(min=0, help="The cell to compare the others with.")] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace a page or a picture that you made or edited.")
    ] = False,
    plot: PlotOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Write a study's findings, figures and assumptions as one HTML page."""
    from splash_sim.analysis.statistics.balance import balance
    from splash_sim.cli.study_text import asides
    from splash_sim.reports.study import report as write_report

    with asides():
        tables = balance(folder, baseline=baseline)
    path = write_report(tables, out, overwrite=overwrite)
    save_plot(tables, plot, overwrite)
    if as_json:
        print_json({"path": str(path), **tables.to_dict()})
    else:
        print(f"{tables.summary()}\n\nRanges in brackets are 95% intervals.\nReport: {path}".lstrip())
