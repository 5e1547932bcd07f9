"""The log of a game: one event for each thing that happened."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

from lighthouse.actions import Action, Place, Rob, Roll, Spare

Kind = Literal["roll", "boat", "boat_back", "rob", "spare", "place", "free", "finish", "wally", "end"]

_SENTENCES = {
    "roll": "Turn {turn}: seat {seat} rolls {rolled}.",
    "boat": "The boat moves to step {step}.",
    "boat_back": "The boat has reached the big island, and goes back to step {step}.",
    "rob": "Seat {seat} takes the {colour} disk off island {island}.",
    "spare": "Seat {seat} robs nobody.",
    "place": "Seat {seat} puts {colour} on island {island}.",
    "free": "Seat {seat} puts Wally's free {colour} on island {island}.",
    "finish": "The lighthouse on island {island} is finished.",
    "wally": "Wally moves {step} on, to island {island}.",
    "end": "{outcome}",
}


@dataclass(frozen=True, slots=True)
class Event:
    """Turns count from 1. The fields that a kind does not use are None."""

    kind: Kind
    turn: int
    seat: int
    faces: tuple[str, ...] | None = None
    island: int | None = None
    colour: str | None = None
    step: int | None = None  # the boat's new position, or how far Wally went
    outcome: str | None = None

    @property
    def action(self) -> Action | None:
        """The roll or choice that this records, or None if it only followed from one."""
        if self.faces is not None:
            return Roll(self.faces)
        if self.island is not None and self.colour is not None:
            return Rob(self.island) if self.kind == "rob" else Place(self.island, self.colour)
        return Spare() if self.kind == "spare" else None

    def to_dict(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value is not None}

    def __str__(self) -> str:
        return _SENTENCES[self.kind].format(rolled=" and ".join(self.faces or ()), **asdict(self))
