"""How often a planted driver is found and a planted null is not, through the real runner and statistics.

In Lighthouse Ambush, more sea cards make the game easier. A limit on turns and a supply of disks that no game
reaches change nothing. The three take turns in each column of Sobol's sequence.

python experiments/balance/drivers.py [--repeats 200] [--draws 8] [--games 25]
"""

import argparse
from collections import defaultdict

import numpy as np

from splash_sim import balance, sweep
from splash_sim.core.intervals import wilson
from splash_sim.core.wording import Quote

DRIVER, NULL = "rules.sea_cards", "rules.max_turns"
RANGES = [(DRIVER, [3, 10]), (NULL, [5_000, 9_000]), ("rules.supply", [500, 900])]
TRUTH_GAMES = 100_000


def true_means():
    """By measure, and then by the number of sea cards."""
    cards = list(range(RANGES[0][1][0], RANGES[0][1][1] + 1))
    study = {"game": "lighthouse", "seed": 10**6, "games": TRUTH_GAMES, "sweep": {DRIVER: cards}}
    games = sweep(study, workers=1).to_frame()
    games["win chance"] = games["winners"] != ""
    return games.groupby(DRIVER)[["win chance", "turns"]].mean()


def outcomes(seed, options, truths):
    uncertain = {"draws": options.draws, **dict(RANGES[seed % 3 :] + RANGES[: seed % 3])}
    study = {"game": "lighthouse", "seed": seed, "games": options.games, "uncertain": uncertain}
    tables = balance(sweep(study, workers=1))
    for measure, truth in truths.items():
        rows = tables.sensitivity.frame.query(f"measure == '{measure}'")
        clear = set(rows.loc[rows["verdict"] == "clear", "number"])
        driver, null = (rows[rows["number"] == number].iloc[0] for number in (DRIVER, NULL))
        pooled = tables.course.frame.set_index("measure").loc[measure]
        yield measure, "The driver is found", DRIVER in clear
        yield measure, "The null is not", NULL not in clear
        yield measure, "Neither null is", clear <= {DRIVER}
        yield measure, "The driver's interval holds", holds(driver, truth[driver.end] - truth[driver.start])
        yield measure, "The null's interval holds 0", holds(null, 0)
        yield measure, "The pooled interval holds", holds(pooled, truth.mean())


def holds(row, truth):
    return row.ci_low <= truth <= row.ci_high


def main(options):
    truths, counts = true_means(), defaultdict(lambda: defaultdict(list))
    print(truths.T.round(3), "\n")
    for seed in range(options.repeats):
        for measure, question, answer in outcomes(seed, options, truths):
            counts[question][measure].append(answer)
    print(f"| Outcome | {' | '.join(truths)} |\n|---|---|---|")
    for question, by_measure in counts.items():
        shares = (Quote(np.mean(one), *wilson(sum(one), len(one))) for one in by_measure.values())
        print(f"| {question} | {' | '.join(map(str, shares))} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--repeats", type=int, default=200)
    parser.add_argument("--draws", type=int, default=8)
    parser.add_argument("--games", type=int, default=25)
    main(parser.parse_args())
