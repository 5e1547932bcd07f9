"""How often statics settles a landing on a top that is not level, and whether a converged run agrees."""

import argparse
from collections import Counter

import numpy as np

from splash_sim import Judge, Placement, Tower, load_hand, load_pieces, outlook, stacked
from splash_sim.aiming.safe_region import seat_yaw_deg
from splash_sim.physics.model.placement import is_over_top
from splash_sim.physics.statics.analysis import stands


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pieces", help="a piece-set file")
    parser.add_argument("--placements", type=int, default=200)
    parser.add_argument("--hand", default="adult")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    pieces, hand = load_pieces(args.pieces).pieces(), load_hand(args.hand)
    rng, judge = np.random.default_rng(args.seed), Judge(engine="mujoco")
    reference, counts = Judge("bullet", engine="mujoco"), Counter[str]()
    for _ in range(100 * args.placements):
        base, piece = (pieces[at] for at in rng.choice(len(pieces), 2, replace=False))
        below, pose = (int(rng.choice(one.playable)) for one in (base, piece))
        if base.shape.poses[below].tops or not stands(tower := stacked(Tower(), Placement(base, below))):
            continue
        yaw = seat_yaw_deg(tower, piece, pose) or 0.0
        if (seen := outlook(tower, piece, pose, yaw)).margin_mm <= 0:
            continue
        x, y = seen.aim_mm + rng.normal(0, hand.aim_sd_mm, 2)
        speed = tuple(rng.normal(0, hand.speed_sd_mm_s, 2))
        placement = Placement(piece, pose, x, y, rng.normal(yaw, hand.yaw_sd_deg), hand.drop_mm, speed)
        if not is_over_top(tower, placement):
            continue
        verdict = judge.place(tower, placement)
        kind = f"{'falls' if verdict.collapsed else 'stands'}, by {verdict.decided_by}"
        if verdict.decided_by == "statics":
            kind += ", disputed" if reference.survivor(tower, placement) is None else ", confirmed"
        elif not verdict.collapsed:
            kind += ", then proved" if stands(verdict.tower) else ", and not proved"
        counts[kind] += 1
        if counts.total() == args.placements:
            break
    for kind, count in sorted(counts.items()):
        print(f"{count:5d} of {counts.total()}  {kind}")


if __name__ == "__main__":
    main()
