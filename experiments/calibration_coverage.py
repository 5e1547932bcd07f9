"""Does calibration recover a known hand, and does its interval cover? Prints a Markdown table.

python experiments/calibration_coverage.py [--repeats 1000] [--engine-samples 100]
"""

import argparse

import numpy as np

from lighthouse.support.intervals import wilson
from splash_sim.game.hands import PRESETS
from splash_sim.game.odds import stack_heights, stack_odds
from splash_sim.pieces.files import load_pieces
from splash_sim.study.calibration.fit import calibrate, usual_stack

STACK = usual_stack(load_pieces())
FIT_SEEDS = 4  # the fit's own simulation varies too


def by_statics(hand, count):
    """Heights from the model that the fit assumes, on a seed that it never uses."""
    return stack_heights(STACK, hand=hand, samples=count, seed=1000, limit=60)


def with_release(hand, count, engine_samples):
    """Heights as in a game, where the release can also fell a tower that would balance."""
    odds = stack_odds(STACK * 6, hand=hand, samples=20_000, seed=1001, engine_samples=engine_samples)
    fallen_by = np.maximum.accumulate([row["p_collapse"] for row in odds.rows])
    return np.searchsorted(fallen_by, np.random.default_rng(1002).random(count), side="right")


def row(hand, source, sets):
    fits = [calibrate(heights, seed=at * FIT_SEEDS // len(sets)) for at, heights in enumerate(sets)]
    covered = sum(fit.ci_low <= hand.aim_sd_mm <= fit.ci_high for fit in fits)
    low, high = wilson(covered, len(fits))
    estimate, start, end = np.median([(fit.aim_sd_mm, fit.ci_low, fit.ci_high) for fit in fits], axis=0)
    return (
        f"| {hand.name}, {hand.aim_sd_mm:g} | {source} | {sets.shape[1]} "
        f"| {estimate:.3f} ({start:.2f} to {end:.2f}) "
        f"| {covered / len(fits):.1%} ({low:.1%} to {high:.1%}) |"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=1000)
    parser.add_argument("--engine-samples", type=int, default=100)
    options = parser.parse_args()
    print("| True hand, mm | Heights from | Towers | Median fit and interval, mm | Covered (95% interval) |")
    print("|---|---|---|---|---|")
    for name, towers in (("expert", 30), ("adult", 10), ("adult", 30), ("adult", 100), ("child", 30)):
        heights = by_statics(PRESETS[name], options.repeats * towers)
        print(row(PRESETS[name], "statics", heights.reshape(-1, towers)), flush=True)
    heights = with_release(PRESETS["adult"], options.repeats * 30, options.engine_samples)
    print(row(PRESETS["adult"], "statics and engine", heights.reshape(-1, 30)))


if __name__ == "__main__":
    main()
