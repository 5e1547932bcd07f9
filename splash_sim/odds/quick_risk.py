"""A player's estimate of risk, with no random numbers."""

from splash_sim.geometry.clipping import normal_mass
from splash_sim.hands.hand import Hand
from splash_sim.physics.model.placement import Placement
from splash_sim.physics.model.tower import Tower
from splash_sim.physics.statics.safe_region import safe_region


def quick_risk(tower: Tower, placement: Placement, hand: Hand) -> float:
    """The chance that an error of aim takes the piece out of the safe region. It ignores the release."""
    region = safe_region(tower, placement.piece)
    aim = float(placement.x_mm), float(placement.y_mm)
    return 1.0 - normal_mass(region, len(region), *aim, hand.spread_mm(tower.height_mm))
