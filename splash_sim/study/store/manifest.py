"""The record of what a study is, and the test of whether a folder holds the same one."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from splash_sim.core.errors import InputError
from splash_sim.core.files import FORMAT_VERSION, check_version
from splash_sim.study.spec.cell import Cell
from splash_sim.study.spec.definition import Study, plain
from splash_sim.study.store.versions import version_mismatch, versions

Manifest = dict[str, Any]

MANIFEST = "manifest.json"
_NEEDED = {"game", "seed", "games", "precision", "played", "swept", "cells", "versions"}
_ELSEWHERE = "nothing was changed; choose another folder"


def describe_study(study: Study, cells: Sequence[Cell]) -> Manifest:
    manifest = {
        "format_version": FORMAT_VERSION,
        "game": study.game,
        "seed": study.seed,
        "games": study.games,
        "precision": study.precision,
        "complete": False,
        "played": None,  # the games in all, once it is complete
        "source": study.source,
        "study": plain(study.given()),
        "versions": versions(),
        "swept": list(cells[0].values),
        "cells": [cell.describe() for cell in cells],
    }
    as_read: Manifest = json.loads(encode(manifest))
    return as_read


def encode(manifest: Manifest) -> bytes:
    return json.dumps(manifest, indent=1, default=plain).encode() + b"\n"


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    if not path.is_file():
        raise InputError(f"{folder}: holds no study (no {MANIFEST}); make one with `splash-sim sweep`")
    try:
        manifest = json.loads(path.read_bytes())
    except ValueError as error:
        raise InputError(f"{path}: not valid JSON: {error}") from None
    if isinstance(manifest, dict) and "format_version" in manifest:
        check_version(manifest["format_version"], path)
    if not isinstance(manifest, dict) or not manifest.keys() >= _NEEDED:
        raise InputError(f"{path}: not the manifest of a study")
    return manifest


def check_continues(stored: Manifest, wanted: Manifest, folder: Path) -> None:
    """Refuse `wanted` unless it plays the same games as `stored`."""
    if difference := _difference(_identity(stored), _identity(wanted), ""):
        raise InputError(f"{folder}: holds a different study: {difference}; {_ELSEWHERE}")
    if mismatch := version_mismatch(stored["versions"]):
        raise InputError(f"{folder}: its games were played with {mismatch}; {_ELSEWHERE}")


def _identity(manifest: Manifest) -> dict[str, Any]:
    cells = {f"cell {cell['cell']}": cell["settings"] | cell["values"] for cell in manifest["cells"]}
    whole = {key: manifest[key] for key in ("game", "seed", "swept")}
    return whole | {"the number of cells": len(cells)} | cells


def _difference(old: Any, new: Any, path: str) -> str | None:
    if old == new:
        return None
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        old, new = dict(enumerate(old)), dict(enumerate(new))
    if isinstance(old, dict) and isinstance(new, dict):
        found = (_difference(old.get(key), new.get(key), f"{path}.{key}") for key in old | new)
        return next(filter(None, found), None)
    if path.endswith(".fingerprint"):
        return f"the code or the state of {path[1:].removesuffix('.fingerprint')} has changed"
    return f"{path[1:]} is {old!r:.80} there, and {new!r:.80} here"
