"""Does calibration recover a known hand, and does its interval cover? Prints a Markdown table.

python experiments/calibration_coverage.py [--repeats 300] [--engine-samples 150] [--hands adult,child]
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np

from splash_sim.analysis.calibration.fit import calibrate, usual_stack
from splash_sim.core.intervals import wilson
from splash_sim.hands.hand import PRESETS
from splash_sim.odds.estimators import stack_odds
from splash_sim.pieces.io.piece_files import load_pieces

STACK = usual_stack(load_pieces())
TRIES, PEOPLE, TESTED_HEIGHTS = 3, 30, (4, 6, 8, 10)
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


def fit_passes(heights, **options):
    """Each three heights are one person's tries, of which only the passes are kept."""
    best = heights.reshape(-1, TRIES).max(axis=1)
    lines = [f"{height},{(best >= height).sum()},{len(best)}" for height in TESTED_HEIGHTS]
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "passes.csv")).write_text("\n".join(["height,passed,tested", *lines]))
        return calibrate(path, tries=TRIES, **options)


def row(hand, base, sets, fit=calibrate):
    fits = [fit(heights, hand=base, seed=at * FIT_SEEDS // len(sets)) for at, heights in enumerate(sets)]
    covered = sum(fit.ci_low <= hand.aim_sd_mm <= fit.ci_high for fit in fits)
    low, high = wilson(covered, len(fits))
    estimate, start, end = np.median([(fit.aim_sd_mm, fit.ci_low, fit.ci_high) for fit in fits], axis=0)
    return (
        f"| {hand.name}, {hand.aim_sd_mm:g} | {base} | {fits[0].overall.size} "
        f"| {estimate:.3f} ({start:.2f} to {end:.2f}) "
        f"| {covered / len(fits):.1%} ({low:.1%} to {high:.1%}) |"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=300)
    parser.add_argument("--engine-samples", type=int, default=150)
    parser.add_argument("--hands", default=",".join(CASES))
    options = parser.parse_args()
    print("| True hand, mm | Proportions of | Data | Median fit and interval, mm | Covered (95% interval) |")
    print("|---|---|---|---|---|")
    for name in options.hands.split(","):
        heights = game_heights(PRESETS[name], options.repeats * 100, options.engine_samples)
        for base, towers in CASES[name]:
            sets = heights[: options.repeats * towers].reshape(-1, towers)
            print(row(PRESETS[name], base, sets), flush=True)
        if name != "expert":  # who passes every one of these heights
            sets = heights[: options.repeats * TRIES * PEOPLE].reshape(options.repeats, -1)
            print(row(PRESETS[name], name, sets, fit_passes), flush=True)


if __name__ == "__main__":
    main()
