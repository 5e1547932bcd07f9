"""What a study of several cells shows: where its problems are, and what the swept settings change."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from splash_sim.analysis.statistics.catalogue import Estimates
from splash_sim.analysis.statistics.cells import CellTables
from splash_sim.analysis.statistics.differences import cell_measures, game_measures
from splash_sim.analysis.statistics.estimates import MIN_GAMES
from splash_sim.analysis.statistics.findings.finding import (
    Claim,
    Finding,
    Quantity,
    View,
    furthest,
    near,
    no_difference,
    same_side,
    significant,
    widest_gap,
)
from splash_sim.analysis.statistics.wording import measure_name, quote, quoted
from splash_sim.core.wording import Unit, counted, listed, number

MOST_CHANGES_TOLD = 3
_WIN_RATE_TABLES = {"strategy": "strategies", "hand": "hands", "seat": "seats"}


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
        yield replace(first, cell=None, text=f"With {label}: {first.text}{also}")
    yield from _difficulty(tables["course"])
    yield from _changes(tables["differences"])


def _difficulty(course: Estimates) -> Iterator[Finding]:
    chances = course.frame[(course.frame["measure"] == "win chance") & (course.frame["games"] >= MIN_GAMES)]
    rows: list[Any] = list(chances.sort_values("estimate").itertuples())
    if len(rows) > 2 and rows[0].ci_high < rows[-1].ci_low:
        low, high = (f"{quote(row)} with “{course.label(row.cell)}”" for row in (rows[0], rows[-1]))
        text, view = f"The win chance runs from {low} to {high}.", View("course", {"measure": "win chance"})
        claim = Claim(rows[-1].cell, _quantity("win chance"), 0, math.inf, baseline=rows[0].cell)
        yield Finding(
            "fact",
            "difficulty",
            text,
            headline="The settings change how hard the game is",
            view=view,
            claim=claim,
        )


def _changes(table: Estimates) -> Iterator[Finding]:
    rows: list[Any] = list(table.frame.itertuples())
    if not rows:
        return
    baseline = f"“{table.label(rows[0].baseline)}”"
    clear = significant(rows)
    # Who wins comes first, and of each measure only its largest change.
    clear.sort(
        key=lambda row: (
            not row.measure.startswith("win"),
            _of_a_shape(row.measure),
            row.is_share,
            -abs(row.estimate),
        )
    )
    largest = {row.measure: row for row in reversed(clear)}
    told = [row for row in clear if largest[row.measure] is row][:MOST_CHANGES_TOLD]
    for row in told:
        label = f"“{table.label(row.cell)}”"
        yield Finding(
            "fact",
            "changes",
            f"From {baseline} to {label}, {_change(row, table.unit_of(row))}.",
            headline=f"With {label}, {_gist(row)}",
            view=_view(row.measure),
            claim=same_side(row, _quantity(row.measure), baseline=row.baseline),
        )
    if more := len(clear) - len(told):
        text = f"The table of differences holds {counted(more, 'more clear change')}."
        yield Finding("fact", "changes", text, headline="There are more clear changes")
    shares = [row for row in rows if row.measure.startswith("win")]
    if shares and not any(row.measure.startswith("win") for row in clear):
        widest = furthest(shares)
        yield no_difference(
            "changes",
            widest_gap(shares),
            min(row.games for row in shares),
            even="The swept settings hardly change who wins",
            question="whether the swept settings change who wins",
            view=_view(widest.measure),
            claim=replace(near(widest, _quantity(widest.measure)), baseline=widest.baseline),
        )


def _quantity(measure: str) -> Quantity:
    return Quantity(measure, cell_measures if _of_a_shape(measure) else game_measures, measure)


def _of_a_shape(measure: str) -> bool:
    return measure.startswith(("value of", "risk of"))


def _view(measure: str) -> View:
    if measure.startswith("win rate"):
        return View(_WIN_RATE_TABLES[measure.split()[3]])
    return View("differences" if _of_a_shape(measure) else "course", {"measure": measure})


def _gist(row: Any) -> str:
    if row.measure.startswith("win rate"):
        holder = row.measure.removeprefix("win rate of ").removeprefix("strategy ")
        return f"{holder} wins {'more' if row.estimate > 0 else 'less'} often"
    return f"{measure_name(row.measure)} {'rises' if row.estimate > 0 else 'falls'}"


def _change(row: Any, unit: Unit) -> str:
    level: Unit = "share" if row.is_share and not row.measure.startswith("value") else unit
    before, after = (number(value, level, quoted(row, unit).decimals) for value in (row.before, row.after))
    way = "rises" if row.estimate > 0 else "falls"
    return f"{measure_name(row.measure)} {way} from {before} to {after}, a change of {quote(row, unit)}"
