"""What a stored result must name for another run to be comparable with it."""

import platform
from importlib.metadata import PackageNotFoundError, version

# Raised whenever a change to the physics can change a verdict. Format version 1 means model 1.
PHYSICS_MODEL = 4


def physics_identity(engine: str = "pybullet") -> dict[str, str | int]:
    try:
        engine_version = version(engine)
    except PackageNotFoundError:
        engine_version = "unknown"  # an engine need not be named after a package
    return {
        "model": PHYSICS_MODEL,
        "engine": engine,
        "engine_version": engine_version,
        "platform": f"{platform.system()} {platform.machine()}",
    }
