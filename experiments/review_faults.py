"""Does a review find a planted fault, and does its advice mend it? A sound set should get none.

python experiments/review_faults.py [--games 400] [--check 100] [--seed 0] [--sets NAME ...]

Each review stops once it has that many games, and no fault in hand. Its best advice is loaded from its files,
and played against the planted set on seeds that the review never used.
"""

import argparse
import tempfile
from pathlib import Path

import shapely
import tomli_w
from shapely.affinity import scale

import splash_sim
from splash_sim.analysis.estimate import Rate
from splash_sim.analysis.review.plays import Plays, falls
from splash_sim.analysis.statistics.cells import split_cells

# A list by seat fixes the number of players, with no brief that could call for advice of its own.
RULES = {"draft": "random", "drops_result": "lose", "drops_to_end": [3, 3, 3]}


def animal(length, height, foot_mm=None):
    """A level back and a low head, on two legs, or on one foot under its centre of mass."""
    half = length / 2
    body = shapely.box(-half, height / 3, half, height) | shapely.Point(half + 1, height - 5).buffer(3.5, 3)
    legs = [(body.centroid.x, foot_mm / 2)] if foot_mm else [(2 - 0.8 * half, 2), (0.8 * half - 2, 2)]
    return shapely.union_all([body, *(shapely.box(x - reach, 0, x + reach, height / 2) for x, reach in legs)])


def domed(length, height):
    hump = scale(shapely.Point(0, height - 5).buffer(1, 12), length / 2, 7)
    return animal(length, height - 5) | (hump & shapely.box(-99, height - 6, 99, 99))


SOUND = {"ox": animal(28, 18), "bear": animal(26, 19), "dog": animal(27, 17)}
SETS = {
    "sound": SOUND | {"goat": animal(26, 18)},
    "domed back": SOUND | {"goat": domed(26, 18)},
    "narrow stance": SOUND | {"goat": animal(26, 18, foot_mm=2.4)},
    "one piece too many": SOUND | {"goat": animal(26, 18), "ball": None},
}


def write_set(figures, folder):
    kinds = []
    for name, figure in figures.items():
        if figure is None:
            kinds.append({"name": name, "shape": "sphere", "diameter": 16, "count": 3})
            continue
        points = " ".join(f"{20 + x:.3f},{30 - y:.3f}" for x, y in figure.exterior.coords)
        (folder / f"{name}.svg").write_text(
            '<svg xmlns="http://www.w3.org/2000/svg" width="40mm" height="30mm" viewBox="0 0 40 30">'
            f'<polygon fill="#a9744f" points="{points}"/></svg>'
        )
        kinds.append(
            {"name": name, "file": f"{name}.svg", "thickness": 14, "poses": ["as_drawn"], "count": 3}
        )
    (folder / "set.toml").write_text(tomli_w.dumps({"pieces": kinds}))
    return folder / "set.toml"


def reviewed(pieces, folder, games, seed):
    for rounds in range(4, 200, 2):
        found = splash_sim.review(pieces, folder, rules=RULES, seed=seed, rounds=rounds, progress=False)
        if found.games >= games and all(one.is_over for one in found.findings[0].attempts):
            break
    return found


def collapse_share(pieces, rules, games, seed):
    study = {"games": games, "seed": 1000 + seed, "players": 3, "pieces": str(pieces), "rules": rules}
    return Rate.of(falls(Plays.of(split_cells(splash_sim.sweep(study, progress=False))).attempts)).quoted()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=400)
    parser.add_argument("--check", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--sets", nargs="+", default=list(SETS), choices=SETS)
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the sets and their reviews")
    options = parser.parse_args()
    for name in options.sets:
        with tempfile.TemporaryDirectory() as scratch:
            folder = (options.keep or Path(scratch)) / name.replace(" ", "_")
            folder.mkdir(parents=True, exist_ok=True)
            pieces = write_set(SETS[name], folder)
            found = reviewed(pieces, folder / "review", options.games, options.seed)
            flags = {kind: flags for kind, flags in found.flags.items() if flags}
            print(f"{name}: {found.games} games; flags {flags}. {found.advice_note}")
            for advice in found.advice:
                print(f"  {advice.change} {advice.summary}")
            for best in found.to_dict()["advice"][:1]:
                sides = ((pieces, RULES), (best["study_pieces"], best["rules_file"]))
                before, after = (collapse_share(*side, options.check, options.seed) for side in sides)
                print(f"  On other seeds, moves that fell the tower: from {before} to {after}", flush=True)


if __name__ == "__main__":
    main()
