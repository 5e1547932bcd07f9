"""How games go: who wins, how long they last, how they end."""

import numpy as np
import pandas as pd
from scipy import stats

from splash_sim.analysis.statistics.cells import CellTables
from splash_sim.analysis.statistics.estimates import ALPHA, MIN_GAMES, Measure, mean, proportion, table

# Column of the games table: what its mean is called.
MEANS = {
    "turns": "turns",
    "collapses": "collapses",
    "max_height_mm": "tallest tower (mm)",
    "max_tower_size": "tallest tower (pieces)",
    "lead_changes": "lead changes",
}
# Pearson's test needs about this many expected wins for each side.
MIN_EXPECTED_WINS = 5
AUDIT = "audits that disagreed"


def course_measures(cell: CellTables) -> dict[str, Measure]:
    """The means of a game's course, and the shares of games won, unfinished, or won from behind."""
    measures = {
        name: mean(cell.blocks, cell.games[column]) for column, name in MEANS.items() if column in cell.games
    }
    decided = cell.won.any(axis=1)
    if cell.cooperative:
        return {"win chance": proportion(cell.blocks, decided), **measures}
    if "comeback" in cell.games and decided.any():
        measures["comebacks"] = proportion(cell.blocks[decided], cell.games["comeback"].to_numpy()[decided])
    return {**measures, "unfinished": proportion(cell.blocks, ~decided)}


def course(cells: list[CellTables]) -> pd.DataFrame:
    rows = [
        {"cell": cell.number, "measure": name, "is_share": measure.trials is not None, **measure.columns()}
        for cell in cells
        for name, measure in course_measures(cell).items()
    ]
    frame = table(rows, ["measure", "is_share"])
    return frame.assign(ci_low=frame["ci_low"].astype(float).clip(lower=0))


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


def seat_fairness(cells: list[CellTables]) -> pd.DataFrame:
    """Pearson's test that all sides win equally often, with the side that wins most.

    That side was picked for its result, so its interval holds for all sides at once. `gap_high` bounds how
    far any side is from `fair_share`.
    """
    rows = []
    for cell in cells:
        if not (shares := side_shares(cell)):
            continue
        best = max(shares, key=lambda side: shares[side].estimate)
        fair = 1 / len(shares)
        alpha = ALPHA if len(shares) == 2 else ALPHA / len(shares)
        wins = np.array([share.estimate * share.games for share in shares.values()])
        testable = shares[best].games >= max(MIN_GAMES, MIN_EXPECTED_WINS / fair)
        rows.append(
            {
                "cell": cell.number,
                "best": best,
                "fair_share": fair,
                "gap_high": max(
                    abs(end - fair) for share in shares.values() for end in share.interval(alpha)
                ),
                **shares[best].columns(alpha),
                "p_value": float(stats.chisquare(wins).pvalue) if testable else np.nan,
            }
        )
    return table(rows, ["best", "fair_share", "gap_high"], tested=True)
