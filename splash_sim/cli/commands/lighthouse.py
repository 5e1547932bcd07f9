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
HeadStart = Annotated[
    str | None,
    typer.Option(help="Disks already built, in place of the set-up's: 2 for the team, or 0,1,1 by seat."),
]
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
    head_start: HeadStart = None,
    seed: SeedOption = 0,
    threads: Threads = None,
    memory_gb: MemoryGb = 4,
    plot: PlotOption = None,
    overwrite: OverwritePictureFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Play one game, and tell it turn by turn."""
    import lighthouse

    table = _load(setup, players=players, mode=mode, sea_cards=sea_cards, head_start=head_start)
    game = lighthouse.play(table, _strategies(strategies, memory_gb), seed=seed, threads=threads)
    _show(game, plot, overwrite, as_json)


def simulate(
    setup: SetupArgument = None,
    games: Annotated[int, typer.Option(help="How many games to play.")] = 100_000,
    strategies: Seating = "flexible",
    players: Players = None,
    mode: Mode = None,
    sea_cards: SeaCards = None,
    head_start: HeadStart = None,
    seed: SeedOption = 0,
    threads: Threads = None,
    memory_gb: MemoryGb = 4,
    plot: PlotOption = None,
    overwrite: OverwritePictureFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Estimate win rates from many games."""
    import lighthouse

    table = _load(setup, players=players, mode=mode, sea_cards=sea_cards, head_start=head_start)
    seated = _strategies(strategies, memory_gb)
    result = lighthouse.simulate(
        table, seated, games=games, seed=seed, threads=threads, progress=sys.stderr.isatty()
    )
    _show(result, plot, overwrite, as_json)


def solve(
    setup: SetupArgument = None,
    players: Players = None,
    mode: Mode = None,
    sea_cards: SeaCards = None,
    head_start: HeadStart = None,
    threads: Threads = None,
    memory_gb: MemoryGb = 4,
    plot: PlotOption = None,
    overwrite: OverwritePictureFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Solve the co-operative game exactly."""
    import lighthouse

    table = _load(setup, players=players, mode=mode, sea_cards=sea_cards, head_start=head_start)
    result = lighthouse.solve(table, memory_gb=memory_gb, threads=threads, progress=sys.stderr.isatty())
    _show(result, plot, overwrite, as_json)


def difficulty(
    setup: SetupArgument = None,
    strategies: Annotated[str, typer.Option(help=f"A curve for each: {_NAMES}.")] = "random,flexible",
    players: Annotated[str | None, typer.Option(help="A curve for each, as in 2,3,4.")] = None,
    mode: Mode = None,
    sea_cards: Annotated[
        int | None, typer.Option(help="The most to try, unless --target needs more.")
    ] = None,
    head_start: HeadStart = None,
    target: Annotated[
        float | None,
        typer.Option(help="A win chance, such as 0.8: find the sea cards and head start for it."),
    ] = None,
    games: Annotated[int, typer.Option(help="Games for each point.")] = 20_000,
    seed: SeedOption = 0,
    threads: Threads = None,
    memory_gb: MemoryGb = 4,
    plot: PlotOption = None,
    overwrite: OverwritePictureFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Compare sea cards, player counts and strategies."""
    import lighthouse

    # A head start by seat has to be checked against the count that it is meant for.
    count = players if players and "," not in players and head_start else None
    table = _load(setup, players=count, mode=mode, sea_cards=sea_cards, head_start=head_start)
    result = lighthouse.difficulty(
        table,
        _strategies(strategies, memory_gb),
        players=players,
        target=target,
        games=games,
        seed=seed,
        threads=threads,
        progress=sys.stderr.isatty(),
    )
    _show(result, plot, overwrite, as_json)


def handicap(
    setup: Annotated[
        Path | None, typer.Argument(metavar="SETUP.toml", help="By default, the competitive game for two.")
    ] = None,
    games: Annotated[int, typer.Option(help="Games for each head start that is tried.")] = 50_000,
    strategies: Seating = "flexible",
    players: Players = None,
    mode: Mode = None,
    sea_cards: SeaCards = None,
    head_start: HeadStart = None,
    seed: SeedOption = 0,
    threads: Threads = None,
    memory_gb: MemoryGb = 4,
    plot: PlotOption = None,
    overwrite: OverwritePictureFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Find a head start that evens the competitive game."""
    import lighthouse

    mode = mode or (None if setup else "competitive")
    table = _load(setup, players=players, mode=mode, sea_cards=sea_cards, head_start=head_start)
    seated = _strategies(strategies, memory_gb)
    result = lighthouse.handicap(
        table, seated, games=games, seed=seed, threads=threads, progress=sys.stderr.isatty()
    )
    _show(result, plot, overwrite, as_json)


def _load(path: Path | None, head_start: str | None, **flags: Any) -> "Setup":
    from lighthouse import load_setup

    if head_start is not None:
        flags["head_start"] = head_start.strip("[] ").split(",") if "," in head_start else head_start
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
    for command in (play, simulate, solve, difficulty, handicap):
        group.command()(command)
    app.add_typer(group, name="lighthouse")
