"""`splash-sim odds`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from splash_sim.cli.common import (
    HandOption,
    JsonFlag,
    PiecesOption,
    PlotOption,
    SeedOption,
    print_json,
    save_plot,
)

if TYPE_CHECKING:
    from splash_sim.physics.model.tower import Tower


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
    samples: Annotated[int | None, typer.Option(help="For each chance. 100,000 for a stack.")] = None,
    engine_samples: Annotated[
        int | None, typer.Option(help="The most undecided samples to simulate. 100 for a stack.")
    ] = None,
    seed: SeedOption = 0,
    plot: PlotOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Estimate the chance that a stack or a placement collapses."""
    from splash_sim.core.errors import InputError
    from splash_sim.hands.hand import PRESETS, load_hand
    from splash_sim.odds import estimators as library
    from splash_sim.odds.results import Odds, OddsTable, StackOdds

    if (stack is not None) + (tower is not None) + matrix != 1:
        raise InputError("give one of --stack, --tower or --matrix")
    if (tower is None) != (piece is None) or (aim_map and tower is None):
        raise InputError("--tower and --piece go together, and --map needs both")
    if stack is None and (hands is not None or aim != "balance"):
        raise InputError("--hands and --aim go with --stack")
    effort: library.Effort = {"seed": seed}
    if engine_samples is not None:
        effort["engine_samples"] = engine_samples
    if samples is not None:
        effort["samples"] = samples
    used = [load_hand(name.strip()) for name in hands.split(",")] if hands else [load_hand(hand)]
    result: Odds | OddsTable
    if stack is not None and hands:
        result = library.hand_odds(stack, used, pieces=pieces, aim=aim, **effort)
    elif stack is not None:
        result = library.stack_odds(stack, hand=used[0], pieces=pieces, aim=aim, **effort)
    elif tower is None or piece is None:
        result = library.pair_odds(pieces, hand=used[0], **effort)
    elif aim_map:
        result = library.aim_odds(_one_tower(tower), piece, hand=used[0], pieces=pieces, **effort)
    else:
        result = library.placement_odds(_one_tower(tower), piece, hand=used[0], pieces=pieces, **effort)

    rows = list(result.rows) if isinstance(result, StackOdds | OddsTable) else [result.to_dict()]
    assumed = [f"the hand {steady.name!r}" for steady in used if steady == PRESETS.get(steady.name)]
    if pieces is None:
        assumed.append("the sizes of the stick, plate and prism")
    if as_json:
        fields = result.to_dict() if isinstance(result, Odds) else {"rows": rows}
        by_height = {"by_height": rows} if isinstance(result, StackOdds) else {}
        about = {"hands": [steady.model_dump() for steady in used], "seed": seed, "assumed": assumed}
        print_json({**fields, **by_height, **about})
    else:
        _print_table(rows)
        if assumed:
            print(f"Assumed: {'; '.join(assumed)}.")
    save_plot(result, plot)


def _one_tower(path: Path) -> "Tower":
    from splash_sim.core.errors import InputError
    from splash_sim.physics.tower_files import load_towers

    towers = load_towers(path)
    if len(towers) > 1:
        raise InputError(f"{path}: holds {len(towers)} towers, and odds takes one")
    return towers[0]


def _print_table(rows: list[dict[str, Any]]) -> None:
    labels = list(rows[0])[: list(rows[0]).index("p_collapse")]
    table = [[*labels, "collapse", "95% interval", "samples", "undecided", "simulated"]]
    table += [
        [
            *(f"{row[label]:.4g}" if isinstance(row[label], float) else str(row[label]) for label in labels),
            f"{row['p_collapse']:.2%}",
            f"{row['ci_low']:.2%} to {row['ci_high']:.2%}",
            *(f"{row[count]:,}" for count in ("samples", "undecided", "simulated")),
        ]
        for row in rows
    ]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for line in table:
        print("  ".join(cell.rjust(width) for cell, width in zip(line, widths, strict=True)))
