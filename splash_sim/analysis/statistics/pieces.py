"""What a shape risks: when it is placed, and for the next player, who builds on it."""

import math
from collections.abc import Collection
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd

from splash_sim.analysis.statistics.cells import CellTables
from splash_sim.analysis.statistics.estimates import Measure, centred, from_rows, proportion
from splash_sim.analysis.statistics.outcomes import placement_table
from splash_sim.analysis.statistics.tables import rows_of, tested_table
from splash_sim.analysis.statistics.values import DealModel

# Which piece of a placement a collapse is charged to: the one placed, or the one it was placed on.
RISKS = {"building on": ["on_shape", "on_pose"], "placing": ["shape", "pose"]}


def risk_measures(
    attempts: pd.DataFrame, risk: str, *, by_pose: bool = False
) -> dict[tuple[str, ...], Measure]:
    """Collapses per placement on a tower. Players chose these placements, so this is observational."""
    groups = attempts.groupby(RISKS[risk][: 1 + by_pose], observed=True)
    measures = {tuple(map(str, key)): proportion(rows["block"], rows["collapsed"]) for key, rows in groups}
    return dict(sorted(measures.items()))


def risks(cell: CellTables, by_pose: bool) -> dict[tuple[str, ...], Measure]:
    """By risk, shape and perhaps pose."""
    return {
        (risk, *key): measure
        for risk in RISKS
        for key, measure in risk_measures(cell.attempts, risk, by_pose=by_pose).items()
    }


def piece_risks(cells: list[CellTables], *, by_pose: bool = False) -> pd.DataFrame:
    keys = ["risk", "shape", "pose"][: 2 + by_pose]
    return placement_table(rows_of(cells, keys, risks, by_pose), keys)


class RiskModel:
    """Compares shapes like for like: by one strategy and hand, on like towers topped by one strategy.

    Otherwise a shape that is kept for last, that a clumsy player likes, or that a sly one lays askew would
    take the blame. Placing is also compared on the same top piece, or a shape used on narrow tops would.
    """

    def __init__(self, rows: pd.DataFrame, risk: str) -> None:
        """`rows` are a cell's `attempts`, or several cells'. Only those of one cell, or draw, are alike."""
        self._shape, names = pd.factorize(rows[RISKS[risk][0]].astype(str), sort=True)
        self.shapes: list[str] = list(names)
        self._pose = rows[RISKS[risk][1]].astype(str).to_numpy()
        self._poses = {name: sorted(set(self._pose[self._shape == at])) for at, name in enumerate(names)}
        alike = ["cell", "strategy", "hand", "laid_by", "tower_size"]
        alike += RISKS["building on"] * (risk == "placing")
        self._strata = rows.groupby(alike, observed=True).ngroup().to_numpy()
        self._blocks = rows["block"].to_numpy()
        self._collapsed = rows["collapsed"].to_numpy()

    def poses(self, shape: str) -> list[str]:
        return self._poses[shape]

    def contrast(
        self, shape: str, other: str | Collection[str] | None = None, *, pose: str | None = None
    ) -> Measure | None:
        """The risk of `shape`, in `pose` if given, less that of the `other` shapes: by default, all.

        None if they never met a like tower.
        """
        if shape not in self.shapes:
            return None
        others = self.shapes if other is None else [other] if isinstance(other, str) else other
        own = self._shape == self.shapes.index(shape)
        chosen = own if pose is None else own & (self._pose == pose)
        rows = chosen | (~own & np.isin(self.shapes, list(others))[self._shape])
        strata = self._strata[rows]
        side, outcome = centred(chosen[rows], strata), centred(self._collapsed[rows], strata)
        if not (compared := side != 0).any():
            return None
        sizes = np.bincount(strata)[strata][compared]
        side, outcome, collapsed = side[compared], outcome[compared], self._collapsed[rows][compared]
        weights = side / np.square(side).sum()
        estimate = float(weights @ outcome)
        unshrink = sizes / (sizes - 1)
        influence = weights * (outcome - estimate * side) * np.sqrt(unshrink)
        measure = from_rows(estimate, self._blocks[rows][compared], influence, np.abs(weights).mean())
        # Mantel and Haenszel's variance: what the estimate would have if the shape made no difference.
        rate = collapsed - outcome
        null_variance = float((np.square(weights) * rate * (1 - rate) * unshrink).sum())
        return replace(measure, least_error=math.sqrt(null_variance)).within(-1, 1)

    def excesses(self) -> dict[str, Measure]:
        """Each shape against all the others."""
        contrasts = {shape: self.contrast(shape) for shape in self.shapes}
        return {shape: excess for shape, excess in contrasts.items() if excess is not None}


def risk_model(cell: CellTables, risk: str) -> RiskModel:
    return RiskModel(cell.attempts, risk)


def excesses(cell: CellTables) -> dict[tuple[str, ...], Measure]:
    """Each shape's risks less those of the others, by risk and shape."""
    return {
        (risk, shape): one for risk in RISKS for shape, one in cell.once(risk_model, risk).excesses().items()
    }


def pose_excesses(cell: CellTables) -> dict[tuple[str, ...], Measure]:
    """The same for each pose of a shape that was used in several."""
    return {
        (risk, shape, pose): excess
        for risk in RISKS
        for model in [cell.once(risk_model, risk)]
        for shape in model.shapes
        if len(poses := (cell.pooled or cell).once(risk_model, risk).poses(shape)) > 1
        for pose in poses
        if (excess := model.contrast(shape, pose=pose))
    }


def pairs(cell: CellTables) -> dict[tuple[str, ...], Measure]:
    """For each pair of shapes, the first less the second: in both risks, and in value."""
    differences: dict[tuple[str, ...], Measure | None] = {}
    for risk in RISKS:
        model = cell.once(risk_model, risk)
        differences |= {(risk, *pair): model.contrast(*pair) for pair in combinations(model.shapes, 2)}
    deals = cell.once(DealModel)
    differences |= {("value", *pair): deals.swap(*pair) for pair in combinations(deals.shapes, 2)}
    return {key: difference for key, difference in differences.items() if difference}


def excess_risks(cells: list[CellTables], *, by_pose: bool = False) -> pd.DataFrame:
    keys = ["risk", "shape", "pose"][: 2 + by_pose]
    return tested_table(rows_of(cells, keys, pose_excesses if by_pose else excesses), keys)


def shape_differences(cells: list[CellTables]) -> pd.DataFrame:
    keys = ["measure", "shape", "other"]
    return tested_table(rows_of(cells, keys, pairs), keys)
