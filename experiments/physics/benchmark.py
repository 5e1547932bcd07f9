"""Speed and accuracy of whole games, beside a plain PyBullet script and a tuned MuJoCo one.

Needs the `benchmark` extra, and takes about ten minutes of one core.
"""

import argparse
import time
from collections import defaultdict
from functools import partial
from itertools import product

import numpy as np
from baselines import MujocoSettings, in_mujoco, plain_pybullet
from common import ENGINES, converged, is_far_from_edge, print_table, share

import splash_sim
from splash_sim import Judge, Placement, Tower
from splash_sim.judge.falls import SplashFalls
from splash_sim.physics.model.scenario import Scenario

MUJOCO_GRID = [MujocoSettings(*row) for row in product((125, 250, 500, 1000, 2000), (0.999, 0.9999), (2, 10))]
MARGINS_MM = ((-0.5, -0.05), (0.05, 0.2), (0.2, 0.5), (0.5, 5))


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
        answers, seconds = timed(partial(in_mujoco, settings=settings), list(map(Scenario.of_tower, towers)))
        scores[settings] = agreement(answers, falls), seconds
    best = max(right for right, _ in scores.values())
    chosen = min((key for key in scores if scores[key][0] >= best - 1), key=lambda key: scores[key][1])
    print(f"MuJoCo, the best of {len(scores)} settings on {count} other columns: {chosen}\n")
    return partial(in_mujoco, settings=chosen)


def whole_games(baselines, games, checked):
    """`auto` is timed for whole games, with the strategies and the rules. The scripts only simulate.

    The methods take turns, game by game, so that a change in the machine's speed slows them all alike.
    """
    judges = {f"`auto` on {engine}": Judge(engine=engine) for engine in ENGINES}
    seconds, answers, steps = defaultdict(list), defaultdict(list), []
    for seed in range(1000, 1000 + games):
        records = {}
        for name, judge in judges.items():
            records[name], taken = timed(partial(game, judge), [seed])
            seconds[name].append(taken / len(records[name][0].steps))
        own = next(iter(records.values()))[0].steps
        steps += own
        for name, run in baselines.items():
            fell, each = timed(run, list(map(setting_of, own)))
            seconds[name].append(each)
            answers[name] += fell
    far = [at for at, step in enumerate(steps) if is_far_from_edge(step.verdict)]
    sample = np.random.default_rng(0).permutation(far)[:checked].tolist()

    def verdicts(judge):
        return [judge.survivor(steps[at].tower, steps[at].placement) is None for at in sample]

    truths = verdicts(converged("pybullet"))
    found = {name: [answers[name][at] for at in sample] for name in baselines}
    found |= {name: verdicts(judge) for name, judge in judges.items()}
    draws = np.random.default_rng(0).integers(games, size=(2000, games))
    plain, rows = np.array(seconds[next(iter(baselines))]), []
    for name, fell in found.items():
        own = np.array(seconds[name])
        low, high = np.percentile(plain[draws].sum(axis=1) / own[draws].sum(axis=1), [2.5, 97.5])
        faster = f"{plain.sum() / own.sum():.1f} ({low:.1f} to {high:.1f})"
        rows.append([name, share(agreement(fell, truths), len(sample)), f"{1e3 * own.mean():.1f}", faster])
    print(f"{games} games, with {len(steps):,} placements.\n")
    print_table(["Method", "Agrees with a converged run", "ms a placement", "Times faster"], rows)


def game(judge, seed):
    return splash_sim.play(seed=seed, referee=judge)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1.0, help="multiply every size by this")
    scale = parser.parse_args().scale

    def sized(count):
        return max(round(count * scale), 2)

    for engine, seed in product(ENGINES, range(10)):
        game(Judge(engine=engine), seed)  # compiles
    baselines = {"Plain PyBullet script": plain_pybullet, "Tuned MuJoCo script": tuned_mujoco(sized(40))}
    whole_games(baselines, sized(40), sized(300))


if __name__ == "__main__":
    main()
