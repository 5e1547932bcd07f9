"""The tuner: try designs on one set of seeds, then judge the best few against the start on another."""

from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from splash_sim.analysis.statistics.cells import split_cells
from splash_sim.analysis.tuning.definition import Problem, load_problem
from splash_sim.analysis.tuning.export import export
from splash_sim.analysis.tuning.journal import Journal
from splash_sim.analysis.tuning.outcome import Tuning, compare
from splash_sim.analysis.tuning.proposals import Trial, design_at, load_optuna, propose
from splash_sim.analysis.tuning.targets import Miss, misses, score
from splash_sim.core.errors import InputError
from splash_sim.core.files import FORMAT_VERSION, PathLike
from splash_sim.core.progress_bar import Show, progress_bar
from splash_sim.study.run.runner import sweep
from splash_sim.study.run.workers import LocalWorkers, worker_count
from splash_sim.study.spec.definition import Study, plain
from splash_sim.study.store.chunks import locked, write_atomically
from splash_sim.study.store.manifest import encode
from splash_sim.study.store.results import Results

OUTCOME_FILE = "outcome.json"
CONFIRM_FOLDER = "confirm"


def tune(
    source: PathLike | Mapping[str, Any],
    out: PathLike,
    *,
    workers: int | None = None,
    progress: bool | None = None,
) -> Tuning:
    """Search for the design that best meets the targets of a tuning file, or of a mapping with its keys.

    Everything is written to the folder `out`. The same call resumes there, and more `trials` extend it.
    """
    problem, folder, count = load_problem(source), Path(out), worker_count(workers)
    load_optuna()
    with ExitStack() as stack:
        stack.enter_context(locked(folder))
        journal = Journal(problem, folder)
        pool = stack.enter_context(LocalWorkers(count)) if count > 1 else 1
        tuner = _Tuner(problem, folder, pool, stack.enter_context(progress_bar(progress)))
        tuning = tuner.confirm(tuner.search(journal))
        write_atomically(
            folder / OUTCOME_FILE, [encode({"format_version": FORMAT_VERSION, **tuning.to_dict()})]
        )
    return tuning


def fresh_seed(seed: int) -> int:
    """The study seed of the confirmation. It is never the search's own."""
    return seed ^ (1 + int(np.random.SeedSequence(seed).generate_state(1)[0]))


class _Tuner:
    def __init__(self, problem: Problem, folder: Path, workers: int | LocalWorkers, show: Show) -> None:
        self._problem, self._folder, self._workers, self._show = problem, folder, workers, show
        self._search = problem.search
        self._played = 0
        self._planned = (
            self._search.trials * problem.games + (self._search.finalists + 1) * problem.confirm_games
        )

    def _advance(self, games: int) -> None:
        self._played += games
        self._show(self._played, self._planned)

    def _misses(self, results: Results) -> dict[str, Miss]:
        return misses(self._search.targets, split_cells(results)[0])

    def search(self, journal: Journal) -> list[Trial]:
        """Every trial plays the same seeds, so that designs differ by less luck."""
        wanted, games = self._search.trials, self._problem.games
        self._advance(min(len(journal.trials), wanted) * games)
        while len(journal.trials) < wanted:
            if (point := propose(self._search, journal.trials, self._problem.start.seed)) is None:
                self._advance((wanted - len(journal.trials)) * games)
                break
            journal.add(self._try(point))
            self._advance(games)
        return journal.trials[:wanted]

    def _try(self, point: dict[str, float]) -> Trial:
        try:
            study = self._problem.study(design_at(self._search, point))
        except InputError as error:
            return Trial(point, None, {}, str(error))
        results = sweep(study, workers=self._workers, progress=False)
        try:
            found = self._misses(results)
        except InputError as error:
            return Trial(point, None, {}, str(error))
        return Trial(
            point, score(self._search.targets, found), {name: miss.estimate for name, miss in found.items()}
        )

    def _replay(self, study: Study, name: str) -> Results:
        fresh = study.with_changes({"seed": fresh_seed(study.seed), "games": self._problem.confirm_games})
        results = sweep(fresh, self._folder / CONFIRM_FOLDER / name, workers=self._workers, progress=False)
        self._advance(len(results.games))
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
        study_file, pieces_file = export(self._problem.study(designs[best]), self._folder)
        rows = [
            {
                "trial": number,
                **plain(designs[number]),
                "score": trial.score,
                **trial.misses,
                "refused": trial.refused,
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
