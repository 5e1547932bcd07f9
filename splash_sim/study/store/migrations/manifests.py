"""An earlier manifest, given the keys that have been added since."""

from typing import Any


def upgraded(manifest: dict[str, Any]) -> dict[str, Any]:
    if manifest["format_version"] > 1:
        return manifest
    versions = manifest["versions"]
    physics = {
        "model": 1,
        "engine": "pybullet",
        "engine_version": versions["pybullet"],
        "platform": versions["platform"],
    }
    cells = [
        cell | {"physics": physics, "settings": _splash_settings(cell["settings"])}
        if manifest["game"] == "splash"
        else cell | {"physics": None}
        for cell in manifest["cells"]
    ]
    return manifest | {"games_csv_sha256": [], "failed": 0, "uncertain": None, "metrics": {}, "cells": cells}


def _splash_settings(settings: dict[str, Any]) -> dict[str, Any]:
    from splash_sim.game.rules import Rules  # here, so that a Lighthouse study loads no physics

    rules = Rules().model_dump(mode="json") | settings["rules"]
    return settings | {
        "rules": rules,
        "engine": "pybullet",
        "audit_engine": "pybullet",
        "rotate_hands": False,
    }
