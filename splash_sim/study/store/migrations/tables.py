"""The tables of format version 1, given the columns and the tables that have been added since."""

from collections.abc import Mapping
from typing import Any

import pyarrow as pa

from splash_sim.study.games.seated_hands import hand_names
from splash_sim.study.tables import SCHEMAS

_ADDED_TABLES = ("transfers", "failures")


def stored_tables(manifest: Mapping[str, Any]) -> list[str]:
    released = manifest["format_version"] == 1
    return [name for name in SCHEMAS[manifest["game"]] if not (released and name in _ADDED_TABLES)]


def upgraded_table(stored: pa.Table | None, name: str, manifest: Mapping[str, Any], cell: int) -> pa.Table:
    """What was not recorded is missing. Hands kept their seats then, and no run was made again."""
    schema = SCHEMAS[manifest["game"]][name]
    if stored is None:
        return schema.empty_table()
    hands = manifest["cells"][cell]["settings"].get("hands", [])
    known = {"hands": "|".join(hand_names(hands, [hand["name"] for hand in hands])), "reruns": 0}
    columns = {name: [value] * len(stored) for name, value in known.items()}
    if "minutes" in schema.names:
        from splash_sim.game.rules import Rules  # here, so that a Lighthouse study loads no physics

        rules, counts = Rules(), (stored[column].to_pylist() for column in ("turns", "collapses"))
        columns["minutes"] = [round(rules.minutes(*game), 3) for game in zip(*counts, strict=True)]
    for field in schema:
        if field.name not in stored.column_names:
            values = columns.get(field.name, [None] * len(stored))
            stored = stored.append_column(field, pa.array(values, field.type))
    return stored
