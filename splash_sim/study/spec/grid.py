"""From a study to its cells."""

from contextlib import nullcontext
from itertools import product
from typing import Any, NamedTuple

from splash_sim.core.errors import InputError, located, plain_name, unknown_name
from splash_sim.study.games.conditions import Conditions
from splash_sim.study.games.registry import conditions_type
from splash_sim.study.spec.cell import Cell, label_of, value_text
from splash_sim.study.spec.definition import CELL_KEYS, Study, plain
from splash_sim.study.spec.entrants import Entrants

_COMMON_KEYS = ("players", "strategies", "matchups")
_PATH_HINT = "; for an option of the rules, did you mean 'rules.{}'?"


class _Step(NamedTuple):
    """One value of one swept path, which is `key`, or `key.inner`."""

    key: str
    inner: str
    value: Any
    shown: Any

    @property
    def path(self) -> str:
        return f"{self.key}.{self.inner}" if self.inner else self.key


def build_cells(study: Study) -> list[Cell]:
    """Every cell, checked. The last swept path changes fastest."""
    game = conditions_type(study.game)
    keys = (*_COMMON_KEYS, *game.keys)
    with located(study.source or "study"):
        for key in study.given():
            if key in CELL_KEYS and key not in keys:
                raise InputError(f"{key}: has no meaning for game = {study.game!r}")
        base = {}
        for key in keys:
            with located(key):
                base[key] = _read(study, game, key, getattr(study, key))
        axes = [_axis(study, game, keys, path) for path in study.sweep]
        return [_cell(study, game, base, number, steps) for number, steps in enumerate(product(*axes))]


def _read(study: Study, game: type[Conditions], key: str, value: Any) -> Any:
    """The checked value of one key, with its files loaded. An error leaves naming the key to the caller."""
    try:
        if key == "strategies":
            return Entrants(value, game, study.folder)
        if Study.model_fields[key].annotation is Any:
            return game.read(key, value, study.folder)
        return getattr(Study.parse({"games": 1, key: value}, "study"), key)
    except InputError as error:
        raise InputError(str(error).removeprefix("study: ").removeprefix(f"{key}: ")) from None


def _axis(study: Study, game: type[Conditions], keys: tuple[str, ...], path: str) -> list[_Step]:
    with located(f"sweep: {path}"):
        first, dot, inner = path.partition(".")
        if plain_name(first) not in keys:
            raise InputError(unknown_name("setting to sweep", first, keys) + _PATH_HINT.format(first))
        key, inner = plain_name(first), inner.strip()
        if key in ("rules", "hand"):
            inner = plain_name(inner)
        if dot and (not inner or Study.model_fields[key].annotation is not Any):
            raise InputError(f"{key} has no part {inner!r}")
        steps: dict[str, _Step] = {}
        for position, value in enumerate(study.sweep[path], 1):
            shown = plain(value)
            if value_text(shown) in steps:
                if shown == value:
                    raise InputError(f"the value {value_text(shown)} is listed twice")
                shown = f"{value_text(shown)} #{position}"  # objects from Python that have no names
            loaded = value if inner else _read(study, game, key, value)
            steps[value_text(shown)] = _Step(key, inner, loaded, shown)
        return list(steps.values())


def _cell(
    study: Study, game: type[Conditions], base: dict[str, Any], number: int, steps: tuple[_Step, ...]
) -> Cell:
    values = {step.path: step.shown for step in steps}
    loaded = base | {step.key: step.value for step in steps if not step.inner}
    parameters = {step.inner: step.value for step in steps if step.inner and step.key == "strategies"}
    with located(f"cell {number} ({label_of(values)})") if steps else nullcontext():
        for step in sorted(steps, key=lambda step: (step.inner.count("."), not step.inner.startswith("*"))):
            if step.inner and step.key != "strategies":
                loaded[step.key] = game.change(step.key, loaded[step.key], step.inner, step.value)
        entrants = loaded["strategies"].with_parameters(parameters)
        conditions = game.build(loaded, loaded["players"], [entrant.strategy for entrant in entrants])
        if loaded["matchups"] == "fixed" and len(entrants) > conditions.players:
            raise InputError(
                f"matchups: {len(entrants)} strategies cannot keep {conditions.players} fixed seats"
            )
    resolved = conditions.options()
    for step in steps:
        if step.key == "rules" and isinstance(step.shown, str) and step.inner in resolved:
            values[step.path] = resolved[step.inner]  # "Lose" is recorded as "lose"
    return Cell(
        number=number,
        values=values,
        seed=study.seed,
        entrants=entrants,
        matchups=loaded["matchups"],
        conditions=conditions,
    )
