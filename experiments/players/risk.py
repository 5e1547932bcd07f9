"""Whether `view.risk` is calibrated: what it says of each placement in some games, against what happens.

python experiments/players/risk.py SET [SET ...] [--games 40] [--releases 3] [--hand adult]

Each aim is released again `--releases` times. The intervals come from resampling whole games.
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np

import splash_sim
from splash_sim import Judge, View

SEATINGS = (["careful", "casual"], ["casual", "trapper"], ["casual", "random"], ["careful", "random"])
BANDS = (0, 0.05, 0.2, 0.5, 0.8, 1.0001)


def game(source, hand, releases, seed):
    """For each placement: the risk, and the share of its releases that collapse."""
    rules = {"draft": "random", "drops_result": "lose"}
    record = splash_sim.play(
        pieces=source, rules=rules, hand=hand, strategies=SEATINGS[seed % 4], players=2, seed=seed
    )
    rng, rows = np.random.default_rng(seed), []
    for step in record.steps:
        aim, steady = step.before.intended, record.hands[step.seat]
        again = (steady.release(aim, step.tower, rng) for _ in range(releases - 1))
        falls = step.verdict.collapsed + sum(Judge().survivor(step.tower, real) is None for real in again)
        rows.append((View(step.before, record.hands, rng).risk(aim), falls / releases))
    return np.array(rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="+")
    parser.add_argument("--games", type=int, default=40)
    parser.add_argument("--releases", type=int, default=3)
    parser.add_argument("--hand", default="adult")
    parser.add_argument("--seed", type=int, default=1000)
    parser.add_argument("--workers", type=int, default=2)
    options = parser.parse_args()
    print("| Set | Band | Aims | Said | Fell | Fell less said, in points |\n" + "|---" * 6 + "|")
    for source in options.sets:
        with ProcessPoolExecutor(options.workers) as pool:
            seeds = range(options.seed, options.seed + options.games)
            games = list(pool.map(partial(game, source, options.hand, options.releases), seeds))
        draws = np.random.default_rng(0).integers(len(games), size=(2000, len(games)))
        for low, high in pairwise(BANDS):
            inside = [rows[(rows[:, 0] >= low) & (rows[:, 0] < high)] for rows in games]
            sums = np.array([(len(rows), *rows.sum(axis=0)) for rows in inside])
            (aims, said, fell), again = sums.sum(axis=0), sums[draws].sum(axis=1)
            if aims:
                ends = np.percentile(
                    100 * (again[:, 2] - again[:, 1]) / np.maximum(again[:, 0], 1), [2.5, 97.5]
                )
                gap = f"{100 * (fell - said) / aims:+.1f} ({ends[0]:+.1f} to {ends[1]:+.1f})"
                band = f"{100 * low:.0f} to {100 * high:.0f}%"
                rates = f"{said / aims:.1%} | {fell / aims:.1%}"
                print(f"| {Path(source).stem} | {band} | {aims:.0f} | {rates} | {gap} |", flush=True)


if __name__ == "__main__":
    main()
