"""`splash-sim odds`."""

from pathlib import Path
from typing import Annotated, cast

import typer

from splash_sim.cli.common import (
    EngineOption,
    HandOption,
    JsonFlag,
    OverwritePictureFlag,
    PiecesOption,
    PlotOption,
    SeedOption,
    print_json,
    save_plot,
)


def register(app: typer.Typer) -> None:
    app.command()(odds)


def odds(
    stack: Annotated[
        str | None, typer.Option(help="Pieces from the bottom up: large_cube,stick:upright,...")
    ] = None,
    tower: Annotated[
        Path | None, typer.Option(help="A tower file, for the odds of the next placement.")
    ] = None,
    piece: Annotated[str | None, typer.Option(help="With --tower: the piece to place.")] = None,
    at: Annotated[str | None, typer.Option(help="With --tower: the aim, as x,y in mm or x,y,yaw.")] = None,
    aim_map: Annotated[bool, typer.Option("--map", help="With --tower: the odds over aim points.")] = False,
    matrix: Annotated[bool, typer.Option("--matrix", help="Every piece and pose on every other.")] = False,
    hands: Annotated[
        str | None, typer.Option(help="With --stack: compare these hands: child,adult,...")
    ] = None,
    aim: Annotated[
        str, typer.Option(help="With --stack: aim at the balance point, or the centre below.")
    ] = "balance",
    hand: HandOption = "adult",
    pieces: PiecesOption = None,
    versus: Annotated[
        list[str] | None,
        typer.Option(help="Ask again with a change, and pair the two: hand=child, rules=boxed, at=2,0..."),
    ] = None,
    samples: Annotated[int | None, typer.Option(help="For each chance. 100,000 for a stack.")] = None,
    engine_samples: Annotated[
        int | None, typer.Option(help="Undecided samples to simulate, in all. 100 for a stack.")
    ] = None,
    precision: Annotated[
        float | None, typer.Option(help="Run until each interval's half-width is this: 0.01 is one point.")
    ] = None,
    hand_uncertainty: Annotated[
        bool, typer.Option("--hand-uncertainty", help="Widen the intervals by a calibrated hand's own.")
    ] = False,
    workers: Annotated[int | None, typer.Option(help="All cores by default.")] = None,
    engine: EngineOption = "pybullet",
    rules: Annotated[str, typer.Option(help="leaflet, boxed, or a rules file.")] = "leaflet",
    falls_when: Annotated[
        str | None, typer.Option(help="tipped, or table: only a piece that reaches the table has fallen.")
    ] = None,
    place_on: Annotated[
        str | None, typer.Option(help="top, or anywhere: a piece may rest on any pieces.")
    ] = None,
    seed: SeedOption = 0,
    plot: PlotOption = None,
    overwrite: OverwritePictureFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Estimate the chance that a stack or a placement collapses."""
    from splash_sim.core.progress_bar import progress_bar
    from splash_sim.odds.effort import Effort
    from splash_sim.odds.report import Question, odds_report

    question = Question(
        stack=stack, tower=tower, piece=piece, at=at, aim_map=aim_map, matrix=matrix, hands=hands, aim=aim,
        hand=hand, pieces=pieces, rules=rules,
    )  # fmt: skip
    options = {
        "samples": samples, "engine_samples": engine_samples, "precision": precision, "workers": workers,
        "hand_uncertainty": hand_uncertainty, "engine": engine, "seed": seed, "falls_when": falls_when,
        "place_on": place_on,
    }  # fmt: skip
    effort = cast(Effort, {name: value for name, value in options.items() if value is not None})
    with progress_bar(None, "steps") as progress:
        report = odds_report(question, {**effort, "progress": progress}, versus or ())
    if as_json:
        print_json(report.to_dict())
    else:
        print(report)
    save_plot(report.difference or report.result, plot, overwrite)
