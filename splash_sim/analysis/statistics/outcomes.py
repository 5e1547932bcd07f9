"""How games go: who wins, how long they last, how they end."""

import numpy as np
import pandas as pd

from splash_sim.analysis.statistics.cells import CellTables, Factor
from splash_sim.analysis.statistics.estimates import ALPHA, Measure, mean, proportion, table

# Column of the games table: what its mean is called.
MEANS = {
    "turns": "turns",
    "collapses": "collapses",
    "minutes": "minutes",
    "max_height_mm": "tallest tower (mm)",
    "max_tower_size": "tallest tower (pieces)",
    "lead_changes": "lead changes",
}
# A test of the sides needs about this many expected wins for each side.
MIN_EXPECTED_WINS = 5
AUDIT = "audits that disagreed"


def _lead_is_sound(cell: CellTables) -> bool:
    """Format version 1 recorded a lead that took no account of drops that lose."""
    return cell.format_version > 1 or bool(cell.settings.get("rules", {}).get("drops_result") != "lose")


def win_rates(cells: list[CellTables], factor: Factor) -> pd.DataFrame:
    rows = [
        {"cell": cell.number, factor: label, **rate.columns()}
        for cell in cells
        if not cell.cooperative
        for label, rate in cell.win_rates(factor).items()
    ]
    return table(rows, [factor])


def hands(cells: list[CellTables]) -> pd.DataFrame:
    """Each hand's win rate where hands differ, tested against `fair_share`, that of the average seat."""
    rows = []
    for cell in cells:
        if len(rates := cell.win_rates("hand")) > 1:
            fair = float(cell.won.mean())
            rows += [
                {"cell": cell.number, "hand": hand, "fair_share": fair, **rate.columns()}
                | {"p_value": rate.p_value(fair)}
                for hand, rate in rates.items()
            ]
    return table(rows, ["hand", "fair_share"], tested=True)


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
    rows = [
        {"cell": cell.number, "measure": name, "is_share": measure.trials is not None, **measure.columns()}
        for cell in cells
        for name, measure in course_measures(cell).items()
    ]
    return table(rows, ["measure", "is_share"])


def endings(cells: list[CellTables]) -> pd.DataFrame:
    rows = [
        {
            "cell": cell.number,
            "ended_by": end,
            **proportion(cell.blocks, cell.games["ended_by"] == end).columns(),
        }
        for cell in cells
        for end in sorted(cell.games["ended_by"].unique())
    ]
    return table(rows, ["ended_by"])


def verdicts(cells: list[CellTables]) -> pd.DataFrame:
    """The share of placements that each method decided, and of audited ones on which PyBullet disagreed."""
    rows = []
    for cell in cells:
        placed, audited = cell.placements, cell.placements[cell.placements["audited"]]
        shares = {
            f"decided by {method}": proportion(placed["block"], placed["decided_by"] == method)
            for method in sorted(placed["decided_by"].unique())
        }
        if len(audited):
            shares[AUDIT] = proportion(audited["block"], audited["audit_disagreed"])
        rows += [
            {"cell": cell.number, "verdict": name, "placements": round(share.trials or 0), **share.columns()}
            for name, share in shares.items()
        ]
    return table(rows, ["verdict", "placements"])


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


def seat_fairness(cells: list[CellTables], *, worst: bool = False) -> pd.DataFrame:
    """The side that wins most, or of three or more the one that wins least, tested against `fair_share`.

    It was picked for its result, so its interval and its p-value both allow for every side. `gap_high` bounds
    how far any side is from `fair_share`.
    """
    rows, key = [], "worst" if worst else "best"
    for cell in cells:
        if len(shares := side_shares(cell)) < 2 + worst:
            continue
        side = (min if worst else max)(shares, key=lambda side: shares[side].estimate)
        fair, picks = 1 / len(shares), 1 if len(shares) == 2 else len(shares)
        ends = [end for share in shares.values() for end in share.interval(ALPHA / picks)]
        testable = shares[side].games * fair >= MIN_EXPECTED_WINS
        rows.append(
            {
                "cell": cell.number,
                key: side,
                "fair_share": fair,
                "gap_high": max(abs(end - fair) for end in ends),
                **shares[side].columns(ALPHA / picks),
                "p_value": np.minimum(picks * shares[side].p_value(fair), 1) if testable else np.nan,
            }
        )
    return table(rows, [key, "fair_share", "gap_high"], tested=True)
