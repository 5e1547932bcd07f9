"""Running a study: into a folder, where it can be resumed and extended, or in memory."""

import shlex
import warnings
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from splash_sim.core.files import PathLike
from splash_sim.core.progress import Progress
from splash_sim.core.progress_bar import progress_bar
from splash_sim.study.run.failures import check_failures
from splash_sim.study.run.folder import check_folder, finish_folder, open_folder
from splash_sim.study.run.plan import CellPlan, plan_cells
from splash_sim.study.run.playing import GameFailed
from splash_sim.study.run.workers import LocalWorkers, ThisProcess, Workers, worker_count
from splash_sim.study.spec.cell import Cell
from splash_sim.study.spec.definition import Study, StudySource, load_study
from splash_sim.study.spec.grid import build_cells
from splash_sim.study.store.cells import own_labels
from splash_sim.study.store.chunks import FolderStore, MemoryStore, Store, locked
from splash_sim.study.store.layout import GAMES_CSV
from splash_sim.study.store.manifest import (
    Manifest,
    cannot_mix,
    describe_study,
    played_otherwise,
    stored_note,
)
from splash_sim.study.store.results import Results, read_results
from splash_sim.study.store.summary import failure_note, summarise_store


class Run(NamedTuple):
    """A finished study whose tables are still in their store."""

    manifest: Manifest
    store: Store
    folder: Path | None
    resumed: int  # the games that were there before
    note: str | None = None  # if another version or physics played them

    def results(self) -> Results:
        return read_results(self.manifest, self.store, self.folder)

    def to_dict(self) -> dict[str, Any]:
        """What `sweep --json` prints."""
        fields = summarise_store(self.manifest, self.store)
        if self.folder is not None:
            fields |= {"folder": str(self.folder), "games_csv": str(self.folder / GAMES_CSV)}
        return fields | {"resumed": self.resumed} | ({"note": self.note} if self.note else {})


def sweep(
    study: StudySource,
    out: PathLike | None = None,
    *,
    workers: int | LocalWorkers | None = None,
    scheduler: str | None = None,
    progress: Progress | bool | None = None,
    overwrite: bool = False,
    engine: str | None = None,
) -> Results:
    """Play every game of a study.

    A folder that another version or physics finished gives its stored results, with a warning. Games that the
    physics cannot judge are left out, with a warning, and listed in the results' `failures`.

    Args:
        study: A TOML file, or a mapping with the same keys.
        out: The folder that results stream to. The same call resumes there. Without it they stay in memory.
        workers: A count of processes (every core by default; 1 plays in this process), or a pool to reuse.
            With a scheduler, it limits the chunks that the cluster has at once.
        scheduler: The address of a Dask scheduler to play on.
        progress: Called with the games done and the games in all; it may raise `Cancelled` to stop.
            True or False shows or hides a bar, which by default shows unless output is piped.
        overwrite: Whether to replace a `games.csv` that has been edited.
        engine: Plays on this engine, in place of the study's own.

    Raises:
        InputError: The study is wrong, or `out` holds other work or games that new ones cannot join.
        RunError: A strategy, a worker or the disk failed, or over 1% of the games could not be judged.
            Finished chunks are kept.

    Example:
        >>> import splash_sim
        >>> study = {"game": "lighthouse", "games": 10, "sweep": {"rules.sea_cards": [6, 8]}}
        >>> splash_sim.sweep(study, workers=1)
        Results(lighthouse, cells=2, games=20)
    """
    run = run_study(
        study,
        out,
        workers=workers,
        scheduler=scheduler,
        progress=progress,
        overwrite=overwrite,
        engine=engine,
    )
    if run.note:
        warnings.warn(run.note, stacklevel=2)
    if failed := run.manifest["failed"]:
        warnings.warn(failure_note(failed, run.manifest["played"] - failed, run.folder), stacklevel=2)
    return run.results()


def run_study(
    source: StudySource,
    out: PathLike | None = None,
    *,
    workers: int | LocalWorkers | None = None,
    scheduler: str | None = None,
    progress: Progress | bool | None = None,
    overwrite: bool = False,
    engine: str | None = None,
    store: MemoryStore | None = None,
    allowed: int | None = None,
) -> Run:
    """`sweep` without loading the tables, so that memory does not grow with the study.

    A larger run, such as a tuning, may give the `store` to use without a folder, and the failures `allowed`.
    """
    study = load_study(source).on_engine(engine)
    cells = build_cells(study)
    manifest = describe_study(study, cells)
    count = workers.count if isinstance(workers, LocalWorkers) else worker_count(workers)
    folder = None if out is None else Path(out)
    # Before the lock, which is a file: such a folder is only read.
    if folder is not None and (run := _stored_run(folder, study, cells, manifest)):
        return run
    with ExitStack() as stack:
        given: Workers | None = workers if isinstance(workers, LocalWorkers) else None
        if scheduler is not None:
            from splash_sim.study.run.dask_workers import DaskWorkers

            given = stack.enter_context(closing(DaskWorkers(scheduler, None if workers is None else count)))
        kept: Store = store or MemoryStore()
        if folder is not None:
            stack.enter_context(locked(folder))
            stored = check_folder(folder, study, cells, manifest)
            if stored and (mismatch := played_otherwise(stored, manifest)):
                raise cannot_mix(folder, mismatch)
            kept = open_folder(folder, cells, manifest, stored, overwrite)
        plans = plan_cells(cells, study, kept)
        resumed = sum(plan.done for plan in plans)
        check = partial(check_failures, plans, sum(plan.planned for plan in plans), allowed, folder)
        try:
            _play(plans, given or _local_workers(plans, count, stack), progress, check)
        except GameFailed as failure:
            if out is None:
                raise
            raise _with_replay_command(failure, out, cells[failure.cell]) from failure.__cause__
        for plan in plans:
            for chunk in plan.surplus():
                kept.remove(chunk)
        played = sum(plan.stop for plan in plans)
        check_failures(plans, played, allowed, folder)
        ending = {"complete": True, "played": played, "failed": sum(len(plan.failures) for plan in plans)}
        if isinstance(kept, FolderStore):
            return Run(finish_folder(kept, manifest, ending), kept, folder, resumed)
    return Run(manifest | ending, kept, None, resumed)


def stored_run(study: Study, folder: Path) -> Run | None:
    """The study's games, if another version or physics finished them in `folder`."""
    cells = build_cells(study)
    return _stored_run(folder, study, cells, describe_study(study, cells))


def _stored_run(folder: Path, study: Study, cells: Sequence[Cell], wanted: Manifest) -> Run | None:
    stored = check_folder(folder, study, cells, wanted)
    if stored is None or not (mismatch := played_otherwise(stored, wanted)):
        return None
    store = FolderStore(folder, stored)
    return Run(stored, store, folder, stored["played"], stored_note(folder, mismatch))


def _local_workers(plans: Sequence[CellPlan], count: int, stack: ExitStack) -> Workers:
    """No more processes than there are chunks to play."""
    if count == 1:
        return ThisProcess()
    waiting = len(list(islice((chunk for plan in plans for chunk in plan.missing()), count)))
    return stack.enter_context(LocalWorkers(max(waiting, 1)))


def _play(
    plans: Sequence[CellPlan], workers: Workers, progress: Progress | bool | None, check: Callable[[], None]
) -> None:
    check()
    tasks = ((plan.cell, chunk) for plan in plans for chunk in plan.missing())
    done, expected = sum(plan.done for plan in plans), sum(plan.expected for plan in plans)
    with progress_bar(progress) as show, closing(workers.run(tasks)) as finished:
        show(done, expected)
        for chunk, files in finished:
            plan = plans[chunk.cell]
            done, expected = done - plan.done, expected - plan.expected
            known = len(plan.failures)
            plan.add(chunk, files)
            if len(plan.failures) > known:
                check()
            done, expected = done + plan.done, expected + plan.expected
            show(done, expected)


def _with_replay_command(failure: GameFailed, out: PathLike, cell: Cell) -> GameFailed:
    trust = " --trust" if own_labels(cell) else ""
    command = f"splash-sim replay {shlex.quote(str(out))} --cell {failure.cell} --game {failure.game}{trust}"
    message = f"{failure}\nFinished chunks are kept. To see it again: {command}"
    return GameFailed(message, failure.cell, failure.game, failure.seed)
