"""What ±2 points costs for one placement on a tower of figures, in placements of a boxed game.

python experiments/odds/cost.py FIGURES.toml [--placements 14]

The placements are every third of real games, on towers that are no column. It takes CPU time on one core, so
the ratio holds on other machines: 750 is 3 s where a boxed placement takes 4 ms.
A placement that costs over 10,000 is given up, and its cost is shown as inf.
"""

import argparse
import math
import time
from itertools import islice
from statistics import median

from placements import turns

import splash_sim

MOST_COST = 10_000


def boxed_placement_s(games=30):
    splash_sim.play(players=3, seed=games)  # loads the compiled code
    start = time.process_time()
    placements = sum(len(splash_sim.play(players=3, seed=seed).steps) for seed in range(games))
    return (time.process_time() - start) / placements


def cost_of(state, unit_s):
    start = time.process_time()

    def watch(*_):
        if time.process_time() - start > MOST_COST * unit_s:
            raise splash_sim.Cancelled

    try:
        odds = splash_sim.placement_odds(
            state.tower, state.intended, precision=0.02, workers=1, progress=watch
        )
    except splash_sim.Cancelled:
        return math.inf, "given up"
    return (time.process_time() - start) / unit_s, odds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("figures", help="A piece set of sawn figures.")
    parser.add_argument("--placements", type=int, default=14)
    options = parser.parse_args()
    uneven = (state for state in turns(splash_sim.load_pieces(options.figures)) if not state.tower.column)
    states, unit, costs = list(islice(uneven, 0, 3 * options.placements, 3)), boxed_placement_s(), []
    splash_sim.placement_odds(states[0].tower, states[0].intended, engine_samples=2, workers=1)
    for state in states:
        cost, odds = cost_of(state, unit)
        costs.append(cost)
        print(f"{state.intended.piece.name} on {len(state.tower)}: {odds}: {cost:.0f}", flush=True)
    print(f"A boxed placement takes {1000 * unit:.1f} ms, and the median odds {median(costs):.0f} of those.")
    print(f"{sum(cost <= 750 for cost in costs)} of {len(costs)} are within 750.")


if __name__ == "__main__":
    main()
