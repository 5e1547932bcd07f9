"""The record of what a study is, and the test of whether a folder holds the same one."""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from splash_sim.core.errors import InputError
from splash_sim.core.files import check_version, parse_json
from splash_sim.core.writing import write_own_file
from splash_sim.migrations.manifests import upgraded_manifest
from splash_sim.study.spec.cell import Cell
from splash_sim.study.spec.definition import Study, plain
from splash_sim.study.spec.labels import column_values
from splash_sim.study.spec.user_code import fingerprint
from splash_sim.study.store.layout import FOLDER_VERSION, MANIFEST
from splash_sim.study.store.versions import physics_mismatch, python_mismatch, version_mismatch, versions

Manifest = dict[str, Any]

_NEEDED = {"game", "seed", "games", "precision", "played", "swept", "cells", "versions", "metrics"}
_CODE_CHANGED = "the code or the state of"
ELSEWHERE = "choose another folder (--out), or move or delete this one"


def describe_study(study: Study, cells: Sequence[Cell]) -> Manifest:
    manifest = {
        "format_version": FOLDER_VERSION,
        "game": study.game,
        "seed": study.seed,
        "games": study.games,
        "precision": study.precision,
        "complete": False,
        "played": None,  # the games in all, once it is complete
        "failed": None,  # those of them that could not be judged
        "games_csv_sha256": [],
        "source": study.source,
        "study": plain(study.given()),
        "versions": versions(),
        "swept": list(cells[0].values),
        "uncertain": _uncertain(study, cells[0]),
        "metrics": {name: {"fingerprint": fingerprint(metric)} for name, metric in cells[0].metrics.items()},
        "cells": [cell.describe() for cell in cells],
    }
    as_read: Manifest = json.loads(encode(manifest))
    return as_read


def _uncertain(study: Study, cell: Cell) -> dict[str, Any] | None:
    if study.uncertain is None:
        return None
    return {
        "draws": study.uncertain["draws"],
        "fresh_deals": True,
        "ranges": {path: ends for path, (_, ends) in cell.drawn_from.items()},
        "distributions": {path: words for path, (words, _) in cell.drawn_from.items()},
    }


def cell_columns(manifest: Manifest) -> list[dict[str, Any]]:
    """For each cell, its swept values as numbers or text, and any draw and group."""
    cells = manifest["cells"]
    return [
        values | {key: cell[key] for key in ("draw", "group") if key in cell}
        for cell, values in zip(cells, column_values([cell["values"] for cell in cells]), strict=True)
    ]


def encode(manifest: Manifest) -> bytes:
    return json.dumps(manifest, indent=1, default=plain).encode() + b"\n"


def write_manifest(folder: Path, manifest: Manifest) -> None:
    write_own_file(folder / MANIFEST, encode(manifest))


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    if not path.is_file():
        raise InputError(f"{folder}: holds no study (no {MANIFEST}); make one with `splash-sim sweep`")
    return checked_manifest(parse_json(path.read_bytes(), path), path)


def checked_manifest(data: Any, source: Path) -> Manifest:
    """A manifest of any format version, with today's keys. Its `format_version` stays the folder's."""
    if isinstance(data, dict) and "format_version" in data:
        check_version(data["format_version"], source, FOLDER_VERSION)
        with suppress(KeyError, TypeError):
            if (manifest := upgraded_manifest(data)).keys() >= _NEEDED:
                return manifest
    raise InputError(f"{source}: not the manifest of a study")


def check_same_study(stored: Manifest, wanted: Manifest, folder: Path) -> None:
    """Refuse `wanted` unless it asks for the same games as `stored`, or for further points or draws."""
    if wanted["uncertain"] or "points" in wanted["study"]:
        wanted = wanted | {"cells": wanted["cells"][: len(stored["cells"])]}
    old, new = _identity(stored), _identity(wanted)
    if mismatch := played_otherwise(stored, wanted):
        old, new = _without_poses(old), _without_poses(new)
    difference = _difference(old, new, "")
    if difference is None:
        return
    # A fingerprint covers bytecode.
    if difference.startswith(_CODE_CHANGED) and (pythons := python_mismatch(stored["versions"]["python"])):
        difference += f", perhaps only because it was stored by {pythons}"
    if mismatch:
        difference += f". Its games were played with {mismatch}"
    raise InputError(f"{folder}: holds a different study: {difference}. Nothing was changed; {ELSEWHERE}")


def played_otherwise(stored: Manifest, wanted: Manifest) -> str | None:
    """What played the stored games, if games played here could not be mixed with them."""
    cells = zip(stored["cells"], wanted["cells"], strict=False)
    found = (physics_mismatch(old["physics"], new["physics"]) for old, new in cells)
    return next(filter(None, found), None) or release_mismatch(stored)


def release_mismatch(stored: Manifest) -> str | None:
    if stored["format_version"] < FOLDER_VERSION:
        return f"an older version, splash-sim {stored['versions']['splash-sim']}"
    return version_mismatch(stored["versions"])


def cannot_mix(folder: Path, mismatch: str) -> InputError:
    return InputError(
        f"{folder}: its games were played with {mismatch}, and new games cannot be mixed with them. "
        f"Nothing was changed, and they can still be read. To play afresh, {ELSEWHERE}"
    )


def stored_note(folder: Path, mismatch: str) -> str:
    return (
        f"{folder}: no game was played now. These are its stored results, played with {mismatch}. "
        f"To play afresh, {ELSEWHERE}"
    )


def _identity(manifest: Manifest) -> dict[str, Any]:
    # Settings win, since a swept file's name says nothing of what is now in it.
    cells = {f"cell {cell['cell']}": cell["values"] | cell["settings"] for cell in manifest["cells"]}
    whole = {key: manifest[key] for key in ("game", "seed", "swept", "metrics")}
    return whole | {"the number of cells": len(cells)} | cells


def _without_poses(value: Any) -> Any:
    """Poses are worked out from a shape, so another version may list or name them otherwise."""
    if isinstance(value, list):
        return list(map(_without_poses, value))
    if not isinstance(value, dict):
        return value
    return {
        key: _without_poses(item) for key, item in value.items() if key != "poses" or "digest" not in value
    }


def _difference(old: Any, new: Any, path: str) -> str | None:
    if old == new:
        return None
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        old, new = dict(enumerate(old)), dict(enumerate(new))
    if isinstance(old, dict) and isinstance(new, dict):
        found = (_difference(old.get(key), new.get(key), f"{path}.{key}") for key in old | new)
        return next(filter(None, found), None)
    if path.endswith(".fingerprint"):
        return f"{_CODE_CHANGED} {path[1:].removesuffix('.fingerprint')} has changed"
    return f"{path[1:]} is {old!r:.80} there, and {new!r:.80} here"
