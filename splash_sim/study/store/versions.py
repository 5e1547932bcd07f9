"""The package versions that a study records."""

import platform
from collections.abc import Mapping
from functools import cache
from importlib.metadata import version

# A change in one of these can change a game, so their versions are never mixed in one study.
_DECISIVE = ("splash-sim", "numpy", "pybullet")
_RECORDED = (*_DECISIVE, "numba", "scipy", "trimesh", "pyarrow", "pandas")


@cache
def versions() -> dict[str, str]:
    return {name: version(name) for name in _RECORDED} | {
        "python": platform.python_version(),
        "platform": f"{platform.system()} {platform.machine()}",
    }


def version_mismatch(recorded: Mapping[str, str]) -> str | None:
    """Name the first decisive package whose version here is not the one recorded."""
    for name in _DECISIVE:
        if recorded.get(name) != versions()[name]:
            return f"{name} {recorded.get(name)}, but {versions()[name]} is installed"
    return None
