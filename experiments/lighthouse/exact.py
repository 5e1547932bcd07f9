"""Best play against random play under each guess at the dice, on a game small enough to solve at once.

python experiments/lighthouse/exact.py [--games N]
"""

import argparse
from pathlib import Path

import lighthouse

SETUPS = Path(__file__).parent / "setups"
GUESSES = ("assumed", "one_boat", "three_boats", "uneven", "four_colours")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=200_000, help="of random play, for each guess")
    games = parser.parse_args().games
    print(f"Two players with two islands each, averaged over the deals; 4 sea cards; {games:,} games.\n")
    print(
        "| Dice | Best play, % (exact) | Random play, % | 95% interval | Gap, points |\n|---|---|---|---|---|"
    )
    for guess in GUESSES:
        setup = lighthouse.load_setup(SETUPS / f"{guess}.toml", islands_per_player=2, sea_cards=4)
        best = 100 * lighthouse.solve(setup).win_probability
        played = lighthouse.simulate(setup, "random", games=games, seed=1)
        rate, low, high = (100 * share for share in (played.win_rate, played.ci_low, played.ci_high))
        print(
            f"| `{guess}` | {best:.2f} | {rate:.1f} | {low:.1f} to {high:.1f} | {best - rate:.1f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
