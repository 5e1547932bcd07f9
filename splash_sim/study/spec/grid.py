"""From a study to its cells."""

import math
from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

from splash_sim.core.errors import InputError, located, plain_name, unknown_name
from splash_sim.study.games.conditions import Conditions
from splash_sim.study.games.registry import conditions_type
from splash_sim.study.spec.cell import Cell, label_of, value_text
from splash_sim.study.spec.definition import CELL_KEYS, MAX_CELLS, Study, plain
from splash_sim.study.spec.entrants import Entrants
from splash_sim.study.spec.labels import column_values
from splash_sim.study.spec.metrics import read_metrics
from splash_sim.study.spec.points import read_points
from splash_sim.study.spec.uncertain import CALIBRATED, Range, drawn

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


_Steps = tuple[_Step, ...]


def build_cells(study: Study) -> list[Cell]:
    """Every cell, checked. The last swept path changes fastest, then the point, and the draw slowest."""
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
        points = _points(study, game, keys)
        chosen = list(dict.fromkeys(step.path for point in points for step in point))
        chosen += [axis[0].path for axis in axes]
        ranges = _ranges(study, game, keys, base, chosen)
        paths = [*chosen, *ranges]
        if twice := [path for path in paths if paths.count(path) > 1]:
            raise InputError(f"{twice[0]!r} is given twice among points, sweep and uncertain")
        draws = _draws(study, ranges)
        if len(draws) * len(points) * math.prod(map(len, axes)) > MAX_CELLS:
            raise InputError(f"points, sweep and draws make more than the limit of {MAX_CELLS:,} cells")
        with located("metrics"):
            metrics = read_metrics(study.metrics or {}, study.folder, study.game, paths)
        groups = [(*point, *steps) for point in points for steps in product(*axes)]
        cells = [
            _cell(study, game, base, number, (*steps, *draw), paths)
            for number, (draw, steps) in enumerate(product(draws, groups))
        ]
    shown = column_values([{path: cell.values[path] for path in chosen} for cell in cells])
    for number, values in enumerate(shown):
        draw, group = divmod(number, len(groups))
        cell = replace(cells[number], label=label_of(values), metrics=metrics)
        if ranges:
            label = f"{cell.label}, draw {draw}" if values else f"draw {draw}"
            cell = replace(cell, label=label, draw=draw, group=group)
        cells[number] = cell
    return cells


def uncertain_ranges(study: Study) -> dict[str, Range]:
    """What each uncertain path is drawn from, in a study whose cells have been checked."""
    game = conditions_type(study.game)
    calibrated = CALIBRATED in (study.uncertain or {}).values()
    base = {"hand": _read(study, game, "hand", study.hand)} if calibrated else {}
    return _ranges(study, game, (*_COMMON_KEYS, *game.keys), base, [])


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


def _split(path: str, keys: tuple[str, ...]) -> tuple[str, str]:
    """The key that a dotted path starts with, and the rest of it."""
    first, dot, inner = path.partition(".")
    if plain_name(first) not in keys:
        raise InputError(unknown_name("setting to sweep", first, keys) + _PATH_HINT.format(first))
    key, inner = plain_name(first), inner.strip()
    if key in ("rules", "hand"):
        inner = plain_name(inner)
    if dot and (not inner or Study.model_fields[key].annotation is not Any):
        raise InputError(f"{key} has no part {inner!r}")
    return key, inner


def _step(study: Study, game: type[Conditions], key: str, inner: str, value: Any) -> _Step:
    if inner:
        return _Step(key, inner, value, plain(value))
    settings = value
    if key in ("rules", "pieces") and isinstance(value, Mapping):  # their name is only a label
        settings = {name: item for name, item in value.items() if plain_name(str(name)) != "name"}
    return _Step(key, inner, _read(study, game, key, settings), plain(value))


def _axis(study: Study, game: type[Conditions], keys: tuple[str, ...], path: str) -> list[_Step]:
    with located(f"sweep: {path}"):
        key, inner = _split(path, keys)
        steps: dict[str, _Step] = {}
        for position, value in enumerate(study.sweep[path], 1):
            step = _step(study, game, key, inner, value)
            if value_text(step.shown) in steps:
                if step.shown == value:
                    raise InputError(f"the value {value_text(step.shown)} is listed twice")
                # Objects from Python that have no names.
                step = step._replace(shown=f"{value_text(step.shown)} #{position}")
            steps[value_text(step.shown)] = step
        return list(steps.values())


def _points(study: Study, game: type[Conditions], keys: tuple[str, ...]) -> list[_Steps]:
    if study.points is None:
        return [()]
    with located("points"):
        given = read_points(study.points, study.folder, keys)
        if len(given) > MAX_CELLS:
            raise InputError(f"has more than the limit of {MAX_CELLS:,} cells")
        points: dict[str, _Steps] = {}
        for place, point in given.items():
            steps: dict[str, _Step] = {}
            for path, value in point.items():
                with located(f"{place}: {path}"):
                    step = _step(study, game, *_split(path, keys), value)
                    if steps.setdefault(step.path, step) is not step:
                        raise InputError("is given twice")
            label = label_of({path: steps[path].shown for path in sorted(steps)})
            if label in points:
                raise InputError(f"{place}: the point {label} is listed twice")
            points[label] = tuple(steps.values())
    return list(points.values())


def _ranges(
    study: Study, game: type[Conditions], keys: tuple[str, ...], base: dict[str, Any], chosen: list[str]
) -> dict[str, Range]:
    ranges = {}
    for path, ends in list((study.uncertain or {}).items())[1:]:  # after `draws`
        with located(f"uncertain: {path}"):
            key, inner = _split(path, keys)
            if ends == CALIBRATED and key in chosen:
                raise InputError(f'cannot be "{CALIBRATED}" while {key} differs from cell to cell')
            span = game.calibration(key, base[key], inner) if ends == CALIBRATED else ends
            ranges[f"{key}.{inner}" if inner else key] = Range(*span)
            if not inner:
                raise InputError("should be a dotted path to a number, such as pieces.friction")
    return ranges


def _draws(study: Study, ranges: dict[str, Range]) -> list[_Steps]:
    if study.uncertain is None:
        return [()]
    return [
        tuple(
            _Step(key, inner, value, value)
            for path, value in values.items()
            for key, inner in [path.split(".", 1)]
        )
        for values in drawn(ranges, study.uncertain["draws"], study.seed)
    ]


def _cell(
    study: Study, game: type[Conditions], base: dict[str, Any], number: int, steps: _Steps, paths: list[str]
) -> Cell:
    values: dict[str, Any] = dict.fromkeys(paths) | {step.path: step.shown for step in steps}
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
        label=label_of(values),
        seed=study.seed,
        entrants=entrants,
        matchups=loaded["matchups"],
        conditions=conditions,
    )
