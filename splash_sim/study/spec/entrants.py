"""A study's strategies, each under the label that the results give it."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from splash_sim.core.errors import InputError, match_name, plain_name
from splash_sim.study.games.conditions import Conditions
from splash_sim.study.spec.user_code import fingerprint

MAX_STRATEGIES = 32
MAX_LABEL = 200


@dataclass(frozen=True, eq=False)
class Entrant:
    label: str
    name: str  # with its parameters
    strategy: Any


class Entrants:
    """The `strategies` of a study, whose parameters a sweep may then set."""

    def __init__(self, given: Any, game: type[Conditions], folder: Path) -> None:
        given = game.default_strategy if given is None else given
        if isinstance(given, str) and "(" not in given:
            given = [name.strip() for name in given.split(",")]
        listed = list(given) if isinstance(given, list | tuple) else [given]
        if not 1 <= len(listed) <= MAX_STRATEGIES:
            raise InputError(f"should list 1 to {MAX_STRATEGIES} strategies (got {len(listed)})")
        self._game, self._folder = game, folder
        self._sources = [_split_label(source) for source in listed]
        self._plain = [self._make(label, source, {}) for label, source in self._sources]
        for entrant in self._plain:
            _check_label(entrant, self._plain)

    def with_parameters(self, swept: Mapping[str, Any]) -> tuple[Entrant, ...]:
        """`swept` maps "label.parameter" to a value. Labels stay, so that cells can be compared."""
        labels = dict.fromkeys(entrant.label for entrant in self._plain)
        parameters: dict[str, dict[str, Any]] = {}
        for path, value in swept.items():
            label, dot, parameter = path.rpartition(".")
            if not dot:
                raise InputError(f"should name a strategy and a parameter: strategies.LABEL.{parameter}")
            parameters.setdefault(match_name("strategy", label, labels), {})[parameter] = value
        return tuple(
            self._make(entrant.label, source, parameters[entrant.label])
            if entrant.label in parameters
            else entrant
            for entrant, (_, source) in zip(self._plain, self._sources, strict=True)
        )

    def _make(self, label: Any, source: Any, parameters: Mapping[str, Any]) -> Entrant:
        strategy, name = self._game.make_strategy(source, self._folder, parameters)
        return Entrant(name if label is None else label, name, strategy)


def _split_label(source: Any) -> tuple[Any, Any]:
    if not isinstance(source, Mapping):
        return None, source
    labels = [value for key, value in source.items() if plain_name(str(key)) == "label"]
    rest = {key: value for key, value in source.items() if plain_name(str(key)) != "label"}
    return labels[0] if labels else None, rest


def _check_label(entrant: Entrant, entrants: list[Entrant]) -> None:
    label = entrant.label
    if not (isinstance(label, str) and label.strip() and label.isprintable() and len(label) <= MAX_LABEL):
        raise InputError(f"a label should be 1 to {MAX_LABEL} printable characters (got {label!r:.70})")
    if "|" in label:
        raise InputError(f"the label {label!r} holds '|', which separates the seats in the results")
    namesakes = [other for other in entrants if other.label == label]
    if len(namesakes) > 1 and len({fingerprint(other.strategy) for other in namesakes}) > 1:
        raise InputError(f"two different strategies are called {label!r}; give one a label of its own")
