"""The compiled loop that builds many columns, each with its own errors."""

import math
from typing import NamedTuple

import numpy as np

from splash_sim.core.compiling import compiled
from splash_sim.geometry.arrays import Floats, Ints
from splash_sim.geometry.clipping import area_and_centre, buffers, clip, copy_turned, nearest_edge
from splash_sim.hands.deviation import DROP_MM, SPEED_X, SPEED_Y, TILT_X, TILT_Y, X_MM, Y_MM, YAW_DEG
from splash_sim.physics.model.column import FLOOR, LOAD_FIELDS, MASS, X, Y, Z, bed
from splash_sim.physics.statics.column import cut_to_balance, survey
from splash_sim.physics.statics.skip_rule import FALLS, UNDECIDED, outcome_of_release, surviving_share
from splash_sim.physics.tolerances import GRAVITY_MM_S2

# Where each piece is aimed: at the origin, the safe region's centroid, or the centre of the piece below.
AT_ORIGIN, AT_BALANCE, AT_CENTRE = range(3)

# The columns of what `build_columns` gives. Levels count from 0, and equal the count of pieces for "never".
# RISK is the predicted chance that a doubtful release brings a collapse, in parts of RISK_UNIT.
STOP, DOUBT, CERTAIN, RISK = range(4)
RISK_UNIT, UNRATED = 1_000_000, -1

# A logistic fit to 2,400 undecided releases on random stacks of the boxed pieces, in the preset hands.
_LOG_ODDS_AT_THE_EDGE, _STEEPNESS = 2.0, 6.66
_LEAST_DROP_SHARE, _SURVIVING_SHARE, _SWING_SHARE = 0.02, 0.27, 0.15
_SWING_LEAN, _CARRY_S = 0.4, 0.01
_RISK_OFF_BALANCE = 0.97


class Levels(NamedTuple):
    """The pieces to place. Entry i of `tops` and `decks` is what piece i lands on; entry 0 is in the world.

    Each `*_firsts` says which entries of the `*_starts` beside it belong to a piece.
    """

    loads: Floats
    feet: Floats
    foot_starts: Ints
    foot_firsts: Ints
    tops: Floats
    top_starts: Ints
    top_firsts: Ints
    decks: Floats
    deck_starts: Ints
    toes: Floats
    toe_starts: Ints
    swing_mm_deg: Floats
    sheer: Ints  # 1 where feet that miss the top can catch on nothing else of that piece


@compiled
def predicted_risk(
    loads: Floats, contacts: Floats, corners: Ints, size: int, deviation: Floats, speed: float, swing: float
) -> float:
    """The chance that the release of the top piece fells a column that balances, from energy and barrier."""
    top = size - 1
    share = _LEAST_DROP_SHARE + _SURVIVING_SHARE * surviving_share(loads, contacts, corners, size)
    fall = speed * speed / (2 * GRAVITY_MM_S2) + share * deviation[DROP_MM] + _SWING_SHARE * swing
    # A tilted piece lands on its low edge, and swings away from it. A moving one is carried on.
    tilt = max(math.radians(math.hypot(deviation[TILT_X], deviation[TILT_Y])), 1e-12)
    lever = loads[top, Z] - loads[top, FLOOR] + _SWING_LEAN * swing / tilt if swing else 0.0
    x, y = loads[top, X], loads[top, Y]
    loads[top, X] += _CARRY_S * deviation[SPEED_X] - lever * math.radians(deviation[TILT_Y])
    loads[top, Y] += _CARRY_S * deviation[SPEED_Y] + lever * math.radians(deviation[TILT_X])
    barrier = survey(loads, contacts, corners, size, 0.0, 0.0)[2]
    loads[top, X], loads[top, Y] = x, y
    safety = math.sqrt(barrier / max(loads[top, MASS] * fall, 1e-300))
    return 1 / (1 + math.exp(min(_STEEPNESS * safety - _LOG_ODDS_AT_THE_EDGE, 50.0)))


@compiled
def build_columns(
    base_loads: Floats, base_contacts: Floats, base_corners: Ints, base: int, levels: Levels,
    deviations: Floats, aiming: int, sets_down: bool,
) -> Ints:  # fmt: skip
    """For each sample: where statics ends it, where it first cannot tell, if the end is a fall, its risk.

    A column that balances but may not survive a release is built on as if it had.
    """
    count = len(levels.loads)
    loads, contacts = np.empty((base + count, LOAD_FIELDS)), buffers(base + count)
    corners = np.zeros(base + count, np.int64)
    for row in range(base + count):
        for field in range(LOAD_FIELDS):
            loads[row, field] = base_loads[row, field] if row < base else levels.loads[row - base, field]
        if row < base:
            corners[row] = copy_turned(base_contacts[row], 0, base_corners[row], 0.0, 0.0, 0.0, contacts[row])
    work, tops = buffers(4), np.empty(levels.tops.shape)
    spare, region, deck = work[1], work[2], work[3]
    ends = np.empty((len(deviations), 4), np.int64)
    for sample in range(len(deviations)):
        stop, doubt, certain = count, count, 0
        x = y = yaw = 0.0
        survival, rated = 1.0, True
        for level in range(count):
            row = base + level
            starts = levels.top_starts[levels.top_firsts[level] : levels.top_firsts[level + 1] + 1]
            copy_turned(levels.tops, starts[0], starts[-1], x, y, yaw, tops[starts[0] :])
            if aiming == AT_BALANCE and row:
                first, last = levels.deck_starts[level], levels.deck_starts[level + 1]
                size = copy_turned(levels.decks, first, last, x, y, yaw, region)
                for toe in range(levels.toe_starts[level], levels.toe_starts[level + 1]):
                    copy_turned(levels.toes, toe, toe + 1, 0.0, 0.0, yaw, deck)
                    edges = copy_turned(levels.decks, first, last, x - deck[0, 0], y - deck[0, 1], yaw, deck)
                    size = clip(region, size, deck[:edges], 1.0, 0.0, 0.0, spare)
                size = cut_to_balance(loads, contacts, corners, row, loads[row, MASS], region, size, spare)
                area, aim_x, aim_y = area_and_centre(region, size)
                if area > 0:
                    x, y = aim_x, aim_y
            drop = deviations[sample, level, DROP_MM]
            flight = math.sqrt(2 * drop / GRAVITY_MM_S2)
            x += deviations[sample, level, X_MM] + flight * deviations[sample, level, SPEED_X]
            y += deviations[sample, level, Y_MM] + flight * deviations[sample, level, SPEED_Y]
            tilt = math.sqrt(deviations[sample, level, TILT_X] ** 2 + deviations[sample, level, TILT_Y] ** 2)
            held_x, held_y, is_guided = x, y, sets_down and not drop
            if is_guided:
                # Its foot stays where it touched, and its centre comes over that with no impact.
                height, tilt = loads[row, Z] - loads[row, FLOOR], 0.0
                x -= height * math.radians(deviations[sample, level, TILT_Y])
                y += height * math.radians(deviations[sample, level, TILT_X])
            yaw += math.radians(deviations[sample, level, YAW_DEG])
            loads[row, X], loads[row, Y] = x, y
            feet = levels.foot_starts[levels.foot_firsts[level] : levels.foot_firsts[level + 1] + 1]
            corners[row] = bed(levels.feet, feet, x, y, yaw, tops, starts, contacts[row], work)
            outcome, margin = (FALLS if levels.sheer[level] else UNDECIDED), -1.0
            if corners[row]:
                speed = math.sqrt(
                    deviations[sample, level, SPEED_X] ** 2 + deviations[sample, level, SPEED_Y] ** 2
                )
                swing = tilt * levels.swing_mm_deg[level]
                outcome, margin = outcome_of_release(loads, contacts, corners, row + 1, drop, speed, swing)
                if (
                    is_guided
                    and margin > 0
                    and nearest_edge(contacts[row], corners[row], held_x, held_y)[0] < 0
                ):
                    outcome, margin = (
                        (FALLS if levels.sheer[level] else UNDECIDED),
                        -1.0,
                    )  # past its tipping angle
                if outcome == UNDECIDED and margin > 0:
                    own = deviations[sample, level]
                    survival *= 1 - predicted_risk(loads, contacts, corners, row + 1, own, speed, swing)
                elif outcome == UNDECIDED:
                    survival *= 1 - _RISK_OFF_BALANCE
            elif outcome == UNDECIDED:
                rated = False
            if outcome == UNDECIDED:
                doubt = min(doubt, level)
            if margin <= 0:
                stop, certain = level, int(outcome == FALLS)
                break
        ends[sample, STOP], ends[sample, DOUBT], ends[sample, CERTAIN] = stop, doubt, certain
        ends[sample, RISK] = int(RISK_UNIT * (1 - survival)) if rated else UNRATED
    return ends
