"""On real physics: is a shape that was made harder found, and are two copies of one shape left alone?

python experiments/balance/planted_and_null.py [--repeats 100] [--games 100] [--workers N]
"""

import argparse
from dataclasses import replace

import numpy as np

from splash_sim import balance, sweep
from splash_sim.core.intervals import wilson
from splash_sim.core.wording import Quote
from splash_sim.pieces.piece_set import PieceKind, PieceSet
from splash_sim.pieces.shapes.primitives import box

TWINS = "shape == 'twin_a' and other == 'twin_b'"


def repeats_of(twin_b_mm, repeats, options):
    """The statistics of `repeats` independent studies, and of all their games together."""
    sizes = {"block": 15, "twin_a": 6, "twin_b": twin_b_mm}
    study = {
        "seed": 1,
        "games": repeats * options.games,
        "players": 2,
        "strategies": ["careful"],
        "pieces": PieceSet(tuple(PieceKind(name, box([mm] * 3), 4) for name, mm in sizes.items())),
        "rules": {"draft": "random", "drops_to_end": 1, "drops_result": "lose"},
    }
    results = sweep(study, workers=options.workers)

    def part(number):
        tables = {name: getattr(results, name) for name in ("games", "placements", "holdings")}
        return {name: rows[rows["game"] // options.games == number] for name, rows in tables.items()}

    return [balance(replace(results, **part(number))) for number in range(repeats)], balance(results)


def show(question, answers):
    share = Quote(np.mean(answers), *wilson(sum(answers), len(answers)))
    print(f"| {question} | {sum(answers)} of {len(answers)} | {share} |")


def one(table, query):
    (row,) = table.frame.query(query).itertuples()
    return row


def main(options):
    print("| Outcome of one study | Studies | Share |\n|---|---|---|")
    planted, _ = repeats_of(3, max(options.repeats // 5, 1), options)
    claims = [" ".join(map(str, study.findings)) for study in planted]
    show(
        "Planted: `twin_b` is called harder to build on",
        ["twin_b is harder to build on" in c for c in claims],
    )

    studies, pooled = repeats_of(6, options.repeats, options)
    for measure in ("building on", "placing", "value"):
        rows = [one(study.shape_differences, f"measure == '{measure}' and {TWINS}") for study in studies]
        show(f"Null: the twins differ at the 5% level: {measure}", [row.p_value < 0.05 for row in rows])

    for name, table, query in (
        ("seat 0's win rate", "seats", "seat == 0"),
        ("mean turns", "course", "measure == 'turns'"),
        ("risk of building on `twin_a`", "piece_risks", "risk == 'building on' and shape == 'twin_a'"),
        ("value of `block`", "piece_values", "shape == 'block'"),
    ):
        truth = one(getattr(pooled, table), query).estimate
        rows = [one(getattr(study, table), query) for study in studies]
        show(f"Interval holds the pooled value: {name}", [row.ci_low <= truth <= row.ci_high for row in rows])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=100)
    parser.add_argument("--games", type=int, default=100)
    parser.add_argument("--workers", type=int)
    main(parser.parse_args())
