"""How often `planner` beats `careful` and `trapper`: boxed rules, equal hands, rotated seats, the real judge.

python experiments/planner_strength.py [--games N] [--budgets 64,4096] [--players 2] [--workers 1]
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
from scipy import stats

from splash_sim import play
from splash_sim.core.intervals import wilson


def planner_wins(opponent: str, budget: int, players: int, hand: str, seed: int) -> bool:
    seat = seed % players
    seating = [f"planner(budget={budget})" if at == seat else opponent for at in range(players)]
    return seat in play(strategies=seating, rules="boxed", hand=hand, seed=seed).winners


def rate(won: np.ndarray) -> str:
    low, high = wilson(int(won.sum()), len(won))
    return f"{won.mean():.1%} ({low:.1%} to {high:.1%})"


def gain(differences: np.ndarray) -> str:
    """Every budget plays the same seeds, so the interval is a paired one, with a value for each seed."""
    half = stats.t.ppf(0.975, len(differences) - 1) * stats.sem(differences)
    mean = differences.mean()
    return f"{100 * mean:+.1f} ({100 * (mean - half):+.1f} to {100 * (mean + half):+.1f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=200, help="for each opponent and budget")
    parser.add_argument(
        "--budgets", type=lambda text: sorted(map(int, text.split(","))), default="64,512,4096"
    )
    parser.add_argument("--opponents", type=lambda text: text.split(","), default="careful,trapper")
    parser.add_argument("--players", type=int, default=2)
    parser.add_argument("--seed", type=int, default=0, help="of the first game")
    parser.add_argument("--hand", default="adult")
    parser.add_argument("--workers", type=int, default=1)
    given = parser.parse_args()
    if given.games < 2 or given.games % given.players:
        parser.error("--games should be a multiple of --players, so that the seats are rotated evenly")

    print(f"An equal player wins {1 / given.players:.1%}. Intervals are 95%.\n")
    print(f"| Opponent | Budget | Games | Planner wins | Points over budget {given.budgets[0]} |")
    print("|---|---|---|---|---|")
    gains = []
    with ProcessPoolExecutor(given.workers) as pool:
        for opponent in given.opponents:
            weakest = None
            for budget in given.budgets:
                game = partial(planner_wins, opponent, budget, given.players, given.hand)
                won = np.array(list(pool.map(game, range(given.seed, given.seed + given.games))), float)
                over = "" if weakest is None else gain(won - weakest)
                weakest = won if weakest is None else weakest
                print(f"| `{opponent}` | {budget} | {len(won)} | {rate(won)} | {over} |", flush=True)
            gains.append(won - weakest)
    if len(given.budgets) > 1:
        print(f"\nOver all opponents, the largest budget gains {gain(np.mean(gains, axis=0))} points.")


if __name__ == "__main__":
    main()
