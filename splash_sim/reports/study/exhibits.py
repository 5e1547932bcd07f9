"""The report's figures, each with a caption and the numbers behind it."""

import base64
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import matplotlib
import numpy as np
import pandas as pd

from splash_sim.analysis.statistics import wording
from splash_sim.analysis.statistics.balance import Balance
from splash_sim.analysis.statistics.catalogue import Estimates
from splash_sim.analysis.statistics.cells import CellTables, Factor
from splash_sim.analysis.statistics.findings.finding import View
from splash_sim.core.wording import listed
from splash_sim.plots import style
from splash_sim.plots.balance import line_axis, plot_estimates
from splash_sim.plots.estimate_rows import fit_width

MOST_CELLS_DRAWN_SINGLY = 4
MOST_CELLS_IN_A_FIGURE = 64
MOST_ROWS = 400
MOST_CELLS_BESIDE_A_FINDING = 12
# Narrow enough to read on a phone, and beside its text on a laptop.
NARROW_INCHES = 4.6

# Section: its tables, each with its caption.
_CONTENTS = {
    "What the uncertain numbers change": {
        "sensitivity": "The change in a measure as one number goes from its 10th to its 90th percentile, by "
        "a regression across the draws on all the numbers at once. “Small” is surely within 5 points, or a "
        "tenth of a mean. “Too few draws” means that an effect that matters is still possible.",
        "robustness": "The share of draws whose own games agree with each finding. With few games a "
        "draw, chance alone makes some disagree. A driver is named only if it stands out from chance.",
    },
    "Who wins": {
        "strategies": "The chance that one seat wins, by the strategy that holds it.",
        "hands": "The same, by the hand. The p-value tests it against the average seat.",
        "seats": "Seat 0 starts.",
        "head_to_head": "The row's share of the wins that went to either of the two, seat for seat. "
        "Equals get 50%.",
        "equilibrium": "The mix that no strategy beats head to head.",
        "advantages": "Each strategy's win rate, less that of the average seat at its tables.",
        "skill": "Twice the stronger strategy's head-to-head share, less one. It describes this "
        "pair, and not the game. A strategy that fells most towers is left out.",
        "seat_fairness": "Against an even share. The interval and the p-value allow for picking the best.",
        "worst_seat": "The same for the seat that wins least.",
    },
    "The pieces": {
        "piece_risks": "“Placing” charges a collapse to the piece placed, and “building on” to the piece "
        "under it. Players chose these placements, so the rates describe their play. A strategy that fells "
        "most towers is left out with the towers that it began, unless all do.",
        "pose_risks": "The same, by the way the piece lay.",
        "excess_risks": "Each shape against the rest, for one strategy and hand, on towers of one size "
        "that one strategy topped, and for placing also on the same top piece.",
        "pose_excess_risks": "The same for each pose of a shape that was used in several.",
        "piece_values": "The effect of being dealt one more of a shape, in place of an average other piece. "
        "The deals were random, so this is cause and effect.",
        "draft_order": "What these strategies prefer, which need not be what wins.",
        "shape_differences": "Each pair of shapes, like for like.",
    },
    "How games go": {
        "course": "Means over all games, with unfinished ones counted as they stood.",
        "endings": "What ended each game.",
    },
    "Differences between cells": {
        "differences": "Each cell less the baseline, paired game by game.",
    },
    "Checks on the physics": {
        "verdicts": "Statics decides a placement where it proves the outcome, and an engine the rest.",
    },
}
_NUMBERS_ONLY = {
    "advantages",
    "skill",
    "seat_fairness",
    "worst_seat",
    "shape_differences",
    "excess_risks",
    "pose_excess_risks",
    "verdicts",
    "differences",
}
# Table: what it credits with the wins.
_FACTORS: dict[str, Factor] = {
    **dict.fromkeys(("seats", "seat_fairness", "worst_seat"), "seat"),
    **dict.fromkeys(("strategies", "head_to_head", "equilibrium", "advantages", "skill"), "strategy"),
    "hands": "hand",
}
_COURSE_DRAWN = ("win chance", "turns", "collapses")
_HEADINGS = {"best": "seat", "worst": "seat", "ended_by": "ended by", "other": "against"}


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
            _exhibit(tables.tables[name], caption, tables.cells)
            for name, caption in captions.items()
            if len(tables.tables[name]) and (rivals or name != "strategies")
        ]
        for section, captions in _CONTENTS.items()
    }
    return {section: exhibits for section, exhibits in made.items() if exhibits}


def _exhibit(table: Estimates, caption: str, cells: list[CellTables]) -> Exhibit:
    several = len(table.cells) > 1 and table.name != "robustness"
    records: list[Any] = list(table.frame.head(MOST_ROWS).itertuples())
    names = ["cell"] * several + [_HEADINGS.get(key, key) for key in table.topic.keys]
    views = list(_views(table))
    notes = []
    factor = _FACTORS.get(table.name)
    if factor and (tied := sorted({other for cell in cells for other in cell.tied_to(factor)})):
        notes.append(f"Not every {factor} met every {listed(tied)}, so this mixes their effects.")
    if table.name == "differences":
        notes.append(f"The baseline is “{table.label(records[0].baseline)}”.")
    if "p_value" in table.frame:
        family = "the effects on one measure" if table.name == "sensitivity" else "all the rows"
        notes.append(
            "The 95% interval and p are for one row alone. The corrected interval and the corrected p "
            f"allow for {family} at once, by Bonferroni's rule."
        )
    if views and not table.topic.across_cells and table.frame["cell"].nunique() > MOST_CELLS_DRAWN_SINGLY:
        notes.append(f"Only the first {MOST_CELLS_DRAWN_SINGLY} cells are drawn.")
    if len(table) > MOST_ROWS:
        notes.append(f"The first {MOST_ROWS} of {len(table):,} rows are listed.")
        notes.append(f"splash_sim.balance(DIR).{table.name}.to_frame() has them all.")
    return Exhibit(
        title=table.topic.title,
        caption=caption,
        images=[_image(table, view) for view in views],
        headings=[*names, *_numbers(table, records[0])],
        rows=[
            [table.label(row.cell)] * several
            + [*(str(getattr(row, key)) for key in table.topic.keys), *_numbers(table, row).values()]
            for row in records
        ],
        names=len(names),
        note=" ".join(notes),
    )


def _numbers(table: Estimates, row: Any) -> dict[str, str]:
    """A row's entries by heading. Each p-value is the one that belongs to the interval beside it."""
    unit = table.unit_of(row)
    quote = wording.quoted(row, unit)
    entries = {"estimate": quote.value, "95% interval": quote.interval}
    if table.name in ("sensitivity", "seat_fairness"):
        entries["verdict"] = row.verdict
    if "p_value" in table.frame:
        entries |= {
            "p": wording.p_value(row.p_value),
            "corrected interval": replace(quote, low=row.adjusted_low, high=row.adjusted_high).interval,
            "corrected p": wording.p_value(row.p_adjusted),
        }
    counts = [name for name in ("games", "placements", "draws") if name in table.frame]
    entries |= {name: f"{np.nan_to_num(getattr(row, name)):,.0f}" for name in counts}
    if "draw_low" in table.frame:
        entries["across draws"] = wording.spread(row, unit)
    if table.name == "robustness":
        entries |= {"clearly fails in": str(row.contradicted), "driver": row.driver or "none is clear"}
    return entries


def _views(table: Estimates) -> Iterator[dict[str, Any]]:
    """The options of each figure to draw of `table`."""
    cells = table.frame["cell"].unique().tolist()
    if table.name in _NUMBERS_ONLY:
        return
    if table.name == "sensitivity":
        for cell in cells[:MOST_CELLS_DRAWN_SINGLY]:
            known = {row.measure for row in table.rows(cell) if np.isfinite(row.estimate)}
            yield from ({"cell": cell, "measure": measure} for measure in _COURSE_DRAWN if measure in known)
    elif not table.topic.across_cells:
        yield from ({"cell": cell} for cell in cells[:MOST_CELLS_DRAWN_SINGLY])
    elif len(cells) > MOST_CELLS_IN_A_FIGURE:
        return
    elif table.name == "course":
        present = set(table.frame["measure"]) if len(cells) > 1 else set()
        yield from ({"measure": measure} for measure in _COURSE_DRAWN if measure in present)
    elif table.name != "endings" or table.frame["ended_by"].nunique() > 1:
        yield {}


def view_image(tables: Balance, view: View) -> str:
    """The figure that goes beside a finding."""
    table = tables.tables[view.table]
    frame = table.frame
    for column, value in view.where.items():
        frame = frame[frame[column] == value]
    if frame["cell"].nunique() > MOST_CELLS_BESIDE_A_FINDING:
        named = {
            number
            for found in tables.main_findings
            if found.view is view and found.claim
            for number in (found.claim.cell, found.claim.baseline)
            if number is not None
        }
        frame = _rows_that_tell(table, frame, named)
    return _image(replace(table, frame=frame), {}, narrow=True)


def _rows_that_tell(table: Estimates, frame: pd.DataFrame, named: set[int]) -> pd.DataFrame:
    """The cells that vary only what the `named` ones do. If still too many, these and the extremes."""
    if len(named) > 1:
        settings = table.cells.set_index("cell")[list(table.swept)].map(str)
        shared = settings.loc[:, settings.loc[sorted(named)].nunique() == 1]
        if (axis := line_axis(table, frame)) is None or axis in shared:
            frame = frame[frame["cell"].isin(shared.index[(shared == shared.loc[min(named)]).all(axis=1)])]
    if frame["cell"].nunique() <= MOST_CELLS_BESIDE_A_FINDING or line_axis(table, frame):
        return frame
    ranked, first = frame.sort_values("estimate")["cell"], frame["cell"].unique()
    kept = {*named, ranked.iloc[0], ranked.iloc[-1], *first[: MOST_CELLS_BESIDE_A_FINDING - 4]}
    return frame[frame["cell"].isin(kept)]


def _image(table: Estimates, view: dict[str, Any], *, narrow: bool = False) -> str:
    # The browser draws the text, so letters that Matplotlib's font lacks come out right.
    with style.offscreen(), matplotlib.rc_context({"svg.fonttype": "none"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        ax = plot_estimates(table, **view)
        if narrow:
            fit_width(ax, NARROW_INCHES)
        drawing = style.render(style.figure_of(ax), "svg")
    return "data:image/svg+xml;base64," + base64.b64encode(drawing).decode("ascii")
