"""The table as text and as HTML."""

from collections.abc import Sequence
from html import escape
from typing import NamedTuple

from splash_sim.core.text_tables import html_table, text_table

_HEADINGS = ("island", "seat", "colours", "disks, bottom first", "needs", "")


class IslandRow(NamedTuple):
    place: int
    owner: int
    colours: Sequence[str]
    disks: Sequence[str]
    needs: Sequence[str]
    marks: Sequence[str]


def table_text(sea: str, islands: Sequence[IslandRow], status: str) -> str:
    return "\n".join([sea, text_table([_HEADINGS, *map(_cells, islands)]), status])


def table_html(sea: str, islands: Sequence[IslandRow], status: str) -> str:
    rows = [[escape(cell) for cell in _cells(island)] for island in islands]
    for row, island in zip(rows, islands, strict=True):
        row[_HEADINGS.index("disks, bottom first")] = " ".join(map(_disk, island.disks))
    return f"<pre>{escape(sea)}</pre>{html_table([_HEADINGS, *rows], escaped=True)}<p>{escape(status)}</p>"


def sea_track(boat: int, sea_cards: int) -> str:
    steps = ["B" if step == boat else "~" for step in range(sea_cards + 2)]
    track = " ".join([steps[0].replace("~", "."), "|", *steps[1:-1], "|", steps[-1].replace("~", "^")])
    return f"Boat: {track}  (step {boat} of {sea_cards + 1})"


def _cells(island: IslandRow) -> tuple[str, ...]:
    place, owner, colours, disks, needs, marks = island
    wanted = " or ".join(needs) or "finished"
    return str(place), str(owner), "-".join(colours), " ".join(disks), wanted, ", ".join(marks)


def _disk(colour: str) -> str:
    # Only a bare word may reach the style; the browser ignores one that names no colour.
    fill = colour if colour.isascii() and colour.isalpha() else "grey"
    return (
        f'<span style="background:{fill};border:1px solid grey;padding:0 .5em"></span>&nbsp;{escape(colour)}'
    )
