"""What moves a game on: a roll of the dice, or a player's choice. Islands are places in the ring."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Roll:
    """A face for each die."""

    faces: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Place:
    """Put a rolled colour, or Wally's free piece, on a lighthouse."""

    island: int
    colour: str


@dataclass(frozen=True, slots=True)
class Rob:
    """Take the top disk off another player's lighthouse."""

    island: int


@dataclass(frozen=True, slots=True)
class Spare:
    """Rob nobody."""


Choice = Place | Rob | Spare
Action = Roll | Choice
