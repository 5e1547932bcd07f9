"""The versions and the physics that a study records, and how they differ from those here."""

import platform
from collections.abc import Mapping
from functools import cache
from importlib.metadata import version
from typing import Any

# A change in one of these can change a game, so their versions are never mixed in one study.
# The engine's version is part of each cell's physics.
_DECISIVE = ("splash-sim", "numpy")
_RECORDED = (*_DECISIVE, "pybullet", "numba", "scipy", "shapely", "highspy", "pyarrow", "pandas")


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


def physics_mismatch(recorded: Mapping[str, Any] | None, present: Mapping[str, Any] | None) -> str | None:
    """Name both physics, if they are not one."""
    if recorded == present:
        return None
    return f"{physics_text(recorded)}, but here it is {physics_text(present)}"


def physics_text(identity: Mapping[str, Any] | None) -> str:
    if identity is None:
        return "no physics"
    return "physics model {model} on {engine} {engine_version} ({platform})".format_map(identity)


def python_mismatch(recorded: str) -> str | None:
    """Name both Pythons if their bytecode differs, as it does from one minor version to the next."""
    present = versions()["python"]
    if recorded.split(".")[:2] == present.split(".")[:2]:
        return None
    return f"Python {recorded}, but this is Python {present}"
