"""Games with a set of figures: their cost beside another installation, the poses played, and their truth.

python experiments/players/figures.py SET --rules FILE [--other PYTHON] [--games 200] [--check 500]

Each installation plays its own games on one core, at the same time and from the same seeds. The cost is all
the CPU time of the games over their placements. It includes filling the table of fits, from an empty cache.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

import splash_sim


def game(options, pieces, seed):
    strategies = options.strategies.split(",")
    return splash_sim.play(strategies=strategies, players=2, pieces=pieces, rules=options.rules, seed=seed)


def measure(options):
    """In the interpreter under test: seconds, placements and collapses by game, and the poses played."""
    pieces, rows, poses = splash_sim.load_pieces(options.set), [], Counter()
    splash_sim.play(pieces="workshop", strategies="random,careful", players=2)  # loads the compiled code
    for seed in range(options.seed, options.seed + options.games):
        start = time.process_time()
        steps = game(options, pieces, seed).steps
        rows.append((time.process_time() - start, len(steps), sum(step.verdict.collapsed for step in steps)))
        poses.update(f"{step.placement.piece.name}:{step.placement.resting_pose.name}" for step in steps)
    print(json.dumps({"games": rows, "poses": poses}))


def in_interpreter(options, python, games):
    env = {key: value for key, value in os.environ.items() if key != "PYTHONPATH" or python == sys.executable}
    command = [python, Path(__file__).resolve(), options.set, "--rules", options.rules, "--measure"]
    command += ["--strategies", options.strategies, "--games", str(games), "--seed", str(options.seed)]
    with tempfile.TemporaryDirectory() as folder:
        env["SPLASH_SIM_CACHE"] = folder
        return json.loads(subprocess.check_output(command, env=env, cwd=folder).splitlines()[-1])


def with_interval(values):
    return "{:.1f} ({:.1f} to {:.1f})".format(values[0], *np.percentile(values[1:], [2.5, 97.5]))


def print_costs(options):
    runs = {"this": (sys.executable, options.games), "other": (options.other, options.other_games)}
    with ThreadPoolExecutor() as pool:
        found = {name: pool.submit(in_interpreter, options, *run) for name, run in runs.items() if run[0]}
    rng, costs = np.random.default_rng(0), {}
    for name, result in found.items():
        games, poses = np.array(result.result()["games"]), result.result()["poses"]
        sums = np.vstack([games.sum(0), games[rng.integers(len(games), size=(4000, len(games)))].sum(1)])
        costs[name] = 1000 * sums[:, 0] / sums[:, 1]
        print(f"{name}: {len(games)} games, {sums[0, 1]:.0f} placements,", end=" ")
        print(
            f"{with_interval(100 * sums[:, 2] / sums[:, 1])}% collapse, {with_interval(costs[name])} ms each"
        )
        for kind in sorted({key.partition(":")[0] for key in poses}):
            own = Counter(
                {key.partition(":")[2]: n for key, n in poses.items() if key.startswith(f"{kind}:")}
            )
            shares = (f"{pose} {count / own.total():.0%}" for pose, count in own.most_common())
            print(f"  {kind}, of {own.total()}: {', '.join(shares)}")
    if options.other:
        print(f"Times cheaper: {with_interval(costs['other'] / costs['this'])}")


def judged_again(options, seed):
    """For each placement of a game, whether it collapses under `auto`, and in the full run."""
    judge = splash_sim.Judge("bullet", engine=options.engine)
    steps = game(options, options.set, seed).steps
    return [(step.verdict.collapsed, judge.survivor(step.tower, step.placement) is None) for step in steps]


def print_agreement(options):
    from splash_sim.core.intervals import wilson

    pairs, seed = [], options.seed
    with ProcessPoolExecutor(options.workers) as pool:
        while len(pairs) < options.check:
            seeds = range(seed, seed := seed + max((options.check - len(pairs)) // 25, options.workers))
            pairs += [pair for own in pool.map(partial(judged_again, options), seeds) for pair in own]
    counts = Counter(pairs[: options.check])
    same = counts[True, True] + counts[False, False]
    low, high = wilson(same, options.check)
    print(f"`auto` and the full run on {options.engine} agree on {same} of {options.check}", end=" ")
    print(f"({low:.1%} to {high:.1%}): {counts[True, False]} false collapses, {counts[False, True]} missed")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", type=os.path.abspath, help="a piece-set file that both installations can read")
    parser.add_argument("--rules", type=os.path.abspath, required=True)
    parser.add_argument("--strategies", default="careful")
    parser.add_argument("--games", type=int, default=200, help="to time; 0 for none")
    parser.add_argument("--other", help="the Python of the installation to compare with")
    parser.add_argument("--other-games", type=int, default=80)
    parser.add_argument("--check", type=int, default=0, help="placements to judge again")
    parser.add_argument("--engine", default="pybullet", help="of the full run")
    parser.add_argument("--workers", type=int, default=2, help="for the full runs")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--measure", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.measure:
        return measure(options)
    if options.games:
        print_costs(options)
    if options.check:
        print_agreement(options)


if __name__ == "__main__":
    main()
