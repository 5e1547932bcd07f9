"""On real physics: is friction named as the driver where it matters, and left alone where it does not?

A piece let go at speed v slides v² / 2μg. At 100 mm/s that is 10 mm at a friction of 0.05, and 1 mm at 0.5:
the planted study. At an adult's 3 mm/s it is under 0.01 mm: the null one. A density shared by all the pieces
cancels from their motion, so it is null in both.

python experiments/balance/drivers.py [--draws 16] [--games 20] [--seed 1] [--workers N]
"""

import argparse

from splash_sim import balance, sweep
from splash_sim.pieces.piece_set import PieceKind, PieceSet
from splash_sim.pieces.shapes.primitives import box


def main(options):
    for name, speed_mm_s, friction in (("Planted", 100, [0.05, 0.5]), ("Null", 3, [0.3, 0.9])):
        study = {
            "seed": options.seed,
            "games": options.games,
            "players": 2,
            "hand": {"name": "mine", "aim_sd_mm": 2.5, "speed_sd_mm_s": speed_mm_s},
            "pieces": PieceSet((PieceKind("tile", box([10, 10, 5]), 24),)),
            "rules": {"drops_to_end": 1, "drops_result": "lose"},
            "uncertain": {"draws": options.draws, "pieces.friction": friction, "pieces.density": [500, 900]},
        }
        tables = balance(sweep(study, workers=options.workers))
        columns = ["finding", "held", "draws", "driver", "explained", "at_low", "at_high", "driver_p"]
        print(name, tables, tables.robustness.frame[columns].to_string(index=False), sep="\n", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--draws", type=int, default=16)
    parser.add_argument("--games", type=int, default=20)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--workers", type=int)
    main(parser.parse_args())
