"""Every table of a study's balance, each worked out when it is first asked for."""

from functools import cached_property
from typing import Any

import pandas as pd

from splash_sim.analysis.statistics import outcomes as course
from splash_sim.analysis.statistics import pieces, robustness, strategies, values
from splash_sim.analysis.statistics.catalogue import TOPICS, Estimates
from splash_sim.analysis.statistics.cells import cell_groups, split_cells, swept_paths
from splash_sim.analysis.statistics.differences import cell_differences, game_measures
from splash_sim.analysis.statistics.draws import uncertain_paths
from splash_sim.analysis.statistics.fairness import seat_fairness
from splash_sim.analysis.statistics.findings import find_all, main_findings
from splash_sim.analysis.statistics.findings.caveats import caveats
from splash_sim.analysis.statistics.findings.finding import Claim, Finding, Quantity
from splash_sim.analysis.statistics.findings.over_draws import over_draws
from splash_sim.analysis.statistics.robustness import Followed
from splash_sim.core.drawable import Drawable
from splash_sim.core.errors import InputError
from splash_sim.core.files import PathLike
from splash_sim.study.store.results import Results, load


class Balance(Drawable):
    """A study's statistics. `findings` puts them in words, and each table has `.to_frame()` and `.plot()`.

    A table that does not apply to the study, such as piece values without random deals, has no rows. Cells
    that differ only by their draw of the `[uncertain]` numbers are pooled, under the first one's number.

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
        self._groups = cell_groups(results)
        played = {number: cell for cell in self.cells for number in (cell.number, *cell.draws.values())}
        if not played:
            why = "could be judged" if len(results.failures) else "has been recorded yet"
            raise InputError(f"{results.folder or 'the results'}: no game {why}")
        if baseline is not None and baseline not in played:
            raise InputError(f"baseline: cell {baseline} has no games (cells run up to {max(played)})")
        self.baseline = self.cells[0] if baseline is None else played[baseline]
        self._with_pieces = [cell for cell in self.cells if len(cell.placements) or len(cell.holdings)]
        self._followed: dict[tuple[int, str, int | None], Followed] = {}

    def _estimates(self, name: str, frame: pd.DataFrame) -> Estimates:
        return Estimates(name, frame, self._groups, swept_paths(self.results))

    @cached_property
    def strategies(self) -> Estimates:
        """The chance that one seat wins, by the strategy that holds it.

        A game that nobody wins is a loss for all. A strategy that meets only itself has no interval, unless
        some games go unwon.
        """
        return self._estimates("strategies", course.win_rates(self.cells, "strategy"))

    @cached_property
    def seats(self) -> Estimates:
        """The chance that each seat wins. Seat 0 starts."""
        return self._estimates("seats", course.win_rates(self.cells, "seat"))

    @cached_property
    def hands(self) -> Estimates:
        """The chance that one seat wins, by the hand that plays it, where hands differ."""
        return self._estimates("hands", course.hands(self.cells))

    @cached_property
    def worst_seat(self) -> Estimates:
        """The seat that wins least, of three or more, tested against an even share."""
        return self._estimates("worst_seat", seat_fairness(self.cells, "worst"))

    @cached_property
    def seat_fairness(self) -> Estimates:
        """The seat or team that wins most of the decided games, tested against an even share.

        Its intervals allow for its having been picked. `verdict` is "fair", "unfair" or "open", and
        `gap_high` is the furthest that any side may be from even.
        """
        return self._estimates("seat_fairness", seat_fairness(self.cells))

    @cached_property
    def course(self) -> Estimates:
        """Turns, collapses, the tallest tower, lead changes, comebacks, and the co-operative win chance.

        The lead is read after each round of turns, and a comeback is a win from behind at half time. Results
        of format version 1 give neither where drops lose.
        """
        return self._estimates("course", course.course(self.cells))

    @cached_property
    def endings(self) -> Estimates:
        """The share of games that end in each way."""
        return self._estimates("endings", course.endings(self.cells))

    @cached_property
    def verdicts(self) -> Estimates:
        """The share of placements decided by each method, and the outcome of the audit."""
        return self._estimates("verdicts", course.verdicts(self._with_pieces))

    @cached_property
    def piece_risks(self) -> Estimates:
        """How often placing a shape, or building on it, brought the tower down."""
        return self._estimates("piece_risks", pieces.piece_risks(self._with_pieces))

    @cached_property
    def pose_risks(self) -> Estimates:
        """The same for each resting pose."""
        return self._estimates("pose_risks", pieces.piece_risks(self._with_pieces, by_pose=True))

    @cached_property
    def excess_risks(self) -> Estimates:
        """Each shape's risks less those of the others, for like players and towers."""
        return self._estimates("excess_risks", pieces.excess_risks(self._with_pieces))

    @cached_property
    def pose_excess_risks(self) -> Estimates:
        """The same for each pose of a shape that was used in several."""
        return self._estimates("pose_excess_risks", pieces.excess_risks(self._with_pieces, by_pose=True))

    @cached_property
    def draft_order(self) -> Estimates:
        """The mean pick at which players choose each shape."""
        return self._estimates("draft_order", values.draft_order(self._with_pieces))

    @cached_property
    def piece_values(self) -> Estimates:
        """The causal effect on winning of being dealt one more of a shape. Needs `draft = "random"`."""
        return self._estimates("piece_values", values.piece_values(self._with_pieces))

    @cached_property
    def shape_differences(self) -> Estimates:
        """Each pair of shapes, in both risks and in value."""
        return self._estimates("shape_differences", pieces.shape_differences(self._with_pieces))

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
        """Each strategy's win rate less the average seat's, with two flags.

        `dominant`: it beats every other. `degenerate`: it has an advantage, and fells most towers.
        """
        return self._estimates("advantages", strategies.strategy_flags(self.cells, self.head_to_head.frame))

    @cached_property
    def skill(self) -> Estimates:
        """The share of games between the most unequal strategies that skill decides, wreckers apart."""
        return self._estimates("skill", strategies.skill(self.cells))

    @cached_property
    def differences(self) -> Estimates:
        """Each cell less the baseline, paired game by game: in its games, piece values and risks."""
        return self._estimates("differences", cell_differences(self.cells, self.baseline))

    @cached_property
    def _pooled_findings(self) -> list[Finding]:
        names = [name for name in TOPICS if name not in ("sensitivity", "robustness")]
        return find_all(self.cells, {name: getattr(self, name) for name in names})

    @cached_property
    def _drawn(self) -> pd.DataFrame:
        return self.results.cells.drop_duplicates("draw").set_index("draw")[uncertain_paths(self.results)]

    def _follow(self, quantity: Quantity, cell: int, baseline: int | None = None) -> Followed | None:
        """None unless two draws can show it."""
        if (key := (cell, quantity.name, baseline)) not in self._followed:
            cells = {one.number: one for one in self.cells}
            before = None if baseline is None else cells[baseline]
            self._followed[key] = Followed(quantity, cells[cell], before, self._drawn)
        return self._followed[key] if len(self._followed[key].by_draw) > 1 else None

    @cached_property
    def _claims(self) -> dict[Claim, tuple[str, Followed]]:
        """What is followed through the draws, by name, with the main findings first."""
        if not uncertain_paths(self.results):
            return {}
        findings, labels = self._pooled_findings, {cell.number: cell.label for cell in self.cells}
        return {
            claim: (
                found.headline + f" ({labels[claim.cell]})" * (len(labels) > 1 and claim.baseline is None),
                one,
            )
            for found in main_findings(findings) + findings
            if (claim := found.claim) and (one := self._follow(claim.quantity, claim.cell, claim.baseline))
        }

    @cached_property
    def sensitivity(self) -> Estimates:
        """The effect of each `[uncertain]` number on how games go, on who wins, and on each finding.

        A row is the `change` of one `number` from `start` to `end`. With enough draws, a second row compares
        the middle of its range with its ends. With too few for any fit, `estimate` is NaN.
        """
        followed = [
            self._follow(Quantity(name, game_measures, name), cell.number)
            for cell in self.cells
            if cell.by_draw
            for name in cell.once(game_measures)
        ]
        followed += [one for _, one in self._claims.values()]
        return self._estimates("sensitivity", robustness.sensitivities(filter(None, dict.fromkeys(followed))))

    @cached_property
    def robustness(self) -> Estimates:
        """The share of the `[uncertain]` draws in which each finding holds, and its `driver`.

        `margin` is how near a draw must come, and is empty where it need only point the same way. `explained`
        is the driver's own share of the variance between draws. `at_low`, `at_middle` and `at_high` are the
        finding's measure in each third of the draws, in the driver's order. `driver_p` is its corrected
        p-value.
        """
        return self._estimates("robustness", robustness.robustness(self._claims))

    @cached_property
    def tables(self) -> dict[str, Estimates]:
        """Every table, by name."""
        return {name: getattr(self, name) for name in TOPICS}

    @cached_property
    def findings(self) -> list[Finding]:
        """What the data say, in sentences: first about the whole study, then about each cell."""
        return [
            over_draws(found, found.claim, self._claims[found.claim][1])
            if found.claim in self._claims
            else found
            for found in self._pooled_findings
        ]

    @property
    def main_findings(self) -> list[Finding]:
        """The five findings, at most, that the report opens with."""
        return main_findings(self.findings)

    @property
    def caveats(self) -> list[str]:
        """Whether the study is unfinished, has games that could not be judged, or pools draws."""
        return caveats(self.results)

    def to_frame(self) -> pd.DataFrame:
        """Every estimate in one long frame. `table` says where it is from, and `of` what it is about."""
        columns = ["table", "cell", "of", "games", "estimate", "ci_low", "ci_high", "p_value", "p_adjusted"]
        columns += [
            "adjusted_low",
            "adjusted_high",
            *("draw_low", "draw_high") * bool(uncertain_paths(self.results)),
        ]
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
        main = self.main_findings
        return {
            "caveats": self.caveats,
            "findings": [found.to_dict() | {"main": found in main} for found in self.findings],
        }

    def summary(self) -> str:
        """The findings about the whole study, a line each. With one cell, that is all of them."""
        lines = self._lines(None if len(self._groups) > 1 else self.cells[0].number)
        return "\n".join([*self.caveats, *lines])

    def _lines(self, cell: int | None) -> list[str]:
        return [f"- {finding}" for finding in self.findings if finding.cell == cell]

    def __repr__(self) -> str:
        lines = [self.summary()]
        for cell in self.cells if len(self._groups) > 1 else []:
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
