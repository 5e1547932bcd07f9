"""The player who knocks the tower over on purpose."""

from splash_sim.game.footprints import footings
from splash_sim.game.strategies.aims import distinct, prospect, stances, wrecking
from splash_sim.game.strategies.base import View
from splash_sim.game.strategies.careful import Careful
from splash_sim.physics.model.placement import Placement


class Saboteur(Careful):
    """Aims where a collapse is likeliest, whatever the rules make of one. In all else it is careful.

    Attributes:
        foresight: As for `Careful`.

    Raises:
        InputError: A parameter is out of range.

    Example:
        >>> from splash_sim.game.strategies import Saboteur
        >>> Saboteur().label
        'saboteur'
    """

    name = "saboteur"

    def place(self, view: View) -> Placement:
        options = list(stances(distinct(view.options)))
        if view.tower.top is None:
            # Nothing falls off the bare table, so it starts the narrowest tower it can.
            piece, pose = min(options, key=lambda stance: footings(stance[0].shape)[stance[1]].room_mm)
            return view.aim(piece, pose)
        # Where a lone fall is forgiven, the piece must stay on and take others with it.
        topple = view.state.rules.lone_fall == "retry"
        attempts = []
        for piece, pose in sorted(options, key=lambda stance: -stance[0].mass_g):
            start = prospect(view.tower, piece, pose, view.hand).placement
            attempts.append(wrecking(view.tower, start, view.hand, topple=topple, anywhere=view.anywhere))
            if view.risk(attempts[-1]) > 0.99:
                break
        return max(attempts, key=view.risk)
