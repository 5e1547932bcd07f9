"""`splash-sim motion`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from splash_sim.cli.common import EngineOption, JsonFlag, OverwritePictureFlag, PlotOption, save_plot


def register(app: typer.Typer) -> None:
    app.command()(motion)


def motion(
    file: Annotated[Path, typer.Argument(help="A tower as JSON, or many as JSON Lines.")],
    seconds: Annotated[float, typer.Option(help="How long to follow the pieces.")] = 1.0,
    rate: Annotated[float, typer.Option(help="Frames a second.")] = 100.0,
    engine: EngineOption = "pybullet",
    name: Annotated[str | None, typer.Option(help="Follow only the tower with this name.")] = None,
    plot: PlotOption = None,
    gif: Annotated[Path | None, typer.Option(help="Save the motion as an animation.")] = None,
    overwrite: OverwritePictureFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Let towers go, and give every piece's path."""
    from splash_sim.cli.each_tower import chosen_towers, print_each
    from splash_sim.physics.dynamics.motion import motion as follow
    from splash_sim.physics.tower_files import load_towers

    towers = chosen_towers(file, load_towers(file), name, (plot, gif))
    run = partial(follow, seconds=seconds, rate=rate, engine=engine)
    followed = print_each(file, towers, run, lambda _, result: str(result), as_json)
    save_plot(followed, plot, overwrite)
    if gif is not None:
        from splash_sim.plots.animation import save_gif

        save_gif(followed, gif, overwrite=overwrite)
