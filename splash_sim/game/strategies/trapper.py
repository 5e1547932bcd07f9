"""The player who leaves trouble for the next one."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from splash_sim.core.checks import number
from splash_sim.game.engine import matches
from splash_sim.game.footprints import footings, steadiest, steadiest_pose
from splash_sim.game.strategies.aims import best_aim, distinct, leans, over_top, stances
from splash_sim.game.strategies.base import View
from splash_sim.game.strategies.careful import Careful, ease, next_builder
from splash_sim.hands.hand import Hand
from splash_sim.odds.quick_risk import quick_risk
from splash_sim.physics.model.placement import Placement, stacked
from splash_sim.physics.model.tower import Tower
from splash_sim.pieces.piece import Piece

_LEANS = (0.8, 0.6, 0.4, 0.2)


@dataclass
class Trapper(Careful):
    """Leaves the next player the worst tower it safely can, and hands over the hardest piece.

    Attributes:
        foresight: As for `Careful`.
        daring: From 0 to 1: how much more risk of a collapse it takes than the careful placement has.

    Raises:
        InputError: A parameter is out of range.

    Example:
        >>> from splash_sim.game.strategies import Trapper
        >>> Trapper(daring=0.1).label
        'trapper(daring=0.1)'
    """

    name = "trapper"
    daring: float = 0.05

    def __post_init__(self) -> None:
        super().__post_init__()
        number("daring", self.daring, 0, 1)

    def draft(self, view: View) -> Piece:
        if view.state.rules.matching != "none":
            return super().draft(view)
        # Narrow pieces set the traps, but one that cannot be stood safely is no use.
        return min(
            distinct(view.options), key=lambda piece: (min(steadiest(piece).foot_mm) == 0, ease(piece))
        )

    def place(self, view: View) -> Placement:
        careful = super().place(view)
        traps = [careful, *self._safe_enough(view, view.risk(careful) + self.daring)]
        # Of equal risks the narrowest top is best, so the first sure collapse cannot be bettered.
        traps.sort(key=lambda trap: min(footings(trap.piece.shape)[trap.pose].top_mm))
        worst, most = careful, -1.0
        for trap in traps:
            if most < 1 and (risk := _trouble(view, trap)) > most:
                worst, most = trap, risk
        return worst

    def for_the_tower(self, view: View, pieces: Sequence[Piece]) -> Piece:
        builder = next_builder(view)
        if builder == view.seat:
            return super().for_the_tower(view, pieces)
        return max(
            distinct(pieces), key=lambda piece: _risk(view.tower, piece, view.hands[builder], view.anywhere)
        )

    def _safe_enough(self, view: View, limit: float) -> Iterator[Placement]:
        """For each piece and pose, the placement that leans the most within the limit on risk."""
        for piece, pose in stances(distinct(view.options)):
            aim = best_aim(view.tower, piece, pose, view.anywhere)
            if view.risk(centred := over_top(view.tower, aim.placement, view.anywhere)) <= limit:
                leaning = leans(view.tower, aim, _LEANS, view.anywhere)
                yield next((placement for placement in leaning if view.risk(placement) <= limit), centred)


def _trouble(view: View, trap: Placement) -> float:
    """The next builder's risk on the tower that `trap` leaves."""
    state, tower = view.state, stacked(view.tower, trap)
    following = state.left_of(view.seat)
    # Under the boxed rules this seat picks the next piece. Under the leaflet its builder does.
    chooser, choose = (view.seat, max) if state.rules.boxed else (following, min)
    pieces: Iterable[Piece] = state.reserves[chooser] or (trap.piece,)
    if state.rules.matching != "none":
        pieces = [piece for piece in pieces if matches(piece, trap.piece)] or pieces
    # The risk turns on the new piece's weight, so the two extremes stand for all.
    by_mass = sorted(distinct(pieces), key=lambda piece: piece.mass_g)
    risk = choose(
        _risk(tower, piece, view.hands[following], view.anywhere)
        for piece in distinct([by_mass[0], by_mass[-1]])
    )
    return round(risk, 4)


def _risk(tower: Tower, piece: Piece, hand: Hand, anywhere: bool) -> float:
    pose = steadiest_pose(piece)
    return quick_risk(tower, best_aim(tower, piece, pose, anywhere).placement, hand, anywhere)
