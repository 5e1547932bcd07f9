"""Predicted risks for one placement on an uneven top: the piece is perched, and the tower asked to bear it.

That takes about a thirtieth of the time of a verdict. It proves nothing but a clean miss.
"""

import math

import numpy as np

from splash_sim.aiming.trials import bearable
from splash_sim.geometry import polygons
from splash_sim.geometry.arrays import Floats
from splash_sim.geometry.clipping import ROOM, nearest_edge
from splash_sim.hands.deviation import TILT_X, TILT_Y, X_MM, Y_MM, YAW_DEG
from splash_sim.hands.hand import deviated
from splash_sim.judge.falls import top_of
from splash_sim.odds.sampling_kernel import UNRATED
from splash_sim.odds.stacking import Stacking
from splash_sim.physics.model.body import TABLE
from splash_sim.physics.model.column import load_at
from splash_sim.physics.model.perching import Perch, perches_of
from splash_sim.physics.model.placement import is_over_top
from splash_sim.physics.model.tower import Tower
from splash_sim.physics.statics.proof import prove
from splash_sim.physics.statics.skip_rule import STANDS, outcome_of_release

# Rounded from 2,340 verdicts on towers of sawn animals, in the adult's hand and the child's.
_NO_PERCH, _UNBORNE, _BARELY_BORNE, _SHAKEN, _FIRM = 0.996, 0.97, 0.75, 0.08, 0.003
_BARELY_MM = 1.0
_SPARE_NUDGE = 1.7  # the hull of a perch's touches overrates its support, so a firm one must outlast more
_DROP_DOUBT = 0.25  # assumed: how far towards evens a drop takes every risk


def perch_risks(stacking: Stacking, deviations: Floats) -> Floats:
    """A risk for each row of (samples, COLUMNS) deviations."""
    tower, (aim,), rules = stacking.tower, stacking.placements, stacking.rules
    top, anywhere = top_of(tower), rules.anywhere or rules.falls_when == "table"
    risks = np.ones(len(deviations))
    for at, perch in enumerate(perches_of(tower, aim, deviations[:, [X_MM, Y_MM, YAW_DEG, TILT_X, TILT_Y]])):
        real = deviated(aim, deviations[at].tolist(), stacking.hand.sets_down)
        if perch and perch.is_allowed(top, top_only=rules.top_only, anywhere=anywhere):
            risk = _risk_on(tower, perch, math.hypot(*real.velocity_mm_s))
        elif rules.falls_when == "table" or rules.lone_fall == "retry":
            risk = UNRATED
        elif anywhere or is_over_top(tower, real.landed()):
            risk = _NO_PERCH
        else:
            continue
        risks[at] = risk if real.is_set_down else risk + _DROP_DOUBT * (0.5 - risk)
    return risks


def _risk_on(tower: Tower, perch: Perch, speed_mm_s: float) -> float:
    if TABLE in (bearers := perch.borne_by):
        return _FIRM
    region = bearable(tower, frozenset(bearers), perch.piece.mass_g)
    x, y, z = perch.pose[3].tolist()
    if len(region) < 3 or (spare_mm := nearest_edge(region, len(region), x, y)[0]) <= 0:
        return _UNBORNE
    (loads, contacts, corners, size), order = prove(tower).foot
    if size < len(tower) or bearers != {order[-1]}:  # the skip rule has no closed form
        return _FIRM if spare_mm > _BARELY_MM else UNRATED
    ring, contact = polygons.hull(perch.touches[:, :2]), np.zeros((1, ROOM, 2))
    contact[0, : len(ring)] = ring
    load = load_at(perch.piece, x, y, z, float(perch.touches[:, 2].min()), perch.piece.friction)
    taller = np.vstack([loads, load]), np.vstack([contacts, contact]), np.append(corners, len(ring))

    def outlasts(speed: float) -> bool:
        return len(ring) > 2 and outcome_of_release(*taller, size + 1, 0.0, speed, 0.0)[0] == STANDS

    if outlasts(_SPARE_NUDGE * speed_mm_s):
        return _FIRM
    return _SHAKEN if spare_mm > _BARELY_MM or outlasts(speed_mm_s) else _BARELY_BORNE
