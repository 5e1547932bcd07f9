"""An earlier event log, given the keys that have been added since."""

from collections.abc import Mapping
from typing import Any


def upgraded_log(log: Mapping[str, Any]) -> Mapping[str, Any]:
    """Version 1 holds no pieces and no poses. They stay missing, as only a replay can work them out."""
    if log["format_version"] > 1:
        return log
    return {**log, "physics_identity": {"model": 1, "engine": "pybullet"}}
