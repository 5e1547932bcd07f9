"""Strategies against each other: head to head, the equilibrium mix, and skill against luck."""

from itertools import combinations

import numpy as np
import pandas as pd
from scipy.optimize import linprog

from splash_sim.analysis.statistics.cells import CellTables
from splash_sim.analysis.statistics.estimates import ALPHA, MIN_GAMES, Floats, Measure, proportion
from splash_sim.analysis.statistics.tables import Row, frame, mirrored, rows_of, spread_columns, tested_table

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
    keys = ["strategy", "opponent"]
    forward = tested_table([row._replace(null=0.5) for row in rows_of(cells, keys, duels)], keys)
    backward = forward.assign(
        strategy=forward["opponent"], opponent=forward["strategy"], **mirrored(forward, 1)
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


def _outcomes(cell: CellTables) -> tuple[Floats, Floats]:
    """How often each kind of game came, and in each kind what strategy i won against j."""
    kinds, counts = np.unique(np.nan_to_num(_scores(cell), nan=-1), axis=0, return_counts=True)
    met = (kinds[:, :, None] >= 0) & (kinds[:, None, :] >= 0)
    return counts.astype(float), np.where(met, kinds[:, :, None], 0)


def _mix(cell: CellTables) -> dict[str, float]:
    weights = solve_mix(_edges(np.tensordot(*cell.once(_outcomes), 1)))
    return dict(zip(cell.strategies, weights.tolist(), strict=True))


def equilibrium(cells: list[CellTables]) -> pd.DataFrame:
    """The equilibrium of the head-to-head matrix, with the range of 95% of resamples of the games."""
    rows = []
    for cell in cells:
        if not (pairs := cell.once(duels)):
            continue
        counts, against = cell.once(_outcomes)
        counts = counts * cell.deals / len(cell.games)
        rng = np.random.default_rng(0)
        resampled = np.tensordot(rng.dirichlet(counts, RESAMPLES) * counts.sum(), against, 1)
        # Half a win each way, on average, so that a short unbeaten run is not taken as certain.
        resampled += rng.gamma(0.5, size=resampled.shape)
        lows, highs = np.quantile(solve_mix(_edges(resampled)), [ALPHA / 2, 1 - ALPHA / 2], axis=0)
        if max(share.deals for share in pairs.values()) < MIN_GAMES:
            lows, highs = np.zeros_like(lows), np.ones_like(highs)
        each = [_mix(draw) for draw in cell.by_draw.values()]
        rows += [
            {"cell": cell.number, "strategy": strategy, "games": len(cell.games), "estimate": weight}
            | {"ci_low": min(low, weight), "ci_high": max(high, weight)}
            | spread_columns(mix[strategy] for mix in each if strategy in mix)
            for (strategy, weight), low, high in zip(_mix(cell).items(), lows, highs, strict=True)
        ]
    return frame(rows, ["strategy"])


def _edges(wins: Floats) -> Floats:
    return np.asarray((wins - wins.mT) / np.maximum(wins + wins.mT, 1e-9))


def skill(cells: list[CellTables]) -> pd.DataFrame:
    """For the most unequal pair, the share of games that skill decides if the rest are coin tosses.

    That is twice the stronger one's head-to-head share, less one. The interval allows for picking the pair.
    Wreckers are left out: beating one that throws the game, or winning by a loophole, shows no skill.
    """
    rows = []
    for cell in cells:
        shares = {
            pair: one for pair, one in cell.measured(duels).items() if not set(pair) & set(cell.wreckers)
        }
        if not shares:
            continue
        pair = max(shares, key=lambda pair: abs(shares[pair].estimate - 0.5))
        way = 1 if shares[pair].estimate >= 0.5 else -1
        stronger, weaker = pair[::way]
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
                **spread_columns(way * (2 * share - 1) for share in shares[pair].by_draw.values()),
            }
        )
    return frame(rows, ["stronger", "weaker"])


def advantages(cell: CellTables) -> dict[str, Measure]:
    """Each strategy's win rate, less that of the average seat at its tables."""
    if cell.cooperative or len(cell.strategies) < 2:
        return {}
    measures = {}
    for strategy, rate in cell.once(CellTables.win_rates, "strategy").items():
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
    rows = [
        Row(
            {
                "cell": cell.number,
                "strategy": strategy,
                "dominant": beaten.get((cell.number, strategy)) == len(cell.strategies) - 1,
                "degenerate": strategy in cell.wreckers and advantage.estimate > 0,
            },
            advantage,
        )
        for cell in cells
        for strategy, advantage in cell.measured(advantages).items()
    ]
    flags = tested_table(rows, ["strategy", "dominant", "degenerate"])
    return flags.assign(degenerate=flags["degenerate"].astype(bool) & (flags["p_adjusted"] < ALPHA))
