"""Speed and accuracy beside a plain PyBullet script and MuJoCo, on one core. Prints Markdown tables.

Needs the `benchmark` extra, and takes about ten minutes.
"""

import argparse
import time
from functools import partial
from itertools import product

import numpy as np
from baselines import MujocoSettings, in_mujoco, plain_pybullet
from validate import fine_step, is_far_from_edge, share

import splash_sim
from splash_sim import Judge, Placement, Tower
from splash_sim.judge.falls import SplashFalls
from splash_sim.physics.model.scenario import Scenario

MUJOCO_GRID = [MujocoSettings(*row) for row in product((125, 250, 500, 1000, 2000), (0.999, 0.9999), (2, 10))]
MARGINS_MM = ((-0.5, -0.05), (0.05, 0.2), (0.2, 0.5), (0.5, 5))
STACK = ["large_cube", "plate", "small_cube", "stick", "large_cube"]


def timed(function, cases):
    """The results, and the mean CPU seconds for each."""
    began = time.process_time()
    results = [function(case) for case in cases]
    return results, (time.process_time() - began) / len(cases)


def columns(count, seed):
    """Columns of 3 to 12 boxed pieces, equally many in each band of margin, and whether each falls."""
    rng, box, found = np.random.default_rng(seed), splash_sim.load_pieces().pieces(), []
    while len(found) < count:
        tower, (low, high) = Tower(), MARGINS_MM[len(found) % len(MARGINS_MM)]
        for piece in rng.permutation(box)[: rng.integers(3, 13)]:
            place = *rng.normal(0, 1, 2).clip(-2, 2), rng.uniform(0, 180)
            tower = splash_sim.stacked(tower, Placement(piece, 0, *place))
        if low < splash_sim.analyse(tower).margin_mm < high:
            found.append((tower, high < 0))
    return found


def agreement(answers, truths):
    return sum(bool(answer) == bool(truth) for answer, truth in zip(answers, truths, strict=True))


def setting_of(step):
    return SplashFalls.of_placement(step.tower, step.placement).scenario


def tuned_mujoco(count):
    """The fastest setting that is within one tower of the most accurate, on columns kept for tuning."""
    towers, falls = zip(*columns(count, seed=1), strict=True)
    scores = {}
    for settings in MUJOCO_GRID:
        answers, seconds = timed(partial(in_mujoco, settings=settings), list(map(Scenario.at_rest, towers)))
        scores[settings] = agreement(answers, falls), seconds
    best = max(right for right, _ in scores.values())
    chosen = min((key for key in scores if scores[key][0] >= best - 1), key=lambda key: scores[key][1])
    print(f"MuJoCo, the best of {len(scores)} settings on {count} other columns: {chosen}\n")
    return partial(in_mujoco, settings=chosen)


def towers_at_rest(baselines, count):
    towers, falls = zip(*columns(count, seed=2), strict=True)
    methods = {name: lambda tower, run=run: run(Scenario.at_rest(tower)) for name, run in baselines.items()}
    for physics in ("bullet", "auto"):
        methods[f"`{physics}`"] = lambda tower, physics=physics: Judge(physics).settle(tower).collapsed
    print("| Method | Right (95% interval) | ms a tower |\n|---|---|---|")
    for name, method in methods.items():
        answers, seconds = timed(method, towers)
        print(f"| {name} | {share(agreement(answers, falls), count)} | {1e3 * seconds:.1f} |", flush=True)


def whole_games(baselines, games, checked):
    """`auto` is timed for whole games, with the strategies and the rules. The others only simulate."""
    records, seconds = timed(lambda seed: splash_sim.play(seed=seed), range(1000, 1000 + games))
    steps = [step for record in records for step in record.steps]
    runs = {}
    for name, run in baselines.items():
        answers, each = timed(run, list(map(setting_of, steps)))
        runs[name] = answers, each * len(steps) / games
    runs["`auto`"] = [step.verdict.collapsed for step in steps], seconds
    far = [at for at, step in enumerate(steps) if is_far_from_edge(step.verdict)]
    sample = np.random.default_rng(0).permutation(far)[:checked]
    truths = [fine_step(("adult", steps[at].tower, steps[at].placement, False)) for at in sample]
    falls = sum(record.collapses for record in records)
    print(f"\n{games} games, with {len(steps)} placements and {falls} collapses.\n")
    print(
        "| Method | Agrees with the fine step (95% interval) | ms a game | Times faster |\n|---|---|---|---|"
    )
    plain = next(iter(runs.values()))[1]
    for name, (answers, taken) in runs.items():
        right = share(agreement([answers[at] for at in sample], truths), len(sample))
        print(f"| {name} | {right} | {1e3 * taken:,.0f} | {plain / taken:.1f} |", flush=True)


def odds(samples):
    """A sample of a stack is up to five placements, but is set against the plain script's last one alone."""
    box, tower = list(splash_sim.load_pieces().pieces()), Tower()
    for name in STACK:
        piece = box.pop([piece.name for piece in box].index(name))
        under, tower = tower, splash_sim.stacked(tower, Placement(piece))
    hand, rng = splash_sim.load_hand(), np.random.default_rng(0)
    releases = [
        SplashFalls.of_placement(under, hand.release(Placement(piece), under, rng)).scenario
        for _ in range(50)
    ]
    verdict_s = timed(plain_pybullet, releases)[1]
    print(f"\nThe plain script takes {1e3 * verdict_s:.0f} ms for the last placement of {','.join(STACK)}.\n")
    print("| Odds | Collapse (95% interval) | Undecided | Simulated | µs a sample | Times cheaper |")
    print("|---|---|---|---|---|---|")
    for name, call in (
        ("That placement", partial(splash_sim.placement_odds, under, piece, workers=1)),
        ("The whole stack", partial(splash_sim.stack_odds, STACK, workers=1)),
    ):
        call(samples=100)  # compiles
        (found,), seconds = timed(lambda count, call=call: call(samples=count), [samples])
        chance = f"{found.p_collapse:.2%} ({found.ci_low:.2%} to {found.ci_high:.2%})"
        cost = f"{1e6 * seconds / samples:.2f} | {verdict_s * samples / seconds:,.0f}"
        print(f"| {name} | {chance} | {found.undecided:,} | {found.simulated} | {cost} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1.0, help="multiply every size by this")
    scale = parser.parse_args().scale

    def sized(count):
        return max(round(count * scale), 2)

    for seed in range(3):
        splash_sim.play(seed=seed)  # compiles
    baselines = {"Plain PyBullet script": plain_pybullet, "MuJoCo": tuned_mujoco(sized(40))}
    towers_at_rest(baselines, sized(80))
    whole_games(baselines, sized(40), sized(120))
    odds(sized(1_000_000))


if __name__ == "__main__":
    main()
