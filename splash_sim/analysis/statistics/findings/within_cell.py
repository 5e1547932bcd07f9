"""What one cell shows: about who wins, the pieces and the course of a game."""

from collections.abc import Iterator, Mapping
from typing import Any

from splash_sim.analysis.statistics.catalogue import Estimates
from splash_sim.analysis.statistics.cells import CellTables
from splash_sim.analysis.statistics.differences import game_measures
from splash_sim.analysis.statistics.estimates import MIN_GAMES
from splash_sim.analysis.statistics.findings.finding import (
    TOO_FEW,
    Finding,
    Quantity,
    Rows,
    View,
    same_level,
    same_side,
)
from splash_sim.analysis.statistics.findings.shapes import about_shapes
from splash_sim.analysis.statistics.findings.winners import about_winners
from splash_sim.analysis.statistics.outcomes import AUDIT
from splash_sim.analysis.statistics.wording import quote, quoted
from splash_sim.core.wording import counted


def about_cell(cell: CellTables, tables: Mapping[str, Estimates]) -> Iterator[Finding]:
    if (games := cell.deals) < MIN_GAMES:
        sample = counted(games, "game" if games == len(cell.games) else "different deal")
        why = f"{sample}, and no test is made on fewer than {MIN_GAMES}"
        yield Finding("open", "sample", f"{TOO_FEW} anything: {why}.", headline=f"{TOO_FEW} anything")
        return
    rows = {name: table.rows(cell.number) for name, table in tables.items()}
    yield from about_winners(cell, rows)
    yield from about_shapes(cell, rows)
    yield from _course(cell, rows)
    yield from _faults(rows)


def _quantity(measure: str) -> Quantity:
    return Quantity(measure, game_measures, measure)


def _level(row: Any, subject: str, headline: str, text: str) -> Finding:
    claim = same_level(row, _quantity(row.measure))
    view = View("course", {"measure": row.measure})
    return Finding("fact", subject, text, headline=headline, view=view, claim=claim)


def _course(cell: CellTables, rows: Rows) -> Iterator[Finding]:
    course = {row.measure: row for row in rows["course"]}
    if row := course.get("win chance"):
        headline = f"The players win about {quoted(row).value} of games"
        yield _level(row, "difficulty", headline, f"The players win {quote(row, after=' of games')}.")
    row = course["turns"]
    text = f"The average game lasts {quote(row, 'number', ' turns')}."
    if "minutes" in course:
        text += f" At the assumed pace, that is {quote(course['minutes'], 'number', ' minutes')}."
    if not cell.games["finished"].all():
        text += " Some were stopped at the limit on turns, so played out they would last longer."
    yield _level(row, "length", f"A game lasts about {counted(round(row.estimate), 'turn')}", text)
    if row := course.get("collapses"):
        text = f"A game's tallest tower is {quote(course['tallest tower (mm)'], 'number', ' mm high')}."
        if cell.games["collapses"].nunique() > 1:
            text += f" The average game sees {quote(row, 'number', ' collapses')}."
            yield _level(row, "collapses", f"The tower falls about {row.estimate:.1f} times a game", text)
        else:
            headline = f"Every game saw {counted(round(row.estimate), 'collapse')}"
            yield Finding("fact", "collapses", f"{headline}. {text}", headline=headline)
        usual = max(rows["endings"], key=lambda row: row.estimate)
        headline = f"The commonest ending here was “{usual.ended_by.replace('_', ' ')}”"
        yield Finding(
            "fact", "endings", f"{headline}, in {quote(usual, after=' of games')}.", headline=headline
        )
    if row := course.get("comebacks"):
        changes = quote(course["lead changes"], "number", " times a game")
        behind = quote(row, after=" of decided games")
        text = f"The lead changes {changes}. The winner was behind at half time in {behind}."
        headline = f"About {quoted(row).value} of winners come from behind"
        yield _level(row, "drama", headline, text)


def _faults(rows: Rows) -> Iterator[Finding]:
    for row in rows["course"]:
        if row.measure == "unfinished" and row.estimate > 0:
            yield Finding(
                "problem",
                "games that nobody wins",
                f"Nobody won {quote(row, after=' of games')}.",
                headline=f"{'Some games end' if row.estimate < 1 else 'Every game ended'} with no winner",
                view=View("course", {"measure": row.measure}),
                claim=same_side(row, _quantity(row.measure)),
            )
    for row in rows["verdicts"]:
        if row.verdict == AUDIT and row.estimate > 0:
            share = quote(row, after=f" of {counted(row.placements, 'audited placement')}")
            yield Finding(
                "problem",
                "a failed audit",
                f"The audit's engine disagreed with the verdict on {share}.",
                headline="A check on the physics disagreed with some verdicts",
                view=View("verdicts", {"verdict": AUDIT}),
            )
