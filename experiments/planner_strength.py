"""How often `planner` beats each strategy, with equal hands, rotated seats and the real judge.

python experiments/planner_strength.py [--rules lose,boxed,leaflet] [--pieces FILE] [--opponents trapper]
"""

import argparse
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import product

import numpy as np

from splash_sim import View, load_pieces, play
from splash_sim.core.intervals import wilson
from splash_sim.core.wording import Quote
from splash_sim.game.state import Choice
from splash_sim.game.strategies import STRATEGIES, Planner, StrategySource, split_names
from splash_sim.judge.rules import load_rules

LOSE = {"drops_result": "lose"}
COLUMNS = "Games | Planner wins | By seat | Collapses a placement: its own, others' | Its CPU s a game"


class Timed(Planner):
    seconds = 0.0  # of this process, since a game plays with copies

    def decide(self, view: View) -> Choice:
        start, choice = time.process_time(), super().decide(view)
        Timed.seconds += time.process_time() - start
        return choice


def one_game(given: argparse.Namespace, rules: str, opponent: StrategySource, seed: int) -> list[float]:
    """Whether the planner won, its CPU time, and the collapses and placements of it and of the others."""
    seat, Timed.seconds = seed % given.players, 0.0
    record = play(
        strategies=[Timed(given.budget) if at == seat else opponent for at in range(given.players)],
        rules=load_rules(LOSE if rules == "lose" else rules),
        pieces=load_pieces(given.pieces),
        hand=given.hand,
        seed=seed,
    )
    own, others = (
        [step.verdict.collapsed for step in record.steps if (step.seat == seat) == is_own]
        for is_own in (True, False)
    )
    return [seat in record.winners, Timed.seconds, sum(own), len(own), sum(others), len(others)]


def row(given: argparse.Namespace, rules: str, opponent: StrategySource) -> str:
    """The cells under COLUMNS."""
    seeds = np.arange(given.seed, given.seed + given.games)
    with ProcessPoolExecutor(given.workers) as pool:
        games = np.array(list(pool.map(partial(one_game, given, rules, opponent), seeds.tolist())), float)
    wins, _, own, placed, others, they_placed = games.sum(axis=0)
    share = Quote(wins / len(games), *wilson(wins, len(games)))
    by_seat = ", ".join(f"{games[seeds % given.players == at, 0].sum():.0f}" for at in range(given.players))
    collapses = f"{own:.0f} of {placed:.0f}, {others:.0f} of {they_placed:.0f}"
    # The median leaves out the first game, which compiles and fills the table of fits.
    return f"{len(games)} | {share} | {by_seat} | {collapses} | {np.median(games[:, 1]):.1f}"


def arguments(parser: argparse.ArgumentParser) -> argparse.Namespace:
    parser.add_argument("--games", type=int, default=200, help="for each row")
    parser.add_argument("--budget", type=int, default=Planner.budget)
    parser.add_argument("--pieces", help="the boxed set by default")
    parser.add_argument("--players", type=int, default=2)
    parser.add_argument("--seed", type=int, default=10_000, help="of the first game")
    parser.add_argument("--hand", default="adult")
    parser.add_argument("--workers", type=int, default=1)
    given = parser.parse_args()
    if given.games < 1 or given.games % given.players:
        parser.error("--games should be a multiple of --players, so that the seats are rotated evenly")
    print(f"An equal player wins {1 / given.players:.1%}. Intervals are 95%.\n")
    return given


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--rules",
        type=split_names,
        default="lose,boxed,leaflet",
        help="presets or files; lose is the leaflet where drops lose",
    )
    parser.add_argument("--opponents", type=split_names, default=[*filter("planner".__ne__, STRATEGIES)])
    given = arguments(parser)
    print(f"| Rules | Opponent | {COLUMNS} |\n{'|---' * 7}|")
    for rules, opponent in product(given.rules, given.opponents):
        print(f"| {rules} | `{opponent}` | {row(given, rules, opponent)} |", flush=True)


if __name__ == "__main__":
    main()
