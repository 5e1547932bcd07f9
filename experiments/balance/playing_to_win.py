"""Which seat wins under the leaflet when everyone plays to win, beside the same table playing carefully.

python experiments/balance/playing_to_win.py [--games N] [--players 2,3,4] [--hands adult] [--workers 1]
"""

import argparse
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import product

from splash_sim import play
from splash_sim.core.intervals import wilson


def winners(strategy: str, players: int, hand: str, seed: int) -> tuple[int, ...]:
    return play(players=players, strategies=strategy, rules="leaflet", hand=hand, seed=seed).winners


def rate(wins: int, games: int) -> str:
    low, high = wilson(wins, games)
    return f"{100 * wins / games:.1f} ({100 * low:.1f} to {100 * high:.1f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=200, help="for each row")
    parser.add_argument("--players", type=lambda text: [*map(int, text.split(","))], default="2,3,4")
    parser.add_argument("--hands", type=lambda text: text.split(","), default="adult")
    parser.add_argument("--strategies", type=lambda text: text.split(","), default="careful,planner")
    parser.add_argument("--workers", type=int, default=1)
    given = parser.parse_args()

    seats = range(max(given.players))
    print(f"Wins in per cent of {given.games} games a row, with 95% intervals. The hands are assumed.\n")
    print("| Everyone plays | Hand | Players | " + " | ".join(f"Seat {seat}" for seat in seats) + " |")
    print("|---" * (3 + len(seats)) + "|")
    with ProcessPoolExecutor(given.workers) as pool:
        for strategy, hand, players in product(given.strategies, given.hands, given.players):
            games = pool.map(partial(winners, strategy, players, hand), range(given.games))
            wins = Counter(seat for won in games for seat in won)
            rates = " | ".join(rate(wins[seat], given.games) if seat < players else "" for seat in seats)
            print(f"| `{strategy}` | `{hand}` | {players} | {rates} |", flush=True)


if __name__ == "__main__":
    main()
