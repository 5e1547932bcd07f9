"""What a shape risks: when it is placed, and for the next player, who builds on it."""

import math
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd

from splash_sim.analysis.statistics.cells import CellTables
from splash_sim.analysis.statistics.estimates import ALPHA, Measure, centred, from_rows, proportion, table
from splash_sim.analysis.statistics.values import DealModel

# Which piece of a placement a collapse is charged to: the one placed, or the one it was placed on.
RISKS = {"building on": ["on_shape", "on_pose"], "placing": ["shape", "pose"]}


def risk_measures(cell: CellTables, risk: str, *, by_pose: bool = False) -> dict[tuple[str, ...], Measure]:
    """Collapses per placement on a tower. Players chose these placements, so this is observational."""
    groups = cell.attempts.groupby(RISKS[risk][: 1 + by_pose], observed=True)
    measures = {tuple(map(str, key)): proportion(rows["block"], rows["collapsed"]) for key, rows in groups}
    return dict(sorted(measures.items()))


def piece_risks(cells: list[CellTables], *, by_pose: bool = False) -> pd.DataFrame:
    keys = ["shape", "pose"][: 1 + by_pose]
    rows = [
        {
            "cell": cell.number,
            "risk": risk,
            **dict(zip(keys, key, strict=True)),
            "placements": round(measure.trials or 0),
            **measure.columns(),
        }
        for cell in cells
        for risk in RISKS
        for key, measure in risk_measures(cell, risk, by_pose=by_pose).items()
    ]
    return table(rows, ["risk", *keys, "placements"])


class RiskModel:
    """Compares shapes like for like: by one strategy and hand, on like towers topped by one strategy.

    Otherwise a shape that is kept for last, that a clumsy player likes, or that a sly one lays askew would
    take the blame. Placing is also compared on the same top piece, or a shape used on narrow tops would.
    """

    def __init__(self, cell: CellTables, risk: str) -> None:
        rows = cell.attempts
        self._shape, names = pd.factorize(rows[RISKS[risk][0]].astype(str), sort=True)
        self.shapes: list[str] = list(names)
        self._pose = rows[RISKS[risk][1]].astype(str).to_numpy()
        alike = ["strategy", "hand", "laid_by", "tower_size", *RISKS["building on"] * (risk == "placing")]
        self._strata = rows.groupby(alike, observed=True).ngroup().to_numpy()
        self._blocks = rows["block"].to_numpy()
        self._collapsed = rows["collapsed"].to_numpy()

    def poses(self, shape: str) -> list[str]:
        return sorted(set(self._pose[self._shape == self.shapes.index(shape)]))

    def contrast(self, shape: str, other: str | None = None, *, pose: str | None = None) -> Measure | None:
        """The risk of `shape`, in `pose` if given, less that of `other`, or of all other shapes.

        None if they never met a like tower.
        """
        if not {shape, other or shape} <= set(self.shapes):
            return None
        own = self._shape == self.shapes.index(shape)
        chosen = own if pose is None else own & (self._pose == pose)
        rows = chosen | (~own if other is None else self._shape == self.shapes.index(other))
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


def excess_risks(cells: list[CellTables]) -> pd.DataFrame:
    """Each shape's risks less those of the others. `gap_high` bounds its size, for all shapes at once."""
    rows = []
    for cell in cells:
        for risk in RISKS:
            excesses = RiskModel(cell, risk).excesses()
            for shape, excess in excesses.items():
                gap_high = max(map(abs, excess.interval(ALPHA / len(excesses))))
                keys = {"cell": cell.number, "risk": risk, "shape": shape, "gap_high": gap_high}
                rows.append({**keys, **excess.columns(), "p_value": excess.p_value()})
    return table(rows, ["risk", "shape", "gap_high"], tested=True)


def pose_excess_risks(cells: list[CellTables]) -> pd.DataFrame:
    """The same for each pose of a shape that was used in several."""
    rows = []
    for cell in cells:
        for risk in RISKS:
            model = RiskModel(cell, risk)
            for shape in model.shapes:
                poses = model.poses(shape)
                for pose in poses if len(poses) > 1 else []:
                    if excess := model.contrast(shape, pose=pose):
                        keys = {"cell": cell.number, "risk": risk, "shape": shape, "pose": pose}
                        rows.append({**keys, **excess.columns(), "p_value": excess.p_value()})
    return table(rows, ["risk", "shape", "pose"], tested=True)


def shape_differences(cells: list[CellTables]) -> pd.DataFrame:
    """For each pair of shapes, `shape` less `other`: in both risks, and in value."""
    rows = []
    for cell in cells:
        differences: dict[tuple[str, str, str], Measure | None] = {}
        for risk in RISKS:
            risks = RiskModel(cell, risk)
            differences |= {(risk, *pair): risks.contrast(*pair) for pair in combinations(risks.shapes, 2)}
        deals = DealModel(cell)
        differences |= {("value", *pair): deals.swap(*pair) for pair in combinations(deals.shapes, 2)}
        for (measure, shape, other), difference in differences.items():
            if difference is not None:
                keys = {"cell": cell.number, "measure": measure, "shape": shape, "other": other}
                rows.append({**keys, **difference.columns(), "p_value": difference.p_value()})
    return table(rows, ["measure", "shape", "other"], tested=True)
