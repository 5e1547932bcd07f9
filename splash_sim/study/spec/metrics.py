"""Users' own measures of a game. Each becomes a column of the games table."""

import math
from collections.abc import Callable, Iterable, Mapping
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from splash_sim.core.errors import InputError, RunError, located, match_name
from splash_sim.hands.class_files import _run_file
from splash_sim.study.tables import SCHEMAS

Metric = Callable[[Any], Any]  # from a game's record to a number, or None

_OTHER_COLUMNS = ("draw", "group", "count", "index", "seat", "format_version")


def read_metrics(
    given: Mapping[str, Any], folder: Path, game: str, swept: Iterable[str]
) -> dict[str, Metric]:
    taken = {*SCHEMAS[game]["games"].names, *_OTHER_COLUMNS, *swept}
    metrics = {}
    for name, source in given.items():
        with located(name):
            if not name.isidentifier() or name in taken:
                raise InputError("should be a name of letters, digits and _ that no other column has")
            metrics[name] = source if callable(source) else _function_in_file(source, folder)
    return metrics


def _function_in_file(source: Any, folder: Path) -> Metric:
    file, _, name = str(source).rpartition(":")
    if not isinstance(source, str) or not file.lower().endswith(".py"):
        raise InputError(f'should be a function, or "file.py:function" (got {source!r:.60})')
    members = vars(_run_file(folder / file, "metric"))
    with located(folder / file):
        metric: Metric = members[
            match_name("function", name, [key for key in members if callable(members[key])])
        ]
    return metric


def measured(name: str, metric: Metric, record: Any) -> float:
    """NaN where the metric has no value for this game."""
    try:
        value = metric(record)
    except Exception as error:
        raise RunError(f"metric {name!r} raised {type(error).__name__}: {error}") from error
    if not isinstance(value, Real | np.bool_ | None):
        raise RunError(f"metric {name!r} should give a number or None (got {value!r:.60})")
    return math.nan if value is None else float(value)
