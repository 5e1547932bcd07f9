"""Do the tilted releases that the skip rule only just passes stand in the engine?

python experiments/odds/tilted_skips.py [--cases 500] [--engine pybullet]

Columns are of the boxed shapes, with masses spread ninefold and frictions from 0.15 to 0.6. A release counts
if the rule passes it, and would not with a quarter more tilt.
"""

import argparse
import math
from dataclasses import replace

import numpy as np

from splash_sim import Judge, Placement, Tower, load_hand, load_pieces, outlook
from splash_sim.core.intervals import wilson
from splash_sim.physics.model.placement import on_column, swing_mm
from splash_sim.physics.statics.skip_rule import STANDS, outcome_of_release


def close_calls(rng):
    boxed = load_pieces()
    pieces = [boxed.piece(name) for name in boxed.names]
    steps = [
        (one, at) for one in pieces for at, pose in enumerate(one.shape.poses) if pose.feet and pose.tops
    ]
    while True:
        hand = load_hand({"preset": rng.choice(["child", "adult"]), "tilt_sd_deg": rng.choice([0.3, 1, 3])})
        tower, friction = Tower(), rng.uniform(0.15, 0.6)
        for level in range(6):
            piece, pose = steps[rng.integers(len(steps))]
            mass = piece.mass_g * 3 ** rng.uniform(-1, 1)
            piece = replace(piece, id=str(level), mass_g=mass, friction=friction)
            real = hand.release(Placement(piece, pose, *outlook(tower, piece).aim_mm), tower, rng)
            if (taller := on_column(tower, real.landed())) is None:
                break
            release = *taller.column.arrays, real.drop_mm, math.hypot(*real.velocity_mm_s)
            swing = swing_mm(real.resting_pose, math.hypot(*real.tilt_deg))
            outcome, margin = outcome_of_release(*release, swing)
            if margin <= 0:
                break
            if level and outcome == STANDS != outcome_of_release(*release, 1.25 * swing)[0]:
                yield tower, real
            tower = taller


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=500)
    parser.add_argument("--engine", default="pybullet")
    options = parser.parse_args()
    judge, calls = Judge("bullet", engine=options.engine), close_calls(np.random.default_rng(0))
    fell = sum(judge.survivor(*next(calls)) is None for _ in range(options.cases))
    low, high = wilson(fell, options.cases)
    print(f"{fell} of {options.cases} fell on {options.engine} (95% interval {low:.1%} to {high:.1%})")


if __name__ == "__main__":
    main()
