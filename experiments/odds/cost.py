"""The CPU cost of stack odds at equal precision, beside another installation such as the last release.

python experiments/odds/cost.py --other PYTHON [--seeds 3] [--runs 500]

Each gets the same calls on one core. Its cost is CPU seconds for 1,000 effective samples, as its own
intervals state them. One that has `precision` is also run to the other's half-width.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

STACK = "large_cube,plate,small_cube,stick,large_cube"
DROPPING = {"preset": "adult", "drop_mm": 0.2}  # every release reads this as the same hand
HANDS = {"level": DROPPING, "1° of tilt": {**DROPPING, "tilt_sd_deg": 1}}


def measure(hand, effort, seeds):
    """In the interpreter under test: the median seconds, chance and half-width."""
    from splash_sim import stack_odds

    stack_odds(STACK, hand=hand, samples=2000, engine_samples=4, workers=1)  # compiles
    found = []
    for seed in range(seeds):
        start = time.process_time()
        odds = stack_odds(STACK, hand=hand, seed=seed, workers=1, **effort)
        found.append((time.process_time() - start, odds.p_collapse, (odds.ci_high - odds.ci_low) / 2))
    return [median(column) for column in zip(*found, strict=True)]


def in_interpreter(python, *arguments):
    env = {key: value for key, value in os.environ.items() if key != "PYTHONPATH" or python == sys.executable}
    command = [python, str(Path(__file__).resolve()), "--measure", json.dumps(arguments)]
    with tempfile.TemporaryDirectory() as folder:
        printed = subprocess.run(command, env=env, cwd=folder, stdout=subprocess.PIPE, check=True).stdout
    return json.loads(printed.splitlines()[-1])


def row(name, who, seconds, chance, reach):
    cost = 1000 * seconds / (1.96**2 * chance * (1 - chance) / reach**2)
    print(f"| {name} | {who} | {chance:.1%} ± {100 * reach:.2f} | {seconds:.1f} | {cost:.2f} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--other", help="The Python of the installation to compare with.")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--runs", type=int, default=500, help="engine_samples")
    parser.add_argument("--samples", type=int, default=200_000)
    parser.add_argument("--measure", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.measure:
        print(json.dumps(measure(*json.loads(options.measure))))
        return
    effort = {"samples": options.samples, "engine_samples": options.runs}
    print("| Hand | Run | Collapse | CPU s | CPU s for 1,000 effective samples |\n|---|---|---|---|---|")
    for name, hand in HANDS.items():
        row(name, "this", *in_interpreter(sys.executable, hand, effort, options.seeds))
        if options.other:
            row(name, "other", *(other := in_interpreter(options.other, hand, effort, options.seeds)))
            equal = in_interpreter(sys.executable, hand, {"precision": other[2]}, options.seeds)
            row(name, f"this, to that precision: {other[0] / equal[0]:.1f} times less CPU", *equal)


if __name__ == "__main__":
    main()
