"""Strategies against each other: head to head, the equilibrium mix, and skill against luck."""

from itertools import combinations

import numpy as np
import pandas as pd
from scipy.optimize import linprog

from splash_sim.analysis.statistics.cells import CellTables
from splash_sim.analysis.statistics.estimates import ALPHA, MIN_GAMES, Floats, Measure, proportion, table

RESAMPLES = 200


def _scores(cell: CellTables) -> Floats:
    """(games, strategies): wins per seat held, and NaN where a strategy did not play."""
    tallies = [cell.seats_and_wins(strategy) for strategy in cell.strategies]
    return np.column_stack([wins / np.where(seats > 0, seats, np.nan) for seats, wins in tallies])


def duels(cell: CellTables) -> dict[tuple[str, str], Measure]:
    """For each pair at one table, the first's share of their wins, seat for seat. Equals get a half."""
    if cell.cooperative:
        return {}
    scores = _scores(cell)
    shares = {}
    for (first, strategy), (second, opponent) in combinations(enumerate(cell.strategies), 2):
        both = scores[:, first] + scores[:, second]
        if (met := both > 0).any():
            # Scaled so that no game counts for more than one trial.
            most = both[met].max()
            shares[strategy, opponent] = proportion(
                cell.blocks[met], scores[met, first] / most, both[met] / most
            )
    return shares


def head_to_head(cells: list[CellTables]) -> pd.DataFrame:
    """Every pair, both ways round. `games` counts those that one of the two won."""
    rows = [
        {"cell": cell.number, "strategy": a, "opponent": b, **share.columns(), "p_value": share.p_value(0.5)}
        for cell in cells
        for (a, b), share in duels(cell).items()
    ]
    forward = table(rows, ["strategy", "opponent"], tested=True)
    backward = forward.assign(
        strategy=forward["opponent"],
        opponent=forward["strategy"],
        estimate=1 - forward["estimate"],
        ci_low=1 - forward["ci_high"],
        ci_high=1 - forward["ci_low"],
    )
    return pd.concat([forward, backward]).sort_values(["cell", "strategy", "opponent"], ignore_index=True)


def solve_mix(edges: Floats) -> Floats:
    """A mix that no strategy beats, where `edges[..., i, j]` is what i gains against j, and j loses."""
    size = edges.shape[-1]
    unbeaten = (edges >= 0).all(axis=-1)
    mixes: Floats = unbeaten / np.maximum(unbeaten.sum(axis=-1, keepdims=True), 1)
    for at in map(tuple, np.argwhere(~unbeaten.any(axis=-1))):
        mixes[at] = linprog(np.zeros(size), edges[at], np.zeros(size), np.ones((1, size)), [1.0]).x
    return mixes


def equilibrium(cells: list[CellTables]) -> pd.DataFrame:
    """The equilibrium of the head-to-head matrix, with the range of 95% of resamples of the games."""
    rows = []
    for cell in cells:
        if not (pairs := duels(cell)):
            continue
        kinds, counts = np.unique(np.nan_to_num(_scores(cell), nan=-1), axis=0, return_counts=True)
        met = (kinds[:, :, None] >= 0) & (kinds[:, None, :] >= 0)
        against = np.where(met, kinds[:, :, None], 0)
        rng = np.random.default_rng(0)
        wins = np.tensordot(counts, against, 1).astype(float)
        resampled = np.tensordot(rng.dirichlet(counts, RESAMPLES) * counts.sum(), against, 1)
        # Half a win each way, on average, so that a short unbeaten run is not taken as certain.
        resampled += rng.gamma(0.5, size=resampled.shape)
        mix = solve_mix(_edges(wins))
        mixes = solve_mix(_edges(resampled))
        lows, highs = np.quantile(mixes, [ALPHA / 2, 1 - ALPHA / 2], axis=0)
        if max(share.games for share in pairs.values()) < MIN_GAMES:
            lows, highs = np.zeros_like(mix), np.ones_like(mix)
        for strategy, weight, low, high in zip(cell.strategies, mix, lows, highs, strict=True):
            ends = {"ci_low": min(low, weight), "ci_high": max(high, weight)}
            rows.append(
                {
                    "cell": cell.number,
                    "strategy": strategy,
                    "games": len(cell.games),
                    "estimate": weight,
                    **ends,
                }
            )
    return table(rows, ["strategy"])


def _edges(wins: Floats) -> Floats:
    return np.asarray((wins - wins.mT) / np.maximum(wins + wins.mT, 1e-9))


def skill(cells: list[CellTables]) -> pd.DataFrame:
    """For the most unequal pair, the share of games that skill decides if the rest are coin tosses.

    That is twice the stronger one's head-to-head share, less one. The interval allows for picking the pair.
    Wreckers are left out: beating one that throws the game, or winning by a loophole, shows no skill.
    """
    rows = []
    for cell in cells:
        shares = {pair: share for pair, share in duels(cell).items() if not set(pair) & set(cell.wreckers)}
        if not shares:
            continue
        pair = max(shares, key=lambda pair: abs(shares[pair].estimate - 0.5))
        stronger, weaker = pair if shares[pair].estimate >= 0.5 else pair[::-1]
        ends = 2 * np.array([share.interval(ALPHA / len(shares)) for share in shares.values()]) - 1
        rows.append(
            {
                "cell": cell.number,
                "stronger": stronger,
                "weaker": weaker,
                "games": shares[pair].games,
                "estimate": abs(2 * shares[pair].estimate - 1),
                "ci_low": max(ends[:, 0].max(), -ends[:, 1].min(), 0.0),
                "ci_high": np.abs(ends).max(),
            }
        )
    return table(rows, ["stronger", "weaker"])


def advantages(cell: CellTables) -> dict[str, Measure]:
    """Each strategy's win rate, less that of the average seat at its tables."""
    if cell.cooperative or len(cell.strategies) < 2:
        return {}
    measures = {}
    for strategy, rate in cell.win_rates("strategy").items():
        seats, _ = cell.seats_and_wins(strategy)
        played = seats > 0
        even = proportion(cell.blocks[played], (cell.won.mean(axis=1) * seats)[played], seats[played])
        measures[strategy] = rate - even.within(even.estimate, even.estimate)
    return measures


def strategy_flags(cells: list[CellTables], pairs: pd.DataFrame) -> pd.DataFrame:
    """Each strategy's advantage over the average seat, and two flags. `pairs` is `head_to_head(cells)`.

    Dominant: it beats every other. Degenerate: it has an advantage, and fells most towers that it builds on.
    """
    beats = pairs[(pairs["estimate"] > 0.5) & (pairs["p_adjusted"] < ALPHA)]
    beaten = beats.groupby(["cell", "strategy"]).size().to_dict()
    rows = []
    for cell in cells:
        rows += [
            {
                "cell": cell.number,
                "strategy": strategy,
                "dominant": beaten.get((cell.number, strategy)) == len(cell.strategies) - 1,
                "degenerate": strategy in cell.wreckers and advantage.estimate > 0,
                **advantage.columns(),
                "p_value": advantage.p_value(),
            }
            for strategy, advantage in advantages(cell).items()
        ]
    frame = table(rows, ["strategy", "dominant", "degenerate"], tested=True)
    return frame.assign(degenerate=frame["degenerate"].astype(bool) & (frame["p_adjusted"] < ALPHA))
