"""One point of a study's grid, with everything resolved."""

from dataclasses import dataclass
from typing import Any

from splash_sim.study.games.conditions import Conditions
from splash_sim.study.schedule import Integers, Matchups, round_length, seating_cycle
from splash_sim.study.spec.entrants import Entrant
from splash_sim.study.spec.user_code import fingerprint


@dataclass(frozen=True, kw_only=True, eq=False)
class Cell:
    number: int
    values: dict[str, Any]  # each swept path's value, as plain data
    seed: int  # the study's
    entrants: tuple[Entrant, ...]
    matchups: Matchups
    conditions: Conditions

    @property
    def label(self) -> str:
        return label_of(self.values)

    @property
    def strategies(self) -> list[Any]:
        return [entrant.strategy for entrant in self.entrants]

    @property
    def cycle(self) -> Integers:
        """The seatings that its games go through, again and again."""
        return seating_cycle(len(self.entrants), self.conditions.players, self.matchups)

    @property
    def round_length(self) -> int:
        return round_length(len(self.entrants), self.matchups)

    def seating(self, seats: Integers) -> str:
        return "|".join(self.entrants[index].label for index in seats)

    def describe(self) -> dict[str, Any]:
        """Its entry in the manifest."""
        strategies = [
            {"label": entrant.label, "name": entrant.name, "fingerprint": fingerprint(entrant.strategy)}
            for entrant in self.entrants
        ]
        table = {"players": self.conditions.players, "strategies": strategies, "matchups": self.matchups}
        return {
            "cell": self.number,
            "label": self.label,
            "values": self.values,
            "settings": table | self.conditions.describe(),
            "physics": self.conditions.physics_identity(),
            "assumed": self.conditions.assumptions(),
        }


def label_of(values: dict[str, Any]) -> str:
    return ", ".join(f"{path} = {value_text(value)}" for path, value in values.items()) or "all games"


def value_text(value: Any) -> str:
    """A swept value as a person would write it."""
    if isinstance(value, list):
        return f"[{', '.join(map(value_text, value))}]"
    if isinstance(value, dict):
        return f"{{{label_of(value) if value else ''}}}"
    return str(value).lower() if isinstance(value, bool) else str(value)
