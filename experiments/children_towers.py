"""Fits the curve of `child(age=N)` to real children's towers, and tests it on counts that it did not see.

python experiments/children_towers.py COUNTS.csv [--engine-samples 200]

The counts have the columns age_months, cubes, passed and tested.
"""

import argparse

import numpy as np
import pandas as pd
from scipy.interpolate import PchipInterpolator
from scipy.optimize import minimize
from scipy.special import xlogy

from splash_sim import Hand, stack_heights, stack_odds
from splash_sim.core.intervals import wilson
from splash_sim.hands.ages import Curve, error_sizes
from splash_sim.pieces.piece_set import PieceKind, PieceSet
from splash_sim.pieces.shapes.primitives import box

TRIES, TALLEST = 3, 8
CUBES = PieceSet((PieceKind("cube", box((25.4, 25.4, 25.4)), TALLEST),))
GRID = np.geomspace(2, 7, 9)  # of unsteadiness
REPLICAS = 200


def standing(hand, engine_samples, seed=0):
    """The chance that one try reaches each height, from 1. With no `engine_samples`, by statics alone."""
    if engine_samples is None:
        heights = stack_heights("cube", hand=hand, pieces=CUBES, samples=100_000, limit=TALLEST, workers=1)
        return (heights[:, None] > np.arange(TALLEST)).mean(axis=0)
    odds = stack_odds(
        ["cube"] * TALLEST, hand=hand, pieces=CUBES, engine_samples=engine_samples, seed=seed, workers=1
    )
    return np.array([1 - row["p_collapse"] for row in odds.rows])


def simulate(engine_samples):
    """`standing`, as a smooth function of the logarithm of unsteadiness."""
    hands = [Hand(release="set_down", **error_sizes(factor)) for factor in GRID]
    return PchipInterpolator(np.log(GRID), [standing(hand, engine_samples) for hand in hands])


def usable(counts):
    """Under two years, a child who fails with two cubes has often not tried."""
    return counts[(counts.age_months >= 24) | (counts.cubes > 2)]


def passing(table, curve, counts, spread=0.0):
    """The share who pass each row. `spread`: the standard deviation of log unsteadiness among children."""
    scores, weights = np.polynomial.hermite_e.hermegauss(9)
    factors = np.maximum([curve.at(months / 12) for months in counts.age_months], GRID[0])
    logs = np.clip(np.log(factors) + spread * scores[:, None], *np.log(GRID[[0, -1]]))
    once = table(logs)[:, np.arange(len(counts)), counts.cubes.to_numpy() - 1]
    return np.clip(weights @ (1 - (1 - once) ** TRIES) / weights.sum(), 1e-6, 1 - 1e-6)


def deviance(shares, counts):
    passed, tested = counts.passed.to_numpy(), counts.tested.to_numpy()
    failed = tested - passed
    return 2 * (xlogy(passed, passed / tested / shares) + xlogy(failed, failed / tested / (1 - shares))).sum()


def least(misfit, start):
    return minimize(misfit, start, method="Nelder-Mead", options={"xatol": 1e-3, "fatol": 1e-4})


def fit(table, counts):
    """The curve of greatest likelihood."""
    return Curve(*least(lambda at: deviance(passing(table, Curve(*at), counts), counts), (2.5, 1.5, 2)).x)


def held_out(table, counts, column):
    """Each row's share, by a fit that saw no row with its value in `column`."""
    shares = pd.Series(np.nan, counts.index)
    for _, rows in counts.groupby(column):
        shares[rows.index] = passing(table, fit(table, usable(counts.drop(rows.index))), rows)
    return shares


def replica(counts, shares, rng):
    """Another cohort. The same children try every height, so whoever passes one passes those below."""
    luck = {age: rng.random(rows.tested.max()) for age, rows in counts.groupby("age_months")}
    rows = zip(counts.age_months, counts.tested, shares, strict=True)
    return counts.assign(passed=[(luck[age][:tested] < share).sum() for age, tested, share in rows])


def print_curve(table, counts, rng):
    curve = fit(table, counts)
    shares = passing(table, curve, counts)
    print(f"Curve{tuple(round(float(value), 3) for value in curve)}")
    print(f"Deviance {deviance(shares, counts):.1f} on {len(counts)} counts")
    mixed = least(lambda at: deviance(passing(table, Curve(*at[:3]), counts, at[3]), counts), (*curve, 0.1))
    print(f"If children of one age differ: deviance {mixed.fun:.1f}, at a spread of {abs(mixed.x[3]):.0%}")
    cohorts = [replica(counts, shares, rng) for _ in range(REPLICAS)]
    others = [fit(table, cohort) for cohort in cohorts]
    for age in (1.5, 2, 2.5, 3, 3.5):
        aims = [error_sizes(one.at(age))["aim_sd_mm"] for one in (curve, *others)]
        low, high = np.quantile(aims[1:], (0.025, 0.975))
        print(f"Aim at {age:g} years: {aims[0]:.2f} mm ({low:.2f} to {high:.2f})")
    misses = [100 * np.abs(cohort.passed / cohort.tested - shares).mean() for cohort in cohorts]
    low, high = np.quantile(misses, (0.025, 0.975))
    print(f"Chance alone gives a mean miss of {np.mean(misses):.1f} points ({low:.1f} to {high:.1f})\n")


def print_misses(name, counts, shares, rng):
    """The interval resamples whole ages, since the counts of one age share their children."""
    shares = shares[counts.index]
    misses = 100 * (shares - counts.passed / counts.tested).abs()
    by_age = misses.groupby(counts.age_months).agg(["sum", "size"]).to_numpy()
    sums = by_age[rng.integers(len(by_age), size=(2000, len(by_age)))].sum(axis=1)
    low, high = np.quantile(sums[:, 0] / sums[:, 1], (0.025, 0.975))
    ends = np.array([wilson(row.passed, row.tested) for row in counts.itertuples()])
    inside = ((ends[:, 0] <= shares) & (shares <= ends[:, 1])).sum()
    mean = f"{misses.mean():.1f} ({low:.1f} to {high:.1f})"
    print(f"| {name} | {mean} | {misses.max():.1f} | {inside} of {len(counts)} |")


def print_shares(counts, shares):
    print("\n| Months | Children |", " | ".join(f"{n} cubes" for n in sorted(set(counts.cubes))), "|")
    for age, rows in counts.groupby("age_months"):
        cells = dict.fromkeys(sorted(set(counts.cubes)), "")
        for row in rows.itertuples():
            low, high = (100 * end for end in wilson(row.passed, row.tested))
            real = f"{100 * row.passed / row.tested:.0f} ({low:.0f} to {high:.0f})"
            cells[row.cubes] = f"**{100 * shares[row.Index]:.0f}**, {real}"
        children = " to ".join(map(str, sorted({rows.tested.min(), rows.tested.max()})))
        print(f"| {age} | {children} |", " | ".join(cells.values()), "|")


def shipped(counts, engine_samples):
    """Each row's share in `child(age=N)` itself, on a seed that the fit did not use."""
    shares = pd.Series(np.nan, counts.index)
    for age, rows in counts.groupby("age_months"):
        once = standing(f"child(age={age / 12})", engine_samples, seed=1)
        shares[rows.index] = 1 - (1 - once[rows.cubes - 1]) ** TRIES
    return shares


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("counts")
    parser.add_argument("--engine-samples", type=int, default=200)
    options = parser.parse_args()
    counts, table = pd.read_csv(options.counts), simulate(options.engine_samples)
    fitted, rng = usable(counts), np.random.default_rng(0)
    print_curve(table, fitted, rng)
    by_age = held_out(table, counts, "age_months")
    print("| Prediction | Mean miss, points | Largest | Inside the real share's interval |")
    print_misses("Each age, by a fit to the other ages", fitted, by_age, rng)
    print_misses("Each height, by a fit to the other heights", fitted, held_out(table, counts, "cubes"), rng)
    print_misses("`child(age=N)` as it ships", fitted, shipped(counts, options.engine_samples // 2), rng)
    print_shares(counts, by_age)


if __name__ == "__main__":
    main()
