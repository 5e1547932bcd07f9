"""The player who leaves trouble for the next one."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from splash_sim.aiming.risk import is_plain, quick_risk
from splash_sim.core.checks import number
from splash_sim.game.engine import matches
from splash_sim.game.footprints import footings, steadiest, steadiest_pose
from splash_sim.game.strategies.aims import LOOK_TRIES, best_aim, distinct, leans, prospect, stances
from splash_sim.game.strategies.base import View
from splash_sim.game.strategies.careful import Careful, ease, next_builder
from splash_sim.hands.hand import Hand
from splash_sim.physics.model.perching import set_down
from splash_sim.physics.model.placement import Placement, on_column
from splash_sim.physics.model.tower import Tower
from splash_sim.pieces.piece import Piece

_LEANS = (0.8, 0.6, 0.4, 0.2)
_WEIGHED, _TRIED = 12, 4  # traps whose sequel is worked out, and that are tried on the tower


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
        limit = _own_risk(view, careful) + self.daring
        traps = [careful, *self._likely(view, limit)]
        # Of equal risks the narrowest top is best.
        traps.sort(key=lambda trap: min(footings(trap.piece.shape)[trap.pose].top_mm))
        traps.sort(key=lambda trap: -_trouble(view, trap))
        sound = (trap for trap in traps[:_TRIED] if trap is careful or _own_risk(view, trap) <= limit)
        return next(sound, careful)

    def for_the_tower(self, view: View, pieces: Sequence[Piece]) -> Piece:
        builder = next_builder(view)
        if builder == view.seat:
            return super().for_the_tower(view, pieces)
        return max(
            distinct(pieces), key=lambda piece: _risk(view.tower, piece, view.hands[builder], view.anywhere)
        )

    def _likely(self, view: View, limit: float) -> Iterator[Placement]:
        """The pieces and poses that seem within the limit on risk. On a flat top, each leans all it may."""
        tower, anywhere = view.tower, view.anywhere
        seen = [prospect(tower, *stance, view.hand, anywhere) for stance in stances(distinct(view.options))]
        for centred, risk in sorted(seen, key=lambda one: one.risk)[:_WEIGHED]:
            leaning = []
            if risk <= limit and is_plain(tower, centred, anywhere):
                aim = best_aim(tower, centred.piece, centred.pose, view.hand, anywhere)
                leaning = leans(tower, aim, _LEANS, anywhere)
            if risk <= limit:
                yield next((placement for placement in leaning if view.risk(placement) <= limit), centred)


def _own_risk(view: View, placement: Placement) -> float:
    top_only = view.state.rules.top_only
    return quick_risk(
        view.tower, placement, view.hand, view.anywhere, top_only=top_only, tries=2 * LOOK_TRIES
    )


def _trouble(view: View, trap: Placement) -> float:
    """The next builder's risk on the tower that `trap` leaves."""
    state, tower = view.state, on_column(view.tower, trap) or set_down(view.tower, trap)
    following = state.left_of(view.seat)
    # Under the boxed rules this seat picks the next piece. Under the leaflet its builder does.
    chooser, choose = (view.seat, max) if state.rules.boxed else (following, min)
    pieces: Iterable[Piece] = state.reserves[chooser] or (trap.piece,)
    if state.rules.matching != "none":
        pieces = [piece for piece in pieces if matches(piece, trap.piece)] or pieces
    kinds = sorted(distinct(pieces), key=lambda piece: piece.mass_g)
    if all(is_plain(tower, Placement(piece, steadiest_pose(piece)), view.anywhere) for piece in kinds):
        kinds = distinct([kinds[0], kinds[-1]])  # weight then decides, so the extremes stand for all
    return round(choose(_risk(tower, piece, view.hands[following], view.anywhere) for piece in kinds), 4)


def _risk(tower: Tower, piece: Piece, hand: Hand, anywhere: bool) -> float:
    """In the piece's best pose."""
    steady = Placement(piece, steadiest_pose(piece))
    poses = [steady.pose] if anywhere or is_plain(tower, steady) else [pose for _, pose in stances([piece])]
    return min(prospect(tower, piece, pose, hand, anywhere).risk for pose in poses)
