"""Which boxed pieces are hard to build on, with the choices of players taken out.

Each piece lies on the table in each pose, and a large cube is put on it.

    python experiments/balance/hard_pieces.py [--samples 100000]
"""

import argparse

from splash_sim.core.wording import Quote
from splash_sim.odds.estimators import stack_odds
from splash_sim.pieces.io.piece_files import load_pieces

HANDS = ("adult", "child")

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=100_000)
    samples = parser.parse_args().samples
    rows = [
        (
            kind.name,
            pose.name,
            [
                stack_odds([f"{kind.name}:{pose.name}", "large_cube"], hand=hand, samples=samples)
                for hand in HANDS
            ],
        )
        for kind in load_pieces().kinds
        for pose in kind.shape.poses
    ]
    print(f"| Built on | Pose | {' | '.join(HANDS)} |\n|---|---{'|---' * len(HANDS)}|")
    for name, pose, odds in sorted(rows, key=lambda row: -row[2][-1].p_collapse):
        chances = (str(Quote(one.p_collapse, one.ci_low, one.ci_high)) for one in odds)
        print(f"| {name} | {pose} | {' | '.join(chances)} |")
