"""`splash-sim play`: one game of Splash, told turn by turn."""

import json
from pathlib import Path
from typing import Annotated

import typer

from splash_sim.cli.common import (
    EngineOption,
    JsonFlag,
    PhysicsOption,
    PiecesOption,
    PlotOption,
    SeedOption,
    save_plot,
)

_STRATEGIES_HELP = (
    "By seat, repeated round the table: random, careful, trapper, saboteur, knocker, planner, "
    "'planner(budget=200)' or file.py:Class."
)
_HAND_HELP = (
    "child, 'child(age=4)', adult, expert, perfect, or a hand file. Several, with commas, go round the seats."
)
_FIXED_BY_A_LOG = ("players", "strategies", "rules", "hand", "physics", "engine", "seed")


def play(
    context: typer.Context,
    players: Annotated[
        int | None, typer.Option(help="2 to 6. By default, as many as the strategies or hands listed, or 4.")
    ] = None,
    strategies: Annotated[str, typer.Option(help=_STRATEGIES_HELP)] = "careful",
    rules: Annotated[str, typer.Option(help="leaflet, boxed, or a rules file.")] = "leaflet",
    pieces: PiecesOption = None,
    hand: Annotated[str, typer.Option(help=_HAND_HELP)] = "adult",
    physics: PhysicsOption = "auto",
    engine: EngineOption = "pybullet",
    seed: SeedOption = 0,
    save: Annotated[Path | None, typer.Option(help="Write the event log to this JSON file.")] = None,
    replay: Annotated[Path | None, typer.Option(help="Tell a saved event log instead.")] = None,
    check: Annotated[
        bool, typer.Option("--check", help="With --replay: list the turns that now go otherwise.")
    ] = False,
    overwrite: Annotated[
        bool,
        typer.Option(
            "--overwrite", help="Replace files that you made or edited. --save may replace the log replayed."
        ),
    ] = False,
    plot: PlotOption = None,
    gif: Annotated[Path | None, typer.Option(help="Save the game as an animation.")] = None,
    turn: Annotated[int | None, typer.Option(min=1, help="Animate only this turn.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Play one game of Splash, and tell it turn by turn."""
    from splash_sim.core.errors import InputError
    from splash_sim.core.writing import check_not_input
    from splash_sim.game.play import files_named
    from splash_sim.game.play import play as play_game
    from splash_sim.game.replay import replay_game

    if turn is not None and gif is None:
        raise InputError("--turn chooses the turn to animate, so it needs --gif FILE")
    if check and replay is None:
        raise InputError("--check judges a saved game again, so it needs --replay FILE")
    replayed = [] if replay is None else [replay]
    for output, kept in ((save, [] if overwrite else replayed), (plot, replayed), (gif, replayed)):
        if output is not None and output.exists():
            check_not_input(output, kept)
            check_not_input(output, files_named(strategies=strategies, rules=rules, pieces=pieces, hand=hand))
    if replay is None:
        record = play_game(
            players=players,
            strategies=strategies,
            rules=rules,
            pieces=pieces,
            hand=hand,
            physics=physics,
            engine=engine,
            seed=seed,
        )
    else:
        for name in _FIXED_BY_A_LOG:
            if (source := context.get_parameter_source(name)) and source.name == "COMMANDLINE":
                raise InputError(f"--{name} cannot be combined with --replay: the log fixes it")
        record = replay_game(replay, pieces=pieces)
    if save is not None:
        record.save(save, overwrite=overwrite)
    save_plot(record, plot, overwrite)
    if gif is not None:
        from splash_sim.plots.animation import save_gif

        save_gif(record, gif, turn=turn, overwrite=overwrite)
    checked = record.check() if check else None
    if as_json:
        # The log has a format version of its own.
        fields = record.to_dict() | ({"check": checked.to_dict()} if checked else {})
        print(json.dumps(fields, allow_nan=False))
    else:
        print(record.account() + (f"\n\n{checked}" if checked else ""))


def register(app: typer.Typer) -> None:
    app.command()(play)
