"""Measures as the rows of a table, with their tests."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd

from splash_sim.analysis.statistics.cells import CellTables
from splash_sim.analysis.statistics.estimates import ALPHA, ESTIMATE_COLUMNS, Measure

TEST_COLUMNS = ["p_value", "comparisons", "p_adjusted", "adjusted_low", "adjusted_high", "gap_high"]
SPREAD_COLUMNS = ["draws", "draw_low", "draw_high"]
ENDS = (("ci_low", "ci_high"), ("adjusted_low", "adjusted_high"), ("draw_low", "draw_high"))


class Row(NamedTuple):
    names: dict[str, Any]  # its `cell`, and whatever else goes before the estimate
    measure: Measure
    null: float = 0.0  # what a test takes for no difference


def rows_of(
    cells: Iterable[CellTables],
    keys: Sequence[str],
    measures: Callable[..., Mapping[Any, Measure]],
    *more: Any,
) -> list[Row]:
    """A row for each of `measures(cell, *more)`, which are named by the values of `keys`."""
    return [
        Row({"cell": cell.number, **dict(zip(keys, key if len(keys) > 1 else [key], strict=True))}, measure)
        for cell in cells
        for key, measure in cell.measured(measures, *more).items()
    ]


def table(rows: Sequence[Row], keys: Sequence[str]) -> pd.DataFrame:
    return frame([_columns(row) for row in rows], keys)


def tested_table(rows: Sequence[Row], keys: Sequence[str]) -> pd.DataFrame:
    """`p_value` goes with the 95% interval, and `p_adjusted` with the adjusted one.

    The adjustment is Bonferroni's, for all the rows that could be tested: Holm's has no interval to agree
    with. The greatest `gap_high` of a cell bounds the greatest gap from no difference, for all cells at once.
    """
    p_values = [row.measure.p_value(row.null) for row in rows]
    comparisons = max(sum(not math.isnan(p_value) for p_value in p_values), 1)
    cells = len({row.names["cell"] for row in rows})
    records = [
        _columns(row)
        | test_columns(
            p_value,
            comparisons,
            row.measure.interval,
            max(abs(end - row.null) for end in row.measure.interval(ALPHA / cells)),
        )
        for row, p_value in zip(rows, p_values, strict=True)
    ]
    return frame(records, keys, TEST_COLUMNS)


def test_columns(
    p_value: float, comparisons: int, interval: Callable[[float], tuple[float, float]], gap_high: float
) -> dict[str, float]:
    adjusted = min(p_value * comparisons, 1.0), *interval(ALPHA / comparisons)  # NaN stays NaN
    return dict(zip(TEST_COLUMNS, (p_value, comparisons, *adjusted, gap_high), strict=True))


def spread_columns(by_draw: Iterable[float]) -> dict[str, float]:
    """The lowest and the highest of the draws' own estimates."""
    values = list(by_draw)
    return dict(zip(SPREAD_COLUMNS, (len(values), min(values), max(values)), strict=True)) if values else {}


def _columns(row: Row) -> dict[str, Any]:
    return row.names | row.measure.columns() | spread_columns(row.measure.by_draw.values())


def frame(records: list[dict[str, Any]], keys: Sequence[str], more: Sequence[str] = ()) -> pd.DataFrame:
    """It has its columns even when empty."""
    spread = SPREAD_COLUMNS * any("draw_low" in record for record in records)
    return pd.DataFrame(records, columns=["cell", *keys, *ESTIMATE_COLUMNS, *spread, *more])


def mirrored(columns: Any, total: float) -> dict[str, Any]:
    """The columns that change, of a frame or of one row, when each estimate becomes `total` less itself."""
    changed = {"estimate": total - columns["estimate"]}
    for low, high in ENDS:
        if low in columns:
            changed |= {low: total - columns[high], high: total - columns[low]}
    return changed
