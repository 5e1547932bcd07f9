"""The player who builds as well as possible."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from statistics import fmean

from splash_sim.aiming.fits import least_risk
from splash_sim.aiming.glance import Glance
from splash_sim.core.checks import number
from splash_sim.game.engine import owner_of
from splash_sim.game.footprints import footings, steadiest, steadiest_pose
from splash_sim.game.strategies.aims import distinct, over_top, prospect, stances
from splash_sim.game.strategies.base import Strategy, View
from splash_sim.game.strategies.looking import Eye, Look
from splash_sim.hands.hand import Hand
from splash_sim.physics.model.placement import Placement
from splash_sim.physics.model.tower import Tower
from splash_sim.pieces.piece import Piece

# A tower with this much more room counts as e times less precarious.
_ROOM_SCALE_MM = 1.5
_SAME_RISK = 0.005  # another place must promise to be this much better to be worth a look
_FAILED_RISK = 0.25  # what each failure of a move on this very top adds to its risk
_MOST_KINDS = 8
_WEIGHED = 12  # places whose sequel is read from the table
_PEEKS, _LOOKS = 3, 2  # of those, how many it finds a perch for, and how many it tries with its errors

Move = tuple[str, int]  # a kind of piece, and its pose


@dataclass
class Careful(Strategy):
    """Takes the least risk, now and for its next turn, and keeps the pieces that are easy to build with.

    Attributes:
        foresight: From 0 to 100. It weighs the trouble that a move leaves against the risk now.

    Raises:
        InputError: A parameter is out of range.

    Example:
        >>> from splash_sim import Careful
        >>> Careful(foresight=0).label
        'careful(foresight=0)'
    """

    name = "careful"
    foresight: float = 0.5

    def __post_init__(self) -> None:
        number("foresight", self.foresight, 0, 100)

    @cached_property
    def _memory(self) -> "_Memory":
        return _Memory()

    def draft(self, view: View) -> Piece:
        if view.state.rules.matching == "none":
            return max(distinct(view.options), key=_liking_in(view))
        held, liking = view.state.reserves[view.seat], _liking_in(view)
        names, colours = {piece.name for piece in held}, {piece.colour for piece in held}
        # A new kind or colour is one more top piece that it can match.
        return max(view.options, key=lambda p: ((p.name not in names) + (p.colour not in colours), liking(p)))

    def place(self, view: View) -> Placement:
        memory = self._memory
        memory.recall(view.tower, view.options)
        rules, later = view.state.rules, view.state.reserves[view.seat]
        chosen = self.safest(
            view.tower,
            view.options,
            view.hand,
            view.anywhere,
            top_only=rules.top_only,
            later=later,
            failed=memory.failed,
        )
        memory.last = chosen
        return chosen

    def take(self, view: View) -> Sequence[Piece]:
        self._memory.fail()
        return sorted(view.options, key=_liking_in(view), reverse=True)[: view.state.decision.least]

    def give(self, view: View) -> Piece:
        return (
            self.for_the_tower(view, view.options)
            if view.state.rules.boxed
            else min(view.options, key=_liking_in(view))
        )

    def borrow(self, view: View) -> Piece:
        """From a team mate, or else from whoever is furthest from running out."""
        state, side = view.state, view.state.side_of(view.seat)
        owners = [owner_of(state, piece) for piece in view.options]
        best = max(owners, key=lambda owner: (owner in side, len(state.reserves[owner])))
        return self.for_the_tower(
            view, [p for p, owner in zip(view.options, owners, strict=True) if owner == best]
        )

    def for_the_tower(self, view: View, pieces: Sequence[Piece]) -> Piece:
        """Which of `pieces` should be placed next."""
        if len(pieces) == 1:
            return pieces[0]
        return self.safest(view.tower, pieces, view.hands[next_builder(view)], view.anywhere).piece

    def safest(
        self,
        tower: Tower,
        pieces: Iterable[Piece],
        hand: Hand,
        anywhere: bool = False,
        *,
        top_only: bool = False,
        later: Sequence[Piece] = (),
        failed: Sequence[Move] = (),
    ) -> Placement:
        """The placement with the least sum of the risk now and the trouble that it leaves.

        `later` are the pieces that it holds, which may have to go on this one. `failed` moves count as risky.
        """
        seen, good_enough = [], math.inf
        for piece, pose in sorted(stances(sorted(distinct(pieces), key=ease, reverse=True)), key=_cramp):
            if (cramp := self.foresight * _cramp((piece, pose))) >= good_enough and not failed:
                break  # the rest are narrower still, by more than any risk that they could save
            seen.append(prospect(tower, piece, pose, hand, anywhere))
            good_enough = min(good_enough, cramp + seen[-1].risk + _SAME_RISK)
        eye, weighed = Eye(tower, hand, anywhere, top_only), sorted(seen, key=_risk)[:_WEIGHED]
        sequels = {
            move_of(aim): self.foresight * _trouble_on(aim, later, hand)
            + _FAILED_RISK * failed.count(move_of(aim))
            for aim, _ in weighed
        }

        def cost(look: Look) -> float:
            narrowness = math.exp(-max(look.margin_mm, 0.0) / _ROOM_SCALE_MM)
            return look.risk + sequels[move_of(look.placement)] + self.foresight * narrowness

        # The table ranks the places, and only the few that could be best are tried on the tower.
        weighed.sort(key=lambda one: round(one.risk + sequels[move_of(one.placement)], 6))
        looks: list[Look] = []
        for one in weighed:
            hopeful = [look for look in looks if look.risk < 1]
            if hopeful and one.risk + sequels[move_of(one.placement)] >= min(map(cost, hopeful)) - _SAME_RISK:
                break
            if sum(not look.is_tried for look in hopeful) < _PEEKS:
                looks.append(eye.peek(one))
        if min(look.risk for look in looks) == 1:
            looks += map(eye.search, weighed[:_LOOKS])
        for _ in range(_LOOKS):
            if not (best := min(looks, key=cost)).is_tried:
                looks[looks.index(best)] = eye.tried(best)
        return over_top(tower, min(looks, key=cost).placement, anywhere)


@dataclass
class _Memory:
    """A player's moves that have failed on the top piece that it last faced."""

    top: str | None = None
    last: Placement | None = None
    failed: list[Move] = field(default_factory=list)

    def fail(self) -> None:
        if self.last is not None:
            self.failed.append(move_of(self.last))
        self.last = None

    def recall(self, tower: Tower, held: Sequence[Piece]) -> None:
        """A piece that is back in the hand has fallen, though the rules may have forgiven that."""
        if self.last is not None and self.last.piece in held:
            self.fail()
        top = None if tower.top is None else tower.top.piece.id
        if top is None or top != self.top:
            self.top, self.failed = top, []


def move_of(placement: Placement) -> Move:
    return placement.piece.name, placement.pose


def _cramp(stance: tuple[Piece, int]) -> float:
    """How narrow a convex piece is, from 0 to 1. Level room says little of a figure."""
    shape, pose = stance[0].shape, stance[1]
    return math.exp(-footings(shape)[pose].room_mm / _ROOM_SCALE_MM) if len(shape.parts) == 1 else 0.0


def _risk(seen: Glance) -> float:
    return round(seen.risk, 2)


def _trouble_on(placement: Placement, later: Sequence[Piece], hand: Hand) -> float:
    """The mean risk of the other kinds that it holds, each in its best pose, on that piece in that pose."""
    others = _some_kinds(piece for piece in later if piece.id != placement.piece.id)
    return (
        fmean(least_risk(placement.piece, placement.pose, other, hand) for other in others) if others else 0.0
    )


def _liking_in(view: View) -> Callable[[Piece], tuple[float, float]]:
    return partial(_liking, _some_kinds(view.state.pieces), view.hand)


def _some_kinds(pieces: Iterable[Piece]) -> list[Piece]:
    """A few stand for all, so that a set of many kinds needs only a strip of the table."""
    return sorted(distinct(pieces), key=lambda piece: piece.name)[:_MOST_KINDS]


def _liking(kinds: Sequence[Piece], hand: Hand, piece: Piece) -> tuple[float, float]:
    """How seldom it falls from the other kinds, to ten points, and then the level room that it gives."""
    risk = fmean(least_risk(lower, steadiest_pose(lower), piece, hand) for lower in kinds)
    return -round(risk, 1), ease(piece)


def ease(piece: Piece) -> float:
    """The room in mm that a piece gives, at its best, to stand on and to build on."""
    return steadiest(piece).room_mm


def next_builder(view: View) -> int:
    """Who must place the piece that this seat is giving or borrowing for the tower."""
    return view.state.left_of(view.seat) if view.state.rules.boxed else view.seat
