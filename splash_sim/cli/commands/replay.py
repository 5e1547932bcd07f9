"""`splash-sim replay`: one row of a study, played again and told turn by turn."""

from pathlib import Path
from typing import Annotated

import typer

from splash_sim.cli.common import JsonFlag, OverwritePictureFlag, PlotOption, print_json, save_plot


def replay(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A study's results.")],
    game: Annotated[int, typer.Option(help="The row's game.")],
    cell: Annotated[int, typer.Option(help="The row's cell.")] = 0,
    trust: Annotated[
        bool, typer.Option("--trust", help="Run the code of users' own strategies stored in the folder.")
    ] = False,
    plot: PlotOption = None,
    overwrite: OverwritePictureFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Play one game of a study again, and check it against its row."""
    from splash_sim.cli.study_text import asides
    from splash_sim.study.run.replay import replay_row

    with asides():
        again = replay_row(folder, cell, game, trust)
    save_plot(again.record, plot, overwrite)
    if as_json:
        print_json(again.to_dict())
    else:
        print(again)


def register(app: typer.Typer) -> None:
    app.command()(replay)
