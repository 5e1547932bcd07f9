"""The player who builds as well as possible."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from splash_sim.core.checks import number
from splash_sim.game.engine import owner_of
from splash_sim.game.footprints import footings, steadiest, steadiest_poses
from splash_sim.game.strategies.aims import best_aim, distinct, over_top
from splash_sim.game.strategies.base import Strategy, View
from splash_sim.hands.hand import Hand
from splash_sim.odds.quick_risk import quick_risk
from splash_sim.physics.model.placement import Placement
from splash_sim.physics.model.tower import Tower
from splash_sim.pieces.piece import Piece

# A tower with this much more room counts as e times less precarious.
_ROOM_SCALE_MM = 1.5
_SAME_RISK = 0.01  # a less steady pose must be this much safer to be worth playing


@dataclass
class Careful(Strategy):
    """Keeps the tower's margin high, and keeps the pieces that are easy to build with.

    Attributes:
        foresight: From 0 to 100. It weighs a narrow tower afterwards against the risk now.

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

    def draft(self, view: View) -> Piece:
        if view.state.rules.matching == "none":
            return max(distinct(view.options), key=ease)
        held = view.state.reserves[view.seat]
        names, colours = {piece.name for piece in held}, {piece.colour for piece in held}
        # A new kind or colour is one more top piece that it can match.
        return max(view.options, key=lambda p: ((p.name not in names) + (p.colour not in colours), ease(p)))

    def place(self, view: View) -> Placement:
        return self.safest(view.tower, view.options, view.hand, view.anywhere)

    def take(self, view: View) -> Sequence[Piece]:
        return sorted(view.options, key=ease, reverse=True)[: view.state.decision.least]

    def give(self, view: View) -> Piece:
        return (
            self.for_the_tower(view, view.options) if view.state.rules.boxed else min(view.options, key=ease)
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

    def safest(self, tower: Tower, pieces: Iterable[Piece], hand: Hand, anywhere: bool = False) -> Placement:
        """The placement with the least sum of the risk now and the narrowness it leaves."""
        scored: list[tuple[float, Placement]] = []
        good_enough = math.inf
        for piece in sorted(distinct(pieces), key=ease, reverse=True):
            least = math.inf
            for pose in steadiest_poses(piece):
                narrow_top = self._narrowness(footings(piece.shape)[pose].room_mm)
                if narrow_top >= good_enough:
                    break  # the rest are narrower still, by more than any risk that they could save
                placement, seen = best_aim(tower, piece, pose, anywhere)
                if (risk := quick_risk(tower, placement, hand, anywhere)) < least - _SAME_RISK:
                    least, good_enough = risk, min(good_enough, narrow_top + risk)
                    scored.append((narrow_top + risk + self._narrowness(seen.margin_mm), placement))
        return over_top(tower, min(scored, key=lambda entry: entry[0])[1], anywhere)

    def _narrowness(self, room_mm: float) -> float:
        return self.foresight * math.exp(-max(room_mm, -_ROOM_SCALE_MM) / _ROOM_SCALE_MM)


def ease(piece: Piece) -> float:
    """The room in mm that a piece gives, at its best, to stand on and to build on."""
    return steadiest(piece).room_mm


def next_builder(view: View) -> int:
    """Who must place the piece that this seat is giving or borrowing for the tower."""
    return view.state.left_of(view.seat) if view.state.rules.boxed else view.seat
