"""Holding a piece over the real tower, to see whether a likely place will do."""

from dataclasses import replace
from statistics import median
from typing import NamedTuple

from splash_sim.aiming.glance import Glance
from splash_sim.aiming.risk import is_plain
from splash_sim.aiming.scan import runs_along, ways_of
from splash_sim.aiming.trials import hand_errors, holding
from splash_sim.game.strategies.aims import LOOK_TRIES, best_aim, over_top
from splash_sim.hands.hand import Hand
from splash_sim.physics.model.placement import Placement
from splash_sim.physics.model.tower import Tower

_GLANCE_TRIES = 3  # what the table's word is worth, beside tries on the real tower
_SCAN_STEPS = 8


class Look(NamedTuple):
    placement: Placement
    risk: float
    margin_mm: float  # that the piece would leave
    always_held: bool = False  # in every try on the tower


def look(tower: Tower, seen: Glance, hand: Hand, anywhere: bool = False, top_only: bool = False) -> Look:
    """Try a place with the hand's errors. If it often fails, move along the top piece and try again."""
    aim = seen.placement
    if is_plain(tower, aim, anywhere):
        return Look(aim, seen.risk, best_aim(tower, aim.piece, aim.pose, hand, anywhere).outlook.margin_mm)

    def tried(placement: Placement) -> Look:
        errors, held, failed = hand_errors(hand, tower, placement, LOOK_TRIES), [], 0
        for perch in holding(tower, placement, errors, anywhere=anywhere, top_only=top_only):
            held += [perch] if perch else []
            if (failed := failed + (perch is None)) > len(held) + 1:
                break  # it plainly will not do
        risk = (failed + _GLANCE_TRIES * seen.risk) / (failed + len(held) + _GLANCE_TRIES)
        return Look(
            placement, risk, median(perch.margin_mm for perch in held[:3]) if held else 0.0, not failed
        )

    looks = [tried(over_top(tower, aim, anywhere))]
    if tower.top is not None and not anywhere and looks[0].risk > seen.risk + 0.15:
        way = ways_of(tower.top)[0]
        for span in runs_along(tower, aim, way, _SCAN_STEPS)[:1]:
            x, y = (span.middle_mm * way + (aim.x_mm, aim.y_mm)).tolist()
            looks.append(tried(replace(aim, x_mm=x, y_mm=y)))
    return min(looks, key=lambda one: one.risk)
