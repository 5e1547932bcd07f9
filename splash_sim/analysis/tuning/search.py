"""The tuner: try designs on one set of seeds, then judge the best few against the start on another.

Optuna proposes the designs. One that cannot be played, or with too many games that cannot be judged, is
passed over, and `failed/trial_N/` keeps a tower file for each such game. `tuning.json` records every trial.
"""

import warnings
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from splash_sim.analysis.statistics.cells import split_cells
from splash_sim.analysis.tuning.definition import Problem, load_problem
from splash_sim.analysis.tuning.export import check_inputs_are_safe, export, exported_paths
from splash_sim.analysis.tuning.journal import Journal
from splash_sim.analysis.tuning.outcome import Tuning, compare
from splash_sim.analysis.tuning.proposals import Trial, design_at, load_optuna, propose
from splash_sim.analysis.tuning.targets import Miss, misses, score
from splash_sim.core.errors import InputError, RunError
from splash_sim.core.files import FORMAT_VERSION, PathLike, read_json
from splash_sim.core.progress import Progress
from splash_sim.core.progress_bar import progress_bar
from splash_sim.core.writing import write_own_file
from splash_sim.study.run.failures import TooManyFailures, allowed_failures
from splash_sim.study.run.runner import run_study, stored_run, sweep
from splash_sim.study.run.workers import LocalWorkers, worker_count
from splash_sim.study.spec.definition import Study, plain
from splash_sim.study.store.chunks import MemoryStore, locked
from splash_sim.study.store.layout import FAILED_FOLDER
from splash_sim.study.store.manifest import cannot_mix, encode, stored_note
from splash_sim.study.store.results import Results
from splash_sim.study.store.summary import failure_note

OUTCOME_FILE = "outcome.json"
CONFIRM_FOLDER = "confirm"


def tune(
    source: PathLike | Mapping[str, Any],
    out: PathLike,
    *,
    workers: int | None = None,
    progress: Progress | bool | None = None,
    overwrite: bool = False,
    engine: str | None = None,
) -> Tuning:
    """Search for the design that best meets a designer's targets, and confirm it on fresh seeds.

    A folder that another version or physics finished gives its stored outcome, with a warning.

    Args:
        source: A tuning file, or a mapping with its keys.
        out: The folder for everything. The same call resumes there, and more `trials` extend it.
        workers: A count of processes. Every core by default.
        progress: Called with the games done and the games in all; it may raise `Cancelled` to stop.
            True or False shows or hides a bar, which by default shows unless output is piped.
        overwrite: Whether to replace files in `out` that have been edited, such as `tuned.toml`.
        engine: Plays on this engine, in place of the file's own.

    Raises:
        InputError: The file is wrong, Optuna is missing, or `out` holds other work, an input, an edit,
            or games that new ones cannot join.
        RunError: A strategy, a worker or the disk failed, or over 1% of the games could not be judged.
            Finished trials are kept.

    Example:
        >>> import splash_sim
        >>> search = {"ranges": {"rules.sea_cards": [1, 30]}, "targets": {"win_chance": 0.9}}
        >>> problem = {"game": "lighthouse", "games": 50, "tune": search}
        >>> splash_sim.tune(problem, "tuned_sea", workers=1).design
        {'rules.sea_cards': 30}
    """
    problem, folder, count = load_problem(source, engine), Path(out), worker_count(workers)
    load_optuna()
    check_inputs_are_safe(problem, folder)
    with ExitStack() as stack:
        journal = Journal(problem, folder)
        # The lock is a file, and a folder that another version or physics played is only read.
        if not journal.played_with:
            stack.enter_context(locked(folder))
            journal = Journal(problem, folder)
        pool = stack.enter_context(LocalWorkers(count)) if count > 1 else 1
        tuner = _Tuner(problem, folder, journal, pool, stack.enter_context(progress_bar(progress)), overwrite)
        tuning = tuner.confirm(tuner.search())
        if not (journal.played_with and _is_exported(tuning, folder)):
            export(problem.study(tuning.design), folder, overwrite=overwrite)
            write_own_file(
                folder / OUTCOME_FILE, encode({"format_version": FORMAT_VERSION, **tuning.to_dict()})
            )
    if journal.played_with:
        warnings.warn(stored_note(folder, journal.played_with), stacklevel=2)
    if failed := int(tuning.trials["failed"].sum()):
        judged = len(tuning.trials) * problem.games - failed
        warnings.warn(f"in the search, {failure_note(failed, judged, folder)}", stacklevel=2)
    return tuning


def _is_exported(tuning: Tuning, folder: Path) -> bool:
    files = (folder / OUTCOME_FILE, tuning.study_file, tuning.pieces_file)
    if not all(file.is_file() for file in files if file):
        return False
    outcome = read_json(folder / OUTCOME_FILE)
    return isinstance(outcome, dict) and outcome.get("design") == plain(tuning.design)


def fresh_seed(seed: int) -> int:
    """The study seed of the confirmation. It is never the search's own."""
    return seed ^ (1 + int(np.random.SeedSequence(seed).generate_state(1)[0]))


class _Tuner:
    def __init__(
        self,
        problem: Problem,
        folder: Path,
        journal: Journal,
        workers: int | LocalWorkers,
        show: Progress,
        overwrite: bool,
    ) -> None:
        self._problem, self._folder, self._workers, self._show = problem, folder, workers, show
        self._search, self._journal, self._overwrite = problem.search, journal, overwrite
        self._played = 0
        self._planned = (
            self._search.trials * problem.games + (self._search.finalists + 1) * problem.confirm_games
        )

    def _advance(self, games: int) -> None:
        self._played += games
        self._show(self._played, self._planned)

    def _show_part(self, done: int, _: int) -> None:
        self._show(self._played + done, self._planned)

    def _misses(self, results: Results) -> dict[str, Miss]:
        return misses(self._search.targets, split_cells(results)[0])

    def search(self) -> list[Trial]:
        """Every trial plays the same seeds, so that designs differ by less luck."""
        journal, wanted, games = self._journal, self._search.trials, self._problem.games
        self._advance(min(len(journal.trials), wanted) * games)
        while len(journal.trials) < wanted:
            if (point := propose(self._search, journal.trials, self._problem.start.seed)) is None:
                self._advance((wanted - len(journal.trials)) * games)
                break
            if journal.played_with:
                raise cannot_mix(self._folder, journal.played_with)
            journal.add(self._try(point))
            self._advance(games)
        return journal.trials[:wanted]

    def _try(self, point: dict[str, float]) -> Trial:
        try:
            study = self._problem.study(design_at(self._search, point))
        except InputError as error:
            return Trial(point, None, {}, str(error))
        results = self._play_trial(study)
        failed, reruns = len(results.failures), int(results.placements["reruns"].sum())
        try:
            if failed > allowed_failures(self._problem.games):
                raise InputError(f"{failed:,} of its {self._problem.games:,} games could not be judged")
            found = self._misses(results)
        except InputError as error:
            return Trial(point, None, {}, str(error), failed, reruns)
        estimates = {name: miss.estimate for name, miss in found.items()}
        return Trial(point, score(self._search.targets, found), estimates, "", failed, reruns)

    def _play_trial(self, study: Study) -> Results:
        """A design may use up all the failures that the whole search is still allowed."""
        trials, store = self._journal.trials, MemoryStore()
        games, shown = self._search.trials * self._problem.games, self._folder / FAILED_FOLDER
        left = allowed_failures(games) - sum(trial.failed for trial in trials)
        try:
            run = run_study(study, workers=self._workers, progress=self._show_part, store=store, allowed=left)
        except TooManyFailures as error:
            raise RunError(
                f"over 1% of the search's {games:,} games could not be judged. In trial {len(trials)}, "
                f"{error.example}. Finished trials are kept, and {shown} has a tower file for each."
            ) from None
        finally:
            if files := store.failure_files():
                self._journal.save()  # or a rerun would take the files of a first trial for a user's
            for name, content in files.items():
                write_own_file(shown / f"trial_{len(trials)}" / Path(name).name, content)
        results = run.results()
        if len(results.failures):
            listed = results.failures[["game", "seed", "seating", "hands", "cause"]].to_dict("records")
            content = encode({"format_version": FORMAT_VERSION, "failures": listed})
            write_own_file(shown / f"trial_{len(trials)}" / "failures.json", content)
        return results

    def _replay(self, study: Study, name: str) -> Results:
        fresh = study.with_changes({"seed": fresh_seed(study.seed), "games": self._problem.confirm_games})
        folder = self._folder / CONFIRM_FOLDER / name
        if not self._journal.played_with:
            results = sweep(
                fresh, folder, workers=self._workers, progress=self._show_part, overwrite=self._overwrite
            )
        elif run := stored_run(fresh, folder):
            results = run.results()
        else:
            raise cannot_mix(self._folder, self._journal.played_with)
        self._advance(self._problem.confirm_games)
        return results

    def confirm(self, trials: list[Trial]) -> Tuning:
        ranked = sorted(
            (trial.score, number) for number, trial in enumerate(trials) if trial.score is not None
        )
        if not ranked:
            raise InputError(
                f"{self._problem.source or 'tuning'}: no design could be judged: {trials[0].refused}"
            )
        targets = self._search.targets
        designs = [design_at(self._search, trial.point) for trial in trials]
        before = self._replay(self._problem.start, "start")
        start = self._misses(before)
        finalists = {
            number: self._replay(self._problem.study(designs[number]), f"trial_{number}")
            for _, number in ranked[: self._search.finalists]
        }
        self._advance(self._planned - self._played)
        found = {number: self._misses(results) for number, results in finalists.items()}
        best = min(found, key=lambda number: score(targets, found[number]))
        study_file, pieces_file = exported_paths(self._problem.start, self._folder)
        rows = [
            {
                "trial": number,
                **plain(designs[number]),
                "score": trial.score,
                **trial.misses,
                "refused": trial.refused,
                "failed": trial.failed,
                "reruns": trial.reruns,
            }
            for number, trial in enumerate(trials)
        ]
        return Tuning(
            design=designs[best],
            comparison=compare(start, found[best], len(finalists)),
            trials=pd.DataFrame(rows),
            before=before,
            after=finalists[best],
            scores_better=score(targets, found[best]) < score(targets, start),
            study_file=study_file,
            pieces_file=pieces_file,
        )
