"""Running a study: into a folder, where it can be resumed and extended, or in memory."""

import shlex
from collections.abc import Sequence
from contextlib import ExitStack, closing
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from splash_sim.core.errors import InputError
from splash_sim.core.files import PathLike
from splash_sim.core.progress_bar import progress_bar
from splash_sim.study.run.plan import CellPlan, plan_cells
from splash_sim.study.run.playing import GameFailed
from splash_sim.study.run.workers import LocalWorkers, ThisProcess, Workers, worker_count
from splash_sim.study.spec.cell import Cell
from splash_sim.study.spec.definition import StudySource, load_study
from splash_sim.study.spec.grid import build_cells
from splash_sim.study.spec.user_code import users_modules
from splash_sim.study.store.chunks import (
    CELLS_FILE,
    GAMES_CSV,
    FolderStore,
    MemoryStore,
    Store,
    locked,
    write_atomically,
)
from splash_sim.study.store.games_csv import csv_parts
from splash_sim.study.store.manifest import (
    MANIFEST,
    Manifest,
    check_continues,
    describe_study,
    encode,
    read_manifest,
)
from splash_sim.study.store.pickling import ship
from splash_sim.study.store.results import Results, read_results
from splash_sim.study.tables import SPLASH


class Run(NamedTuple):
    """A finished study whose tables are still in their store."""

    manifest: Manifest
    store: Store
    resumed: int  # the games that were there before


def sweep(
    study: StudySource,
    out: PathLike | None = None,
    *,
    workers: int | LocalWorkers | None = None,
    scheduler: str | None = None,
    progress: bool | None = None,
) -> Results:
    """Play a study, given as a TOML file or as a mapping with the same keys.

    Results stream to the folder `out`, and the same call resumes there. Without `out` they stay in memory.
    `workers` is a count of processes (every core by default; 1 plays in this process) or a pool to reuse.
    `scheduler` is the address of a Dask scheduler to use instead; `workers` then limits the chunks that it
    has at once. A bar shows unless output is piped.
    """
    run = run_study(study, out, workers=workers, scheduler=scheduler, progress=progress)
    return read_results(run.manifest, run.store, None if out is None else Path(out))


def run_study(
    source: StudySource,
    out: PathLike | None = None,
    *,
    workers: int | LocalWorkers | None = None,
    scheduler: str | None = None,
    progress: bool | None = None,
) -> Run:
    """`sweep` without loading the tables, so that memory does not grow with the study."""
    study = load_study(source)
    cells = build_cells(study)
    manifest = describe_study(study, cells)
    count = workers.count if isinstance(workers, LocalWorkers) else worker_count(workers)
    with ExitStack() as stack:
        given: Workers | None = workers if isinstance(workers, LocalWorkers) else None
        if scheduler is not None:
            from splash_sim.study.run.dask_workers import DaskWorkers

            given = stack.enter_context(closing(DaskWorkers(scheduler, None if workers is None else count)))
        store: Store = MemoryStore()
        if out is not None:
            stack.enter_context(locked(Path(out)))
            store = _open_folder(Path(out), cells, manifest)
        plans = plan_cells(cells, study, store)
        resumed = sum(plan.done for plan in plans)
        try:
            _play(plans, given or _local_workers(plans, count, stack), progress)
        except GameFailed as failure:
            if out is None:
                raise
            raise _with_replay_command(failure, out, cells[failure.cell]) from failure.__cause__
        for plan in plans:
            for chunk in plan.surplus():
                store.remove(chunk)
        manifest |= {"complete": True, "played": sum(plan.stop for plan in plans)}
        if out is not None:
            write_atomically(Path(out, GAMES_CSV), csv_parts(store, manifest))
            write_atomically(Path(out, MANIFEST), [encode(manifest)])
    return Run(manifest, store, resumed)


def check_folder(folder: Path, manifest: Manifest) -> None:
    """Refuse a folder where this study would overwrite or drop anything."""
    if not (folder / MANIFEST).exists():
        for name in (GAMES_CSV, CELLS_FILE, *SPLASH):
            if (folder / name).exists():
                raise InputError(f"{folder}: already holds {name!r}, but no study; choose another folder")
        return
    stored = read_manifest(folder)
    check_continues(stored, manifest, folder)
    last = max((chunk.stop for chunk in FolderStore(folder, stored["game"]).chunks()), default=0)
    if last > (manifest["games"] or last):
        raise InputError(
            f"{folder}: already holds {last:,} games in a cell, more than the {manifest['games']:,} "
            "asked for; raise games, or choose another folder"
        )
    if last and (manifest["precision"] or 0) > (stored["precision"] or 0):
        raise InputError(
            f"{folder}: holds games that precision = {manifest['precision']} might leave out; "
            "a precision can only be tightened or removed, so choose another folder"
        )


def _open_folder(folder: Path, cells: Sequence[Cell], manifest: Manifest) -> FolderStore:
    check_folder(folder, manifest)
    shipped = ship(cells)
    store = FolderStore(folder, manifest["game"])
    write_atomically(folder / MANIFEST, [encode(manifest)])
    write_atomically(folder / CELLS_FILE, [shipped])
    store.tidy()
    return store


def _local_workers(plans: Sequence[CellPlan], count: int, stack: ExitStack) -> Workers:
    """No more processes than there are chunks to play."""
    if count == 1:
        return ThisProcess()
    waiting = len(list(islice((chunk for plan in plans for chunk in plan.missing()), count)))
    return stack.enter_context(LocalWorkers(max(waiting, 1)))


def _play(plans: Sequence[CellPlan], workers: Workers, progress: bool | None) -> None:
    tasks = ((plan.cell, chunk) for plan in plans for chunk in plan.missing())
    done, expected = sum(plan.done for plan in plans), sum(plan.expected for plan in plans)
    with progress_bar(progress) as show, closing(workers.run(tasks)) as finished:
        show(done, expected)
        for chunk, files in finished:
            plan = plans[chunk.cell]
            done, expected = done - plan.done, expected - plan.expected
            plan.add(chunk, files)
            done, expected = done + plan.done, expected + plan.expected
            show(done, expected)


def _with_replay_command(failure: GameFailed, out: PathLike, cell: Cell) -> GameFailed:
    trust = " --trust" if any(map(users_modules, cell.strategies)) else ""
    command = f"splash-sim replay {shlex.quote(str(out))} --cell {failure.cell} --game {failure.game}{trust}"
    message = f"{failure}\nFinished chunks are kept. To see it again: {command}"
    return GameFailed(message, failure.cell, failure.game, failure.seed)
