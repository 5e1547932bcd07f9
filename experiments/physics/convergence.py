"""Whether the odds depend on the step or on the engine. Every run judges the very same releases.

For each stack, the last piece is let go over the others, which stand centred.
"""

import argparse
from itertools import product

import numpy as np
from common import ENGINES, in_parallel, print_table

import splash_sim
from splash_sim import Judge, Placement, Tower

STACKS = (
    "large_cube,plate,small_cube,stick,large_cube",
    "small_cube,large_cube",
    "large_cube,stick,plate",
    "plate,octagonal_prism,small_cube,octagonal_prism",
    "large_cube,stick,stick,small_cube",
    "large_cube,large_cube,plate,octagonal_prism,small_cube,small_cube",
)
HANDS, TILTS_DEG = ("child", "adult", "expert"), (0, 1)
RUNS = list(product(ENGINES, (1, 2)))


def falls(job):
    """(releases, runs): whether each release collapses in each run."""
    stack, hand_name, tilt_deg, releases, seed = job
    box, tower = list(splash_sim.load_pieces().pieces()), Tower()
    for name in stack.split(","):
        piece = box.pop([piece.name for piece in box].index(name))
        under, tower = tower, splash_sim.stacked(tower, Placement(piece))
    hand = splash_sim.load_hand({"preset": hand_name, "tilt_sd_deg": tilt_deg, "release": "drop"})
    judges, rng = (
        [Judge(engine=engine, refinement=times) for engine, times in RUNS],
        np.random.default_rng(seed),
    )
    let_go = [hand.release(Placement(piece), under, rng) for _ in range(releases)]
    return np.array([[judge.survivor(under, one) is None for judge in judges] for one in let_go], float)


def difference(ones, others):
    """In points, with the half-width of its paired 95% interval."""
    change = 100 * (ones - others)
    return f"{change.mean():+.2f} ± {1.96 * change.std(ddof=1) / np.sqrt(len(change)):.2f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--releases", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=400_000)
    parser.add_argument("--workers", type=int, default=2)
    options = parser.parse_args()
    cases = list(product(STACKS, HANDS, TILTS_DEG))
    jobs = [(*case, options.releases, options.seed + number) for number, case in enumerate(cases)]
    found = in_parallel(falls, jobs, options.workers)
    pairs = {
        "Half step, PyBullet": (1, 0, 0.5),
        "Half step, MuJoCo": (3, 2, 0.5),
        "MuJoCo less PyBullet": (2, 0, 1.0),
    }
    labels = [*cases, *[("All", "", tilt) for tilt in TILTS_DEG]]
    pooled = [np.vstack(found[at :: len(TILTS_DEG)]) for at in range(len(TILTS_DEG))]
    rows = [
        [
            *label,
            f"{fell[:, 0].mean():.1%}",
            *(difference(fell[:, a], fell[:, b]) for a, b, _ in pairs.values()),
        ]
        for label, fell in zip(labels, [*found, *pooled], strict=True)
    ]
    print_table(["Stack", "Hand", "Tilt", "PyBullet", *pairs], rows)
    for name, (a, b, limit) in pairs.items():
        changes = [100 * abs((fell[:, a] - fell[:, b]).mean()) for fell in found]
        past = sum(change > limit + 1e-9 for change in changes)
        print(f"{name}: at most {max(changes):.2f} points; {past} of {len(found)} are past {limit}")


if __name__ == "__main__":
    main()
