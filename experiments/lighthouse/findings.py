"""Run the studies in this folder, and print each as a Markdown table.

python experiments/lighthouse/findings.py [STUDY ...] [--games N] [--workers N]
"""

import argparse
from pathlib import Path

import splash_sim
from splash_sim.analysis.statistics.estimates import Measure, mean, proportion
from splash_sim.core.wording import Quote, Unit
from splash_sim.study.spec.definition import load_study
from splash_sim.study.win_rates import winning_seats

FOLDER = Path(__file__).parent


def quoted(measure: Measure, unit: Unit = "share") -> str:
    return str(Quote(measure.estimate, *measure.interval(), unit=unit))


def tabulate(results: splash_sim.Results) -> str:
    swept = results.manifest["swept"]
    headings = [*swept, "games", "seat 0 wins", "last seat wins", "change for seat 0", "turns"]
    rows, first = [headings, ["---"] * len(headings)], None
    for cell, games in results.games.groupby("cell"):
        values = results.manifest["cells"][cell]["values"]
        first_seat, last_seat = (
            proportion(
                games["block"], games["winners"].map(lambda text, seat=seat: seat in winning_seats(text))
            )
            for seat in (0, games["players"].iloc[0] - 1)
        )
        # Cells share their random numbers, so the change from the first cell is a paired difference.
        change = "" if first is None else quoted(first_seat - first, "points")
        first = first or first_seat
        turns = quoted(mean(games["block"], games["turns"]), "number")
        figures = [f"{len(games):,}", quoted(first_seat), quoted(last_seat), change, turns]
        rows.append([*(str(values[path]) for path in swept), *figures])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def main() -> None:
    names = sorted(path.stem for path in FOLDER.glob("*.toml"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="*", default=names, help=f"by default all: {', '.join(names)}")
    parser.add_argument("--games", type=int, help="in each cell, in place of the study's")
    parser.add_argument("--workers", type=int)
    arguments = parser.parse_args()
    if unknown := set(arguments.studies) - set(names):
        parser.error(f"no study called {', '.join(sorted(unknown))}")
    for name in arguments.studies:
        study = load_study(FOLDER / f"{name}.toml")
        if arguments.games:
            study = study.with_changes({"games": arguments.games})
        print(f"## {name}\n\n{tabulate(splash_sim.sweep(study, workers=arguments.workers))}\n", flush=True)


if __name__ == "__main__":
    main()
