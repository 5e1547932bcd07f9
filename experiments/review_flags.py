"""Does a review flag planted pieces, and no others? Prints a Markdown table.

python experiments/review_flags.py [--seeds 20] [--round 1] [--sets NAME ...]

The flags "hard" and "dead_end" come from the trial towers alone, so this plays those and no games.
"""

import argparse
import tempfile
from collections import Counter
from pathlib import Path

import tomli_w

from splash_sim.analysis.review.cards import piece_cards
from splash_sim.analysis.review.design import load_designs
from splash_sim.analysis.review.rounds import ROUNDS
from splash_sim.analysis.review.trials import Trials
from splash_sim.core.intervals import wilson


def box(name, *size, **keys):
    return {"name": name, "shape": "box", "size": list(size), **keys}


def round_piece(name, shape, diameter, **keys):
    return {"name": name, "shape": shape, "diameter": diameter, **keys}


# A piece named "hard" or "dead end" is planted.
SETS = {
    "die and cone": [
        box("cube", 15, 15, 15),
        box("tile", 18, 18, 5),
        box("brick", 22, 13, 10),
        box("hard", 5, 5, 5),
        round_piece("dead end", "cone", 16, height=16),
    ],
    "pillar and ball": [
        box("block", 24, 24, 12),
        round_piece("drum", "cylinder", 20, height=10),
        box("small", 12, 12, 12),
        box("hard", 5, 5, 20, poses=["upright"]),
        round_piece("dead end", "sphere", 16),
    ],
    "equal, steady": [box(name, 15, 15, 15) for name in "abcde"],
    "equal, shaky": [box(name, 8, 8, 8) for name in "abcde"],
    "nearly equal, shaky": [box(name, *[7.8 + at / 10] * 3) for at, name in enumerate("abcde")],
}


def flags_of(file, seed, until):
    (design,) = load_designs([file], "leaflet", "adult", seed, "pybullet")
    trials, outcomes = Trials(design), {}
    with trials.engine_runs(1) as runs:
        trials.extend(outcomes, until, runs, lambda: None)
    cards = piece_cards(trials, outcomes, until)
    return {(card.name, flag) for card in cards for flag in card.flags if flag in ("hard", "dead_end")}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--round", type=int, default=1, choices=range(1, len(ROUNDS) + 1))
    parser.add_argument("--sets", nargs="+", default=list(SETS), choices=SETS)
    options = parser.parse_args()
    print("| Set | Seeds with just the right flags | 95% interval | Missed or false |\n|---|---|---|---|")
    for name in options.sets:
        planted = {("hard", "hard"), ("dead end", "hard"), ("dead end", "dead_end")}
        wanted = {pair for pair in planted if pair[0] in {piece["name"] for piece in SETS[name]}}
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder) / "set.toml"
            file.write_text(tomli_w.dumps({"pieces": [piece | {"count": 4} for piece in SETS[name]]}))
            errors = [
                flags_of(file, seed, ROUNDS[options.round - 1]) ^ wanted for seed in range(options.seeds)
            ]
        right, wrong = sum(not error for error in errors), Counter(pair for error in errors for pair in error)
        low, high = wilson(right, options.seeds)
        print(
            f"| {name} | {right} of {options.seeds} | {low:.0%} to {high:.0%} | {dict(wrong) or ''} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
