"""A study as its author wrote it, in a file or in Python."""

import math
import os
from collections.abc import Mapping
from pathlib import Path, PurePath
from typing import Any, Literal, Self

import numpy as np
from pydantic import BaseModel, Field, PrivateAttr, field_validator, model_validator

from splash_sim.core.errors import InputError, plain_name
from splash_sim.core.files import FORMAT_VERSION, PathLike, check_version, read_toml
from splash_sim.core.settings import Settings
from splash_sim.study.games.conditions import dotted
from splash_sim.study.schedule import MAX_GAMES, Matchups
from splash_sim.study.spec.uncertain import checked_uncertain

MAX_CELLS = 2_000

# The keys that may differ from cell to cell. The others hold for the whole study.
CELL_KEYS = (
    "players",
    "strategies",
    "matchups",
    "rules",
    "hand",
    "pieces",
    "physics",
    "audit",
    "engine",
    "audit_engine",
    "rotate_hands",
)


class Study(Settings):
    """The keys of a study file. A key left as None takes its game's default.

    Attributes:
        game: "splash" or "lighthouse".
        seed: Fixes every game.
        games: The games in each cell. With `precision`, a ceiling.
        precision: Stops a cell once its win rates are known this well.
        players: The seats at the table.
        strategies: Names, tables, classes or instances.
        matchups: Who sits where: "rotate", "all" or "fixed".
        rules: A table, a file, or for Splash a preset's name.
        hand: For Splash, a hand or a list of them by seat.
        pieces: For Splash, a piece set or a table of changes to one.
        physics: For Splash, "auto" or "bullet".
        audit: For Splash, the share of skipped placements that the engine checks.
        engine: For Splash, "pybullet" or "mujoco".
        audit_engine: For Splash, the engine of the audit. The same one by default.
        rotate_hands: For Splash, whether the hands move round the seats from round to round.
        sweep: Dotted paths, each with its list of values.
        points: A CSV or .xlsx file, or a list of tables, with dotted paths as keys. Each row is a cell.
        uncertain: The number of `draws`, and dotted paths with [low, high], "calibrated" or a distribution.
        metrics: Names for further columns, each with a function of a game's record, or "file.py:function".

    Raises:
        InputError: A key is unknown or out of range, or neither `games` nor `precision` is given.

    Example:
        >>> import splash_sim
        >>> splash_sim.Study(games=100, sweep={"players": [2, 3]}).sweep
        {'players': [2, 3]}
    """

    game: Literal["splash", "lighthouse"] = "splash"
    seed: int = Field(default=0, ge=0)
    games: int | None = Field(default=None, ge=1, le=MAX_GAMES)
    precision: float | None = Field(default=None, ge=0.0001, lt=0.5)
    players: int | None = None
    strategies: Any = None
    matchups: Matchups = "rotate"
    rules: Any = None
    hand: Any = None
    pieces: Any = None
    physics: Literal["auto", "bullet"] = "auto"
    audit: float = Field(default=0.0, ge=0, le=1)
    engine: Literal["pybullet", "mujoco"] = "pybullet"
    audit_engine: str | None = None
    rotate_hands: bool = False
    sweep: dict[str, list[Any]] = Field(default_factory=dict)
    points: Any = None
    uncertain: dict[str, Any] | None = None
    metrics: dict[str, Any] | None = None

    _folder: Path = PrivateAttr(default_factory=Path)
    _source: str | None = PrivateAttr(default=None)

    @field_validator("sweep", mode="before")
    @classmethod
    def _dotted_paths(cls, table: Any) -> Any:
        if not isinstance(table, Mapping):
            return table
        axes: dict[str, list[Any]] = {}
        for path, values in dotted(table):
            if plain_name(path) in map(plain_name, axes):
                raise InputError(f"{path!r} is given twice")
            if not isinstance(values, list | tuple | range | np.ndarray) or not len(values):
                raise InputError(f"{path!r} should be a list of one or more values (got {values!r:.60})")
            if math.prod(map(len, axes.values())) * len(values) > MAX_CELLS:
                raise InputError(f"the grid has more than the limit of {MAX_CELLS:,} cells")
            axes[path] = values.tolist() if isinstance(values, np.ndarray) else list(values)
        return axes

    @field_validator("uncertain", mode="before")
    @classmethod
    def _ranges(cls, table: Any) -> Any:
        return None if table is None else checked_uncertain(table, MAX_CELLS)

    @field_validator("points", mode="before")
    @classmethod
    def _rows_of_a_frame(cls, points: Any) -> Any:
        if not hasattr(points, "notna"):
            return points
        return points.astype(object).where(points.notna(), None).to_dict("records")

    @model_validator(mode="after")
    def _has_an_end(self) -> Self:
        if self.games is None and self.precision is None:
            raise InputError("games: is missing; give the games in each cell, or a precision to reach")
        return self

    @property
    def folder(self) -> Path:
        """What the paths in the study are relative to."""
        return self._folder

    @property
    def source(self) -> str | None:
        """The file that it was read from."""
        return self._source

    def given(self) -> dict[str, Any]:
        """The keys that were set, with their values as they were given."""
        return {key: value for key, value in self if key in self.model_fields_set and value is not None}

    def with_changes(self, changes: Mapping[str, Any]) -> "Study":
        """A study with other values. A dotted path becomes a swept path that has one value."""
        axes = {path: values for path, values in self.sweep.items() if path not in changes}
        axes |= {path: [value] for path, value in changes.items() if "." in path}
        whole = {key: value for key, value in changes.items() if "." not in key}
        return _parse({**self.given(), "sweep": axes, **whole}, self.folder, self.source)

    def on_engine(self, engine: str | None) -> "Study":
        """The study with `engine` in place of its own, if one is given."""
        if engine is None:
            return self
        if "engine" in map(plain_name, self.sweep):
            raise InputError(f"{self.source or 'study'}: sweeps the engine, so no other can be given")
        return self.with_changes({"engine": engine})


StudySource = Study | Mapping[str, Any] | PathLike


def load_study(source: StudySource, *, folder: PathLike | None = None) -> Study:
    """Read a study, without playing it.

    Args:
        source: A TOML file, or a mapping with the same keys.
        folder: What the paths in it are relative to. By default the file's folder, or the current one.

    Raises:
        InputError: The file cannot be read, or a key is unknown or out of range.

    Example:
        >>> import splash_sim
        >>> splash_sim.load_study({"game": "lighthouse", "games": 100}).matchups
        'rotate'
    """
    if isinstance(source, Study):
        return source
    if isinstance(source, Mapping):
        data = dict(source)
        check_version(data.pop("format_version", FORMAT_VERSION), "study")
        return _parse(data, Path(folder or ""), None)
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"study: should be a file or a table (got {source!r:.60})")
    return _parse(read_toml(source), Path(folder or Path(source).parent), str(source))


def plain(value: Any) -> Any:
    """`value` as data that JSON and TOML can hold. An object from Python is only named."""
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json", exclude_none=True)
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items() if item is not None}
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, PurePath):
        return str(value)
    return str(getattr(value, "__name__", None) or getattr(value, "label", type(value).__name__))


def _parse(data: Mapping[str, Any], folder: Path, source: str | None) -> Study:
    study = Study.parse(data, source or "study")
    study._folder, study._source = folder, source
    return study
