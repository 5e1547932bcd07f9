"""Does each figure on a review's cards agree with a separate, larger sweep of the same design?

python experiments/review_cards.py REVIEW.json SWEEP_FOLDER

The first is what `splash-sim review --json` printed.
"""

import argparse
import json
from pathlib import Path

import splash_sim


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("review", type=Path)
    parser.add_argument("sweep", type=Path)
    options = parser.parse_args()
    results = splash_sim.load(options.sweep)
    placed = results.placements
    on_towers, inside = placed[placed["tower_size"] > 0], {"risks": [], "poses": []}
    for card in json.loads(options.review.read_text())["pieces"]:
        name = card["name"]
        pairs = [
            ("risks", key, card[key], on_towers["collapsed"][on_towers[column] == name].mean())
            for key, column in (("falls_when_placed", "shape"), ("falls_from_it", "on_shape"))
        ]
        pairs += [
            ("poses", pose, share, (placed["pose"][placed["shape"] == name] == pose).mean())
            for pose, share in card["poses_played"].items()
        ]
        for group, what, shown, swept in pairs:
            inside[group].append(holds := shown["ci_low"] <= swept <= shown["ci_high"] + 1e-12)
            ends = f"{shown['ci_low']:.1%} to {shown['ci_high']:.1%}"
            print(f"{name} {what}: {shown['p']:.1%} ({ends}); swept {swept:.1%}", "" if holds else "OUTSIDE")
    for group, found in inside.items():
        print(f"{group}: {sum(found)} of {len(found)} hold the value of {len(results.games):,} other games")


if __name__ == "__main__":
    main()
