"""How often statics settles a placement off a column, and whether a converged run agrees."""

import argparse
import time
from collections import Counter

import numpy as np

from splash_sim import Judge, Placement, Tower, analyse, load_hand, load_pieces, outlook
from splash_sim.physics.statics.analysis import stands


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pieces", help="a piece-set file")
    parser.add_argument("--placements", type=int, default=200)
    parser.add_argument("--hand", default="adult")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--no-reference", action="store_true")
    args = parser.parse_args()
    pieces, hand = list(load_pieces(args.pieces).pieces()), load_hand(args.hand)
    rng, judge, reference = np.random.default_rng(args.seed), Judge(), Judge("bullet", engine="mujoco")
    counts: Counter[str] = Counter()
    seconds: Counter[str] = Counter()
    tower = Tower()
    for _ in range(args.placements):
        piece = rng.choice([one for one in pieces if one.id not in tower.ids])
        pose, yaw = int(rng.integers(len(piece.shape.poses))), rng.uniform(0, 360)
        x, y = outlook(tower, piece, pose, yaw).aim_mm + rng.normal(0, hand.aim_sd_mm, 2)
        speed = tuple(rng.normal(0, hand.speed_sd_mm_s, 2))
        placement = Placement(piece, pose, x, y, yaw, hand.drop_mm, speed)
        start = time.process_time()
        verdict = judge.place(tower, placement)
        spent = time.process_time() - start
        kind = "falls" if verdict.collapsed else "column" if verdict.tower.column else "stands off a column"
        kind += f", by {verdict.decided_by}"
        if not verdict.collapsed:
            assert (verdict.margin_mm or 0) >= 0
            kind += "" if stands(verdict.tower) else f", unproved ({analyse(verdict.tower).stands})"
        if not args.no_reference and verdict.decided_by == "statics" and verdict.tower.column is None:
            kind += ", disputed" if reference.survivor(tower, placement) is None else ", confirmed"
        counts[kind] += 1
        seconds[kind] += spent  # type: ignore[assignment]
        tower = Tower() if verdict.collapsed or len(verdict.tower) > 5 else verdict.tower
    for kind, count in sorted(counts.items()):
        print(f"{count:5d} of {args.placements}  {1000 * seconds[kind] / count:7.1f} ms  {kind}")


if __name__ == "__main__":
    main()
