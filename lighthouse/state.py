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
    setup: Setup
    lighthouses: tuple[Lighthouse, ...]  # in the order of the ring
    phase: Phase = "roll"  # what the game waits for
    seat: int = 0  # whose turn it is
    turns: int = 0  # rolls so far
    boat: int = 0  # steps made; step `sea_cards + 1` is the big island
    wally: int = 0  # islands past his own
    colours: tuple[str, ...] = ()  # rolled and not yet placed
    free_pieces: int = 0  # earned from Wally and not yet placed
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
        return view.table_text(self)

    def _repr_html_(self) -> str:
        return view.table_html(self)
