"""What a placement costs on a set of meshes, beside another installation, and whether `auto` is right there.

python experiments/physics/zoo.py SET [--other PYTHON] [--placements 500] [--check 500] [--turns 40]

Each installation plays its own games on one core, with the same seeds. The cost is all the CPU time of the
games, the strategies' included, over their placements. Loading and a first game are left out.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np

import splash_sim

SEATINGS = {"`careful`": ["careful"] * 4, "`random` against `trapper`": ["random", "trapper"] * 2}
MORE_PLACEMENTS = {"`careful`": 4}  # its cost lies in rare collapses, so it needs this many times more


def games(source, seating, placements, seed, turns):
    """The CPU seconds and the steps of successive games, until there are enough."""
    play = partial(splash_sim.play, strategies=seating, pieces=splash_sim.load_pieces(source))
    play(seed=seed, rules={"max_turns": turns})
    for game in count(seed + 1):
        start = time.process_time()
        try:
            steps = play(seed=game, rules={"max_turns": turns}).steps
        except RuntimeError:  # the one name for it that both installations know
            print(f"{sys.executable}: game {game} has no verdict, and is left out", file=sys.stderr)
            continue
        yield time.process_time() - start, steps
        if (placements := placements - len(steps)) <= 0:
            return


def measure(*arguments):
    """In the interpreter under test, by game: seconds, placements, collapses and verdicts by statics."""
    return [
        (
            seconds,
            len(steps),
            sum(step.verdict.collapsed for step in steps),
            sum(step.verdict.decided_by == "statics" for step in steps),
        )
        for seconds, steps in games(*arguments)
    ]


def in_interpreter(python, *arguments):
    env = {key: value for key, value in os.environ.items() if key != "PYTHONPATH" or python == sys.executable}
    command = [python, str(Path(__file__).resolve()), arguments[0], "--measure", json.dumps(arguments)]
    with tempfile.TemporaryDirectory() as folder:
        printed = subprocess.run(command, env=env, cwd=folder, stdout=subprocess.PIPE, check=True).stdout
    return np.array(json.loads(printed.splitlines()[-1]))


def resampled_cost_ms(played, rng):
    """The cost of a placement in the games as played, and then in 4,000 resamples of them."""
    sums = np.vstack([played.sum(0), played[rng.integers(len(played), size=(4000, len(played)))].sum(1)])
    return 1000 * sums[:, 0] / sums[:, 1]


def with_interval(values):
    return "{:.1f} ({:.1f} to {:.1f})".format(values[0], *np.percentile(values[1:], [2.5, 97.5]))


def print_costs(options):
    print("| Players | Run | Games | Placements | Collapse | By statics | CPU ms a placement |")
    print("|---" * 7 + "|")
    rng, pythons = np.random.default_rng(0), {"this": sys.executable, "other": options.other}
    for name, seating in SEATINGS.items():
        costs = {}
        for who in filter(pythons.get, pythons):
            size = options.placements * MORE_PLACEMENTS.get(name, 1), options.seed, options.turns
            played = in_interpreter(pythons[who], options.set, seating, *size)
            costs[who] = resampled_cost_ms(played, rng)
            _, placements, collapses, by_statics = played.sum(0)
            print(
                f"| {name} | {who} | {len(played)} | {placements:.0f} | {collapses / placements:.0%} "
                f"| {by_statics / placements:.0%} | {with_interval(costs[who])} |",
                flush=True,
            )
        if options.other:
            print(f"| {name} | times cheaper | | | | | {with_interval(costs['other'] / costs['this'])} |")


def print_agreement(options):
    from common import converged, is_far_from_edge, share

    steps, each = [], options.check // len(SEATINGS)
    for seating in SEATINGS.values():
        played = games(options.set, seating, each, options.seed, options.turns)
        steps += [step for _, own in played for step in own][:each]
    judge = converged(options.engine)
    same = np.array(
        [(judge.survivor(step.tower, step.placement) is None) == step.verdict.collapsed for step in steps]
    )
    groups = {
        "all": np.ones(len(steps), bool),
        "far from the edge": [is_far_from_edge(step.verdict) for step in steps],
        "settled by statics": [step.verdict.decided_by == "statics" for step in steps],
    }
    print(f"\nWhether it collapses, `auto` against converged {options.engine}:")
    for name, chosen in groups.items():
        print(f"- {name}: {share(int(same[chosen].sum()), len(same[chosen]))}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", type=os.path.abspath, help="a piece-set file that both installations can read")
    parser.add_argument("--other", help="the Python of the installation to compare with")
    parser.add_argument("--placements", type=int, default=500, help="to time; 0 for none")
    parser.add_argument("--check", type=int, default=500, help="placements to judge again; 0 for none")
    parser.add_argument("--engine", default="pybullet", help="of the converged run")
    parser.add_argument("--turns", type=int, default=40, help="of a game; tall towers are dear to converge")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--measure", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.measure:
        print(json.dumps(measure(*json.loads(options.measure))))
        return
    if options.placements:
        print_costs(options)
    if options.check:
        print_agreement(options)


if __name__ == "__main__":
    main()
