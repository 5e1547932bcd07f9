"""How the effects fare when a made-up count follows an uncertain number along a curve that the fit lacks.

python experiments/balance/curved_effects.py [--repeats 200] [--draws 8 16]
"""

import argparse

import numpy as np
import pandas as pd

from splash_sim.analysis.statistics.estimates import ALPHA, mean
from splash_sim.analysis.statistics.sensitivity import effects
from splash_sim.core.intervals import wilson
from splash_sim.core.wording import Quote
from splash_sim.study.spec.distributions import Uniform
from splash_sim.study.spec.uncertain import drawn

CURVES = {
    "line": lambda x: 1 + 3 * x,
    "inverse square": lambda x: 1 + 4 / (0.5 + x) ** 2,
    "S shape": lambda x: 0.3 + 5 / (1 + np.exp(5 - 10 * x)),
    "peak": lambda x: 1 + 12 * x * (1 - x),
}


def planted_effects(curve, draws, games, seed):
    """The count's mean follows `driver`, which takes each of three columns of Sobol's sequence in turn."""
    names = np.roll(["driver", "null", "other null"], seed).tolist()
    values = pd.DataFrame(drawn(dict.fromkeys(names, Uniform(low=0, high=1)), draws, seed))
    counts = np.random.default_rng(seed).poisson(curve(values[["driver"]]), (draws, games))
    return effects(values, {at: mean(at * games + np.arange(games), row) for at, row in enumerate(counts)})


def clear(found):
    return {effect.term.number for effect in found if effect.p_value * len(found) < ALPHA}


def outcomes(curve, found):
    line = next(effect for effect in found if effect.term.number == "driver")
    low, high = line.interval()
    covers = low <= curve(line.term.end) - curve(line.term.start) <= high
    return "driver" in clear(found), "null" not in clear(found), covers


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--repeats", type=int, default=200)
    parser.add_argument("--draws", type=int, nargs="+", default=[8, 16])
    options = parser.parse_args()
    print("| Curve | Draws | Driver found | Null not | Driver's interval holds |\n|---|---|---|---|---|")
    for draws in options.draws:
        for name, curve in CURVES.items():
            found = (planted_effects(curve, draws, 25, seed) for seed in range(options.repeats))
            hits = np.sum([outcomes(curve, one) for one in found], axis=0)
            shares = (Quote(hit / options.repeats, *wilson(hit, options.repeats)) for hit in hits)
            print(f"| {name} | {draws} | {' | '.join(map(str, shares))} |")
