"""Whether a study may use a folder, and making the folder ready for it."""

from collections.abc import Sequence
from pathlib import Path

from splash_sim.core.errors import InputError
from splash_sim.core.writing import write_own_file
from splash_sim.study.run.plan import plan_cells
from splash_sim.study.spec.cell import Cell
from splash_sim.study.spec.definition import Study
from splash_sim.study.store.cells import cell_files
from splash_sim.study.store.chunks import FolderStore, resumable
from splash_sim.study.store.games_csv import check_unedited, write_games_csv
from splash_sim.study.store.layout import MANIFEST, OWN_NAMES
from splash_sim.study.store.manifest import (
    Manifest,
    cannot_mix,
    check_same_study,
    played_otherwise,
    read_manifest,
    write_manifest,
)


def check_folder(folder: Path, study: Study, cells: Sequence[Cell], wanted: Manifest) -> Manifest | None:
    """Refuse a folder where the study would overwrite, drop or mix anything. Gives its manifest, if any."""
    if not (folder / MANIFEST).exists():
        for name in OWN_NAMES:
            if (folder / name).exists() or (folder / name).is_symlink():
                raise InputError(f"{folder}: already holds {name!r}, but no study; choose another folder")
        return None
    stored = read_manifest(folder)
    check_same_study(stored, wanted, folder)
    store = FolderStore(folder, stored)
    last = max((chunk.stop for chunk in store.chunks()), default=0)
    if last > (wanted["games"] or last):
        raise InputError(
            f"{folder}: already holds {last:,} games in a cell, more than the {wanted['games']:,} "
            "asked for; raise games, or choose another folder"
        )
    if last and (wanted["precision"] or 0) > (stored["precision"] or 0):
        raise InputError(
            f"{folder}: holds games that precision = {wanted['precision']} might leave out; "
            "a precision can only be tightened or removed, so choose another folder"
        )
    if mismatch := played_otherwise(stored, wanted):
        plans = plan_cells(cells, study, store)
        if not stored["complete"] or any(next(plan.missing(), None) for plan in plans):
            raise cannot_mix(folder, mismatch)
    return stored


def open_folder(
    folder: Path, cells: Sequence[Cell], manifest: Manifest, stored: Manifest | None, overwrite: bool
) -> FolderStore:
    """Write all that a replay needs before any game is played, so that a game that fails can be replayed."""
    if stored is not None:
        if not overwrite:
            check_unedited(folder, stored)
        manifest["games_csv_sha256"] = stored["games_csv_sha256"]
    files = cell_files(cells)
    with resumable():
        write_manifest(folder, manifest)
        for name, content in files.items():
            write_own_file(folder / name, content)
    store = FolderStore(folder, manifest)
    store.tidy()
    return store


def finish_folder(store: FolderStore, manifest: Manifest, ending: Manifest) -> Manifest:
    with resumable():
        checksum = write_games_csv(store.folder, store, manifest)
        finished = manifest | ending | {"games_csv_sha256": [checksum]}
        write_manifest(store.folder, finished)
    return finished
