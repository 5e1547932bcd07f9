"""The tables of a study, put into sentences. A sentence claims a difference only after correction."""

from collections.abc import Mapping
from dataclasses import replace
from typing import get_args

from splash_sim.analysis.statistics.catalogue import Estimates
from splash_sim.analysis.statistics.cells import CellTables
from splash_sim.analysis.statistics.findings.between_cells import about_study
from splash_sim.analysis.statistics.findings.finding import Finding, Tone
from splash_sim.analysis.statistics.findings.within_cell import about_cell


def find_all(cells: list[CellTables], tables: Mapping[str, Estimates]) -> list[Finding]:
    """Those about the whole study, and then each cell's, with its problems first."""
    by_cell = [
        replace(finding, cell=cell.number)
        for cell in cells
        for finding in sorted(about_cell(cell, tables), key=lambda found: get_args(Tone).index(found.tone))
    ]
    return [*about_study(cells, tables, by_cell), *by_cell] if len(cells) > 1 else by_cell
