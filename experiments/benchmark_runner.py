"""The study runner's speed on two workers, and its memory. Prints Markdown tables.

python experiments/benchmark_runner.py                  # about three minutes
python experiments/benchmark_runner.py --worker-memory  # 2,000 games of Splash in one worker
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil
import tomli_w

import splash_sim
from splash_sim.study.run.workers import LocalWorkers

SPLASH = {"game": "splash", "seed": 1, "players": 4, "strategies": ["careful"], "hand": "adult"}
LIGHTHOUSE = {"game": "lighthouse", "seed": 1, "players": 2, "strategies": ["flexible"]}
MB = 1_000_000


def run_command(
    study: dict[str, Any], workers: int, watch: Callable[[int], None] | None = None
) -> tuple[float, bytes]:
    """The seconds that `splash-sim sweep` takes from start to exit, and its `games.csv`."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "study.toml").write_text(tomli_w.dumps(study))
        command = [sys.executable, "-m", "splash_sim", "sweep", str(folder / "study.toml"), "--out", name]
        started = time.perf_counter()
        with subprocess.Popen([*command, f"--workers={workers}"], stdout=subprocess.DEVNULL) as run:
            while watch and run.poll() is None:
                watch(run.pid)
                time.sleep(0.01)
        if run.returncode:
            sys.exit(f"sweep exited with {run.returncode}")
        return time.perf_counter() - started, (folder / "games.csv").read_bytes()


def speed(seconds: float) -> None:
    """Size the study so that one worker takes about `seconds`."""
    forecast = splash_sim.dry_run({**SPLASH, "games": 1000}, workers=1)
    games = max(round(1000 * seconds / forecast["estimated_seconds"]), 8)
    runs = {workers: run_command({**SPLASH, "games": games}, workers) for workers in (1, 2)}
    print(f"| Workers | Seconds for {games:,} Splash games, with start-up | Against one | Same `games.csv` |")
    print("|---|---|---|---|")
    for workers, (taken, csv) in runs.items():
        print(
            f"| {workers} | {taken:.1f} | {runs[1][0] / taken:.2f} | {'yes' if csv == runs[1][1] else 'NO'} |"
        )


def parent_memory(counts: list[int]) -> None:
    splash_sim.sweep({**LIGHTHOUSE, "games": 1}, workers=1)  # fills the cache of compiled code
    print("\n| Lighthouse games | Parent's peak memory (MB) | Seconds on two workers |\n|---|---|---|")
    for games in counts:
        samples: list[int] = []

        def watch(pid: int, samples: list[int] = samples) -> None:
            with suppress(psutil.NoSuchProcess):
                samples.append(psutil.Process(pid).memory_info().rss)

        taken, _ = run_command({**LIGHTHOUSE, "games": games}, 2, watch)
        print(f"| {games:,} | {max(samples) / MB:.0f} | {taken:.1f} |")


def worker_memory(counts: list[int]) -> None:
    """One worker plays on from each count to the next, so anything that it leaks adds up."""
    splash_sim.sweep({**SPLASH, "games": 4}, workers=1)  # fills the cache of compiled code
    print("| Splash games played | Worker's memory (MB) |\n|---|---|")
    with tempfile.TemporaryDirectory() as folder, LocalWorkers(1) as pool:
        for games in counts:
            splash_sim.sweep({**SPLASH, "games": games}, folder, workers=pool)
            largest = max(child.memory_info().rss for child in psutil.Process().children())
            print(f"| {games:,} | {largest / MB:.0f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--worker-memory", action="store_true", help="measure a worker's memory instead")
    parser.add_argument("--scale", type=float, default=1.0, help="multiply every size by this")
    options = parser.parse_args()

    def scaled(*counts: int) -> list[int]:
        return [max(round(count * options.scale), 1) for count in counts]

    if options.worker_memory:
        worker_memory(scaled(200, 2_000))
    else:
        speed(90 * options.scale)
        parent_memory(scaled(100_000, 1_000_000))


if __name__ == "__main__":
    main()
