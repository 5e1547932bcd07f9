"""The tables of format version 1, given the columns and the tables that have been added since."""

from collections.abc import Iterable, Mapping
from typing import Any

import pyarrow as pa

from splash_sim.migrations.manifests import ADDED_RULES

_ADDED_TABLES = ("transfers", "failures")


def stored_tables(names: Iterable[str], manifest: Mapping[str, Any]) -> list[str]:
    """Those of today's tables that a folder holds."""
    return [name for name in names if manifest["format_version"] > 1 or name not in _ADDED_TABLES]


def upgraded_table(stored: pa.Table | None, schema: pa.Schema, hand_names: Iterable[str]) -> pa.Table:
    """What was not recorded is missing. Hands kept their seats then, and no run was made again."""
    if stored is None:
        return schema.empty_table()
    columns: dict[str, list[Any]] = {
        "hands": ["|".join(hand_names)] * len(stored),
        "reruns": [0] * len(stored),
    }
    if "minutes" in schema.names:
        per_turn, per_collapse = ADDED_RULES["seconds_per_turn"], ADDED_RULES["seconds_per_collapse"]
        columns["minutes"] = [
            round((game["turns"] * per_turn + game["collapses"] * per_collapse) / 60, 3)
            for game in stored.select(["turns", "collapses"]).to_pylist()
        ]
    for field in schema:
        if field.name not in stored.column_names:
            values = columns.get(field.name, [None] * len(stored))
            stored = stored.append_column(field, pa.array(values, field.type))
    return stored
