"""The tables of a study, put into sentences. A sentence claims a difference only after correction."""

from collections.abc import Mapping
from dataclasses import replace
from typing import get_args

from splash_sim.analysis.statistics.catalogue import Estimates
from splash_sim.analysis.statistics.cells import CellTables
from splash_sim.analysis.statistics.findings.between_cells import about_study
from splash_sim.analysis.statistics.findings.finding import Finding, Tone
from splash_sim.analysis.statistics.findings.within_cell import about_cell

MOST_MAIN = 5
# Among findings of one tone, what a designer asks first.
_SUBJECTS = (
    "a failed audit",
    "a degenerate strategy",
    "games that nobody wins",
    "unequal hands",
    "unequal seats",
    "pieces of unequal value",
    "changes",
    "difficulty",
    "strategies",
    "hands",
    "seats",
    "piece values",
    "piece risks",
    "length",
    "collapses",
    "drama",
)


def main_findings(findings: list[Finding]) -> list[Finding]:
    """Those that open the report: problems first and open ones last, each with its own subject and figure."""
    urgency = {"problem": 0, "fact": 1, "sound": 1, "open": 2}
    shown = [finding for finding in findings if finding.view]
    chosen: dict[str, Finding] = {}
    for finding in sorted(shown, key=lambda found: (urgency[found.tone], _SUBJECTS.index(found.subject))):
        if all(finding.view != other.view for other in chosen.values()):
            chosen.setdefault(finding.subject, finding)
    return list(chosen.values())[:MOST_MAIN]


def find_all(cells: list[CellTables], tables: Mapping[str, Estimates]) -> list[Finding]:
    """Those about the whole study, and then each cell's, with its problems first."""
    by_cell = [
        replace(finding, cell=cell.number)
        for cell in cells
        for finding in sorted(about_cell(cell, tables), key=lambda found: get_args(Tone).index(found.tone))
    ]
    return [*about_study(cells, tables, by_cell), *by_cell] if len(cells) > 1 else by_cell
