"""Swept values as the columns of the results give them."""

from collections.abc import Sequence
from typing import Any

from splash_sim.study.spec.cell import value_text

Values = dict[str, Any]  # by swept path, as plain data


def column_values(cells: Sequence[Values]) -> list[Values]:
    """Each cell's values with lists and tables as text, so that they can be grouped by.

    A table goes by its name, unless that would make two of a path's values look alike.
    """
    columns: list[Values] = [{} for _ in cells]
    for path in cells[0] if cells else ():
        whole = [values[path] for values in cells]
        named = list(map(_by_name, whole))
        distinct = len(set(map(value_text, named))) == len(set(map(value_text, whole)))
        for column, value in zip(columns, named if distinct else whole, strict=True):
            column[path] = value_text(value) if isinstance(value, list | dict) else value
    return columns


def _by_name(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_by_name, value))
    if isinstance(value, dict):
        keys = {key.casefold(): item for key, item in value.items()}
        return keys.get("label", keys.get("name", value))
    return value
