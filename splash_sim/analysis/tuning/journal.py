"""The trials played so far, kept in a folder so that a search can be resumed."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from splash_sim.analysis.tuning.definition import Problem
from splash_sim.analysis.tuning.proposals import Trial
from splash_sim.core.errors import InputError
from splash_sim.core.files import check_version, read_text
from splash_sim.core.writing import write_own_file
from splash_sim.study.spec.definition import plain
from splash_sim.study.spec.grid import build_cells
from splash_sim.study.store.chunks import resumable
from splash_sim.study.store.layout import FOLDER_VERSION
from splash_sim.study.store.manifest import (
    check_same_study,
    checked_manifest,
    describe_study,
    encode,
    played_otherwise,
)

JOURNAL = "tuning.json"


class Journal:
    """Refuses a folder that holds anything but this search. The trials and the confirmation may grow."""

    def __init__(self, problem: Problem, folder: Path) -> None:
        self._path = folder / JOURNAL
        search = problem.search
        identity = {
            "games": problem.games,
            "ranges": [[path, plain(allowed)] for path, allowed in search.ranges.items()],
            "targets": plain(search.targets),
        }
        self._head: dict[str, Any] = {
            "format_version": FOLDER_VERSION,
            "start": describe_study(problem.start, build_cells(problem.start)),
            "search": json.loads(encode(identity)),
        }
        self.trials: list[Trial] = []
        self.played_with: str | None = None  # the version or the physics of the trials, if not today's
        if self._path.exists():
            self._resume(folder)
        elif others := sorted(path.name for path in folder.glob("*") if not path.name.startswith(".")):
            raise InputError(f"{folder}: already holds {others[0]!r}, but no tuning; choose an empty folder")

    def _resume(self, folder: Path) -> None:
        text = read_text(self._path)
        try:
            stored = json.loads(text)
            check_version(stored["format_version"], self._path, FOLDER_VERSION)
            start = checked_manifest(stored["start"], self._path)
            check_same_study(start, self._head["start"], folder)
            self.played_with = played_otherwise(start, self._head["start"])
            changed = [key for key, value in self._head["search"].items() if stored["search"][key] != value]
            self.trials = [Trial(**trial) for trial in stored["trials"]]
        except (json.JSONDecodeError, KeyError, TypeError):
            raise InputError(f"{self._path}: is damaged, or not the record of a tuning") from None
        if changed:
            raise InputError(
                f"{folder}: holds a tuning with other {' and '.join(changed)}; "
                "nothing was changed; choose another folder"
            )

    def add(self, trial: Trial) -> None:
        self.trials.append(trial)
        self.save()

    def save(self) -> None:
        with resumable():
            write_own_file(self._path, encode({**self._head, "trials": list(map(asdict, self.trials))}))
