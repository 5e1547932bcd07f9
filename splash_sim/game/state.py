"""A moment in a game of Splash, and the choices that move it on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Self

from splash_sim.core.drawable import Drawable
from splash_sim.judge.judge import Verdict
from splash_sim.judge.rules import Rules
from splash_sim.physics.model.placement import Placement
from splash_sim.physics.model.tower import Tower
from splash_sim.physics.statics.bases import loose_bodies
from splash_sim.pieces.piece import Piece

Pieces = tuple[Piece, ...]
DecisionKind = Literal["deal", "draft", "place", "land", "take", "give", "borrow", "over"]
Ending = Literal["last_piece", "last_gift", "drops", "last_standing", "unfinished"]


class Decision(NamedTuple):
    """What the game waits for. "deal" and "land" are settled by chance, and the rest by `seat`.

    "borrow" is taking a match from another's reserve. Only "take" chooses other than one piece.
    """

    kind: DecisionKind
    seat: int
    options: Pieces = ()
    least: int = 1
    most: int = 1


class Landing(NamedTuple):
    """The answer to a "land" decision: how the hand really let go, and what the judge made of it."""

    placement: Placement
    verdict: Verdict


Choice = Piece | Sequence[Piece] | Placement | Landing


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class GameState(Drawable):
    """Everything on the table, all of it public. Each piece is in exactly one of the first six fields."""

    pool: Pieces  # still to be drafted
    reserves: tuple[Pieces, ...]
    held: Piece | None = None  # on its way to the tower
    tower: Tower
    fallen: Pieces = ()  # waiting for the builder to take some
    discarded: Pieces = ()

    rules: Rules
    shares: tuple[int, ...] = ()  # how many pieces each seat drafts
    decision: Decision
    drops: tuple[int, ...]
    out: tuple[int, ...] = ()  # seats that have lost by their drops
    builder: int = 0
    previous: int | None = None  # who built last, or gave the piece in hand
    owner: int = 0  # whose reserve the last piece held came from
    intended: Placement | None = None
    turns: int = 0  # placements made
    collapses: int = 0
    winners: tuple[int, ...] = ()
    ended_by: Ending | None = None

    @property
    def players(self) -> int:
        return len(self.reserves)

    @property
    def pieces(self) -> Pieces:
        """Every piece of the game, wherever it is."""
        reserved = (piece for reserve in self.reserves for piece in reserve)
        built = (body.piece for body in loose_bodies(self.tower))
        return *self.pool, *reserved, *filter(None, [self.held]), *built, *self.fallen, *self.discarded

    @property
    def built(self) -> int:
        """How many pieces are in the tower. A base is not one."""
        return len(loose_bodies(self.tower))

    @property
    def over(self) -> bool:
        return self.ended_by is not None

    def left_of(self, seat: int) -> int:
        """The next seat that is still playing."""
        seat = (seat + 1) % len(self.reserves)
        return self.left_of(seat) if seat in self.out else seat

    def side_of(self, seat: int) -> tuple[int, ...]:
        """The seats that win when `seat` does."""
        if not self.rules.teams:
            return (seat,)
        half = len(self.reserves) // 2
        return seat % half, seat % half + half

    def with_changes(self, **changes: Any) -> Self:
        """Like `dataclasses.replace`, but several times quicker: a search makes thousands of states."""
        changed = object.__new__(type(self))
        changed.__dict__.update(self.__dict__, **changes)
        return changed

    def __repr__(self) -> str:
        waiting = f"ended_by={self.ended_by!r}" if self.over else f"next={self.decision[:2]}"
        return (
            f"GameState(turns={self.turns}, tower={self.built}, "
            f"reserves={tuple(map(len, self.reserves))}, drops={self.drops}, {waiting})"
        )
