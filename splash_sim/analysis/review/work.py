"""A review's folder of work. Games that it already holds are read, and not played again."""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from splash_sim.analysis.review.design import Design
from splash_sim.analysis.statistics.cells import CellTables, split_cells
from splash_sim.analysis.tuning.handicap import Handicap, find_handicap
from splash_sim.core.errors import InputError
from splash_sim.core.files import FORMAT_VERSION, check_version, read_json
from splash_sim.core.writing import write_own_file
from splash_sim.study.run.failures import TooManyFailures
from splash_sim.study.run.runner import run_study
from splash_sim.study.run.workers import LocalWorkers
from splash_sim.study.store.chunks import FolderStore
from splash_sim.study.store.layout import MANIFEST
from splash_sim.study.store.manifest import ELSEWHERE, read_manifest
from splash_sim.study.store.results import Results, read_results

STATE_FILE = "review.json"
_DIFFERENCES = {
    "physics": "another physics",
    "pieces": "other pieces",
    "rules": "other rules",
    "brief": "another brief",
    "hands": "other hands",
    "seed": "another seed",
}
_FEW_FAILURES = 4
_TABLES = ("games", "placements", "holdings", "transfers", "failures")

Item = TypeVar("Item")
Found = TypeVar("Found")


class Work:
    """`tick` is called often while it plays, and whatever that raises stops it. Finished chunks are kept."""

    def __init__(self, design: Design, folder: Path, pool: LocalWorkers, tick: Callable[[], object]) -> None:
        self.design, self.folder, self._pool, self._tick = design, folder, pool, tick
        self._workers: int | LocalWorkers = pool if pool.count > 1 else 1
        self._held: dict[str, tuple[int, Results]] = {}
        # By study, the games that have been asked for: those judged, and those that could not be.
        self.counts: dict[str, tuple[int, int]] = {}
        self.stored_rounds = int((_stored_state(design, folder) or {"rounds": 0})["rounds"])
        self.note_rounds(0)

    def note_rounds(self, rounds: int) -> None:
        self.stored_rounds = max(rounds, self.stored_rounds)
        state = {"design": self.design.identity(), "rounds": self.stored_rounds}
        write_own_file(
            self.folder / STATE_FILE, json.dumps(state | {"format_version": FORMAT_VERSION}).encode()
        )

    def play(self, name: str, seeds: str, games: int, **keys: Any) -> list[CellTables]:
        """The first `games` games in each cell of the study `name`, whatever else its folder holds."""
        if self._held.get(name, (0,))[0] < games:
            self._held[name] = self._results(self.folder / name, seeds, games, keys)
        whole = self._held[name][1]
        frames = {key: getattr(whole, key) for key in _TABLES}
        kept = {key: frame[frame["game"] < games].reset_index(drop=True) for key, frame in frames.items()}
        self.counts[name] = max(self.counts.get(name, (0, 0)), (len(kept["games"]), len(kept["failures"])))
        return split_cells(replace(whole, **kept))

    def _results(self, folder: Path, seeds: str, games: int, keys: dict[str, Any]) -> tuple[int, Results]:
        if (folder / MANIFEST).is_file():
            manifest = read_manifest(folder)
            store, games = FolderStore(folder, manifest), max(games, manifest["games"])
            whole = sum(chunk.size for chunk in store.chunks()) == games * len(manifest["cells"])
            if whole and manifest["complete"] and not store.damaged():
                return games, read_results(manifest, store, folder)
        study, allowed = self.design.study(seeds, games, **keys), max(_FEW_FAILURES, games // 4)
        run = run_study(study, folder, workers=self._workers, progress=self._progress, allowed=allowed)
        return games, run.results()

    def _progress(self, done: int, total: int) -> None:
        self._tick()

    def handicap(self, games: int) -> Handicap | None:
        """A search of so many games, checked on as many. None if too few of them had a winner."""
        design, name, played = self.design, f"handicap_{games}", [0]
        study = design.study(name, games, rules=design.even_rules, hand=list(design.hands))

        def progress(done: int, total: int) -> None:
            played[0] = done
            self._tick()

        found = None
        try:
            found = find_handicap(study, self.folder / name, workers=self._workers, progress=progress)
        except TooManyFailures:  # its batches are so small that two such games are too many
            pass
        except InputError as error:
            if "nobody won" not in str(error):
                raise
        self.counts[name] = played[0], 0
        return found

    def map(self, function: Callable[[Item], Found], items: Sequence[Item]) -> list[Found]:
        if self._pool.count > 1:
            return self._pool.map(function, items)
        return [(self._tick(), function(item))[1] for item in items]


def check_work(design: Design, folder: Path) -> None:
    """Refuse a design that cannot be played, or a folder that holds other work, before anything is made."""
    _ = design.player_counts
    _stored_state(design, folder)


def _stored_state(design: Design, folder: Path) -> dict[str, Any] | None:
    path = folder / STATE_FILE
    if not path.exists():
        return None
    state = read_json(path)
    if isinstance(state, dict) and "format_version" in state:
        check_version(state["format_version"], path)
    if not (
        isinstance(state, dict) and isinstance(state.get("design"), dict) and type(state.get("rounds")) is int
    ):
        raise InputError(f"{path}: is not the record of a review; {ELSEWHERE}")
    identity = design.identity()
    for key, difference in _DIFFERENCES.items():
        if state["design"].get(key) != identity[key]:
            raise InputError(f"{folder}: holds a review with {difference}. Nothing was changed; {ELSEWHERE}")
    return state
