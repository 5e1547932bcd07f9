"""Differences between cells, paired by the random numbers that the cells share."""

import pandas as pd

from splash_sim.analysis.statistics.cells import CellTables
from splash_sim.analysis.statistics.estimates import ALPHA, MIN_GAMES, Measure, proportion, table
from splash_sim.analysis.statistics.outcomes import course_measures


def _measures(cell: CellTables) -> dict[str, Measure]:
    measures = course_measures(cell)
    if cell.cooperative:
        return measures
    if len(cell.strategies) > 1:
        for strategy in cell.strategies:
            seats, wins = cell.seats_and_wins(strategy)
            played = seats > 0
            measures[f"win rate of strategy {strategy}"] = proportion(
                cell.blocks[played], wins[played], seats[played]
            )
    for seat in range(cell.players):
        measures[f"win rate of seat {seat}"] = proportion(cell.blocks, cell.won[:, seat])
    return measures


def cell_differences(cells: list[CellTables], baseline: CellTables) -> pd.DataFrame:
    """Each measure of each cell, less the baseline's. The intervals hold for the whole table at once."""
    before = _measures(baseline)
    rows, differences = [], []
    for cell in cells:
        if cell is baseline:
            continue
        for name, after in _measures(cell).items():
            # A seat's win rate falls with the number of players, which is no news.
            if name in before and (cell.players == baseline.players or not name.startswith("win rate")):
                difference = after - before[name]
                enough = min(after.games, before[name].games) >= MIN_GAMES
                differences.append(difference)
                rows.append(
                    {
                        "cell": cell.number,
                        "baseline": baseline.number,
                        "measure": name,
                        "is_share": after.trials is not None,
                        "before": before[name].estimate,
                        "after": after.estimate,
                        "p_value": difference.p_value() if enough else float("nan"),
                    }
                )
    for row, difference in zip(rows, differences, strict=True):
        row |= difference.columns(ALPHA / len(rows))
    return table(rows, ["baseline", "measure", "is_share", "before", "after"], tested=True)
