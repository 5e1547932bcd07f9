"""The player who plays as most families do."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from splash_sim.aiming.glance import Glance
from splash_sim.aiming.risk import quick_risk
from splash_sim.core.checks import number
from splash_sim.core.errors import InputError
from splash_sim.game.strategies.aims import distinct, over_top, prospect, stances
from splash_sim.game.strategies.base import Strategy, View
from splash_sim.game.strategies.looking import Eye
from splash_sim.physics.model.placement import Placement
from splash_sim.pieces.piece import Piece

_PLAINLY_BAD = 0.5  # assumed: a risk that anyone sees
_PIECES_TRIED, _TRIES = 3, 4


@dataclass
class Casual(Strategy):
    """Picks up any piece, stands it on its feet, and thinks again only if that plainly will not do.

    Attributes:
        roughness_mm: How far from the best spot it aims, as a standard deviation, before its hand errs.
            The default is assumed.

    Raises:
        InputError: A parameter is out of range.

    Example:
        >>> from splash_sim.game.strategies import Casual
        >>> Casual(roughness_mm=2).label
        'casual(roughness_mm=2)'
    """

    name = "casual"
    roughness_mm: float = 1.0

    def __post_init__(self) -> None:
        number("roughness_mm", self.roughness_mm, 0, 100)

    def place(self, view: View) -> Placement:
        tower, found = view.tower, []
        for aim, risk in self._thoughts(view):
            if risk < 1:
                risk = max(risk, quick_risk(tower, aim, view.hand, view.anywhere, tries=_TRIES))
            found.append((risk, aim))
            if risk < _PLAINLY_BAD:
                break
        aim, (x, y) = min(found, key=lambda one: one[0])[1], view.rng.normal(0, self.roughness_mm, 2).tolist()
        return over_top(tower, replace(aim, x_mm=aim.x_mm + x, y_mm=aim.y_mm + y), view.anywhere)

    def take(self, view: View) -> Sequence[Piece]:
        return super().take(view)[: view.state.decision.least]

    def _thoughts(self, view: View) -> Iterator[Glance]:
        """A few pieces on their feet, then the first in its other poses, then each moved along the top."""
        pieces = distinct(view.options[at] for at in view.rng.permutation(len(view.options)))[:_PIECES_TRIED]
        upright, seen = [(piece, on_its_feet(piece)) for piece in pieces], []
        for piece, pose in dict.fromkeys([*upright, *stances(pieces[:1])]):
            seen.append(prospect(view.tower, piece, pose, view.hand, view.anywhere))
            yield seen[-1]
        for found in map(Eye(view.tower, view.hand, view.anywhere).search, seen):
            yield Glance(found.placement, float(found.margin_mm <= 0))


def on_its_feet(piece: Piece) -> int:
    """The pose in which it was drawn, if it may be played so and does not roll. Otherwise its steadiest."""
    poses = [pose for _, pose in stances([piece])]
    with suppress(InputError):
        return next((pose for pose in piece.shape.pose_named("as_drawn") if pose in poses), poses[0])
    return poses[0]
