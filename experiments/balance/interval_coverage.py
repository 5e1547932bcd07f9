"""How often the intervals hold the truth, and how often a difference is found where there is none.

python experiments/balance/interval_coverage.py [--repeats 1000] [--games 30 210]
"""

import argparse
from collections import defaultdict

import numpy as np
from toy_game import Toy, toy_results

from splash_sim import balance
from splash_sim.core.intervals import wilson
from splash_sim.core.wording import Quote

UNEVEN = Toy(seat_edge=(0.06, 0, -0.06), strategy_edge=(0.1, 0, -0.1), value=(0.04, 0, 0), risk=(0, 0, 0.1))
CHANGED = Toy(seat_edge=(0.16, -0.05, -0.11), strategy_edge=(0.1, 0, -0.1), turns=24)
EVEN = Toy()
LATE = Toy(last_shape_late=True, risk_per_piece=0.04)


def row(table, **keys):
    frame = table.frame
    return frame[np.all([frame[key] == value for key, value in keys.items()], axis=0)].iloc[0]


def covered(games, seed):
    """For each estimate, whether its interval holds the true value."""
    one = balance(toy_results(UNEVEN, games=games, seed=seed))
    changes = balance(toy_results(UNEVEN, CHANGED, games=games, seed=seed)).differences
    third, on = 1 / 3, "building on"
    checks = {
        "win rate of a strategy": (row(one.strategies, strategy="a"), third + 0.1),
        "win rate of a seat": (row(one.seats, seat=0), third + 0.06),
        "mean turns": (row(one.course, measure="turns"), UNEVEN.turns),
        "head to head": (row(one.head_to_head, strategy="a", opponent="c"), (third + 0.1) / (2 * third)),
        "skill": (row(one.skill, cell=0), 0.3),
        "risk of building on a shape": (row(one.piece_risks, risk=on, shape="peg"), UNEVEN.true_risk(2)),
        "its excess, like for like": (row(one.excess_risks, risk=on, shape="peg"), 0.1),
        "value of a shape": (row(one.piece_values, shape="cube"), 0.04),
    }
    held = {name: found.ci_low <= truth <= found.ci_high for name, (found, truth) in checks.items()}
    truths = {"turns": 4, "collapses": -0.8 / 3, "win rate of seat 0": 0.1}
    truths |= {"win rate of seat 1": -0.05, "win rate of seat 2": -0.05}
    truths |= {"value of cube": -0.04, "value of disc": 0.02, "value of peg": 0.02}
    truths |= {f"risk of placing {shape}": -0.1 / 3 for shape in UNEVEN.shapes} | {f"risk of {on} peg": -0.1}
    for measure in ("value of cube", f"risk of {on} peg"):
        change = row(changes, measure=measure)
        held[f"change in the {measure}"] = change.ci_low <= truths[measure] <= change.ci_high
    held["all differences between two cells at once"] = all(
        one.adjusted_low <= truths.get(one.measure, 0) <= one.adjusted_high for one in changes.rows(1)
    )
    return held


def false_alarms(games, seed):
    """For each test, whether it found a difference that is not there."""
    even = balance(toy_results(EVEN, games=games, seed=seed))
    late = balance(toy_results(LATE, games=games, seed=seed))
    twins = {"shape": "cube", "other": "disc"}
    p_values = {
        "seats": row(even.seat_fairness, cell=0).p_value,
        "two equal strategies": row(even.head_to_head, strategy="a", opponent="b").p_value,
        "two equal shapes: risk": row(even.shape_differences, measure="building on", **twins).p_value,
        "two equal shapes: value": row(even.shape_differences, measure="value", **twins).p_value,
        "an equal shape kept for tall towers": row(late.excess_risks, risk="placing", shape="peg").p_value,
        "any of the three shapes' values, corrected": even.piece_values.frame["p_adjusted"].min(),
    }
    return {name: p_value < 0.05 for name, p_value in p_values.items()}


def print_table(heading, experiment, sizes, repeats):
    counts = defaultdict(lambda: dict.fromkeys(sizes, 0))
    for games in sizes:
        for seed in range(repeats):
            for name, happened in experiment(games, seed).items():
                counts[name][games] += happened
    print(f"| {heading} | " + " | ".join(f"{games} games" for games in sizes) + " |")
    print("|---" * (len(sizes) + 1) + "|")
    for name, hits in counts.items():
        shares = [(hit / repeats, *wilson(hit, repeats)) for hit in hits.values()]
        print(f"| {name} | " + " | ".join(str(Quote(*s)) for s in shares) + " |")
    print()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=1000)
    parser.add_argument("--games", type=int, nargs="+", default=[30, 210], help="multiples of 3")
    options = parser.parse_args()
    print_table("Interval holds the truth", covered, options.games, options.repeats)
    print_table("False alarm", false_alarms, options.games, options.repeats)
