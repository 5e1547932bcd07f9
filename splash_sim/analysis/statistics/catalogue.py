"""What each table of estimates holds, for whatever prints or draws it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pandas as pd

from splash_sim.core.drawable import Drawable
from splash_sim.core.wording import Unit


@dataclass(frozen=True)
class Topic:
    title: str
    quantity: str
    keys: tuple[str, ...]  # the columns that name a row within a cell
    unit: Unit = "share"
    series: str | None = None  # the key whose values are drawn side by side
    panel: str | None = None  # the key whose values need an axis each
    across_cells: bool = False  # whether one figure holds every cell


TOPICS = {
    "strategies": Topic("Win rate by strategy", "Win rate of one seat", ("strategy",), across_cells=True),
    "seats": Topic("Win rate by seat", "Win rate", ("seat",), across_cells=True),
    "hands": Topic("Win rate by hand", "Win rate of one seat", ("hand",), across_cells=True),
    "seat_fairness": Topic("The best seat", "Share of the games won", ("best",), across_cells=True),
    "worst_seat": Topic("The worst seat", "Share of the games won", ("worst",), across_cells=True),
    "course": Topic("The course of a game", "Mean", ("measure",), panel="measure", across_cells=True),
    "endings": Topic("How games end", "Share of games", ("ended_by",), across_cells=True),
    "verdicts": Topic("What decided each placement", "Share of placements", ("verdict",), across_cells=True),
    "piece_risks": Topic("Risk by shape", "Collapses per placement", ("risk", "shape"), series="risk"),
    "pose_risks": Topic(
        "Risk by shape and pose", "Collapses per placement", ("risk", "shape", "pose"), series="risk"
    ),
    "excess_risks": Topic(
        "Each shape against the others",
        "Extra collapses per placement",
        ("risk", "shape"),
        "points",
        series="risk",
    ),
    "pose_excess_risks": Topic(
        "Each pose against the other shapes",
        "Extra collapses per placement",
        ("risk", "shape", "pose"),
        "points",
        series="risk",
    ),
    "draft_order": Topic("How early each shape is drafted", "Mean pick, from 1", ("shape",), "number"),
    "piece_values": Topic(
        "Value of holding one more of a shape", "Change in win chance", ("shape",), "points"
    ),
    "shape_differences": Topic(
        "Shape against shape", "First less second", ("measure", "shape", "other"), "points", panel="measure"
    ),
    "head_to_head": Topic("Head to head", "Share of the pair's wins", ("strategy", "opponent")),
    "equilibrium": Topic("The equilibrium mix", "Weight in the mix", ("strategy",), across_cells=True),
    "advantages": Topic(
        "Advantage over the average seat", "Extra win rate", ("strategy",), "points", across_cells=True
    ),
    "skill": Topic("Skill against luck", "Games decided by skill", ("stronger", "weaker")),
    "differences": Topic(
        "Change from the baseline cell", "Change", ("measure",), "points", panel="measure", across_cells=True
    ),
    "sensitivity": Topic(
        "Effect of each uncertain number",
        "Change",
        ("measure", "number", "change"),
        "points",
        panel="measure",
    ),
    "robustness": Topic(
        "Do the findings survive the assumptions?", "Draws in which it holds", ("finding",), across_cells=True
    ),
}


@dataclass(frozen=True, eq=False, repr=False)
class Estimates(Drawable):
    """One table. Each row has a `cell`, its `games`, an `estimate`, and a 95% interval: `ci_low`, `ci_high`.

    A tested row's `p_value` goes with that interval. `p_adjusted`, `adjusted_low` and `adjusted_high` allow
    for `comparisons` tests at once. A row that pools `draws` has the lowest and the highest of their own
    estimates: `draw_low` and `draw_high`.
    """

    name: str
    frame: pd.DataFrame
    cells: pd.DataFrame = field(compare=False)  # `Results.cells`
    swept: tuple[str, ...] = ()

    @property
    def topic(self) -> Topic:
        return TOPICS[self.name]

    def to_frame(self) -> pd.DataFrame:
        """The rows, each with its cell's label and swept values."""
        return self.cells[["cell", "label", *self.swept]].merge(self.frame, on="cell")

    def rows(self, cell: int) -> list[Any]:
        """One cell's rows, as named tuples."""
        return list(self._rows_by_cell.get(cell, ()))

    def label(self, cell: int) -> str:
        return self._labels[cell]

    @cached_property
    def _rows_by_cell(self) -> dict[int, list[Any]]:
        rows: dict[int, list[Any]] = {}
        for cell, row in zip(self.frame["cell"], self.frame.itertuples(index=False), strict=True):
            rows.setdefault(cell, []).append(row)
        return rows

    @cached_property
    def _labels(self) -> dict[int, str]:
        return dict(zip(self.cells["cell"], map(str, self.cells["label"]), strict=True))

    def __getstate__(self) -> dict[str, Any]:
        """Without the cached rows, whose class pandas makes on the fly and pickle cannot find."""
        return {name: value for name, value in vars(self).items() if name != "_rows_by_cell"}

    def unit_of(self, row: Any) -> Unit:
        """Some tables mix shares with plain numbers."""
        return self.topic.unit if getattr(row, "is_share", True) else "number"

    def __len__(self) -> int:
        return len(self.frame)

    def __repr__(self) -> str:
        rows = self.frame.to_string(index=False, max_rows=40, float_format="{:.3g}".format)
        return f"{self.topic.title}\n{rows if len(self) else '(nothing to show for this study)'}"
