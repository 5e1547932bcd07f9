"""Best play against random play under each guess at the dice, on a game small enough to solve at once.

python experiments/lighthouse/exact.py [--games N]
"""

import argparse
from pathlib import Path

import lighthouse
from splash_sim.core.wording import Quote

SETUPS = Path(__file__).parent / "setups"
GUESSES = ("assumed", "one_boat", "three_boats", "uneven", "four_colours")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=200_000, help="of random play, for each guess")
    games = parser.parse_args().games
    print(f"Two players with two islands each, averaged over the deals; 4 sea cards; {games:,} games.\n")
    print("| Dice | Best play (exact) | Random play | Gap |\n|---|---|---|---|")
    for guess in GUESSES:
        setup = lighthouse.load_setup(SETUPS / f"{guess}.toml", islands_per_player=2, sea_cards=4)
        best = lighthouse.solve(setup).win_probability
        played = lighthouse.simulate(setup, "random", games=games, seed=1).quote()
        gap = Quote(best - played.estimate, best - played.high, best - played.low, unit="points")
        print(f"| `{guess}` | {best:.2%} | {played} | {gap} |", flush=True)


if __name__ == "__main__":
    main()
