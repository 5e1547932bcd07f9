"""Compare `--physics auto` with a fine-step simulation, on placements from real games.

A fine-step run is the whole tower at 12 kHz and 30 iterations for 1.5 s, with no short cut.
The default sizes take about an hour of CPU. Give --cache to stop and resume.
"""

import argparse
import pickle
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np

import splash_sim
from splash_sim.core.intervals import wilson
from splash_sim.judge.falls import SplashFalls
from splash_sim.physics.dynamics.engine import Stepping
from splash_sim.physics.dynamics.fall_rule import Rest
from splash_sim.physics.dynamics.pybullet import open_engine
from splash_sim.physics.dynamics.run import populate
from splash_sim.physics.tolerances import BATCH_S

HANDS = ("child", "adult", "expert", "perfect")
SEATINGS = (["careful"] * 4, ["careful", "trapper", "careful", "random"])
FINE_STEP = Stepping(12_000, 30)
EDGE_MM = 0.2
OTHER_STEPS_HZ = (12_200, 24_000, 48_000)


def draw(placements, collapses, seed):
    """Every placement of successive games, and every collapse, as (hand, tower, placement, top_only)."""
    everything, falls = [], []
    for game in count():
        hand, rules = HANDS[game % 4], ("leaflet", "boxed")[game // 8 % 2]
        record = splash_sim.play(strategies=SEATINGS[game // 4 % 2], hand=hand, rules=rules, seed=seed + game)
        for step in record.steps:
            case = hand, step.tower, step.placement, step.top_only
            everything.append(case)
            if step.verdict.collapsed:
                falls.append(case)
        if len(everything) >= placements and len(falls) >= collapses:
            return everything[:placements], falls[:collapses]


def fine_step(case, shift_mm=0.0, hz=FINE_STEP.hz):
    _, tower, placement, top_only = case
    falls = SplashFalls.of_placement(
        tower, replace(placement, x_mm=placement.x_mm + shift_mm), top_only=top_only
    )
    setting = falls.scenario
    with open_engine(tower.table_friction) as scene:
        scene.set_stepping(FINE_STEP._replace(hz=hz))
        populate(scene, setting)
        scene.advance(round(1.5 / BATCH_S))
        states = np.empty((len(setting.starts), 13))
        scene.read(range(len(states)), states)
        return {setting.tower.ids[index] for index in falls.at_rest(Rest(setting, states, scene))}


def remembered(folder, name, compute):
    if folder is None:
        return compute()
    path = folder / f"{name}.pickle"
    if not path.exists():
        unfinished = path.with_suffix(".part")
        unfinished.write_bytes(pickle.dumps(compute()))
        unfinished.replace(path)
    return pickle.loads(path.read_bytes())


def run_job(folder, name, job):
    return remembered(folder, name, partial(fine_step, *job))


def share(successes, trials):
    low, high = wilson(successes, trials)
    return f"{successes} of {trials} ({successes / max(trials, 1):.1%}; {low:.1%} to {high:.1%})"


def is_far_from_edge(verdict):
    return verdict.margin_mm is None or abs(verdict.margin_mm) > EDGE_MM


def report_placements(cases, verdicts, fine):
    print("| Placements | Disagree (95% interval) | Only the fine step falls | Only `auto` falls |")
    print("|---|---|---|---|")
    far = list(map(is_far_from_edge, verdicts))
    groups = {f"More than {EDGE_MM} mm from the edge": far}
    for hand in HANDS:
        groups[f"- in the `{hand}` hand"] = [
            a and case[0] == hand for a, case in zip(far, cases, strict=True)
        ]
    for decider in ("statics", "bullet"):
        groups[f"- decided by {decider}"] = [
            a and v.decided_by == decider for a, v in zip(far, verdicts, strict=True)
        ]
    groups["Nearer the edge"] = [not a for a in far]
    for label, chosen in groups.items():
        pairs = Counter((v.collapsed, bool(f)) for v, f, a in zip(verdicts, fine, chosen, strict=True) if a)
        missed, extra = pairs[False, True], pairs[True, False]
        print(f"| {label} | {share(missed + extra, pairs.total())} | {missed} | {extra} |")


def report_disagreements(cases, verdicts, fine, fine_steps):
    """Run each again at other steps, to see whether the fine step's answer is the physics' or its own."""
    numbers = [at for at, verdict in enumerate(verdicts) if verdict.collapsed != bool(fine[at])]
    again = [fine_steps([cases[at] for at in numbers], hz=hz) for hz in OTHER_STEPS_HZ]
    print(f"\nEach disagreement, with the pieces that fall at {FINE_STEP.hz} and at {OTHER_STEPS_HZ} Hz:")
    for at, *others in zip(numbers, *again, strict=True):
        what = f"#{at} {cases[at][0]}, {len(cases[at][1]) + 1} pieces"
        print(f"  {what}: auto {verdicts[at]}; {len(fine[at])}, {tuple(map(len, others))}")


def report_collapses(fine, others):
    picks = np.random.default_rng(0).integers(len(fine), size=(4000, len(fine)))
    sizes = np.array([len(fallen) for fallen in fine])
    print(
        "\n| Run | Mean fallen | Ratio to the fine step (95% interval) | Same fallen set |\n|---|---|---|---|"
    )
    print(f"| Fine step | {sizes.mean():.2f} | | |")
    for label, run in others.items():
        own = np.array([len(fallen) for fallen in run])
        low, high = np.percentile(own[picks].sum(axis=1) / sizes[picks].sum(axis=1), [2.5, 97.5])
        same = share(sum(a == b for a, b in zip(run, fine, strict=True)), len(fine))
        ratio = f"{own.sum() / sizes.sum():.3f} ({low:.2f} to {high:.2f})"
        print(f"| {label} | {own.mean():.2f} | {ratio} | {same} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--placements", type=int, default=2000)
    parser.add_argument("--collapses", type=int, default=300)
    parser.add_argument("--seed", type=int, default=200_000)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument(
        "--cache", type=Path, help="a folder of your own, to keep the cases and fine-step runs in"
    )
    options = parser.parse_args()
    folder = options.cache and options.cache / f"{options.seed}-{options.placements}-{options.collapses}"
    if folder:
        folder.mkdir(parents=True, exist_ok=True)
    cases, falls = remembered(
        folder, "cases", partial(draw, options.placements, options.collapses, options.seed)
    )

    numbers, done = {id(case): number for number, case in enumerate([*cases, *falls])}, {}

    def fine_steps(chosen, shift_mm=0.0, hz=FINE_STEP.hz):
        """What falls in each case. Many collapses are among the placements too, and are run once."""
        jobs = {f"{numbers[id(case)]}-{shift_mm}mm-{hz}hz": (case, shift_mm, hz) for case in chosen}
        new = [name for name in jobs if name not in done]
        with ProcessPoolExecutor(options.workers) as pool:
            found = pool.map(partial(run_job, folder), new, map(jobs.get, new))
            done.update(zip(new, found, strict=True))
        return [done[name] for name in jobs]

    def judged(chosen):
        return [splash_sim.Judge().place(tower, step, top_only=only) for _, tower, step, only in chosen]

    verdicts, fine = judged(cases), fine_steps(cases)
    report_placements(cases, verdicts, fine)
    report_disagreements(cases, verdicts, fine, fine_steps)
    others = {
        "Fine step, 1 µm apart": fine_steps(falls, shift_mm=0.001),
        "Fine step at 12.2 kHz": fine_steps(falls, hz=12_200),
        "`auto`": [set(verdict.fallen) for verdict in judged(falls)],
    }
    report_collapses(fine_steps(falls), others)


if __name__ == "__main__":
    main()
