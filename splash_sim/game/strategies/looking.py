"""Holding a piece over the real tower, to see whether a place from the table of fits will do."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from splash_sim.aiming.glance import Glance
from splash_sim.aiming.risk import is_plain
from splash_sim.aiming.scan import runs_along, ways_of
from splash_sim.aiming.trials import hand_errors, holding
from splash_sim.game.strategies.aims import LOOK_TRIES, best_aim
from splash_sim.hands.hand import Hand
from splash_sim.physics.model.placement import Placement, stacked
from splash_sim.physics.model.tower import Tower
from splash_sim.physics.statics.proof import prove

_GLANCE_TRIES = 3  # what the table's word is worth, beside tries on the real tower
_SCAN_STEPS = 6


class Look(NamedTuple):
    placement: Placement
    risk: float
    margin_mm: float  # that the piece would leave
    is_tried: bool  # whether the risk allows for the hand's errors on this very tower


@dataclass(frozen=True)
class Eye:
    """Each way of looking costs more than the one before."""

    tower: Tower
    hand: Hand
    anywhere: bool = False
    top_only: bool = False

    def peek(self, seen: Glance) -> Look:
        """Where the piece would perch with no error. If nowhere, it is as risky as can be."""
        aim = seen.placement
        if is_plain(self.tower, aim, self.anywhere):
            return Look(aim, seen.risk, self._margin_mm(aim), True)
        perch = next(holding(self.tower, aim, np.zeros((1, 5)), self.anywhere, self.top_only, curves=False))
        return Look(aim, 1.0, 0.0, True) if perch is None else Look(aim, seen.risk, perch.margin_mm, False)

    def tried(self, look: Look) -> Look:
        """With some of the hand's errors, until the place plainly will not do."""
        errors, held, failed = hand_errors(self.hand, self.tower, look.placement, LOOK_TRIES), 0, 0
        for perch in holding(self.tower, look.placement, errors, self.anywhere, self.top_only):
            held, failed = held + bool(perch), failed + (not perch)
            if failed > held + 1:
                break
        risk = (failed + _GLANCE_TRIES * look.risk) / (failed + held + _GLANCE_TRIES)
        return look._replace(risk=risk, is_tried=True)

    def search(self, seen: Glance) -> Look:
        """The best place along the top piece, where the table's has failed."""
        aim, top = seen.placement, self.tower.top
        if top is not None and not is_plain(self.tower, aim, self.anywhere):
            for span in runs_along(self.tower, aim, ways_of(top)[0], _SCAN_STEPS)[:1]:
                x, y = (span.middle_mm * ways_of(top)[0] + (aim.x_mm, aim.y_mm)).tolist()
                seen = seen._replace(placement=replace(aim, x_mm=x, y_mm=y))
        return self.peek(seen)

    def _margin_mm(self, aim: Placement) -> float:
        if self.anywhere:
            return best_aim(self.tower, aim.piece, aim.pose, self.hand, True).outlook.margin_mm
        return prove(stacked(self.tower, aim)).statics.margin_mm or 0.0


def look(tower: Tower, seen: Glance, hand: Hand, anywhere: bool = False, top_only: bool = False) -> Look:
    """The table's place if the piece perches there, and otherwise the best along the top piece."""
    eye = Eye(tower, hand, anywhere, top_only)
    return found if (found := eye.peek(seen)).risk < 1 else eye.search(seen)
