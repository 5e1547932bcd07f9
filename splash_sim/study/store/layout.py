"""The names in a results folder, and the version of its format."""

from pathlib import Path

from splash_sim.study.tables import SPLASH

FOLDER_VERSION = 3

MANIFEST = "manifest.json"
GAMES_CSV = "games.csv"
CELLS_FILE = "cells.json"
STRATEGIES_FILE = "strategies.pickle"
FAILED_FOLDER = "failed"
PICKLED_CELLS_FILE = "cells.pickle"  # in format version 1

OWN_NAMES = (MANIFEST, GAMES_CSV, CELLS_FILE, STRATEGIES_FILE, PICKLED_CELLS_FILE, FAILED_FOLDER, *SPLASH)


def own_files(folder: Path) -> list[Path]:
    """The files that make up the study in `folder`."""
    paths = [folder / name for name in OWN_NAMES]
    return [file for path in paths for file in (_parts(path) if path.is_dir() else [path])]


def _parts(folder: Path) -> list[Path]:
    return list(folder.glob("cell*" if folder.name == FAILED_FOLDER else "*.parquet"))


def failed_stem(cell: int, game: int) -> str:
    """What the files of a failed game start with, within the results folder."""
    return f"{FAILED_FOLDER}/cell{cell:04}_game{game:09}"
