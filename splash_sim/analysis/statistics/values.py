"""What holding a shape is worth: how early players take it, and what it does to the chance of winning."""

import numpy as np
import pandas as pd

from splash_sim.analysis.statistics.cells import CellTables
from splash_sim.analysis.statistics.estimates import MIN_GAMES, Floats, Measure, centred, from_rows, mean
from splash_sim.analysis.statistics.tables import rows_of, table, tested_table


def _picks(cell: CellTables) -> dict[str, Measure]:
    chosen = cell.holdings[~cell.holdings["random_deal"]]
    return {
        str(shape): mean(picks["block"], picks["pick"] + 1).within(1, chosen["pick"].max() + 1)
        for shape, picks in chosen.groupby("shape", observed=True)
    }


def draft_order(cells: list[CellTables]) -> pd.DataFrame:
    """The mean place in the draft, from 1, of the pieces that players chose."""
    order = table(rows_of(cells, ["shape"], _picks), ["shape"])
    return order.sort_values(["cell", "estimate"], ignore_index=True)


class DealModel:
    """Least squares of winning on the shapes dealt at random, within each seat, strategy, hand and draw.

    A hand's size is fixed, so only exchanges of one shape for others can be estimated.
    """

    def __init__(self, cell: CellTables) -> None:
        dealt = cell.holdings[cell.holdings["random_deal"]]
        self.shapes: list[str] = []
        games, game = np.unique(dealt["game"], return_inverse=True)
        shape, names = pd.factorize(dealt["shape"].astype(str), sort=True)
        if len(names) < 2 or len(games) < MIN_GAMES:
            return
        held = np.zeros((len(games) * cell.players, len(names)))
        np.add.at(held, (game * cell.players + dealt["seat"].to_numpy(), shape), 1)
        rows = pd.Index(cell.games["game"]).get_indexer(pd.Index(games))
        players = np.column_stack([holders.seated[rows].ravel() for holders in cell.holders.values()])
        draw = np.repeat(cell.games["cell"].to_numpy()[rows], cell.players)
        strata = np.unique(np.column_stack([players, draw]), axis=0, return_inverse=True)[1].ravel()
        counts = np.column_stack([centred(column, strata) for column in held.T[:-1]])
        won = centred(cell.won[rows].ravel(), strata)
        if np.linalg.matrix_rank(counts) < len(names) - 1:
            return
        self.shapes = list(names)
        self._supply = held.sum(axis=0)
        self._blocks = np.repeat(cell.blocks[rows], cell.players)
        self._weights = np.linalg.pinv(counts)
        self._slopes = self._weights @ won
        # Fitting pulls the line towards each row; dividing by what is left of its leverage undoes that.
        game_leverage = np.einsum("ij,ji->i", counts, self._weights).reshape(len(games), -1).sum(axis=1)
        leverage = np.repeat(game_leverage, cell.players) + 1 / np.bincount(strata)[strata]
        self._residuals = (won - counts @ self._slopes) / np.sqrt(np.maximum(1 - leverage, 0.1))

    def _exchange(self, change: Floats) -> Measure:
        weights = change[:-1] @ self._weights
        resolution = np.sqrt(np.square(weights).mean())
        measure = from_rows(
            float(change[:-1] @ self._slopes), self._blocks, weights * self._residuals, resolution
        )
        return measure.within(-1, 1)

    def _one(self, shape: str) -> Floats:
        return np.array([name == shape for name in self.shapes], dtype=float)

    def value(self, shape: str) -> Measure:
        """The change in win chance from one more `shape`, in place of an average piece of the others."""
        others = self._supply * (1 - self._one(shape))
        return self._exchange(self._one(shape) - others / others.sum())

    def swap(self, shape: str, other: str) -> Measure:
        """The change in win chance from one more `shape`, in place of one `other`."""
        return self._exchange(self._one(shape) - self._one(other))


def values(cell: CellTables) -> dict[str, Measure]:
    """The causal effect of each shape."""
    model = cell.once(DealModel)
    return {shape: model.value(shape) for shape in model.shapes}


def piece_values(cells: list[CellTables]) -> pd.DataFrame:
    return tested_table(rows_of(cells, ["shape"], values), ["shape"])
