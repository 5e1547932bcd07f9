"""The player who tries to leave the table bare."""

from dataclasses import dataclass

from splash_sim.core.checks import number
from splash_sim.core.errors import match_name
from splash_sim.game.footprints import steadiest_pose
from splash_sim.game.strategies.aims import frail_stances, overhanging, strikers, wrecking
from splash_sim.game.strategies.base import View
from splash_sim.game.strategies.careful import Careful
from splash_sim.physics.model.placement import Placement, is_over_top


@dataclass
class Knocker(Careful):
    """Tips a heavy piece off the top to knock the base over too, so that the next player has nothing to fell.

    Attributes:
        foresight: As for `Careful`.
        overhang: From 0 to 1: how far past the edge it aims, in half lengths of its piece.
        turn_deg: From 0 to 90: how far it turns the piece. At 45 a corner leads.
        base: What it lays on a bare table: a "firm" piece, or the most "frail".

    Raises:
        InputError: A parameter is out of range.

    Example:
        >>> from splash_sim.game.strategies import Knocker
        >>> Knocker(overhang=0.4).label
        'knocker(overhang=0.4)'
    """

    name = "knocker"
    overhang: float = 0.6
    turn_deg: float = 0.0
    base: str = "firm"

    def __post_init__(self) -> None:
        super().__post_init__()
        number("overhang", self.overhang, 0, 1)
        number("turn_deg", self.turn_deg, 0, 90)
        self.base = match_name("base", str(self.base), ("firm", "frail"))

    def place(self, view: View) -> Placement:
        if view.tower.top is None:
            frail = frail_stances(view.options) if self.base == "frail" else []
            return view.aim(*frail[0]) if frail else super().place(view)
        piece = strikers(view.options)[0]
        knock = overhanging(view.tower, piece, steadiest_pose(piece), self.overhang, self.turn_deg)
        return (
            knock
            if is_over_top(view.tower, knock)
            else wrecking(view.tower, knock, view.hand, anywhere=view.anywhere)
        )
