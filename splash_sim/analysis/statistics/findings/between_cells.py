"""What a study of several cells shows: where its problems are, and what the swept settings change."""

from collections.abc import Iterator, Mapping
from typing import Any

from splash_sim.analysis.statistics.catalogue import Estimates, Unit
from splash_sim.analysis.statistics.cells import CellTables
from splash_sim.analysis.statistics.estimates import MIN_GAMES
from splash_sim.analysis.statistics.findings.finding import Finding, no_difference, significant, widest_gap
from splash_sim.analysis.statistics.wording import counted, decimals_for, listed, number, quote

MOST_CHANGES_TOLD = 3
_SHARES = {"comebacks": "the share of comebacks", "unfinished": "the share of games that nobody wins"}


def about_study(
    cells: list[CellTables], tables: Mapping[str, Estimates], by_cell: list[Finding]
) -> Iterator[Finding]:
    problems = [finding for finding in by_cell if finding.tone == "problem"]
    for subject in dict.fromkeys(finding.subject for finding in problems):
        first = next(finding for finding in problems if finding.subject == subject)
        where = {finding.cell for finding in problems if finding.subject == subject}
        label, *others = (f"“{cell.label}”" for cell in cells if cell.number in where)
        places = "every other cell" if len(where) == len(cells) else listed(others, most=4)
        also = f" The study also finds {subject} with {places}." if others else ""
        yield Finding("problem", subject, f"With {label}: {first.text}{also}")
    yield from _difficulty(tables["course"])
    yield from _changes(tables["differences"])


def _difficulty(course: Estimates) -> Iterator[Finding]:
    chances = course.frame[(course.frame["measure"] == "win chance") & (course.frame["games"] >= MIN_GAMES)]
    rows: list[Any] = list(chances.sort_values("estimate").itertuples())
    if len(rows) > 2 and rows[0].ci_high < rows[-1].ci_low:
        low, high = (f"{quote(row)} with “{course.label(row.cell)}”" for row in (rows[0], rows[-1]))
        yield Finding("fact", "difficulty", f"The win chance runs from {low} to {high}.")


def _changes(table: Estimates) -> Iterator[Finding]:
    rows: list[Any] = list(table.frame.itertuples())
    baseline = f"“{table.label(rows[0].baseline)}”"
    clear = [row for row in significant(rows) if row.ci_low > 0 or row.ci_high < 0]
    # Who wins comes first, and of each measure only its largest change.
    clear.sort(key=lambda row: (not row.measure.startswith("win"), row.is_share, -abs(row.estimate)))
    largest = {row.measure: row for row in reversed(clear)}
    told = [row for row in clear if largest[row.measure] is row][:MOST_CHANGES_TOLD]
    for cell in dict.fromkeys(row.cell for row in told):
        for order, row in enumerate(row for row in told if row.cell == cell):
            lead = "With the same change" if order else f"From {baseline} to “{table.label(cell)}”"
            yield Finding("fact", "changes", f"{lead}, {_change(row, table.unit_of(row))}.")
    if more := len(clear) - len(told):
        text = f"The table of differences holds {counted(more, 'more clear change')}."
        yield Finding("fact", "changes", text)
    shares = [row for row in rows if row.measure.startswith("win")]
    if shares and not any(row.measure.startswith("win") for row in clear):
        yield no_difference(
            "changes",
            widest_gap(shares),
            min(row.games for row in shares),
            even="The swept settings do not change who wins",
            question="whether the swept settings change who wins",
        )


def _change(row: Any, unit: Unit) -> str:
    level: Unit = "share" if row.is_share else "number"
    before, after = (number(value, level, decimals_for(row, unit)) for value in (row.before, row.after))
    plain = row.measure.startswith(("win", "tallest"))
    name = f"the {row.measure}" if plain else _SHARES.get(row.measure, f"the number of {row.measure}")
    way = "rises" if row.estimate > 0 else "falls"
    return f"{name} {way} from {before} to {after}, a change of {quote(row, unit)}"
