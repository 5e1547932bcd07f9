"""Do the odds' intervals cover known answers, and how wide are they? Prints a Markdown table.

python experiments/odds/intervals.py FIGURES.toml [--seeds 200]

Where no closed form is known, the hand has finitely many releases. All are judged once, for the exact
odds, and the verdicts are remembered. The estimator itself runs unchanged. An interval just as wide as
the spread of the estimates over the seeds has a width of 1.
"""

import argparse
from dataclasses import replace
from functools import partial
from itertools import product
from typing import ClassVar

import numpy as np
from placements import turns
from scipy.special import ndtr
from scipy.stats import norm

from splash_sim import Hand, Placement, Tower, load_hand, load_pieces, placement_odds, stack_odds, stacked
from splash_sim.aiming.risk import quick_risk
from splash_sim.core.intervals import wilson
from splash_sim.core.wording import Quote
from splash_sim.odds import sampling
from splash_sim.odds.differences import odds_difference
from splash_sim.odds.estimators import aim_odds
from splash_sim.odds.names import read_stack
from splash_sim.odds.sampling_kernel import AT_BALANCE, AT_ORIGIN
from splash_sim.odds.stacking import Stacking

MIXED, CUBES = "large_cube,plate,small_cube,stick,large_cube", "large_cube,large_cube,large_cube"
ADULT, BOXED = load_hand("adult"), load_pieces()
VERDICTS, PERCHES = {}, {}


class Pooled(Hand):
    """Each sample is one of a pool of builds."""

    pool: ClassVar = None

    def errors(self, normals, tower_heights_mm):
        numbers = (np.abs(normals).sum(axis=(1, 2)) * 1e9).astype(int) % len(self.pool)
        return self.pool[numbers, -normals.shape[1] :]  # choosing an aim asks about one piece alone


class Stepped(Hand):
    """The adult's errors, rounded to a few steps. The nudge goes with the tilt."""

    step_mm: ClassVar = 0.8
    most: ClassVar = 5

    def errors(self, normals, tower_heights_mm):
        steps = np.rint(normals[..., :2] * self.aim_sd_mm / self.step_mm).clip(-self.most, self.most)
        yaw, tilt = np.sign(normals[..., 2:3]), np.sign(normals[..., 5:7])
        sizes = self.yaw_sd_deg * yaw, self.speed_sd_mm_s * tilt, self.tilt_sd_deg * tilt
        return np.concatenate([self.step_mm * steps, *sizes], axis=-1)

    def releases(self):
        """Normal numbers that give each release once, and its chance."""
        steps, scale = np.arange(-self.most, self.most + 1), self.step_mm / self.aim_sd_mm
        chances = np.diff([0, *ndtr((steps[:-1] + 0.5) * scale), 1])
        normals = np.array(list(product(steps * scale, steps * scale, (-1, 1), [0], [0], (-1, 1), (-1, 1))))
        return normals[:, None], np.outer(chances, chances).repeat(8) / 8


def key_of(stacking, deviations):
    aim = stacking.placements[0]
    return (np.round(deviations + np.array([aim.x_mm, aim.y_mm, *[0] * 6]), 6) + 0.0).tobytes()


def remember_verdicts():
    judge, perch = Stacking.by_judge, sampling.perch_risks

    def judged(stacking, deviations):
        if (key := key_of(stacking, deviations)) not in VERDICTS:
            standing = judge(stacking, deviations)
            for count in range(1, len(deviations) + 1):
                VERDICTS[key_of(stacking, deviations[:count])] = min(standing, count)
        return VERDICTS[key]

    def perched(stacking, deviations):
        releases, which = np.unique(deviations, axis=0, return_inverse=True)
        for one in releases:
            if (key := key_of(stacking, one)) not in PERCHES:
                PERCHES[key] = perch(stacking, one[None])[0]
        return np.array([PERCHES[key_of(stacking, one)] for one in releases])[which]

    Stacking.by_judge, sampling.perch_risks = judged, perched


def brute_force(stacking, deviations, chances=None):
    return np.average([stacking.by_judge(build) < len(build) for build in deviations], weights=chances)


def off_a_square(half_mm, spread_mm, x_mm=0.0, y_mm=0.0):
    x, y = (norm.cdf(half_mm, at, spread_mm) - norm.cdf(-half_mm, at, spread_mm) for at in (x_mm, y_mm))
    return 1 - x * y


def closed_forms():
    uniform = Hand(aim_sd_mm=15 / 12**0.5, aim_noise="uniform", aim_axes="x")
    yield "Three cubes, 1 in 8", 1 / 8, partial(stack_odds, CUBES, hand=uniform, aim="centre", samples=4096)
    cube = Placement(BOXED.piece("large_cube"))
    tower, steady = stacked(Tower(), cube), Hand(aim_sd_mm=1.8)
    yield "Rare", off_a_square(7.5, 1.8), partial(placement_odds, tower, cube, hand=steady, samples=10_000)

    def cell(**effort):
        return aim_odds(tower, cube, hand=Hand(aim_sd_mm=2), points=7, samples=1000, **effort).rows[12]

    yield "A cell of a map", off_a_square(7.5, 2, 6, -6), cell


def pooled(name, stack, hand, builds):
    stacking = Stacking(Tower(), read_stack(stack, BOXED), hand, AT_BALANCE)
    normals = np.random.default_rng(1001).standard_normal((builds, len(stacking.placements), 7))
    Pooled.pool = stacking.deviations(normals)[..., :7]
    hand = Pooled(release="set_down" if hand.sets_down else "drop", drop_mm=hand.drop_mm)
    stacking = replace(stacking, hand=hand)
    deviations = stacking.deviations(normals)
    deviations[..., :7] = Pooled.pool
    yield name, brute_force(stacking, deviations), partial(stack_odds, stack, hand=hand, samples=10_000)


def figures(pieces):
    """The first placement in a game that is on an uneven tower of four or more, and is in real doubt."""
    tower, aim = next(
        (state.tower, state.intended)
        for state in turns(pieces)
        if len(state.tower) >= 4
        and not state.tower.column
        and 0.2 < quick_risk(state.tower, state.intended, ADULT) < 0.6
    )
    hand, moved = Stepped(**ADULT.model_dump()), replace(aim, x_mm=aim.x_mm + Stepped.step_mm)
    normals, chances = hand.releases()
    stackings = [Stacking(tower, (one,), hand, AT_ORIGIN) for one in (aim, moved)]
    here, there = (brute_force(one, one.deviations(normals), chances) for one in stackings)
    odds = partial(placement_odds, tower, hand=hand)
    yield "Figures, to ±2 points", here, partial(odds, aim, precision=0.02)
    yield (
        "Figures, two aims paired",
        there - here,
        lambda **effort: odds_difference(odds(aim, **effort), odds(moved, **effort)),
    )


def cases(pieces):
    yield from closed_forms()
    yield from pooled("A two-year-old", CUBES, load_hand("child(age=2)"), 2000)
    yield from pooled(
        "Dropped, with tilt", MIXED, ADULT.with_keys({"release": "drop", "tilt_sd_deg": 1}), 1000
    )
    yield from figures(pieces)


def row(name, truth, run, seeds):
    found = [
        one if isinstance(one := run(seed=seed, workers=1), dict) else one.to_dict() for seed in range(seeds)
    ]
    estimates, lows, highs = np.array([list(one.values())[2 * ("x_mm" in one) :][:3] for one in found]).T
    covered, reach = int(((lows <= truth) & (truth <= highs)).sum()), np.mean(highs - lows) / 2
    print(
        f"| {name} | {np.median([one['samples'] for one in found]):,.0f} | {100 * truth:.3g} "
        f"| {100 * estimates.mean():.3g} | {100 * reach:.2g} | {reach / (1.96 * estimates.std(ddof=1)):.2f} "
        f"| {Quote(covered / seeds, *wilson(covered, seeds))} |",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("figures", help="A piece set of sawn figures.")
    parser.add_argument("--seeds", type=int, default=200)
    options = parser.parse_args()
    remember_verdicts()
    print("| Case | Samples | Truth, % | Mean estimate | Half-width | Width over spread | Covered |")
    print("|---|---|---|---|---|---|---|")
    for case in cases(load_pieces(options.figures)):
        row(*case, options.seeds)


if __name__ == "__main__":
    main()
