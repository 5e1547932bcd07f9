"""One point of a study's grid, with everything resolved."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from splash_sim.study.games.conditions import Conditions
from splash_sim.study.schedule import (
    MAX_GAMES,
    Integers,
    Matchups,
    game_seeds,
    hand_shifts,
    round_length,
    seating_cycle,
)
from splash_sim.study.spec.entrants import Entrant
from splash_sim.study.spec.user_code import fingerprint


@dataclass(frozen=True, kw_only=True, eq=False)
class Cell:
    number: int
    values: dict[str, Any]  # each swept path's value, as plain data
    label: str
    seed: int  # the study's
    entrants: tuple[Entrant, ...]
    matchups: Matchups
    conditions: Conditions
    metrics: Mapping[str, Callable[[Any], Any]] = field(default_factory=dict)
    draw: int | None = None  # of the study's uncertain values
    group: int | None = None  # shared by the cells that differ only in their draw
    deals: int = 0  # which set of random numbers its games have; cells with one set are paired
    # Each uncertain path's distribution in words, and its range if it has one.
    drawn_from: Mapping[str, tuple[str, list[float] | None]] = field(default_factory=dict)

    @property
    def strategies(self) -> list[Any]:
        return [entrant.strategy for entrant in self.entrants]

    @property
    def cycle(self) -> Integers:
        """The seatings that its games go through, again and again."""
        return seating_cycle(len(self.entrants), self.conditions.players, self.matchups)

    @property
    def round_length(self) -> int:
        """After every so many games, each strategy has had each seat with each hand equally often."""
        return round_length(len(self.entrants), self.matchups) * self.conditions.hand_period

    @property
    def code(self) -> list[Any]:
        """Whatever in it may reach a user's code."""
        return [*self.strategies, *self.conditions.own_code().values(), *self.metrics.values()]

    def blocks(self, games: Integers) -> Integers:
        """The number of each game's random numbers, from which its seed comes."""
        return self.deals * MAX_GAMES + games

    def places(self, games: Integers) -> Integers:
        """Where in the order of seatings each game comes.

        Each set of deals starts at a round of its own, and somewhere within it. Otherwise the seats that the
        last, unfinished round favours would be the same in every draw.
        """
        start = int(game_seeds(self.seed, np.array([-self.deals]))[0]) if self.deals else 0
        skipped, within = divmod(start, self.round_length)
        return (games // self.round_length + skipped) * self.round_length + (
            games + within
        ) % self.round_length

    def hand_shifts(self, games: Integers) -> Integers:
        seating_round = round_length(len(self.entrants), self.matchups)
        return hand_shifts(games, seating_round, len(self.cycle), self.conditions.hand_period)

    def seating(self, seats: Integers) -> str:
        return "|".join(self.entrants[index].label for index in seats)

    def describe(self) -> dict[str, Any]:
        """Its entry in the manifest."""
        strategies = [
            {"label": entrant.label, "name": entrant.name, "fingerprint": fingerprint(entrant.strategy)}
            for entrant in self.entrants
        ]
        table = {"players": self.conditions.players, "strategies": strategies, "matchups": self.matchups}
        if own := self.conditions.own_code():
            table["own_code"] = {name: {"fingerprint": fingerprint(code)} for name, code in own.items()}
        return {
            "cell": self.number,
            "label": self.label,
            "values": self.values,
            **({} if self.draw is None else {"draw": self.draw, "group": self.group}),
            "settings": table | self.conditions.describe(),
            "physics": self.conditions.physics_identity(),
            "assumed": self.conditions.assumptions(),
        }


def label_of(values: dict[str, Any]) -> str:
    given = (f"{path} = {value_text(value)}" for path, value in values.items() if value is not None)
    return ", ".join(given) or "all games"


def value_text(value: Any) -> str:
    """A swept value as a person would write it."""
    if isinstance(value, list):
        return f"[{', '.join(map(value_text, value))}]"
    if isinstance(value, dict):
        return f"{{{label_of(value) if value else ''}}}"
    return str(value).lower() if isinstance(value, bool) else str(value)
