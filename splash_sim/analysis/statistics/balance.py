"""Every table of a study's balance, each worked out when it is first asked for."""

from dataclasses import asdict
from functools import cached_property
from typing import Any

import pandas as pd

from splash_sim.analysis.statistics import outcomes as course
from splash_sim.analysis.statistics import pieces, strategies, values
from splash_sim.analysis.statistics.catalogue import TOPICS, Estimates
from splash_sim.analysis.statistics.cells import split_cells
from splash_sim.analysis.statistics.differences import cell_differences
from splash_sim.analysis.statistics.findings import find_all
from splash_sim.analysis.statistics.findings.finding import Finding
from splash_sim.core.drawable import Drawable
from splash_sim.core.errors import InputError
from splash_sim.core.files import PathLike
from splash_sim.study.store.results import Results, load
from splash_sim.study.win_rates import count_outcomes, win_rates


class Balance(Drawable):
    """A study's statistics. `findings` puts them in words, and each table has `.to_frame()` and `.plot()`.

    A table that does not apply to the study, such as piece values without random deals, has no rows.

    Args:
        results: What a study recorded.
        baseline: The cell that the others are compared with. The first by default.

    Raises:
        InputError: No game is recorded, or none in the baseline cell.

    Example:
        >>> import splash_sim
        >>> results = splash_sim.sweep({"game": "lighthouse", "games": 40}, workers=1)
        >>> set(splash_sim.Balance(results).endings.to_frame()["games"])
        {40}
    """

    def __init__(self, results: Results, *, baseline: int | None = None) -> None:
        self.results = results
        self.cells = split_cells(results)
        played = {cell.number: cell for cell in self.cells}
        if not played:
            raise InputError(f"{results.folder or 'the results'}: no game has been recorded yet")
        if baseline is not None and baseline not in played:
            raise InputError(f"baseline: cell {baseline} has no games (cells run up to {max(played)})")
        self.baseline = self.cells[0] if baseline is None else played[baseline]

    def _estimates(self, name: str, frame: pd.DataFrame) -> Estimates:
        return Estimates(name, frame, self.results.cells, tuple(self.results.manifest["swept"]))

    @cached_property
    def _outcomes(self) -> pd.DataFrame:
        outcomes = count_outcomes(self.results.games)
        return outcomes[outcomes["cell"].isin([cell.number for cell in self.cells if not cell.cooperative])]

    def _win_rates(self, name: str, by: str) -> Estimates:
        return self._estimates(name, win_rates(self._outcomes, by).rename(columns={"win_rate": "estimate"}))

    @cached_property
    def strategies(self) -> Estimates:
        """The chance that one seat wins, by the strategy that holds it."""
        return self._win_rates("strategies", "strategy")

    @cached_property
    def seats(self) -> Estimates:
        """The chance that each seat wins. Seat 0 starts."""
        return self._win_rates("seats", "seat")

    @cached_property
    def seat_fairness(self) -> Estimates:
        """The test that all seats win equally often, with the seat that wins most."""
        return self._estimates("seat_fairness", course.seat_fairness(self.cells))

    @cached_property
    def course(self) -> Estimates:
        """Turns, collapses, the tallest tower, lead changes, comebacks, and the co-operative win chance."""
        return self._estimates("course", course.course(self.cells))

    @cached_property
    def endings(self) -> Estimates:
        """The share of games that end in each way."""
        return self._estimates("endings", course.endings(self.cells))

    @cached_property
    def verdicts(self) -> Estimates:
        """The share of placements decided by each method, and the outcome of the audit."""
        return self._estimates("verdicts", course.verdicts(self.cells))

    @cached_property
    def piece_risks(self) -> Estimates:
        """How often placing a shape, or building on it, brought the tower down."""
        return self._estimates("piece_risks", pieces.piece_risks(self.cells))

    @cached_property
    def pose_risks(self) -> Estimates:
        """The same for each resting pose."""
        return self._estimates("pose_risks", pieces.piece_risks(self.cells, by_pose=True))

    @cached_property
    def excess_risks(self) -> Estimates:
        """Each shape's risks less those of the others, for the same strategy and size of tower."""
        return self._estimates("excess_risks", pieces.excess_risks(self.cells))

    @cached_property
    def draft_order(self) -> Estimates:
        """The mean pick at which players choose each shape."""
        return self._estimates("draft_order", values.draft_order(self.cells))

    @cached_property
    def piece_values(self) -> Estimates:
        """The causal effect on winning of being dealt one more of a shape. Needs `draft = "random"`."""
        return self._estimates("piece_values", values.piece_values(self.cells))

    @cached_property
    def shape_differences(self) -> Estimates:
        """Each pair of shapes, in both risks and in value."""
        return self._estimates("shape_differences", pieces.shape_differences(self.cells))

    @cached_property
    def head_to_head(self) -> Estimates:
        """For each pair of strategies, the first one's share of their wins, seat for seat."""
        return self._estimates("head_to_head", strategies.head_to_head(self.cells))

    @cached_property
    def equilibrium(self) -> Estimates:
        """The mix of strategies that no strategy beats head to head."""
        return self._estimates("equilibrium", strategies.equilibrium(self.cells))

    @cached_property
    def advantages(self) -> Estimates:
        """Each strategy's win rate less the average seat's, with the flags `dominant` and `degenerate`."""
        return self._estimates("advantages", strategies.strategy_flags(self.cells, self.head_to_head.frame))

    @cached_property
    def skill(self) -> Estimates:
        """The share of games between the strongest and the weakest strategy that skill decides."""
        return self._estimates("skill", strategies.skill(self.cells))

    @cached_property
    def differences(self) -> Estimates:
        """Each cell less the baseline cell, paired game by game."""
        return self._estimates("differences", cell_differences(self.cells, self.baseline))

    @cached_property
    def tables(self) -> dict[str, Estimates]:
        """Every table, by name."""
        return {name: getattr(self, name) for name in TOPICS}

    @cached_property
    def findings(self) -> list[Finding]:
        """What the data say, in sentences: first about the whole study, then about each cell."""
        return find_all(self.cells, self.tables)

    def to_frame(self) -> pd.DataFrame:
        """Every estimate in one long frame. `table` says where it is from, and `of` what it is about."""
        columns = ["table", "cell", "of", "games", "estimate", "ci_low", "ci_high", "p_adjusted"]
        frames = [
            table.frame.assign(
                table=name, of=table.frame[list(table.topic.keys)].astype(str).agg(", ".join, axis=1)
            ).reindex(columns=columns)
            for name, table in self.tables.items()
            if len(table)
        ]
        return pd.concat(frames, ignore_index=True)

    def to_dict(self) -> dict[str, Any]:
        """The findings, as `report --json` prints them."""
        return {"findings": [asdict(finding) for finding in self.findings]}

    def summary(self) -> str:
        """The findings about the whole study, a line each. With one cell, that is all of them."""
        return "\n".join(self._lines(None if len(self.results.cells) > 1 else self.cells[0].number))

    def _lines(self, cell: int | None) -> list[str]:
        return [f"- {finding}" for finding in self.findings if finding.cell == cell]

    def __repr__(self) -> str:
        lines = [self.summary()]
        for cell in self.cells if len(self.results.cells) > 1 else []:
            lines += [f"\nCell {cell.number}: {cell.label}", *self._lines(cell.number)]
        return "\n".join(lines).strip()


def balance(results: Results | Balance | PathLike, *, baseline: int | None = None) -> Balance:
    """The statistics of a study's results, or of the folder that holds them.

    Args:
        results: What `sweep` or `load` gave, or a results folder.
        baseline: The cell that the others are compared with. The first by default.

    Raises:
        InputError: The folder holds no study or no game, or the baseline cell has none.

    Example:
        >>> import splash_sim
        >>> study = {"game": "lighthouse", "games": 40, "rules": {"mode": "competitive"}}
        >>> splash_sim.balance(splash_sim.sweep(study, workers=1)).seats.to_frame()["seat"].tolist()
        [0, 1]
    """
    if isinstance(results, Balance):
        return results if baseline is None else Balance(results.results, baseline=baseline)
    return Balance(results if isinstance(results, Results) else load(results), baseline=baseline)
