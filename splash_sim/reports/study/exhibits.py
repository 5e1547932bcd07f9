"""The report's figures, each with a caption and the numbers behind it."""

import base64
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import matplotlib

from splash_sim.analysis.statistics import wording
from splash_sim.analysis.statistics.balance import Balance
from splash_sim.analysis.statistics.catalogue import Estimates
from splash_sim.plots import style
from splash_sim.plots.balance import plot_estimates

MOST_CELLS_DRAWN_SINGLY = 4
MOST_CELLS_IN_A_FIGURE = 64
MOST_ROWS = 400

# Section: its tables, each with its caption.
_CONTENTS = {
    "Who wins": {
        "strategies": "The chance that one seat wins, by the strategy that holds it.",
        "seats": "Seat 0 starts.",
        "head_to_head": "The row's share of the wins that went to either of the two, seat for seat. "
        "Equals get 50%.",
        "equilibrium": "The mix that no strategy beats head to head.",
        "advantages": "Each strategy's win rate, less that of the average seat at its tables.",
        "skill": "Twice the stronger strategy's head-to-head share, less one. At 0% the game is all luck.",
        "seat_fairness": "The p-value tests whether all seats win equally often.",
    },
    "The pieces": {
        "piece_risks": "“Placing” charges a collapse to the piece placed, and “building on” to the piece "
        "under it. Players chose these placements, so the rates describe their play. A strategy that fells "
        "most towers is left out, unless all do.",
        "pose_risks": "The same, by the way the piece lay.",
        "excess_risks": "Each shape against the rest, for one strategy on towers of one size, "
        "and for placing also on the same top piece.",
        "piece_values": "The effect of being dealt one more of a shape, in place of an average other piece. "
        "The deals were random, so this is cause and effect.",
        "draft_order": "Players take first what they want most.",
        "shape_differences": "Each pair of shapes, like for like.",
    },
    "How games go": {
        "course": "Means over all games, with unfinished ones counted as they stood.",
        "endings": "What ended each game.",
    },
    "Differences between cells": {
        "differences": "Each cell less the baseline, paired game by game. The intervals hold for the whole "
        "table at once.",
    },
    "Checks on the physics": {
        "verdicts": "Statics decides a placement where it proves the outcome, and PyBullet decides the rest.",
    },
}
_NUMBERS_ONLY = {"advantages", "skill", "seat_fairness", "shape_differences", "excess_risks", "verdicts"}
_COURSE_DRAWN = ("win chance", "turns", "collapses")
_HEADINGS = {"best": "seat", "ended_by": "ended by", "other": "against"}


@dataclass(frozen=True)
class Exhibit:
    title: str
    caption: str
    images: list[str]  # data URLs
    headings: list[str]
    rows: list[list[str]]
    names: int  # how many columns name a row; the rest are numbers
    note: str


def sections(tables: Balance) -> dict[str, list[Exhibit]]:
    """The exhibits that have something to show, by section."""
    rivals = any(len(cell.strategies) > 1 for cell in tables.cells)
    made = {
        section: [
            _exhibit(tables.tables[name], caption)
            for name, caption in captions.items()
            if len(tables.tables[name]) and (rivals or name != "strategies")
        ]
        for section, captions in _CONTENTS.items()
    }
    return {section: exhibits for section, exhibits in made.items() if exhibits}


def _exhibit(table: Estimates, caption: str) -> Exhibit:
    several = len(table.cells) > 1
    records: list[Any] = list(table.frame.head(MOST_ROWS).itertuples())
    names = ["cell"] * several + [_HEADINGS.get(key, key) for key in table.topic.keys]
    extras = [column for column in ("placements", "p_adjusted") if column in table.frame]
    views = list(_views(table))
    notes = []
    if table.name == "differences":
        notes.append(f"The baseline is “{table.label(records[0].baseline)}”.")
    if views and not table.topic.across_cells and table.frame["cell"].nunique() > len(views):
        notes.append(f"Only the first {len(views)} cells are drawn.")
    if len(table) > MOST_ROWS:
        notes.append(f"The first {MOST_ROWS} of {len(table):,} rows are listed.")
        notes.append(f"splash_sim.balance(DIR).{table.name}.to_frame() has them all.")
    return Exhibit(
        title=table.topic.title,
        caption=caption,
        images=[_image(table, view) for view in views],
        headings=[
            *names,
            "estimate",
            "95% interval",
            "games",
            *(e.replace("_adjusted", ", corrected") for e in extras),
        ],
        rows=[[table.label(row.cell)] * several + _entries(table, row, extras) for row in records],
        names=len(names),
        note=" ".join(notes),
    )


def _entries(table: Estimates, row: Any, extras: list[str]) -> list[str]:
    unit = table.unit_of(row)
    return [
        *(str(getattr(row, key)) for key in table.topic.keys),
        wording.estimate(row, unit),
        wording.interval(row, unit),
        f"{row.games:,}",
        *(
            f"{row.placements:,}" if extra == "placements" else wording.p_value(row.p_adjusted)
            for extra in extras
        ),
    ]


def _views(table: Estimates) -> Iterator[dict[str, Any]]:
    """The options of each figure to draw of `table`."""
    cells = table.frame["cell"].unique().tolist()
    if table.name in _NUMBERS_ONLY or table.name == "differences":
        return
    if not table.topic.across_cells:
        yield from ({"cell": cell} for cell in cells[:MOST_CELLS_DRAWN_SINGLY])
    elif len(cells) > MOST_CELLS_IN_A_FIGURE:
        return
    elif table.name == "course":
        present = set(table.frame["measure"]) if len(cells) > 1 else set()
        yield from ({"measure": measure} for measure in _COURSE_DRAWN if measure in present)
    elif table.name != "endings" or table.frame["ended_by"].nunique() > 1:
        yield {}


def _image(table: Estimates, view: dict[str, Any]) -> str:
    # The browser draws the text, so letters that Matplotlib's font lacks come out right.
    with style.offscreen(), matplotlib.rc_context({"svg.fonttype": "none"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        drawing = style.render(style.figure_of(plot_estimates(table, **view)), "svg")
    return "data:image/svg+xml;base64," + base64.b64encode(drawing).decode("ascii")
