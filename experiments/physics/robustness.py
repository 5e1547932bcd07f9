"""Play many games of `random` players with scaled sets that hold cylinders, and count what goes wrong.

In one game of four, a placement is judged again with its tower turned, shifted and listed backwards, and
every tower that an engine's verdict leaves is let go once more.
"""

import argparse
import math
import tempfile
from collections import Counter
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np
from common import EDGE_MM, ENGINES, in_parallel, print_table, share

import splash_sim
from splash_sim import Body, Judge, RunError
from splash_sim.geometry.rotations import yaw_matrix

SCALES = (0.3, 0.7, 1.0, 3.0, 10.0)
KINDS = {
    "cube": 'shape = "box"\nsize = [{15}, {15}, {15}]',
    "die": 'shape = "box"\nsize = [{7}, {7}, {7}]',
    "plank": 'shape = "box"\nsize = [{25}, {8}, {4}]',
    "log": 'shape = "cylinder"\ndiameter = {8}\nheight = {20}',
    "disc": 'shape = "cylinder"\ndiameter = {16}\nheight = {5}',
    "nut": 'shape = "prism"\nsides = 6\nacross = {11}\nheight = {8}',
}


@cache
def scaled_set(scale):
    lengths = [scale * length for length in range(26)]
    text = "".join(
        f'[[pieces]]\nname = "{name}"\ncount = 2\n{keys.format(*lengths)}\n' for name, keys in KINDS.items()
    )
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "set.toml").write_text(text)
        return splash_sim.load_pieces(Path(folder, "set.toml"))


def elsewhere(step, rng):
    yaw, shift = rng.uniform(0, 2 * math.pi), np.array([*rng.uniform(-3000, 3000, 2), 0])
    turn, one = yaw_matrix(yaw), step.placement
    bodies = [Body(b.piece, turn @ b.position + shift, turn @ b.rotation) for b in step.tower.bodies[::-1]]
    x, y = turn[:2, :2] @ (one.x_mm, one.y_mm) + shift[:2]
    speed, tilt = (tuple(turn[:2, :2] @ pair) for pair in (one.velocity_mm_s, one.tilt_deg))
    placed = replace(one, x_mm=x, y_mm=y, yaw_deg=one.yaw_deg + math.degrees(yaw))
    return step.tower.with_bodies(bodies), replace(placed, velocity_mm_s=speed, tilt_deg=tilt)


def one_game(engine, seed):
    scale, judge, rng = SCALES[seed % len(SCALES)], Judge(engine=engine), np.random.default_rng(seed)
    hand = {"preset": "adult", "aim_sd_mm": scale, "tilt_sd_deg": seed // len(SCALES) % 2}
    tally = Counter(games=1)
    try:
        game = splash_sim.play(
            players=2, strategies="random", pieces=scaled_set(scale), hand=hand, referee=judge, seed=seed
        )
        run = [step for step in game.steps if step.verdict.decided_by != "statics"]
        tally.update(placements=len(game.steps), runs=len(run), reruns=sum(s.verdict.reruns for s in run))
        run = [] if seed // 10 % 4 else run
        tally["left"] = len(run)
        tally["fell again"] = sum(judge.settle(step.verdict.tower).collapsed for step in run)
        far = [step for step in run if abs(step.verdict.margin_mm or 0) > EDGE_MM * scale]
        if far:
            step = far[rng.integers(len(far))]
            again = judge.survivor(*elsewhere(step, rng), top_only=step.top_only) is None
            tally.update(moved=1, changed=int(again != step.verdict.collapsed))
    except RunError:
        tally["failed"] = 1
    if faults := [name for name in ("failed", "fell again", "changed") if tally[name]]:
        print(f"seed {seed}: {', '.join(faults)}", flush=True)
    return tally


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=5000)
    parser.add_argument("--engine", choices=ENGINES, default=ENGINES[0])
    parser.add_argument("--seed", type=int, default=500_000)
    parser.add_argument("--workers", type=int, default=2)
    options = parser.parse_args()
    seeds = range(options.seed, options.seed + options.games)
    total = sum(in_parallel(partial(one_game, options.engine), seeds, options.workers), Counter())
    rows = [
        ["Games with no verdict", share(total["failed"], total["games"])],
        ["Engine runs made again at a finer step", share(total["reruns"], total["runs"])],
        ["Towers left by an engine that fall when let go again", share(total["fell again"], total["left"])],
        ["Verdicts that turning, shifting and reordering change", share(total["changed"], total["moved"])],
    ]
    print_table([f"{total['placements']:,} placements on {options.engine}", "Count"], rows)


if __name__ == "__main__":
    main()
