"""`splash-sim review`: one page on a piece set, for a designer."""

import time
from pathlib import Path
from typing import Annotated

import typer

from splash_sim.cli.common import EngineOption, JsonFlag, SeedOption, print_json


def register(app: typer.Typer) -> None:
    app.command()(review)


def review(
    pieces: Annotated[str, typer.Argument(metavar="SET", help="A piece-set file, or boxed or workshop.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to work in. Use it again to go on.")],
    against: Annotated[str | None, typer.Option(metavar="SET", help="A set to show beside it.")] = None,
    rules: Annotated[str, typer.Option(help="leaflet, boxed, or a rules file.")] = "leaflet",
    hands: Annotated[
        str, typer.Option(help="The hand that plays, and one to set against it: presets or files.")
    ] = "adult,child",
    players: Annotated[str | None, typer.Option(help="The brief: how many play, such as 2-4.")] = None,
    age: Annotated[
        str | None, typer.Option(help="The brief: the youngest age. That child's hand plays.")
    ] = None,
    length: Annotated[str | None, typer.Option(help="The brief: minutes a game, such as 10-15.")] = None,
    minutes: Annotated[float, typer.Option(help="The time to spend. The first answer always comes.")] = 8.0,
    rounds: Annotated[
        int | None, typer.Option(help="Play exactly this many rounds, however long they take.")
    ] = None,
    seed: SeedOption = 0,
    engine: EngineOption = "pybullet",
    workers: Annotated[int | None, typer.Option(help="Worker processes. Every core by default.")] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace a page or a tuning file that has been edited.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Review a piece set, and write one page: its pieces, fairness, length, and advice that was tried."""
    from splash_sim.cli.study_text import asides
    from splash_sim.core.wording import counted
    from splash_sim.reports.review import Review
    from splash_sim.reports.review import review as run

    def tell(so_far: Review) -> None:
        left = round(minutes - (time.monotonic() - began) / 60, 1)
        to_go = f"; {left:g} minutes are left" * (rounds is None and left > 0)
        print(
            f"Round {so_far.rounds} ({counted(so_far.games, 'game')}) is in {so_far.path}{to_go}", flush=True
        )

    began = time.monotonic()
    with asides("The games so far are kept; run the same command to go on."):
        found = run(
            pieces,
            out,
            against=against,
            rules=rules,
            hands=hands,
            players=players,
            age=age,
            length=length,
            minutes=minutes,
            rounds=rounds,
            seed=seed,
            engine=engine,
            workers=workers,
            answered=tell,
            overwrite=overwrite,
        )
    if as_json:
        print_json(found.to_dict())
    else:
        print(found)
