"""What the physics experiments share."""

import pickle
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from splash_sim import Judge
from splash_sim.core.intervals import wilson

ENGINES = ("pybullet", "mujoco")
EDGE_MM = 0.2


def converged(engine, refinement=1):
    """The whole tower at the engine's finest step, with no short cut and no help from statics."""
    return Judge("bullet", engine=engine, refinement=refinement)


def share(successes, trials):
    low, high = wilson(successes, trials)
    return (
        f"{successes:,} of {trials:,}: {successes / max(trials, 1):.1%} ({100 * low:.1f} to {100 * high:.1f})"
    )


def is_far_from_edge(verdict):
    return verdict.margin_mm is None or abs(verdict.margin_mm) > EDGE_MM


def in_parallel(function, jobs, workers):
    with ProcessPoolExecutor(workers) as pool:
        return list(pool.map(function, jobs, chunksize=max(len(jobs) // (50 * workers), 1)))


def remembered(folder, name, compute):
    """`compute()`, kept in `folder` if there is one."""
    if folder is None:
        return compute()
    path = Path(folder, f"{name}.pickle")
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(pickle.dumps(compute()))
    return pickle.loads(path.read_bytes())


def print_table(headings, rows):
    print("| " + " | ".join(headings) + " |\n" + "|---" * len(headings) + "|")
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()
