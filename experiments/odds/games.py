"""The odds of a placement against how often the same turn collapses in games. Prints a Markdown table.

python experiments/odds/games.py FIGURES.toml [--turns 500]

A turn of a real game is played again and again by the game's own code, under each set of rules.
"""

import argparse

import numpy as np
from placements import turns

from splash_sim import Judge, load_hand, load_pieces, load_rules, placement_odds
from splash_sim.aiming.risk import quick_risk
from splash_sim.core.intervals import wilson
from splash_sim.core.wording import Quote
from splash_sim.game.match import Transcript

RULES = {"leaflet": "leaflet", "boxed": "boxed", "retry": {"lone_fall": "retry"}}
HAND = load_hand("child")


def is_risky(state):
    return 0.2 < quick_risk(state.tower, state.intended, HAND) < 0.6


def may_touch_another(state):
    free, strict = (
        quick_risk(state.tower, state.intended, HAND, top_only=only, tries=32) for only in (False, True)
    )
    return strict - free > 0.2


def collapse_rate(pieces, state, rules, count):
    game, rng, collapses = (
        Transcript(rules, state.players, pieces.pieces(), Judge()),
        np.random.default_rng(1),
        0,
    )
    for _ in range(count):
        game.state = state.with_changes(rules=rules)
        game.land(HAND.release(state.intended, state.tower, rng))
        collapses += game.state.collapses - state.collapses
    return Quote(collapses / count, *wilson(collapses, count), count, "turn")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("figures", help="A piece set of sawn figures.")
    parser.add_argument("--turns", type=int, default=500)
    options = parser.parse_args()
    print("| Placement | Rules | Odds | In games |\n|---|---|---|---|")
    for pieces, wanted in ((load_pieces(), is_risky), (load_pieces(options.figures), may_touch_another)):
        state = next(filter(wanted, turns(pieces, hand=HAND)))
        for name, source in RULES.items():
            odds = placement_odds(state.tower, state.intended, hand=HAND, rules=source, workers=1)
            played = collapse_rate(pieces, state, load_rules(source), options.turns)
            print(
                f"| {state.intended.piece.name} on {len(state.tower)} | {name} | {odds.quote} | {played} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
