"""Where work that can be done again is kept between runs."""

import atexit
import os
import shutil
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder(name: str) -> Path:
    """A folder called `name` that exists and can be written.

    It is in $SPLASH_SIM_CACHE, or else in the user's cache folder. Where that cannot be written, it is a
    temporary folder that goes when the process ends.
    """
    folder = Path(os.environ.get("SPLASH_SIM_CACHE") or user_cache_path("splash-sim", appauthor=False)) / name
    if not can_write_in(folder):
        folder = _temporary_folder() / name
        folder.mkdir(parents=True, exist_ok=True)
    return folder


def give_matplotlib_a_folder() -> None:
    """Where the home folder cannot be written, spare the user Matplotlib's warnings about it."""
    chosen = any(map(os.environ.get, ("MPLCONFIGDIR", "XDG_CONFIG_HOME")))
    if not chosen and not os.access(os.path.expanduser("~"), os.W_OK):  # noqa: PTH111, as Path.home can raise
        with suppress(OSError):
            os.environ["MPLCONFIGDIR"] = str(cache_folder("matplotlib"))


def can_write_in(folder: Path) -> bool:
    """Make `folder` if need be, and say whether files can be made in it."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return False
    return os.access(folder, os.W_OK | os.X_OK)


@cache
def _temporary_folder() -> Path:
    # Private, since others could plant compiled code in a folder whose name they can foresee.
    folder = Path(tempfile.mkdtemp(prefix="splash-sim-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder
