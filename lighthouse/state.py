"""The table at one moment, as an immutable value."""

from dataclasses import dataclass
from typing import Literal

from lighthouse import view
from lighthouse.rules import DISKS, LIGHT, Setup

Phase = Literal["roll", "rob", "place", "free", "over"]
Ending = Literal["lighthouses", "boat", "unfinished"]
ENDINGS: tuple[Ending, ...] = ("lighthouses", "boat", "unfinished")


@dataclass(frozen=True, slots=True)
class Lighthouse:
    """An island in play and what stands on it."""

    card: int  # its place in `rules.islands`
    colours: tuple[str, str]
    owner: int
    disks: tuple[str, ...] = ()  # from the bottom up
    finished: bool = False

    @property
    def needs(self) -> tuple[str, ...]:
        """The colours that could go on next."""
        if self.finished:
            return ()
        if len(self.disks) == DISKS:
            return (LIGHT,)
        return tuple(colour for colour in self.colours if not self.disks or colour != self.disks[-1])


@dataclass(frozen=True, repr=False)
class State:
    """The table at one moment. `start` and `step` make it.

    Attributes:
        setup: The rules and the number of players.
        lighthouses: In the order of the ring.
        phase: What the game waits for.
        seat: Whose turn it is.
        turns: Rolls so far.
        boat: Steps made. Step `sea_cards + 1` is the big island.
        wally: Islands past his own.
        colours: Rolled and not yet placed.
        free_pieces: Earned from Wally and not yet placed.
        winners: Seats, once the game is won.
        ended_by: None until the game is over.

    Example:
        >>> import lighthouse
        >>> lighthouse.start().pieces_to_go()
        32
    """

    setup: Setup
    lighthouses: tuple[Lighthouse, ...]
    phase: Phase = "roll"
    seat: int = 0
    turns: int = 0
    boat: int = 0
    wally: int = 0
    colours: tuple[str, ...] = ()
    free_pieces: int = 0
    winners: tuple[int, ...] = ()
    ended_by: Ending | None = None

    @property
    def over(self) -> bool:
        return self.phase == "over"

    @property
    def wally_island(self) -> int:
        """The place in the ring where Wally stands."""
        home = next(place for place, lighthouse in enumerate(self.lighthouses) if lighthouse.card == 0)
        return (home + self.wally) % len(self.lighthouses)

    def in_supply(self, colour: str) -> bool:
        """Whether a disk of `colour` is left."""
        limit = self.setup.rules.disk_limits.get(colour)
        return limit is None or sum(lighthouse.disks.count(colour) for lighthouse in self.lighthouses) < limit

    def pieces_to_go(self, seat: int | None = None) -> int:
        """The placements that would finish the lighthouses of `seat`, or of everybody."""
        return sum(
            self.setup.pieces_per_lighthouse - len(lighthouse.disks)
            for lighthouse in self.lighthouses
            if not lighthouse.finished and seat in (None, lighthouse.owner)
        )

    def __repr__(self) -> str:
        return view.table_text(*_shown(self))

    def _repr_html_(self) -> str:
        return view.table_html(*_shown(self))


def status(state: State) -> str:
    """What the game waits for, or how it ended."""
    if state.ended_by == "lighthouses":
        if state.setup.cooperative:
            return "Every lighthouse is finished: everyone wins."
        return f"Seat {state.winners[0]} has finished every lighthouse, and wins."
    if state.ended_by == "boat":
        return "The boat has reached the big island: everyone loses."
    if state.ended_by == "unfinished":
        return f"Unfinished after {state.turns} turns."
    waiting = {"roll": "to roll", "rob": "may rob", "free": "to place a free piece"}
    return f"Seat {state.seat} {waiting.get(state.phase) or 'to place ' + ' and '.join(state.colours)}."


def _shown(state: State) -> tuple[str, list[view.IslandRow], str]:
    islands = []
    for place, house in enumerate(state.lighthouses):
        marks = ["Wally's island"] * (house.card == 0) + ["Wally is here"] * (place == state.wally_island)
        islands.append(view.IslandRow(place, house.owner, house.colours, house.disks, house.needs, marks))
    return view.sea_track(state.boat, state.setup.sea_cards), islands, status(state)
