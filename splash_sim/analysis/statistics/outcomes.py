"""How games go: who wins, how long they last, how they end."""

import pandas as pd

from splash_sim.analysis.statistics.cells import CellTables, Factor
from splash_sim.analysis.statistics.estimates import Measure, mean, proportion
from splash_sim.analysis.statistics.tables import Row, rows_of, table, tested_table

# Column of the games table: what its mean is called.
MEANS = {
    "turns": "turns",
    "collapses": "collapses",
    "minutes": "minutes",
    "max_height_mm": "tallest tower (mm)",
    "max_tower_size": "tallest tower (pieces)",
    "lead_changes": "lead changes",
}
AUDIT = "audits that disagreed"


def _lead_is_sound(cell: CellTables) -> bool:
    """Format version 1 recorded a lead that took no account of drops that lose."""
    return cell.format_version > 1 or bool(cell.settings.get("rules", {}).get("drops_result") != "lose")


def win_rates(cells: list[CellTables], factor: Factor) -> pd.DataFrame:
    rivals = [cell for cell in cells if not cell.cooperative]
    return table(rows_of(rivals, [factor], CellTables.win_rates, factor), [factor])


def hands(cells: list[CellTables]) -> pd.DataFrame:
    """Each hand's win rate where hands differ, tested against `fair_share`, that of the average seat."""
    rows = [
        Row({"cell": cell.number, "hand": hand, "fair_share": fair}, rate, fair)
        for cell in cells
        if len(cell.holders["hand"].labels) > 1
        for fair in [float(cell.won.mean())]
        for hand, rate in cell.measured(CellTables.win_rates, "hand").items()
    ]
    return tested_table(rows, ["hand", "fair_share"])


def course_measures(cell: CellTables) -> dict[str, Measure]:
    """The means of a game's course, and the shares of games won, unfinished, or won from behind."""
    measures = {
        name: mean(cell.blocks, cell.games[column]).within(1 if column == "turns" else 0)
        for column, name in MEANS.items()
        if column in cell.games and (column != "lead_changes" or _lead_is_sound(cell))
    }
    decided = cell.won.any(axis=1)
    if cell.cooperative:
        return {"win chance": proportion(cell.blocks, decided), **measures}
    if "comeback" in cell.games and _lead_is_sound(cell) and decided.any():
        measures["comebacks"] = proportion(cell.blocks[decided], cell.games["comeback"].to_numpy()[decided])
    return {**measures, "unfinished": proportion(cell.blocks, ~decided)}


def course(cells: list[CellTables]) -> pd.DataFrame:
    rows = rows_of(cells, ["measure"], course_measures)
    rows = [Row(names | {"is_share": measure.trials is not None}, measure) for names, measure, _ in rows]
    return table(rows, ["measure", "is_share"])


def _ending_shares(cell: CellTables) -> dict[str, Measure]:
    ends = sorted((cell.pooled or cell).games["ended_by"].unique())
    return {end: proportion(cell.blocks, cell.games["ended_by"] == end) for end in ends}


def endings(cells: list[CellTables]) -> pd.DataFrame:
    return table(rows_of(cells, ["ended_by"], _ending_shares), ["ended_by"])


def _verdict_shares(cell: CellTables) -> dict[str, Measure]:
    placed, audited = cell.placements, cell.placements[cell.placements["audited"]]
    shares = {
        f"decided by {method}": proportion(placed["block"], placed["decided_by"] == method)
        for method in sorted((cell.pooled or cell).placements["decided_by"].unique())
        if len(placed)
    }
    return shares | (
        {AUDIT: proportion(audited["block"], audited["audit_disagreed"])} if len(audited) else {}
    )


def verdicts(cells: list[CellTables]) -> pd.DataFrame:
    """The share of placements that each method decided, and of audited ones on which the engine disagreed."""
    return placement_table(rows_of(cells, ["verdict"], _verdict_shares), ["verdict"])


def placement_table(rows: list[Row], keys: list[str]) -> pd.DataFrame:
    """Shares of placements, each with its count of them."""
    rows = [Row(names | {"placements": round(share.trials or 0)}, share) for names, share, _ in rows]
    return table(rows, [*keys, "placements"])


def side_shares(cell: CellTables) -> dict[str, Measure]:
    """Each side's share of the games that somebody won. A side is a seat, or seats that win together."""
    decided = cell.won.any(axis=1)
    if cell.cooperative or not decided.any():
        return {}
    won = cell.won[decided]
    sides = cell.players // int(won.sum(axis=1).max())
    if sides < 2:
        return {}
    return {
        _side_name(range(side, cell.players, sides)): proportion(cell.blocks[decided], won[:, side])
        for side in range(sides)
    }


def _side_name(seats: range) -> str:
    return f"seat {seats[0]}" if len(seats) == 1 else "the team in seats " + " and ".join(map(str, seats))
