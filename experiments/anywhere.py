"""How often `careful` collapses, and what a game costs, in a column and with `anywhere` on a wide base.

python experiments/anywhere.py [GAMES] [HAND]
"""

import sys
import time

import numpy as np

import splash_sim

WIDE = {"shape": "box", "size": [60, 60, 4]}
RULES = {
    "top": {},
    "top, on the base": {"base": WIDE},
    "anywhere, on the base": {"base": WIDE, "place_on": "anywhere"},
}


def mean_text(values: list[float]) -> str:
    half = 1.96 * np.std(values, ddof=1) / np.sqrt(len(values))
    return f"{np.mean(values):.3g} ± {half:.2g}"


def main(games: int = 100, hand: str = "adult") -> None:
    print(f"{games} games each of 4 careful players with the {hand} hand; means with 95% intervals")
    for name, rules in RULES.items():
        splash_sim.play(rules=rules, hand=hand, seed=games)  # compiles, and fills the caches
        collapses, turns, seconds = [], [], []
        for seed in range(games):
            start = time.process_time()
            try:
                game = splash_sim.play(rules=rules, hand=hand, seed=seed)
            except splash_sim.RunError as error:
                print(f"{name}: seed {seed} is left out: {error}")
                continue
            seconds.append(time.process_time() - start)
            collapses.append(game.collapses)
            turns.append(game.turns)
        print(
            f"{name}: collapses {mean_text(collapses)}, turns {mean_text(turns)}, CPU s {mean_text(seconds)}"
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:2]), *sys.argv[2:3])
