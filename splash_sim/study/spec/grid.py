"""From a study to its cells."""

import math
from collections.abc import Mapping
from contextlib import nullcontext, suppress
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

from splash_sim.core.errors import InputError, located, plain_name, unknown_name
from splash_sim.study.games.conditions import Conditions
from splash_sim.study.games.registry import conditions_type
from splash_sim.study.spec.cell import Cell, label_of, value_text
from splash_sim.study.spec.definition import CELL_KEYS, MAX_CELLS, Study, plain
from splash_sim.study.spec.distributions import Calibrated, Choices, Distribution, Uniform, Whole
from splash_sim.study.spec.entrants import Entrants
from splash_sim.study.spec.labels import column_values
from splash_sim.study.spec.metrics import read_metrics
from splash_sim.study.spec.points import read_points
from splash_sim.study.spec.uncertain import distribution, drawn

_COMMON_KEYS = ("players", "strategies", "matchups")
_NEVER_DRAWN = (*_COMMON_KEYS, "rotate_hands")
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

    def __str__(self) -> str:
        return value_text(self.shown)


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
        count = study.uncertain["draws"] if study.uncertain else 1
        if count * len(points) * math.prod(map(len, axes)) > MAX_CELLS:
            raise InputError(f"points, sweep and draws make more than the limit of {MAX_CELLS:,} cells")
        with located("metrics"):
            metrics = read_metrics(study.metrics or {}, study.folder, study.game, paths)
        groups = [(*point, *steps) for point in points for steps in product(*axes)]
        ranges = {path: _fitted(study, game, base, groups[0], path, span) for path, span in ranges.items()}
        cells = [
            _cell(study, game, base, number, (*steps, *draw), paths)
            for number, (draw, steps) in enumerate(product(_draws(study, ranges, count), groups))
        ]
        for cell in cells[len(groups) :]:
            _check_can_pool(cells[cell.number % len(groups)], cell)
    shown = column_values([{path: cell.values[path] for path in chosen} for cell in cells])
    described = {path: (str(span), span.ends) for path, span in ranges.items()}
    for number, values in enumerate(shown):
        draw, group = divmod(number, len(groups))
        cell = replace(cells[number], label=label_of(values), metrics=metrics)
        if ranges:
            label = f"{cell.label}, draw {draw}" if values else f"draw {draw}"
            cell = replace(cell, label=label, draw=draw, group=group, deals=draw, drawn_from=described)
        cells[number] = cell
    return cells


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
        return _steps(study, game, *_split(path, keys), study.sweep[path])


def _steps(study: Study, game: type[Conditions], key: str, inner: str, values: list[Any]) -> list[_Step]:
    steps: dict[str, _Step] = {}
    for position, value in enumerate(values, 1):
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
) -> dict[str, Distribution]:
    ranges: dict[str, Distribution] = {}
    for path, given in list((study.uncertain or {}).items())[1:]:  # after `draws`
        with located(f"uncertain: {path}"):
            key, inner = _split(path, keys)
            if not inner and key in _NEVER_DRAWN:
                raise InputError("cannot be drawn, since findings could not be pooled over it; sweep it")
            if (span := distribution(given)) is None:
                if key in chosen:
                    raise InputError(f'cannot be "{given}" while {key} differs from cell to cell')
                low, high, median = game.calibration(key, base[key], inner)
                span = Calibrated(low=low, high=high, median=median)
            if isinstance(span, Choices):
                span = Choices(choices=_steps(study, game, key, inner, span.choices))
            elif not inner:
                raise InputError("should have choices, or be a path to a number, such as pieces.friction")
            if ranges.setdefault(f"{key}.{inner}" if inner else key, span) is not span:
                raise InputError("is given twice")
    return ranges


def _fitted(
    study: Study, game: type[Conditions], base: dict[str, Any], steps: _Steps, path: str, span: Distribution
) -> Distribution:
    """A range gives whole numbers to a setting that takes no others. Undrawn choices are checked too."""

    def check(value: Any) -> None:
        _cell(study, game, base, None, (*steps, _drawn_step(path, value)), [])

    if isinstance(span, Choices):
        with located(f"uncertain: {path}"):
            for choice in span.choices:
                check(choice)
    elif isinstance(span, Uniform) and span.low.is_integer() and span.high.is_integer():
        try:
            check(span.high - 0.5)
        except InputError:
            with suppress(InputError):
                check(int(span.high))
                return Whole(low=int(span.low), high=int(span.high))
    return span


def _drawn_step(path: str, value: Any) -> _Step:
    key, _, inner = path.partition(".")
    return value if isinstance(value, _Step) else _Step(key, inner, value, value)


def _draws(study: Study, ranges: dict[str, Distribution], count: int) -> list[_Steps]:
    draws = drawn(ranges, count, study.seed) if ranges else [{}]
    return [tuple(_drawn_step(path, value) for path, value in values.items()) for values in draws]


def _check_can_pool(first: Cell, other: Cell) -> None:
    """Draws are pooled seat by seat and strategy by strategy, so they must agree on who plays whom."""

    def table(cell: Cell) -> dict[str, Any]:
        sides = {f"rules.{name}": cell.conditions.options().get(name) for name in ("mode", "teams")}
        return sides | {"players": cell.conditions.players, "strategies": [e.label for e in cell.entrants]}

    for (name, one), two in zip(table(first).items(), table(other).values(), strict=True):
        if one != two:
            raise InputError(
                f"uncertain: {name} differs from draw to draw, so they cannot be pooled; sweep it"
            )


def _cell(
    study: Study,
    game: type[Conditions],
    base: dict[str, Any],
    number: int | None,
    steps: _Steps,
    paths: list[str],
) -> Cell:
    values: dict[str, Any] = dict.fromkeys(paths) | {step.path: step.shown for step in steps}
    loaded = base | {step.key: step.value for step in steps if not step.inner}
    parameters = {step.inner: step.value for step in steps if step.inner and step.key == "strategies"}
    with located(f"cell {number} ({label_of(values)})") if steps and number is not None else nullcontext():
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
        number=number or 0,
        values=values,
        label=label_of(values),
        seed=study.seed,
        entrants=entrants,
        matchups=loaded["matchups"],
        conditions=conditions,
    )
