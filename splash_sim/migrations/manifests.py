"""An earlier manifest, given the keys that have been added since."""

from typing import Any

# The options that format version 2 added, at the values by which version 1 played.
ADDED_RULES: dict[str, Any] = {
    "pieces_per_seat": None,
    "seconds_per_turn": 12.0,
    "seconds_per_collapse": 20.0,
    "place_on": "top",
    "falls_when": "tipped",
    "base": None,
}


def upgraded_manifest(manifest: dict[str, Any]) -> dict[str, Any]:
    if manifest["format_version"] == 1:
        return _from_version_1(manifest)
    if manifest["format_version"] == 2 and (uncertain := manifest["uncertain"]):
        words = {
            path: f"from {low:g} to {high:g}" + " (a 95% interval)" * (path in uncertain["calibrated"])
            for path, (low, high) in uncertain["ranges"].items()
        }
        # Version 2 gave every draw the same seeds.
        return manifest | {"uncertain": uncertain | {"fresh_deals": False, "distributions": words}}
    return manifest


def _from_version_1(manifest: dict[str, Any]) -> dict[str, Any]:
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
    return settings | {
        "rules": ADDED_RULES | settings["rules"],
        "engine": "pybullet",
        "audit_engine": "pybullet",
        "rotate_hands": False,
    }
