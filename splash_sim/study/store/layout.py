"""The names in a results folder, and the version of its format."""

from pathlib import Path

from splash_sim.study.tables import SPLASH

FOLDER_VERSION = 2

MANIFEST = "manifest.json"
GAMES_CSV = "games.csv"
CELLS_FILE = "cells.json"
STRATEGIES_FILE = "strategies.pickle"
RELEASED_CELLS_FILE = "cells.pickle"  # in format version 1

OWN_NAMES = (MANIFEST, GAMES_CSV, CELLS_FILE, STRATEGIES_FILE, RELEASED_CELLS_FILE, *SPLASH)


def own_files(folder: Path) -> list[Path]:
    """The files that make up the study in `folder`."""
    paths = [folder / name for name in OWN_NAMES]
    return [file for path in paths for file in (path.glob("*.parquet") if path.is_dir() else [path])]
