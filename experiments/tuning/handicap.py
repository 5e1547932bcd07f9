"""Find the handicap for adult against child, and check it on fresh games.

python experiments/tuning/handicap.py FOLDER [--rules RULES] [--games N] [--check-games N] [--seed N]

The same folder resumes, and more --check-games extend it.
"""

import argparse
import time

import splash_sim

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--rules", default="leaflet")
    for flag, default in {"--games": 2400, "--check-games": 2000, "--seed": 0, "--workers": 1}.items():
        parser.add_argument(flag, type=int, default=default)
    asked = parser.parse_args()
    study = {"hand": ["adult", "child"], "rules": asked.rules, "games": asked.games, "seed": asked.seed}
    print(splash_sim.find_handicap(study, asked.folder, check_games=asked.check_games, workers=asked.workers))
    print(f"{time.process_time():.0f} CPU seconds in this process")
