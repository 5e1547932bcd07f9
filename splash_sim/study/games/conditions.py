"""What the runner needs of a game: its conditions of play, read from a study or from a results folder."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path, PurePath
from typing import Any, ClassVar, NamedTuple, Self

from splash_sim.core.errors import InputError, plain_name
from splash_sim.study.schedule import Integers

Columns = dict[str, Any]


class Batch(NamedTuple):
    """Games to be played. Play game `index` inside `blame(index)`, so that a failure names it."""

    strategies: Sequence[Any]
    seats: Integers  # (games, players): indices into `strategies`
    seeds: Integers
    shifts: Integers  # how many seats on the hands have moved
    blame: Callable[[int], AbstractContextManager[None]]
    measure: Callable[[int, Any], None] | None  # to be given each game's index and record
    stem: Callable[[int], str]  # what the files of a failed game are called

    def seated(self, index: int) -> list[Any]:
        return [self.strategies[strategy] for strategy in self.seats[index]]

    def play(self, conditions: "Conditions", index: int) -> Any:
        """The record of one game."""
        with self.blame(index):
            record = conditions.play(self.seated(index), int(self.seeds[index]), int(self.shifts[index]))
            if self.measure is not None:
                self.measure(index, record)
        return record


class Played(NamedTuple):
    """What a batch came to."""

    tables: dict[str, Columns]  # each table's own columns, with `index`: each row's game in the batch
    files: dict[str, bytes]  # what shows the failed games, by its path in the results folder


class Conditions(ABC):
    """All that fixes a game but its strategies and its seed. It needs no files once it is made."""

    game: ClassVar[str]
    keys: ClassVar[tuple[str, ...]]  # the study's keys that this game adds to the common ones
    default_strategy: ClassVar[str]
    built_in: ClassVar[Mapping[str, type]]  # the package's own strategies, by name

    @staticmethod
    @abstractmethod
    def make_strategy(source: Any, folder: Path, parameters: Mapping[str, Any]) -> tuple[Any, str]:
        """A strategy, and its name with its parameters."""

    @staticmethod
    @abstractmethod
    def read(key: str, value: Any, folder: Path) -> Any:
        """The value of one of `keys`, with any file that it names loaded. None is the default."""

    @staticmethod
    @abstractmethod
    def change(key: str, loaded: Any, path: str, value: Any) -> Any:
        """What `read` gave, with `value` at the dotted `path` inside it."""

    @classmethod
    @abstractmethod
    def build(cls, loaded: Mapping[str, Any], players: int | None, strategies: Sequence[Any]) -> Self:
        """The checked conditions. Without `players`, the count suits the strategies."""

    @property
    @abstractmethod
    def players(self) -> int: ...

    @property
    def hand_period(self) -> int:
        """The shifts round the table after which the hands are back in their seats."""
        return 1

    @staticmethod
    def calibration(key: str, loaded: Any, path: str) -> tuple[float, float, float]:
        """The 95% interval, then the estimate, that a calibration gave for the dotted `path` in a key."""
        raise InputError('only hand.scale and hand.N.scale can be "calibrated"')

    def own_code(self) -> dict[str, Any]:
        """The objects of the user's own classes, by a name for messages. Data cannot stand for them."""
        return {}

    @abstractmethod
    def options(self) -> dict[str, Any]:
        """The `[rules]` table, with every default filled in."""

    @abstractmethod
    def describe(self) -> dict[str, Any]:
        """The resolved settings, as plain data."""

    @classmethod
    @abstractmethod
    def restore(
        cls, settings: Mapping[str, Any], pieces: dict[str, Any] | None, own: Mapping[str, Any]
    ) -> Self:
        """The conditions again, from a cell's settings and what `piece_data` and `own_code` gave."""

    def piece_data(self) -> dict[str, Any] | None:
        """The pieces with their geometry, which `describe` only sums up."""
        return None

    def physics_identity(self) -> dict[str, Any] | None:
        """The physics that plays these games on this machine, if they have any."""
        return None

    @abstractmethod
    def assumptions(self) -> list[str]:
        """What the results take for granted, as sentences."""

    @abstractmethod
    def chunk_sizes(self, strategies: Sequence[Any]) -> tuple[int, int]:
        """The fewest and the most games in a chunk."""

    @abstractmethod
    def play(self, seated: Sequence[Any], seed: int, shift: int) -> Any:
        """The game's own record of one game."""

    def row(self, record: Any) -> dict[str, Any]:
        """What the games table keeps of a record."""
        return {"winners": join_seats(record.winners), "ended_by": record.ended_by, "turns": record.turns}

    def account(self, record: Any) -> str:
        """A game's record in words."""
        return str(record)

    @abstractmethod
    def tabulate(self, batch: Batch) -> Played:
        """Play the batch."""


def join_seats(seats: Sequence[int]) -> str:
    return "|".join(map(str, seats))


def with_key(table: Mapping[str, Any], key: str, value: Any) -> dict[str, Any]:
    """`table` with `key` set, however the key was spelled there."""
    return {name: item for name, item in table.items() if plain_name(name) != plain_name(key)} | {key: value}


def dotted(table: Mapping[Any, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Each value by its dotted path. TOML reads a dotted key without quotes as nested tables."""
    for key, value in table.items():
        if isinstance(value, Mapping) and value:
            yield from dotted(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def name_or_path(value: Any, names: Iterable[str], folder: Path) -> str | Path:
    """One of `names`, or a file beside the study. A bare word that is neither is left to be refused."""
    if not isinstance(value, str | PurePath):
        raise InputError(f"should be a name, a file or a table (got {value!r:.60})")
    if isinstance(value, str) and plain_name(value) in names:
        return plain_name(value)
    path = folder / str(value).replace("\\", "/")
    return path if path.suffix or path.is_file() else str(value)
