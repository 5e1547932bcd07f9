"""The table as text and as HTML."""

from collections.abc import Iterable, Sequence
from html import escape
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lighthouse.state import Lighthouse, State

_HEADINGS = ("island", "seat", "colours", "disks, bottom first", "needs", "")


def status(state: "State") -> str:
    """What the game waits for, or how it ended."""
    if state.ended_by == "lighthouses":
        if state.setup.cooperative:
            return "Every lighthouse is finished: everyone wins."
        return f"Seat {state.winners[0]} has finished every lighthouse, and wins."
    if state.ended_by == "boat":
        return "The boat has reached the big island: everyone loses."
    if state.ended_by == "unfinished":
        return f"Unfinished after {state.turns} turns."
    waiting = {"roll": "to roll", "rob": "may rob", "free": "to place a free piece"}
    return f"Seat {state.seat} {waiting.get(state.phase) or 'to place ' + ' and '.join(state.colours)}."


def table_text(state: "State") -> str:
    rows = [_row(state, place, " ".join(house.disks)) for place, house in enumerate(state.lighthouses)]
    return "\n".join([_sea(state), text_table([_HEADINGS, *rows]), status(state)])


def table_html(state: "State") -> str:
    rows = []
    for place, house in enumerate(state.lighthouses):
        cells = [escape(cell) for cell in _row(state, place, "")]
        cells[_HEADINGS.index("disks, bottom first")] = " ".join(map(_disk, house.disks))
        rows.append(cells)
    return f"<pre>{escape(_sea(state))}</pre>{_table(_HEADINGS, rows)}<p>{escape(status(state))}</p>"


def text_table(rows: Sequence[Sequence[str]]) -> str:
    """Rows in aligned columns."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def html_table(rows: Sequence[Sequence[str]]) -> str:
    """Rows of plain text as a table. The first holds the headings."""
    return _table(rows[0], [[escape(cell) for cell in row] for row in rows[1:]])


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(tag: str, cells: Iterable[str]) -> str:
        return "<tr>" + "".join(f'<{tag} style="text-align:left">{cell}</{tag}>' for cell in cells) + "</tr>"

    return f"<table>{line('th', map(escape, headings))}{''.join(line('td', row) for row in rows)}</table>"


def _row(state: "State", place: int, disks: str) -> tuple[str, ...]:
    house: Lighthouse = state.lighthouses[place]
    marks = ["Wally's island"] * (house.card == 0) + ["Wally is here"] * (place == state.wally_island)
    needs = " or ".join(house.needs) or "finished"
    return str(place), str(house.owner), "-".join(house.colours), disks, needs, ", ".join(marks)


def _sea(state: "State") -> str:
    steps = ["B" if step == state.boat else "~" for step in range(state.setup.sea_cards + 2)]
    track = " ".join([steps[0].replace("~", "."), "|", *steps[1:-1], "|", steps[-1].replace("~", "^")])
    return f"Boat: {track}  (step {state.boat} of {state.setup.sea_cards + 1})"


def _disk(colour: str) -> str:
    # Only a bare word may reach the style; the browser ignores one that names no colour.
    fill = colour if colour.isascii() and colour.isalpha() else "grey"
    return (
        f'<span style="background:{fill};border:1px solid grey;padding:0 .5em"></span>&nbsp;{escape(colour)}'
    )
