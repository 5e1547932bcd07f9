"""Does calibration recover a known hand, and does its interval cover? Prints a Markdown table.

python experiments/calibration_coverage.py [--repeats 1000] [--engine-samples 300]
"""

import argparse

import numpy as np

from splash_sim.analysis.calibration.fit import calibrate, usual_stack
from splash_sim.core.intervals import wilson
from splash_sim.hands.hand import PRESETS
from splash_sim.odds.estimators import stack_odds
from splash_sim.pieces.io.piece_files import load_pieces

STACK = usual_stack(load_pieces())
FIT_SEEDS = 2  # the fit's own simulation varies too
# For each true hand: the hand whose proportions the fit assumes, and the number of towers.
CASES = {
    "adult": [("adult", 10), ("adult", 30), ("adult", 100)],
    "child": [("child", 30), ("adult", 30)],
    "expert": [("expert", 30), ("adult", 30)],
}


def game_heights(hand, count, engine_samples):
    """Heights drawn from the odds of a collapse by each level, on a seed that no fit uses."""
    odds = stack_odds(STACK * 6, hand=hand, samples=100_000, seed=1001, engine_samples=engine_samples)
    fallen_by = [row["p_collapse"] for row in odds.rows]
    return np.searchsorted(fallen_by, np.random.default_rng(1002).random(count), side="right")


def row(hand, base, sets):
    fits = [
        calibrate(heights, hand=base, seed=at * FIT_SEEDS // len(sets)) for at, heights in enumerate(sets)
    ]
    covered = sum(fit.ci_low <= hand.aim_sd_mm <= fit.ci_high for fit in fits)
    low, high = wilson(covered, len(fits))
    estimate, start, end = np.median([(fit.aim_sd_mm, fit.ci_low, fit.ci_high) for fit in fits], axis=0)
    return (
        f"| {hand.name}, {hand.aim_sd_mm:g} | {base} | {sets.shape[1]} "
        f"| {estimate:.3f} ({start:.2f} to {end:.2f}) "
        f"| {covered / len(fits):.1%} ({low:.1%} to {high:.1%}) |"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=1000)
    parser.add_argument("--engine-samples", type=int, default=300)
    options = parser.parse_args()
    print(
        "| True hand, mm | Proportions of | Towers | Median fit and interval, mm | Covered (95% interval) |"
    )
    print("|---|---|---|---|---|")
    for name, cases in CASES.items():
        heights = game_heights(PRESETS[name], options.repeats * 100, options.engine_samples)
        for base, towers in cases:
            sets = heights[: options.repeats * towers].reshape(-1, towers)
            print(row(PRESETS[name], base, sets), flush=True)


if __name__ == "__main__":
    main()
