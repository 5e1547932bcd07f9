"""`splash-sim tower`."""

from pathlib import Path
from typing import Annotated

import typer

from splash_sim.cli.common import (
    EngineOption,
    JsonFlag,
    OverwritePictureFlag,
    PhysicsOption,
    PiecesOption,
    PlotOption,
    save_plot,
)


def register(app: typer.Typer) -> None:
    app.command()(tower)


def tower(
    file: Annotated[Path, typer.Argument(help="A tower as JSON, or many as JSON Lines.")],
    pieces: PiecesOption = None,
    physics: PhysicsOption = "auto",
    engine: EngineOption = "pybullet",
    falls_when: Annotated[
        str, typer.Option(help="tipped, or table: only a piece that reaches the table has fallen.")
    ] = "tipped",
    name: Annotated[str | None, typer.Option(help="Judge only the tower with this name.")] = None,
    plot: PlotOption = None,
    gif: Annotated[Path | None, typer.Option(help="Save the motion that gave the verdict.")] = None,
    overwrite: OverwritePictureFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Say whether towers stand, and which pieces fall."""
    from splash_sim.cli.each_tower import chosen_towers, print_each
    from splash_sim.judge.judge import Judge
    from splash_sim.physics.tower_files import load_towers

    judge = Judge(physics, engine=engine, falls_when=falls_when)
    towers = chosen_towers(file, load_towers(file, pieces), name, (plot, gif))
    verdict = print_each(file, towers, judge.settle, lambda one, result: f"{one.name}: {result}", as_json)
    save_plot(towers[0], plot, overwrite, fallen=verdict.fallen)
    if gif is not None:
        from splash_sim.plots.animation import save_gif

        save_gif(judge.film(towers[0])[1], gif, overwrite=overwrite)
