"""`splash-sim lighthouse`: play, simulate and solve Lighthouse Ambush."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from splash_sim.cli.common import (
    JsonFlag,
    OverwritePictureFlag,
    PlotOption,
    SeedOption,
    print_json,
    save_plot,
)

if TYPE_CHECKING:
    from lighthouse import Setup, Strategy

_NAMES = "random, selfish, greedy, flexible, optimal, or file.py:Class"
SetupArgument = Annotated[
    Path | None, typer.Argument(metavar="SETUP.toml", help="By default, the co-operative game for two.")
]
Players = Annotated[int | None, typer.Option(help="2 to 4, in place of the set-up's.")]
Mode = Annotated[str | None, typer.Option(help="coop or competitive, in place of the set-up's.")]
SeaCards = Annotated[int | None, typer.Option(help="In place of the set-up's.")]
Seating = Annotated[
    str,
    typer.Option(
        help=f"By seat, repeated round the table: {_NAMES}. "
        "Add a robbing policy as in greedy:never (leader, tallest, random, never).",
    ),
]
MemoryGb = Annotated[float, typer.Option(help="The solver refuses a set-up that needs more.")]
Threads = Annotated[int | None, typer.Option(help="By default, one for each core. The result is the same.")]


def play(
    setup: SetupArgument = None,
    strategies: Seating = "flexible",
    players: Players = None,
    mode: Mode = None,
    sea_cards: SeaCards = None,
    seed: SeedOption = 0,
    memory_gb: MemoryGb = 4,
    plot: PlotOption = None,
    overwrite: OverwritePictureFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Play one game, and tell it turn by turn."""
    import lighthouse

    table = _load(setup, players=players, mode=mode, sea_cards=sea_cards)
    _show(lighthouse.play(table, _strategies(strategies, memory_gb), seed=seed), plot, overwrite, as_json)


def simulate(
    setup: SetupArgument = None,
    games: Annotated[int, typer.Option(help="How many games to play.")] = 100_000,
    strategies: Seating = "flexible",
    players: Players = None,
    mode: Mode = None,
    sea_cards: SeaCards = None,
    seed: SeedOption = 0,
    threads: Threads = None,
    memory_gb: MemoryGb = 4,
    plot: PlotOption = None,
    overwrite: OverwritePictureFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Estimate win rates from many games."""
    import lighthouse

    table = _load(setup, players=players, mode=mode, sea_cards=sea_cards)
    seated = _strategies(strategies, memory_gb)
    result = lighthouse.simulate(
        table, seated, games=games, seed=seed, threads=threads, progress=sys.stderr.isatty()
    )
    _show(result, plot, overwrite, as_json)


def solve(
    setup: SetupArgument = None,
    players: Players = None,
    sea_cards: SeaCards = None,
    threads: Threads = None,
    memory_gb: MemoryGb = 4,
    plot: PlotOption = None,
    overwrite: OverwritePictureFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Solve the co-operative game exactly."""
    import lighthouse

    table = _load(setup, players=players, sea_cards=sea_cards)
    result = lighthouse.solve(table, memory_gb=memory_gb, threads=threads, progress=sys.stderr.isatty())
    _show(result, plot, overwrite, as_json)


def difficulty(
    setup: SetupArgument = None,
    strategies: Annotated[str, typer.Option(help=f"A curve for each: {_NAMES}.")] = "random,flexible",
    players: Annotated[str | None, typer.Option(help="A curve for each, as in 2,3,4.")] = None,
    sea_cards: Annotated[
        int | None, typer.Option(help="The most to try, unless --target needs more.")
    ] = None,
    target: Annotated[
        float | None, typer.Option(help="A win chance, such as 0.8: find the fewest sea cards that give it.")
    ] = None,
    games: Annotated[int, typer.Option(help="Games for each point.")] = 20_000,
    seed: SeedOption = 0,
    memory_gb: MemoryGb = 4,
    plot: PlotOption = None,
    overwrite: OverwritePictureFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Compare sea cards, player counts and strategies."""
    import lighthouse

    table, compared = _load(setup, sea_cards=sea_cards), _strategies(strategies, memory_gb)
    result = lighthouse.difficulty(
        table, compared, players=players, target=target, games=games, seed=seed, progress=sys.stderr.isatty()
    )
    _show(result, plot, overwrite, as_json)


def _load(path: Path | None, **flags: Any) -> "Setup":
    from lighthouse import load_setup

    setup = load_setup(path, **{name: value for name, value in flags.items() if value is not None})
    for note in setup.notes:
        print(f"note: {note}", file=sys.stderr)
    return setup


def _strategies(text: str, memory_gb: float) -> "list[Strategy]":
    from splash_sim.study.games.lighthouse_strategies import read_strategies

    return read_strategies(text, memory_gb)


def _show(result: Any, plot: Path | None, overwrite: bool, as_json: bool) -> None:
    # The result first, so that a figure that cannot be saved does not lose a long run.
    if as_json:
        print_json(result.to_dict())
    else:
        print(result)
    save_plot(result, plot, overwrite)


def register(app: typer.Typer) -> None:
    group = typer.Typer(
        help="Play, simulate and solve Lighthouse Ambush.", no_args_is_help=True, rich_markup_mode=None
    )
    for command in (play, simulate, solve, difficulty):
        group.command()(command)
    app.add_typer(group, name="lighthouse")
