"""Compare `--physics auto` with converged runs of both engines, on placements from real games.

The default size takes about 45 minutes of CPU. Give --cache to keep the converged runs.

With --restitution, it judges the same close placements at each value, against one engine, and counts false
and missed collapses apart. That takes about a second of CPU for each placement and value.
"""

import argparse
from dataclasses import replace
from functools import partial
from itertools import count, product
from pathlib import Path

import numpy as np
from common import EDGE_MM, ENGINES, converged, in_parallel, is_far_from_edge, print_table, remembered, share

import splash_sim

HANDS = ("child", "adult", "expert", "perfect")
SEATINGS = (["careful"] * 4, ["careful", "trapper", "careful", "random"])
# Each set, and its share of the placements.
SETS = {
    "boxed": ("boxed", 0.5),
    "workshop": ("workshop", 0.25),
    "mixed": (Path(__file__).with_name("mixed.toml"), 0.25),
}
CLOSE_MM = 1.0
RELEASES = ("drop", "set_down")


def draw(placements, seed):
    """Every placement of successive games, as (set, tower, placement, top_only)."""
    cases = []
    for name, (source, part) in SETS.items():
        own, pieces = [], splash_sim.load_pieces(source)
        for game in count():
            rules = {"preset": ("leaflet", "boxed")[game // 8 % 2], "max_turns": 40}
            record = splash_sim.play(
                strategies=SEATINGS[game // 4 % 2],
                hand=HANDS[game % 4],
                rules=rules,
                pieces=pieces,
                seed=seed + game,
            )
            own += [(name, step.tower, step.placement, step.top_only) for step in record.steps]
            if len(own) >= part * placements:
                break
        cases += own[: round(part * placements)]
    return cases


def is_close(verdict):
    """Whether it has a small margin, or needed an engine for more than to see what falls."""
    margin = verdict.margin_mm
    if verdict.decided_by == "statics":
        return margin is not None and 0 < margin < CLOSE_MM
    return not verdict.collapsed or (margin is not None and margin > -CLOSE_MM)


def draw_close(placements, seed, sources):
    """As many from each set and release, and at most three from a game, as (tower, placement, top_only)."""
    cases = []
    for source, release in product(sources, RELEASES):
        own, pieces, wanted = [], splash_sim.load_pieces(source), placements // (len(RELEASES) * len(sources))
        for game in count():
            record = splash_sim.play(
                players=2,
                strategies=["careful", "random"],
                hand={"preset": HANDS[game % 2], "release": release},
                rules={"max_turns": 10},
                pieces=pieces,
                seed=seed + game,
            )
            own += [(s.tower, s.placement, s.top_only) for s in record.steps if is_close(s.verdict)][:3]
            if len(own) >= wanted:
                break
        cases += own[:wanted]
    return cases


def falls_with_bounce(judge, restitution, case):
    tower, placement, top_only = case
    bodies = [replace(body, piece=replace(body.piece, restitution=restitution)) for body in tower.bodies]
    tower = replace(tower, bodies=bodies, table_restitution=restitution)
    placement = replace(placement, piece=replace(placement.piece, restitution=restitution))
    return judge.survivor(tower, placement, top_only=top_only) is None


def compare_bounces(options):
    sources = [source for source, _ in SETS.values()] + options.pieces
    cases, rows = draw_close(options.placements, options.seed, sources), []
    for restitution in options.restitution:
        full, *autos = (
            np.array(in_parallel(partial(falls_with_bounce, judge, restitution), cases, options.workers))
            for judge in (converged(options.reference), *(splash_sim.Judge(engine=e) for e in ENGINES))
        )
        for engine, auto in zip(ENGINES, autos, strict=True):
            counts = [share(int(wrong.sum()), len(cases)) for wrong in (auto & ~full, full & ~auto)]
            rows.append([f"{restitution:g}", engine, full.sum(), *counts])
    print_table(
        ["Restitution", "`auto` on", f"Collapses, converged {options.reference}", "False", "Missed"], rows
    )


def outcome(settings, case):
    """The ids that fall, and whether the placement is far from the edge."""
    physics, engine, refinement = settings
    _, tower, placement, top_only = case
    judge = converged(engine, refinement) if physics == "bullet" else splash_sim.Judge(engine=engine)
    verdict = judge.place(tower, placement, top_only=top_only)
    return set(verdict.fallen), is_far_from_edge(verdict), verdict.reruns


def agreement(ones, others, chosen):
    return share(sum(bool(ones[at][0]) == bool(others[at][0]) for at in chosen), len(chosen))


def fallen_ratio(ones, others):
    """Over the placements that either run fells, with a bootstrap interval."""
    pairs = np.array([(len(a[0]), len(b[0])) for a, b in zip(ones, others, strict=True) if a[0] or b[0]])
    sums = pairs[np.random.default_rng(0).integers(len(pairs), size=(4000, len(pairs)))].sum(axis=1)
    low, high = np.percentile(sums[:, 0] / sums[:, 1], [2.5, 97.5])
    own, theirs = pairs.mean(axis=0)
    return f"{own:.2f} against {theirs:.2f} in {len(pairs)}: {own / theirs:.3f} ({low:.2f} to {high:.2f})"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--placements", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=300_000)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument(
        "--cache", type=Path, help="a folder of your own for the cases and the converged runs"
    )
    parser.add_argument("--restitution", type=float, nargs="+")
    parser.add_argument("--reference", choices=ENGINES, default="mujoco", help="with --restitution")
    parser.add_argument("--pieces", type=Path, nargs="+", default=[], help="more sets, with --restitution")
    options = parser.parse_args()
    if options.restitution:
        return compare_bounces(options)
    folder = options.cache and options.cache / f"{options.seed}-{options.placements}"
    cases = remembered(folder, "cases", partial(draw, options.placements, options.seed))

    def judged(*settings):
        return in_parallel(partial(outcome, settings), cases, options.workers)

    runs = {f"converged {e}": remembered(folder, e, partial(judged, "bullet", e, 1)) for e in ENGINES}
    runs |= {f"auto on {engine}": judged("auto", engine, 1) for engine in ENGINES}
    far = [at for at, (_, is_far, _) in enumerate(runs["auto on pybullet"]) if is_far]
    groups = {f"Over {EDGE_MM} mm from the edge": far}
    groups |= {f"- {name}": [at for at in far if cases[at][0] == name] for name in SETS}
    groups["Nearer"] = sorted(set(range(len(cases))) - set(far))
    pairs = [(f"auto on {one}", f"converged {other}") for one in ENGINES for other in ENGINES]
    pairs.append(tuple(f"converged {engine}" for engine in ENGINES))
    # Where one engine alone fells a whole tower, a few placements would swamp the mean.
    sure = [at for at in range(len(cases)) if all(runs[f"converged {engine}"][at][0] for engine in ENGINES)]
    rows = [
        [
            one,
            other,
            *(agreement(runs[one], runs[other], chosen) for chosen in groups.values()),
            fallen_ratio(runs[one], runs[other]),
            fallen_ratio(*([runs[name][at] for at in sure] for name in (one, other))),
        ]
        for one, other in pairs
    ]
    print_table(["Run", "Against", *groups, "Mean fallen, and ratio", "Where both converged runs fall"], rows)
    print("Reruns:", {name: sum(reruns for *_, reruns in run) for name, run in runs.items()})


if __name__ == "__main__":
    main()
