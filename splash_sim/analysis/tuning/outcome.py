"""What a tuning found: the best design, and how it compares with the start on fresh seeds."""

import math
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from splash_sim.analysis.statistics.cells import split_cells
from splash_sim.analysis.statistics.estimates import ALPHA, ESTIMATE_COLUMNS
from splash_sim.analysis.statistics.findings.finding import TOO_FEW
from splash_sim.analysis.tuning.definition import Design
from splash_sim.analysis.tuning.side_effects import FIRST_WINS, SideEffect, side_effects
from splash_sim.analysis.tuning.targets import FINISHED, MEANINGS, Miss, unit_of
from splash_sim.core.drawable import Drawable
from splash_sim.core.wording import Quote, Unit, counted, listed
from splash_sim.study.spec.cell import label_of
from splash_sim.study.spec.definition import plain
from splash_sim.study.store.results import Results

_NO_VALUE = (math.nan,) * 3
_STORED = ["target", "stage", *ESTIMATE_COLUMNS, "value", "value_low", "value_high"]


def compare(before: dict[str, Miss], after: dict[str, Miss], finalists: int) -> pd.DataFrame:
    """Three rows a target: its miss before and after, and the gain.

    The design was picked from `finalists` on these very games, and the intervals allow for that. Those of the
    gains also hold for all targets at once.
    """
    names = [name for name in before if name in after]
    names = [name for name in names if name != FINISHED or before[name].estimate or after[name].estimate]
    rows = []
    for name in names:
        old, new = before[name], after[name]
        gain = old.gain_interval(new, ALPHA / finalists / len(names))
        rows += [
            _stage(name, "before", old, ALPHA),
            _stage(name, "after", new, ALPHA / finalists),
            (
                name,
                "gain",
                min(old.games, new.games),
                old.estimate - new.estimate,
                *gain,
                *_NO_VALUE,
                math.nan,
            ),
        ]
    return pd.DataFrame(rows, columns=[*_STORED, "allowed"])


def _stage(target: str, stage: str, miss: Miss, alpha: float) -> tuple[Any, ...]:
    value = _NO_VALUE if miss.value is None else (miss.value.estimate, *miss.value.interval(alpha))
    return target, stage, miss.games, miss.estimate, *miss.interval(alpha), *value, miss.allowed


def _status(row: Any) -> str:
    return "met" if row.ci_high <= row.allowed else "missed" if row.ci_low > row.allowed else "undecided"


def _quoted(row: Any) -> str:
    unit = unit_of(row.target)
    text = str(Quote(row.estimate, row.ci_low, row.ci_high, row.games, unit=unit))
    if row.stage != "gain":
        text = text.replace("+", "")
    if not math.isnan(row.value):
        plain_unit: Unit = "share" if unit == "points" else unit
        text += f", at {Quote(row.value, row.value_low, row.value_high, unit=plain_unit)}"
    return text


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Tuning(Drawable):
    """The best design that `tune` found, and how it compares with the start.

    Attributes:
        design: A value for each tuned path.
        comparison: Each target's miss before and after, and the gain, with intervals.
        trials: A row a trial. Its scores come from the search's own seeds, so the best flatter their designs.
        before: The games of the start, on seeds that the search never saw.
        after: The games of `design`, on those seeds.
        scores_better: Whether it scores better than the start on them.
        study_file: The design as a study.
        pieces_file: For Splash, its piece set.

    Example:
        >>> import splash_sim
        >>> search = {"ranges": {"rules.sea_cards": [30]}, "targets": {"win_chance": 1.0}}
        >>> problem = {"game": "lighthouse", "games": 50, "rules": {"sea_cards": 1}, "tune": search}
        >>> splash_sim.tune(problem, "longer_sea", workers=1).confirmed
        True
    """

    design: Design
    comparison: pd.DataFrame
    trials: pd.DataFrame
    before: Results
    after: Results
    scores_better: bool
    study_file: Path
    pieces_file: Path | None

    def to_frame(self) -> pd.DataFrame:
        """Each target's miss before and after, and the gain. `value` is a numeric target's own mean."""
        return self.comparison.copy()

    def _targets(self, clearly: str) -> list[str]:
        gains = self.comparison[self.comparison["stage"] == "gain"]
        return list(gains["target"][gains["ci_low"] > 0 if clearly == "better" else gains["ci_high"] < 0])

    @property
    def confirmed(self) -> bool:
        """Whether on fresh seeds it scores better, some target clearly gains, and none clearly loses.

        That confirms a gain. `targets` says whether the gain is enough.
        """
        return self.scores_better and bool(self._targets("better")) and not self._targets("worse")

    def _stage_rows(self, stage: str) -> list[Any]:
        return list(self.comparison[self.comparison["stage"] == stage].itertuples())

    @property
    def targets(self) -> dict[str, str]:
        """How the tuned design stands on each target: "met", "missed" or "undecided"."""
        return {row.target: _status(row) for row in self._stage_rows("after")}

    @property
    def verdict(self) -> str:
        """Every target, met or missed, by the better of the tuned design and the start; then the gain."""
        who, stage = ("The tuned design", "after") if self.scores_better else ("The start", "before")
        rows = self._stage_rows(stage)
        met = sum(_status(row) == "met" for row in rows)
        lines = [f"{who} is shown to meet {met} of {counted(len(rows), 'target')}."]
        for row in rows:
            allowed = (
                f"{100 * row.allowed:g} points" if unit_of(row.target) == "points" else f"{row.allowed:g}"
            )
            limit = f"Up to {allowed} counts as met." if row.allowed else "It must be within its band."
            lines.append(f"  {row.target}: {_status(row)}. It is off by {_quoted(row)}. {limit}")
        return "\n".join([*lines, self._gain()])

    def _gain(self) -> str:
        better, worse = (listed(self._targets(way)) for way in ("better", "worse"))
        if not self.scores_better:
            return "On fresh seeds, no design that was tried beat the start. Keep it, or widen the ranges."
        if self.confirmed:
            return f"On fresh seeds it is better than the start on {better}."
        if better:
            return (
                f"A trade-off: on fresh seeds the tuned design is better on {better}, but worse on {worse}."
            )
        loss = f" It is worse on {worse}." if worse else ""
        return f"{TOO_FEW} whether the tuned design is better: raise confirm_games and run again.{loss}"

    @cached_property
    def side_effects(self) -> list[SideEffect]:
        """What the design does, on the fresh games, to the measures that were not targets."""
        aimed_at = [name.replace("_", " ") for name in self.targets]
        aimed_at += [FIRST_WINS] * ("equal_seats" in self.targets)
        return side_effects(split_cells(self.before), split_cells(self.after), aimed_at)

    def _costs(self) -> str:
        clear = [effect for effect in self.side_effects if effect.is_clear]
        lines = [
            f"  {one.measure}: from {one.before.quoted(one.unit)} to {one.after.quoted(one.unit)}"
            for one in clear
        ]
        same = listed([effect.measure for effect in self.side_effects if not effect.is_clear], 9)
        lines += [f"  No clear change in {same}."] * bool(same)
        return "\n".join(["What it does to the measures that were not targets:", *lines] * bool(lines))

    @property
    def assumed(self) -> list[str]:
        """What the tuned design's games take for granted, as sentences."""
        return list(dict.fromkeys(note for notes in self.after.cells["assumed"] for note in notes))

    def to_dict(self) -> dict[str, Any]:
        """What `tune --json` prints."""
        rows = [
            {
                key: None if isinstance(value, float) and not math.isfinite(value) else value
                for key, value in row.items()
            }
            for row in self.comparison[_STORED].to_dict("records")
        ]
        return {
            "design": plain(self.design),
            "confirmed": self.confirmed,
            "targets": self.targets,
            "verdict": self.verdict,
            "trials": len(self.trials),
            "comparison": rows,
            "side_effects": [effect.to_dict() for effect in self.side_effects],
            "assumed": self.assumed,
            "study_file": str(self.study_file),
            "pieces_file": self.pieces_file and str(self.pieces_file),
        }

    def account(self) -> str:
        """What `tune` prints: the comparison, and where the files are."""
        lines = [f"{self}\n", *(f"note: {note}" for note in self.assumed), f"Tuned study: {self.study_file}"]
        if self.pieces_file:
            lines.append(f"Tuned pieces, with files to print or cut: {self.pieces_file}")
        for when, results in (("before", self.before), ("after", self.after)):
            lines.append(f"The games {when}, for `splash-sim report`: {results.folder}")
        return "\n".join(lines)

    def __repr__(self) -> str:
        lines = [f"Best of {counted(len(self.trials), 'trial')}: {label_of(plain(self.design))}", ""]
        rows: list[Any] = list(self.comparison.itertuples())
        for row in rows:
            if row.stage == "before":
                lines.append(f"{row.target}: {MEANINGS[row.target]}")
            lines.append(f"  {row.stage:<7}{_quoted(row)}")
        return "\n".join([*lines, "", self.verdict, self._costs()]).rstrip()
