"""What moves a game on: a roll of the dice, or a player's choice. Islands are places in the ring."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Roll:
    """A face for each die.

    Attributes:
        faces: Colours, "boat" or "wild", in the order of the dice.

    Example:
        >>> import lighthouse
        >>> state, events = lighthouse.step(lighthouse.start(), lighthouse.Roll(("boat", "boat")))
        >>> state.boat
        1
    """

    faces: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Place:
    """Put a rolled colour, or Wally's free piece, on a lighthouse.

    Attributes:
        island: The lighthouse's place in the ring, from 0.
        colour: The colour of the disk or the light.

    Example:
        >>> import lighthouse
        >>> state, events = lighthouse.step(lighthouse.start(cards=range(8)), lighthouse.Roll(("red", "red")))
        >>> state, events = lighthouse.step(state, lighthouse.Place(0, "red"))
        >>> state.lighthouses[0].disks
        ('red',)
    """

    island: int
    colour: str


@dataclass(frozen=True, slots=True)
class Rob:
    """Take the top disk off another player's lighthouse.

    Attributes:
        island: The lighthouse's place in the ring, from 0.

    Example:
        >>> import lighthouse
        >>> lighthouse.Rob(3).island
        3
    """

    island: int


@dataclass(frozen=True, slots=True)
class Spare:
    """Rob nobody.

    Example:
        >>> import lighthouse
        >>> lighthouse.Spare() in lighthouse.legal_choices(lighthouse.start())
        False
    """


Choice = Place | Rob | Spare
Action = Roll | Choice
