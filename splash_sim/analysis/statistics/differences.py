"""Differences between cells, paired by the random numbers that the cells share."""

import pandas as pd

from splash_sim.analysis.statistics.cells import CellTables
from splash_sim.analysis.statistics.estimates import Measure
from splash_sim.analysis.statistics.outcomes import MEANS, course_measures
from splash_sim.analysis.statistics.pieces import risks
from splash_sim.analysis.statistics.tables import Row, tested_table
from splash_sim.analysis.statistics.values import values


def game_measures(cell: CellTables) -> dict[str, Measure]:
    """How games go and who wins. A win rate is left out where it would stand for another factor's."""
    measures = dict(cell.once(course_measures))
    whole = cell.pooled or cell
    for factor in () if cell.cooperative else ("strategy", "hand", "seat"):
        if len(whole.holders[factor].labels) > 1 and not (factor == "seat" and whole.once(_seats_are_tied)):
            rates = cell.once(CellTables.win_rates, factor)
            measures |= {f"win rate of {factor} {label}": rate for label, rate in rates.items()}
    return measures


def _seats_are_tied(cell: CellTables) -> bool:
    return bool(cell.tied_to("seat"))


def cell_measures(cell: CellTables) -> dict[str, Measure]:
    """What cells are compared in: the games, and each shape's value and risks."""
    measures = dict(cell.once(game_measures))
    if len(cell.placements):
        measures |= {f"value of {shape}": value for shape, value in cell.once(values).items()}
        measures |= {f"risk of {risk} {shape}": one for (risk, shape), one in cell.once(risks, False).items()}
    return measures


def is_share(measure: str) -> bool:
    """Whether it is a chance or a difference of chances, and so is given in per cent or in points."""
    return measure not in MEANS.values()


def cell_differences(cells: list[CellTables], baseline: CellTables) -> pd.DataFrame:
    """Each measure of each cell, less the baseline's."""
    others = [cell for cell in cells if cell is not baseline]
    before = baseline.measured(cell_measures) if others else {}
    rows = [
        Row(
            {"cell": cell.number, "baseline": baseline.number, "measure": name, "is_share": is_share(name)}
            | {"before": before[name].estimate, "after": after.estimate},
            after - before[name],
        )
        for cell in others
        for name, after in cell.measured(cell_measures).items()
        # A seat's win rate falls with the number of players, which is no news.
        if name in before and (cell.players == baseline.players or not name.startswith("win rate"))
    ]
    return tested_table(rows, ["baseline", "measure", "is_share", "before", "after"])
