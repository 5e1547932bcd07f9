"""Placements from real games, for the experiments beside this file."""

from itertools import count

import splash_sim


def turns(pieces, hand="adult"):
    """Endlessly, the state before each placement onto a tower, with what its builder meant to do."""
    for seed in count():
        for step in splash_sim.play(players=3, pieces=pieces, hand=hand, seed=seed).steps:
            if len(step.tower) >= 2:
                yield step.before
