"""A Lighthouse Ambush strategy as people type it: a name, a call, a table, or file.py:Class."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import lighthouse
from lighthouse.strategies import MEMORY_GB, listed, within_memory
from splash_sim.core.errors import InputError, plain_name


def read_strategy(
    source: Any, folder: Path, parameters: Mapping[str, Any]
) -> tuple[lighthouse.Strategy, str]:
    """The player and its label. A file is looked for in `folder`."""
    if isinstance(source, Mapping):
        table = {plain_name(key) if plain_name(key) == "name" else key: source[key] for key in source}
        if "name" not in table:
            raise InputError(f"a strategy's table needs a name (got {dict(source)!r:.80})")
        source, parameters = table.pop("name"), table | dict(parameters)
    if isinstance(source, str) and not _is_plain(source):
        from splash_sim.game.strategies.naming import parse_call
        from splash_sim.hands.class_files import class_in_file

        source, typed = parse_call(source)
        parameters = typed | dict(parameters)
        if ".py" in source.lower():
            source = class_in_file(source, folder, lighthouse.Strategy)
    strategy = lighthouse.make_strategy(source, **parameters)
    typed_out = ",".join(f"{key}={value!r}" for key, value in parameters.items() if key != "rob")
    return strategy, f"{strategy.name}({typed_out})" if typed_out else strategy.name


def read_strategies(text: str, memory_gb: float = MEMORY_GB) -> list[lighthouse.Strategy]:
    """The players in a list with commas. Files are looked for in the current folder."""
    if _is_plain(text):
        names = listed(text)
    else:
        from splash_sim.game.strategies.naming import split_names

        names = list(split_names(text))
    return within_memory((read_strategy(name, Path(), {})[0] for name in names), memory_gb)


def _is_plain(text: str) -> bool:
    """Whether it holds names alone. What reads the rest is slow to import."""
    return "(" not in text and ".py" not in text.lower()
