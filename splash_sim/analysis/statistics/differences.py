"""Differences between cells, paired by the random numbers that the cells share."""

import pandas as pd

from splash_sim.analysis.statistics.cells import CellTables
from splash_sim.analysis.statistics.estimates import ALPHA, MIN_GAMES, Measure, table
from splash_sim.analysis.statistics.outcomes import course_measures


def cell_measures(cell: CellTables) -> dict[str, Measure]:
    """What cells are compared in. A win rate is left out where it would stand for another factor's."""
    measures = course_measures(cell)
    if cell.cooperative:
        return measures
    for factor in ("strategy", "hand", "seat"):
        if len(rates := cell.win_rates(factor)) > 1 and not (factor == "seat" and cell.tied_to(factor)):
            measures |= {f"win rate of {factor} {label}": rate for label, rate in rates.items()}
    return measures


def cell_differences(cells: list[CellTables], baseline: CellTables) -> pd.DataFrame:
    """Each measure of each cell, less the baseline's. Intervals and `p_adjusted` allow for every row."""
    before = cell_measures(baseline)
    rows, differences = [], []
    for cell in cells:
        if cell is baseline:
            continue
        for name, after in cell_measures(cell).items():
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
    frame = table(rows, ["baseline", "measure", "is_share", "before", "after"], tested=True)
    # Bonferroni's rule, as in the intervals: Holm's would call some changes clear whose interval holds zero.
    return frame.assign(p_adjusted=(frame["p_value"].astype(float) * len(rows)).clip(upper=1))
