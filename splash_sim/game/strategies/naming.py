"""Strategies by name: "careful", "planner(budget=200)", or a user's "file.py:Class"."""

import ast
import copy
import inspect
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from splash_sim.core.errors import InputError, match_name, plain_name
from splash_sim.core.files import PathLike
from splash_sim.game.strategies.base import Random, Strategy, parameters_of
from splash_sim.game.strategies.careful import Careful
from splash_sim.game.strategies.casual import Casual
from splash_sim.game.strategies.knocker import Knocker
from splash_sim.game.strategies.planning.planner import Planner
from splash_sim.game.strategies.saboteur import Saboteur
from splash_sim.game.strategies.trapper import Trapper
from splash_sim.hands.class_files import class_in_file

STRATEGIES: dict[str, type[Strategy]] = {
    "random": Random,
    "casual": Casual,
    "careful": Careful,
    "trapper": Trapper,
    "saboteur": Saboteur,
    "knocker": Knocker,
    "planner": Planner,
}

StrategySource = str | Mapping[str, Any] | type[Strategy] | Strategy

_CALL = re.compile(r"(?P<name>.*\.py:\w+|[^()]*?)\s*(?P<arguments>\(.*\))?", re.DOTALL | re.IGNORECASE)


def make_strategy(source: StrategySource, *, folder: PathLike | None = None, **parameters: Any) -> Strategy:
    """A strategy from its name, a table with a `name`, a class or an instance.

    Args:
        source: As "careful", "planner(budget=200)" or "file.py:Class". Naming a file runs it.
        folder: What a file's path is relative to.
        **parameters: They win over those in `source`.

    Raises:
        InputError: The strategy or a parameter is unknown, a value is refused, or the file fails.

    Example:
        >>> from splash_sim.game.strategies import make_strategy
        >>> make_strategy("planner", budget=200).label
        'planner(budget=200)'
    """
    if isinstance(source, Mapping):
        table = {"name" if plain_name(key) == "name" else key: value for key, value in source.items()}
        if "name" not in table:
            raise InputError(f"a strategy's table needs a name (got {dict(source)!r:.80})")
        return make_strategy(table.pop("name"), folder=folder, **{**table, **parameters})
    if isinstance(source, str):
        name, typed = parse_call(source)
        return _build(_find_class(name, Path(folder or ".")), name, typed, parameters)
    if isinstance(source, Strategy):
        return _changed(source, parameters) if parameters else source
    if isinstance(source, type) and issubclass(source, Strategy):
        return _build(source, source.__name__, parameters)
    raise InputError(
        f"a strategy should be a name, or a subclass of splash_sim.Strategy (got {source!r:.80})"
    )


def split_names(text: str) -> list[str]:
    """Split a list at the commas that are outside brackets.

    Args:
        text: Names of strategies, with any parameters.

    Example:
        >>> from splash_sim.game.strategies import split_names
        >>> split_names("careful, trapper(daring=0.1,foresight=1)")
        ['careful', 'trapper(daring=0.1,foresight=1)']
    """
    names, depth = [""], 0
    for letter in text:
        depth += (letter in "([") - (letter in ")]")
        if letter == "," and depth == 0:
            names.append("")
        else:
            names[-1] += letter
    return [name.strip() for name in names if name.strip()]


def parse_call(text: str) -> tuple[str, dict[str, Any]]:
    """The name and the parameters in "planner(budget=200)". Values are Python literals."""
    refusal = InputError(
        f"strategy {text!r:.80}: write a name with any parameters, as in planner(budget=200)"
    )
    if not (parts := _CALL.fullmatch(text.strip())):
        raise refusal
    if not parts["arguments"]:
        return parts["name"], {}
    try:
        call = ast.parse(f"f{parts['arguments']}", mode="eval").body
        if not isinstance(call, ast.Call) or not isinstance(call.func, ast.Name) or call.args:
            raise refusal
        typed = {str(keyword.arg): ast.literal_eval(keyword.value) for keyword in call.keywords}
    except (SyntaxError, ValueError, TypeError, RecursionError):
        raise refusal from None
    if len(typed) < len(call.keywords):
        raise InputError(f"strategy {text!r:.80}: a parameter is given twice")
    return parts["name"], typed


def _find_class(name: str, folder: Path) -> type[Strategy]:
    if ":" in name or name.lower().endswith(".py"):
        return class_in_file(name, folder, Strategy)
    return STRATEGIES[match_name("strategy", name, STRATEGIES)]


def _build(kind: type[Strategy], name: str, *layers: Mapping[str, Any]) -> Strategy:
    try:
        arguments = {key: value for layer in layers for key, value in _matched(kind, layer).items()}
        return kind(**arguments)
    except (TypeError, ValueError) as error:
        raise InputError(f"strategy {name!r}: {error}") from None


def _changed(strategy: Strategy, parameters: Mapping[str, Any]) -> Strategy:
    """Another of the same class, built from the attributes that its parameters are kept in."""
    known = parameters_of(type(strategy))
    if lost := [key for key in known if not hasattr(strategy, key)]:
        raise InputError(
            f"strategy {strategy.label!r} keeps no attribute {lost[0]!r}; give its class instead"
        )
    kept = {key: copy.deepcopy(getattr(strategy, key)) for key in known}
    return _build(type(strategy), strategy.label, kept, parameters)


def _matched(kind: type[Strategy], parameters: Mapping[str, Any]) -> dict[str, Any]:
    known = parameters_of(kind)
    if any(parameter.kind is inspect.Parameter.VAR_KEYWORD for parameter in known.values()):
        return dict(parameters)
    if parameters and not known:
        raise InputError(f"has no parameters (got {', '.join(parameters)})")
    return {match_name("parameter", key, known): value for key, value in parameters.items()}
