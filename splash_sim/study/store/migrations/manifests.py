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
    added = {"physics": physics if manifest["game"] == "splash" else None}
    return manifest | {"games_csv_sha256": [], "cells": [cell | added for cell in manifest["cells"]]}
