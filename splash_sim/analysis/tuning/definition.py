"""A tuning file: a study of the starting design, with a [tune] table of ranges and targets."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from pydantic import Field, field_validator, model_validator

from splash_sim.analysis.statistics.cells import is_cooperative
from splash_sim.analysis.statistics.estimates import MIN_GAMES
from splash_sim.analysis.tuning.targets import Targets
from splash_sim.core.errors import InputError, plain_name
from splash_sim.core.files import PathLike, read_toml
from splash_sim.core.settings import Settings
from splash_sim.study.schedule import MAX_GAMES
from splash_sim.study.spec.cell import value_text
from splash_sim.study.spec.definition import CELL_KEYS, Study, load_study
from splash_sim.study.spec.grid import build_cells

MAX_TRIALS = 2_000
MAX_CHOICES = 100
CONFIRM_FACTOR = 4

Design = dict[str, Any]  # a value for each tuned path


class Span(Settings):
    """The numbers from `low` to `high`: whole ones if both ends and the step are written whole."""

    low: int | float
    high: int | float
    step: int | float | None = Field(default=None, gt=0)

    @model_validator(mode="before")
    @classmethod
    def _numbers(cls, data: Any) -> Any:
        for key, value in data.items():
            if isinstance(value, bool) or not isinstance(value, int | float | None):
                raise InputError(f"{key}: should be a number (got {value!r:.60})")
        return data

    @model_validator(mode="after")
    def _has_room(self) -> Self:
        if self.low >= self.high:
            raise InputError(f"low should be below high (got {self.low} and {self.high})")
        steps = (self.high - self.low) / self.step if self.step else 1
        if abs(steps - round(steps)) > 1e-9 or round(steps) < 1:
            raise InputError(f"steps of {self.step} do not lead from {self.low} to {self.high}")
        return self

    @property
    def whole(self) -> bool:
        return all(isinstance(number, int) for number in (self.low, self.high, self.step or 1))


class Search(Settings):
    """The [tune] table."""

    ranges: dict[str, Any]  # each a Span, or a list of choices
    targets: Targets
    trials: int = Field(default=30, ge=1, le=MAX_TRIALS)
    finalists: int = Field(default=2, ge=1, le=10)
    confirm_games: int | None = Field(default=None, ge=MIN_GAMES, le=MAX_GAMES)

    @field_validator("ranges", mode="before")
    @classmethod
    def _read_ranges(cls, table: Any) -> Any:
        if not isinstance(table, Mapping):
            return table
        ranges: dict[str, Any] = {}
        for path, given in _paths(table):
            if plain_name(path) in map(plain_name, ranges):
                raise InputError(f"{path!r} is given twice")
            if "." not in path and plain_name(path) not in CELL_KEYS:
                raise InputError(
                    f"{path!r} cannot be tuned; a path starts with one of {', '.join(CELL_KEYS)}"
                )
            ranges[path if "." in path else plain_name(path)] = _range(path, given)
        if not ranges:
            raise InputError("should name at least one setting to tune")
        return ranges


def _paths(table: Mapping[Any, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """TOML reads a dotted key without quotes as nested tables, and a span is a table too."""
    for key, value in table.items():
        if isinstance(value, Mapping) and any(isinstance(item, Mapping | list) for item in value.values()):
            yield from _paths(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def _range(path: str, given: Any) -> Span | list[Any]:
    if isinstance(given, Mapping):
        return Span.parse(given, path)
    if not isinstance(given, list | tuple) or not 1 <= len(given) <= MAX_CHOICES:
        raise InputError(
            f"{path}: should be {{ low = ..., high = ... }}, or a list of 1 to {MAX_CHOICES} choices "
            f"(got {given!r:.60})"
        )
    return list(given)


@dataclass(frozen=True)
class Problem:
    """A checked tuning file."""

    start: Study
    search: Search
    source: str | None

    @property
    def games(self) -> int:
        return self.start.games or 0

    @property
    def confirm_games(self) -> int:
        return self.search.confirm_games or min(CONFIRM_FACTOR * self.games, MAX_GAMES)

    def study(self, design: Design) -> Study:
        """The study of `design`. Raises InputError if it cannot be played, or cannot show a target."""
        study = self.start.with_changes(design)
        try:
            (cell,) = build_cells(study)
        except InputError as error:
            # The design is played as a grid of one cell, which is not how its author thinks of it.
            raise InputError(
                str(error).removeprefix("study: ").removeprefix("sweep: ").removeprefix("cell 0 ")
            ) from None
        settings = cell.describe()["settings"]
        self.search.targets.check_fit(settings, cooperative=is_cooperative(settings))
        return study


def load_problem(source: PathLike | Mapping[str, Any], engine: str | None = None) -> Problem:
    """A tuning problem from a TOML file, or from a mapping with the same keys."""
    in_memory = isinstance(source, Mapping)
    data = dict(source) if isinstance(source, Mapping) else read_toml(source)
    name = "tuning" if in_memory else str(source)
    tables = [key for key in data if plain_name(key) == "tune"]
    if len(tables) != 1:
        raise InputError(f"{name}: should have one [tune] table, with [tune.ranges] and [tune.targets]")
    search = Search.parse(data.pop(tables[0]), f"{name}: tune")
    try:
        start = load_study(data, folder=None if in_memory else Path(name).parent).on_engine(engine)
        if engine is not None and "engine" in search.ranges:
            raise InputError("tunes the engine, so no other can be given")
        problem = Problem(start, search, None if in_memory else name)
        _check(problem)
    except InputError as error:
        raise InputError(f"{name}: {str(error).removeprefix('study: ')}") from None
    return problem


def _check(problem: Problem) -> None:
    """Find a mistake now, not in the middle of the search."""
    start = problem.start
    if any(len(values) > 1 for values in start.sweep.values()):
        raise InputError("sweep: a tuning starts from one design; move what may vary to [tune.ranges]")
    if start.points is not None or start.uncertain is not None:
        raise InputError("a tuning starts from one design, so it takes no points and no [uncertain]")
    if start.precision is not None or problem.games < MIN_GAMES:
        raise InputError(f"games: give the games for each trial, {MIN_GAMES} or more, and no precision")
    problem.study({})
    for path, allowed in problem.search.ranges.items():
        for value in _samples(allowed):
            try:
                problem.study({path: value})
            except InputError as error:
                cause = str(error).removeprefix(f"({path} = {value_text(value)}): ").removeprefix(f"{path}: ")
                raise InputError(f"tune: ranges: {path} = {value_text(value)}: {cause}") from None


def _samples(allowed: Span | list[Any]) -> list[Any]:
    if isinstance(allowed, list):
        return allowed
    if allowed.whole:
        return [allowed.low, allowed.high]
    # A value inside shows up a count that was given a fractional range.
    inside = allowed.low + (allowed.step or (allowed.high - allowed.low) / 3.14159)
    return [allowed.low, allowed.high, round(inside, 4)]
