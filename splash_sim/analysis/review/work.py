"""A review's folder of work: playing the next round into it, and reading back the rounds that are whole."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from splash_sim.analysis.review.design import Design
from splash_sim.analysis.review.rounds import ROUNDS, Round
from splash_sim.analysis.review.trials import Outcomes, Trials
from splash_sim.analysis.tuning.handicap import find_handicap
from splash_sim.core.errors import InputError
from splash_sim.core.files import FORMAT_VERSION, check_version, read_json
from splash_sim.core.progress import Progress
from splash_sim.core.writing import write_own_file
from splash_sim.odds.engine_runs import EngineRuns
from splash_sim.study.run.failures import TooManyFailures
from splash_sim.study.run.runner import run_study
from splash_sim.study.run.workers import LocalWorkers
from splash_sim.study.spec.definition import Study
from splash_sim.study.store.chunks import FolderStore, locked
from splash_sim.study.store.layout import MANIFEST
from splash_sim.study.store.manifest import ELSEWHERE, read_manifest
from splash_sim.study.store.results import Results, read_results

STATE_FILE = "review.json"
_DIFFERENCES = {
    "pieces": "other pieces",
    "rules": "other rules",
    "hands": "other hands",
    "seed": "another seed",
    "physics": "another physics",
}
_FEW_FAILURES = 4
_STATE = {"design": dict, "rounds": int, "trials": dict, "handicaps": dict}


class Work:
    """Use `open_work`. A round that was cut short is kept for the next run, but is not read."""

    def __init__(self, design: Design, folder: Path, trials: Trials, runs: EngineRuns) -> None:
        self.design, self.folder, self.trials, self._runs = design, folder, trials, runs
        fresh = {"design": design.identity(), "rounds": 0, "trials": {}, "handicaps": {}}
        self._state: dict[str, Any] = _stored_state(design, folder) or fresh
        self._save()

    @property
    def rounds(self) -> int:
        return int(self._state["rounds"])

    def play_round(self, workers: int | LocalWorkers, tick: Callable[[], object]) -> None:
        """Play the next round. `tick` is called often, and whatever it raises stops the round."""
        wanted = ROUNDS[self.rounds]

        def progress(done: int, total: int) -> None:
            tick()

        try:
            if wanted.search_games and str(wanted.search_games) not in self._state["handicaps"]:
                self._search(wanted, workers, progress)
            else:
                self.trials.extend(self.outcomes, wanted, self._runs, tick)
                for name, study in self.design.studies(wanted).items():
                    _play(study, self.folder / name, workers, progress)
            self._state["rounds"] += 1
        finally:
            self._save()

    def mend(self, workers: int) -> None:
        """Play the damaged games of finished rounds again, since no round may be left to do it."""
        for name, study in self.design.studies(ROUNDS[max(self.rounds - 1, 0)]).items():
            if (folder := self.folder / name).joinpath(MANIFEST).is_file():
                manifest = read_manifest(folder)
                if FolderStore(folder, manifest).damaged():
                    _play(study.with_changes({"games": manifest["games"]}), folder, workers, False)

    def _search(
        self, wanted: Round, workers: int | LocalWorkers, progress: Callable[[int, int], None]
    ) -> None:
        games = wanted.search_games
        study, folder = self.design.handicap_search(games), self.folder / f"handicap_{games}"
        stored: dict[str, Any] | None
        try:
            found = find_handicap(
                study, folder, check_games=wanted.check_games, workers=workers, progress=progress
            )
            stored = found.to_dict() | {"terms": found.terms}
        except TooManyFailures:  # its batches are so small that two such games are too many
            stored = None
        except InputError as error:
            if "nobody won" not in str(error):
                raise
            stored = None
        self._state["handicaps"][str(games)] = stored

    def _save(self) -> None:
        state = self._state | {"format_version": FORMAT_VERSION}
        write_own_file(self.folder / STATE_FILE, json.dumps(state).encode())

    @property
    def outcomes(self) -> Outcomes:
        outcomes: Outcomes = self._state["trials"]
        return outcomes

    def handicap(self, until: Round) -> dict[str, Any] | None:
        """What the largest search by then found."""
        searches = self._state["handicaps"]
        sizes = [
            int(games) for games, found in searches.items() if found and int(games) <= until.search_games
        ]
        return dict(searches[str(max(sizes))]) if sizes else None

    def results(self, until: Round) -> dict[str, Results]:
        """By study, its games up to the end of a round."""
        return {name: self._read(name, one.games or 0) for name, one in self.design.studies(until).items()}

    def _read(self, name: str, games: int) -> Results:
        folder = self.folder / name
        manifest = read_manifest(folder)
        whole = read_results(manifest, FolderStore(folder, manifest), folder)
        frames = {
            key: getattr(whole, key) for key in ("games", "placements", "holdings", "transfers", "failures")
        }
        kept = {key: frame[frame["game"] < games].reset_index(drop=True) for key, frame in frames.items()}
        held = len(kept["games"]) + len(kept["failures"])
        if held < games * len(manifest["cells"]):
            raise InputError(f"{folder}: some of its games are gone; {ELSEWHERE}")
        return replace(whole, **kept)


def _play(study: Study, folder: Path, workers: int | LocalWorkers, progress: Progress | bool) -> None:
    allowed = max(_FEW_FAILURES, (study.games or 0) // 4)
    run_study(study, folder, workers=workers, progress=progress, allowed=allowed)


@contextmanager
def open_work(design: Design, folder: Path, workers: int) -> Iterator[Work]:
    trials = Trials(design)
    with locked(folder), trials.engine_runs(workers) as runs:
        work = Work(design, folder, trials, runs)
        work.mend(workers)
        yield work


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
    if not isinstance(state, dict) or not all(
        isinstance(state.get(key), kind) for key, kind in _STATE.items()
    ):
        raise InputError(f"{path}: is not the record of a review; {ELSEWHERE}")
    for key, value in design.identity().items():
        if state["design"].get(key) != value:
            raise InputError(
                f"{folder}: holds a review with {_DIFFERENCES[key]}. Nothing was changed; {ELSEWHERE}"
            )
    return state
