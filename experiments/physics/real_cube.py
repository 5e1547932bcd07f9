"""Score `motion` against tracked tosses of a real cube, with nothing fitted.

The file has a tower on each line, whose `expected` gives `rate_hz`, and each frame's `position` and
`quaternion`. It may be compressed with gzip.
"""

import argparse
import gzip
import json
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from common import ENGINES, in_parallel, print_table

import splash_sim


def errors(engine, toss):
    """The mean error of the centre, in % of the edge, and of the orientation, in degrees."""
    tower, measured = toss
    places, turns = np.array(measured["position"]), np.array(measured["quaternion"])
    rate = measured["rate_hz"]
    path = splash_sim.motion(tower, (len(places) - 1) / rate, rate, engine=engine)
    misses = np.linalg.norm(path.positions[:, 0] - places, axis=1) / tower.bodies[0].piece.shape.extent_mm[0]
    cosines = np.abs((path.quaternions[:, 0] * turns).sum(axis=1)) / np.linalg.norm(turns, axis=1)
    return 100 * misses.mean(), np.degrees(2 * np.arccos(cosines.clip(0, 1))).mean()


def mean_and_interval(values):
    mean, half = np.mean(values), 1.96 * np.std(values, ddof=1) / np.sqrt(len(values))
    return f"{mean:.1f} ({mean - half:.1f} to {mean + half:.1f})"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tosses", type=Path)
    parser.add_argument("--workers", type=int, default=2)
    options = parser.parse_args()
    text = options.tosses.read_bytes()
    text = gzip.decompress(text) if options.tosses.suffix == ".gz" else text
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "tosses.jsonl").write_bytes(text)
        towers = splash_sim.load_towers(Path(folder, "tosses.jsonl"))
    tosses = list(zip(towers, [json.loads(line)["expected"] for line in text.splitlines()], strict=True))
    rows = []
    for engine in ENGINES:
        scores = np.array(in_parallel(partial(errors, engine), tosses, options.workers))
        rows.append([engine, len(tosses), *map(mean_and_interval, scores.T)])
    print_table(["Engine", "Tosses", "Position, % of the edge", "Angle, degrees"], rows)


if __name__ == "__main__":
    main()
