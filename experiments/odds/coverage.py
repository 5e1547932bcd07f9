"""Do the odds' intervals cover brute force, with tilt and near 1 in 10,000? Prints a Markdown table.

python experiments/odds/coverage.py [--seeds 200] [--rare-seeds N] [--pool 1000]

Each hand has finitely many releases. All are judged once, which gives the exact odds, and the verdicts are
remembered. The estimator itself runs unchanged.
"""

import argparse
from typing import ClassVar

import numpy as np
from scipy.special import ndtr, ndtri

from splash_sim import Hand, Tower, load_hand, load_pieces, stack_odds
from splash_sim.core.intervals import wilson
from splash_sim.odds.names import read_stack
from splash_sim.odds.sampling_kernel import AT_BALANCE
from splash_sim.odds.stacking import Stacking

TILTED_STACK, RARE_STACK = "large_cube,plate,small_cube,stick,large_cube", "small_cube,large_cube"
STEP_MM = 0.02


class Pooled(Hand):
    """Each sample is one of a pool of builds."""

    pool: ClassVar = None

    def errors(self, normals, tower_heights_mm):
        # Choosing an aim asks about one piece alone.
        return self.pool[(ndtr(normals[:, 0, 0]) * len(self.pool)).astype(int), -normals.shape[1] :]


class Stepped(Hand):
    """The top piece misses along x, by whole steps."""

    def errors(self, normals, tower_heights_mm):
        errors = np.zeros((*normals.shape[:-1], 7))
        errors[:, -1, 0] = STEP_MM * np.rint(normals[:, -1, 0] * self.aim_sd_mm / STEP_MM)
        return errors


def remember_verdicts():
    judge, known = Stacking.by_judge, {}

    def remembered(self, deviations):
        if (key := (deviations + 0.0).tobytes()) not in known:
            standing = judge(self, deviations)
            for count in range(1, len(deviations) + 1):
                known[(deviations[:count] + 0.0).tobytes()] = min(standing, count)
        return min(known[key], len(deviations))

    Stacking.by_judge = remembered


def brute_force(stack, hand, normals, weights=None):
    stacking = Stacking(Tower(), read_stack(stack, load_pieces()), hand, AT_BALANCE)
    fell = [stacking.by_judge(build) < len(build) for build in stacking.deviations(normals)]
    return np.average(fell, weights=weights)


def row(name, stack, hand, truth, seeds, **effort):
    found = [stack_odds(stack, hand=hand, seed=seed, workers=1, **effort) for seed in range(seeds)]
    covered = sum(odds.ci_low <= truth <= odds.ci_high for odds in found)
    low, high = wilson(covered, seeds)
    estimates = np.array([odds.p_collapse for odds in found])
    reach = np.median([(odds.ci_high - odds.ci_low) / 2 for odds in found])
    print(
        f"| {name} | {np.median([odds.engine_runs for odds in found]):.0f} | {truth:.3g} "
        f"| {estimates.mean():.3g} ± {1.96 * estimates.std() / seeds**0.5:.1g} | {reach:.2g} "
        f"| {covered / seeds:.1%} ({low:.1%} to {high:.1%}) |",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=200)
    parser.add_argument("--rare-seeds", type=int, help="for the rare case, which costs the most")
    parser.add_argument("--pool", type=int, default=1000)
    options = parser.parse_args()
    remember_verdicts()
    print("| Case | Engine runs | Brute force | Mean estimate | Half-width | Covered (95% interval) |")
    print("|---|---|---|---|---|---|")

    tilting, rng = (
        load_hand({"preset": "adult", "release": "drop", "tilt_sd_deg": 1}),
        np.random.default_rng(1001),
    )
    floors = Stacking(Tower(), read_stack(TILTED_STACK, load_pieces()), tilting, AT_BALANCE).floors_mm
    normals = rng.standard_normal((options.pool, len(floors), 7))
    Pooled.pool = tilting.deviations(normals, floors)[..., :7]
    hand = Pooled(drop_mm=tilting.drop_mm)
    normals[:, 0, 0] = ndtri((np.arange(options.pool) + 0.5) / options.pool)  # each build once
    truth = brute_force(TILTED_STACK, hand, normals)
    row("1° of tilt", TILTED_STACK, hand, truth, options.seeds, samples=3000)
    row("1° of tilt, to ±3 points", TILTED_STACK, hand, truth, options.seeds, samples=3000, precision=0.03)

    hand = Stepped(aim_sd_mm=0.85, drop_mm=0.2)
    scores = np.arange(-300, 301) * STEP_MM / hand.aim_sd_mm
    normals, half = np.zeros((len(scores), 2, 7)), STEP_MM / hand.aim_sd_mm / 2
    normals[:, 1, 0] = scores
    truth = brute_force(RARE_STACK, hand, normals, ndtr(scores + half) - ndtr(scores - half))
    row(
        "Rare, to ±20%",
        RARE_STACK,
        hand,
        truth,
        options.rare_seeds or options.seeds,
        samples=10_000,
        precision=0.2 * truth,
    )


if __name__ == "__main__":
    main()
