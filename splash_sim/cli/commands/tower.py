"""`splash-sim tower`."""

from pathlib import Path
from typing import Annotated

import typer

from splash_sim.cli.common import EngineOption, JsonFlag, PhysicsOption, PlotOption, print_json, save_plot


def register(app: typer.Typer) -> None:
    app.command()(tower)


def tower(
    file: Annotated[Path, typer.Argument(help="A tower as JSON, or many as JSON Lines.")],
    physics: PhysicsOption = "auto",
    engine: EngineOption = "pybullet",
    name: Annotated[str | None, typer.Option(help="Judge only the tower with this name.")] = None,
    plot: PlotOption = None,
    gif: Annotated[Path | None, typer.Option(help="Save the motion that gave the verdict.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Say whether towers stand, and which pieces fall."""
    from splash_sim.core.errors import InputError, match_name
    from splash_sim.core.writing import check_not_input
    from splash_sim.judge.judge import Judge
    from splash_sim.physics.tower_files import load_towers

    for picture in filter(None, (plot, gif)):
        check_not_input(picture, [file])
    judge, towers = Judge(physics, engine=engine), load_towers(file)
    if name is not None:
        name = match_name("tower", name, dict.fromkeys(tower.name for tower in towers))
        towers = [tower for tower in towers if tower.name == name]
    if (plot or gif) and len(towers) > 1:
        raise InputError(f"{file}: holds {len(towers)} towers, and a picture shows one; choose with --name")
    for tower in towers:
        verdict = judge.settle(tower)
        if as_json:
            print_json({"name": tower.name, **verdict.to_dict()})
        else:
            print(f"{tower.name}: {verdict}", flush=True)
    save_plot(towers[0], plot, fallen=verdict.fallen)
    if gif is not None:
        from splash_sim.plots.animation import save_gif

        save_gif(judge.film(towers[0])[1], gif)
