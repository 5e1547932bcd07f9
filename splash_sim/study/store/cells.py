"""What a replay needs beside the manifest: each cell's geometry and strategies.

All of it is data, except users' own strategies and hands, which are pickled.
"""

import io
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from splash_sim.core.errors import InputError
from splash_sim.core.files import check_version
from splash_sim.migrations.own_code import OwnCodeUnpickler
from splash_sim.migrations.pickled_cells import pickled_cell, pickled_strategies
from splash_sim.migrations.piece_sets import shape_data
from splash_sim.study.games.conditions import Conditions
from splash_sim.study.games.registry import conditions_type
from splash_sim.study.spec.cell import Cell
from splash_sim.study.spec.definition import plain
from splash_sim.study.spec.entrants import Entrant
from splash_sim.study.store.layout import CELLS_FILE, FOLDER_VERSION, PICKLED_CELLS_FILE, STRATEGIES_FILE
from splash_sim.study.store.manifest import Manifest
from splash_sim.study.store.pickling import pickled
from splash_sim.study.store.versions import python_mismatch, versions


def cell_files(cells: Sequence[Cell]) -> dict[str, bytes]:
    """The content of each file, by its name. Cells share a piece set or a strategy where they can."""
    piece_sets: dict[str, int] = {}
    code: list[Any] = []
    places: dict[int, int] = {}

    def place_of(own: Any) -> int:
        if id(own) not in places:
            places[id(own)] = len(code)
            code.append(own)
        return places[id(own)]

    entries = []
    for cell in cells:
        pieces = cell.conditions.piece_data()
        strategies = [
            built_in_data(entrant.strategy, cell.conditions) or {"pickled": place_of(entrant.strategy)}
            for entrant in cell.entrants
        ]
        piece_set = None if pieces is None else piece_sets.setdefault(json.dumps(pieces), len(piece_sets))
        own_code = {name: place_of(own) for name, own in cell.conditions.own_code().items()}
        entries.append({"piece_set": piece_set, "strategies": strategies, "own_code": own_code})
    data = {
        "format_version": FOLDER_VERSION,
        "python": versions()["python"],
        "cells": entries,
        "piece_sets": list(map(json.loads, piece_sets)),
    }
    files = {CELLS_FILE: json.dumps(data, separators=(",", ":")).encode() + b"\n"}
    if code:
        files[STRATEGIES_FILE] = pickled({"format_version": FOLDER_VERSION, "strategies": code}, code)
    return files


def built_in_data(strategy: Any, game: Conditions) -> dict[str, Any] | None:
    """The name and the parameters of one of the package's strategies, if they are enough to make it again."""
    for name, kind in game.built_in.items():
        if type(strategy) is kind:
            parameters = plain(vars(strategy))
            with suppress(InputError):
                if vars(game.make_strategy(name, Path(), parameters)[0]) == vars(strategy):
                    return {"built_in": name, "parameters": parameters}
    return None


def own_labels(cell: Cell) -> list[str]:
    """The names of the strategies and the hands that are code, and not data."""
    labels = [one.label for one in cell.entrants if built_in_data(one.strategy, cell.conditions) is None]
    return [*labels, *cell.conditions.own_code()]


def read_cell(folder: Path, manifest: Manifest, number: int, *, trust: bool) -> Cell:
    """One cell, ready to play. Pickled code is read only if the cell needs it, and only with `trust`."""
    pickled_whole = manifest["format_version"] == 1
    game, entry = conditions_type(manifest["game"]), manifest["cells"][number]
    with _reading(folder / (PICKLED_CELLS_FILE if pickled_whole else CELLS_FILE)) as path:
        places: dict[str, int] = {}
        if pickled_whole:
            (pieces, stored), python = (
                pickled_cell(path, number, _packed_mesh),
                manifest["versions"]["python"],
            )
        else:
            pieces, stored, python, places = _stored_cell(path, number)
        named = list(zip(entry["settings"]["strategies"], stored, strict=True))
    code = []
    if own := [names["label"] for names, data in named if "pickled" in data] + list(places):
        _check_may_run(folder, own, python, trust)
        with _reading(folder / (PICKLED_CELLS_FILE if pickled_whole else STRATEGIES_FILE)) as path:
            code = pickled_strategies(path, number, present_shape) if pickled_whole else _own_strategies(path)
    with _reading(path):
        conditions = game.restore(entry["settings"], pieces, {name: code[at] for name, at in places.items()})
        entrants = tuple(
            Entrant(names["label"], names["name"], _strategy(data, game, code)) for names, data in named
        )
    return Cell(
        number=number,
        values=entry["values"],
        label=entry["label"],
        seed=manifest["seed"],
        entrants=entrants,
        matchups=entry["settings"]["matchups"],
        conditions=conditions,
        deals=entry["draw"] if (manifest["uncertain"] or {}).get("fresh_deals") else 0,
    )


def _stored_cell(
    path: Path, number: int
) -> tuple[dict[str, Any] | None, list[dict[str, Any]], str, dict[str, int]]:
    data = json.loads(path.read_bytes())
    check_version(data["format_version"], path.name, FOLDER_VERSION)
    cell = data["cells"][number]
    pieces = None if cell["piece_set"] is None else data["piece_sets"][cell["piece_set"]]
    return pieces, cell["strategies"], data["python"], cell["own_code"]


def _packed_mesh(digest: str, solid: Any, poses: Any) -> dict[str, Any]:
    from splash_sim.pieces.mesh.packing import packed  # here, so that a Lighthouse study loads no geometry

    return packed(digest, solid, poses)


def present_shape(pickled_shape: Any) -> Any:
    """Today's shape for one that a user's strategy held in format version 1."""
    from splash_sim.pieces.io.plain_data import shape_from_data

    return shape_from_data(shape_data(pickled_shape, _packed_mesh))


def _own_strategies(path: Path) -> list[Any]:
    return list(OwnCodeUnpickler(io.BytesIO(path.read_bytes())).load()["strategies"])


def _strategy(data: dict[str, Any], game: type[Conditions], code: list[Any]) -> Any:
    if "pickled" in data:
        return code[data["pickled"]]
    # By class, since a name could also be that of a file to run.
    return game.make_strategy(game.built_in[data["built_in"]], Path(), data["parameters"])[0]


def _check_may_run(folder: Path, labels: list[str], python: str, trust: bool) -> None:
    names = ", ".join(map(repr, dict.fromkeys(labels)))
    if mismatch := python_mismatch(python):
        raise InputError(
            f"{folder}: the code of {names} was pickled by {mismatch}, which cannot run it. "
            "Replay with that Python, or play the study again in another folder"
        )
    if not trust:
        raise InputError(
            f"{folder}: replaying runs the code stored in it for {names}. "
            "If you trust the folder, add --trust (in Python, trust=True)"
        )


@contextmanager
def _reading(path: Path) -> Iterator[Path]:
    try:
        yield path
    except Exception as error:  # a damaged pickle can raise anything
        raise InputError(
            f"{path}: cannot be read ({type(error).__name__}: {error}); "
            "run the study again, with the version that made it, to restore it"
        ) from None
