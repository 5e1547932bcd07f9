"""Lighthouse Ambush in a study."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path, PurePath
from typing import Any, Self

import numpy as np
import pyarrow as pa

import lighthouse
from lighthouse.checks import MAX_PLAYERS
from lighthouse.outcomes import is_compiled
from lighthouse.state import ENDINGS
from splash_sim.core.errors import InputError
from splash_sim.study.games.conditions import Batch, Conditions, Played, join_seats, name_or_path, with_key
from splash_sim.study.games.lighthouse_strategies import read_strategy

_SEAT_ENTRY = "head_start."


@dataclass(frozen=True, eq=False)
class LighthouseConditions(Conditions):
    game = "lighthouse"
    keys = ("rules",)
    default_strategy = lighthouse.strategies.DEFAULT_STRATEGY
    built_in = lighthouse.strategies.STRATEGIES

    setup: lighthouse.Setup

    @staticmethod
    def make_strategy(source: Any, folder: Path, parameters: Mapping[str, Any]) -> tuple[Any, str]:
        return read_strategy(source, folder, parameters)

    @staticmethod
    def read(key: str, value: Any, folder: Path) -> Any:
        """The table stays as typed, since its defaults depend on the cell's mode and players."""
        if isinstance(value, str | PurePath):
            value = lighthouse.load_setup(name_or_path(value, (), folder)).rules
        if isinstance(value, lighthouse.Rules):
            return {field.name: getattr(value, field.name) for field in fields(value)}
        if not isinstance(value, Mapping | None):
            raise InputError(f"should be a table or a set-up file (got {value!r:.60})")
        return dict(value or {})

    @staticmethod
    def change(key: str, loaded: Any, path: str, value: Any) -> Any:
        return with_key(loaded, path, value)

    @classmethod
    def build(cls, loaded: Mapping[str, Any], players: int | None, strategies: Sequence[Any]) -> Self:
        if players is None:
            players = len(strategies) if 2 <= len(strategies) <= MAX_PLAYERS else 2
        setup = _setup(players, loaded["rules"])
        for strategy in strategies:
            strategy.check(setup)
        return cls(setup)

    @property
    def players(self) -> int:
        return self.setup.players

    def options(self) -> dict[str, Any]:
        return dict(self.setup.to_dict()["rules"])

    def describe(self) -> dict[str, Any]:
        options = self.options()
        if not self.setup.head_start_disks:
            del options["head_start"]  # so a study stored before the option existed is still the same study
        return {"setup": options}

    @classmethod
    def restore(
        cls, settings: Mapping[str, Any], pieces: dict[str, Any] | None, own: Mapping[str, Any]
    ) -> Self:
        return cls(lighthouse.Setup(players=settings["players"], rules=settings["setup"]))

    def assumptions(self) -> list[str]:
        return [*self.setup.assumptions, *self.setup.notes]

    def chunk_sizes(self, strategies: Sequence[Any]) -> tuple[int, int]:
        return (2_000, 4_000) if is_compiled(strategies) else (100, 2_000)

    def play(self, seated: Sequence[Any], seed: int, shift: int) -> lighthouse.GameRecord:
        return lighthouse.play(self.setup, seated, seed=seed)

    def tabulate(self, batch: Batch) -> Played:
        # The winning seats are bits, so that each set of them is turned into text only once.
        winners, endings, turns = np.zeros((3, len(batch.seeds)), np.int64)
        tables = np.ravel_multi_index(tuple(batch.seats.T), (len(batch.strategies),) * self.players)
        for table in np.unique(tables):
            games = np.flatnonzero(tables == table)
            seated = batch.seated(games[0])
            if is_compiled(seated) and batch.measure is None:
                outcomes = lighthouse.play_games(self.setup, seated, batch.seeds[games])
                winners[games] = outcomes.won @ (1 << np.arange(self.players))
                endings[games], turns[games] = outcomes.ending, outcomes.turns
                continue
            for game in games.tolist():
                record = batch.play(self, game)
                winners[game] = sum(1 << seat for seat in record.winners)
                endings[game], turns[game] = ENDINGS.index(record.ended_by), record.turns
        seats = range(self.players)
        sides = [join_seats([seat for seat in seats if bits >> seat & 1]) for bits in range(1 << len(seats))]
        columns = {
            "index": np.arange(len(turns)),
            "winners": pa.array(sides).take(winners),
            "ended_by": pa.array(ENDINGS).take(endings),
            "turns": turns,
            "finished": endings != ENDINGS.index("unfinished"),
        }
        return Played({"games": columns}, {})


def _setup(players: int, table: Mapping[str, Any]) -> lighthouse.Setup:
    """A key "head_start.N" sets the entry of seat N, and the other seats keep theirs."""
    entries = {key: table[key] for key in table if str(key).startswith(_SEAT_ENTRY)}
    rules: Any = {key: table[key] for key in table if key not in entries}
    setup = lighthouse.Setup(players=players, rules=rules)
    if not entries:
        return setup
    by_seat = {f"{_SEAT_ENTRY}{seat}": disks for seat, disks in enumerate(setup.head_start_by_seat)}
    if unknown := [key.removeprefix(_SEAT_ENTRY) for key in entries if key not in by_seat]:
        raise InputError(
            f"rules.head_start: has no seat {unknown[0]!r}; the seats are 0 to {setup.players - 1}"
        )
    return _setup(players, with_key(rules, "head_start", list((by_seat | entries).values())))
