"""Time the exact solver, and the compiled path against the readable engine. Prints Markdown tables.

python experiments/lighthouse/benchmark.py [--quick] [--threads N]
"""

import argparse
import resource
import sys
import time

import numpy as np

import lighthouse
from lighthouse.checks import thread_count
from lighthouse.rules import ASSUMED_ISLANDS

READABLE_GAMES, COMPILED_GAMES = 300, 200_000


def peak_gb() -> float:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9


def compare_paths(share: float) -> None:
    print("| Game, one core | Readable engine, games/s | Compiled, games/s | Ratio |\n|---|---|---|---|")
    for mode, strategy in (("coop", "random"), ("coop", "flexible"), ("competitive", "flexible")):
        setup = lighthouse.load_setup(mode=mode)
        lighthouse.play_games(setup, strategy, [0])  # compiles
        began = time.perf_counter()
        slow = [
            lighthouse.play(setup, strategy, seed=seed).turns for seed in range(int(READABLE_GAMES * share))
        ]
        between = time.perf_counter()
        fast = lighthouse.play_games(setup, strategy, np.arange(int(COMPILED_GAMES * share))).turns
        readable, compiled = len(slow) / (between - began), len(fast) / (time.perf_counter() - between)
        if fast[: len(slow)].tolist() != slow:
            sys.exit("the two paths played different games")
        print(
            f"| {mode}, `{strategy}` | {readable:,.0f} | {compiled:,.0f} | {compiled / readable:.0f} |",
            flush=True,
        )


def time_solves(sizes: tuple[int, ...], threads: int) -> None:
    print(f"| Islands | States | Win probability | Seconds, {threads} threads | Peak memory, GB |")
    print("|---|---|---|---|---|")
    for islands in sizes:  # in rising order, since the peak is the whole process's
        setup = lighthouse.load_setup(islands=ASSUMED_ISLANDS[:islands], islands_per_player=islands // 2)
        began = time.perf_counter()
        solution = lighthouse.solve(setup, threads=threads)
        figures = f"{solution.win_probability:.12f} | {time.perf_counter() - began:.1f} | {peak_gb():.2f}"
        print(f"| {islands} | {solution.states:,} | {figures} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a check of the script: few games, 4 islands")
    parser.add_argument("--threads", type=int)
    arguments = parser.parse_args()
    compare_paths(0.02 if arguments.quick else 1)
    print("\nThe solver's times include any compiling that is not yet cached.\n")
    time_solves((4,) if arguments.quick else (4, 6, 8), thread_count(arguments.threads))


if __name__ == "__main__":
    main()
