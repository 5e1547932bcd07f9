"""The compiled loop that builds many columns, each with its own errors."""

import math
from typing import NamedTuple

import numpy as np

from splash_sim.core.compiling import compiled
from splash_sim.geometry.arrays import Floats, Ints
from splash_sim.geometry.clipping import area_and_centre, buffers, copy_turned, nearest_edge
from splash_sim.hands.deviation import DROP_MM, SPEED_X, SPEED_Y, TILT_X, TILT_Y, X_MM, Y_MM, YAW_DEG
from splash_sim.physics.model.column import FLOOR, FRICTION, LOAD_FIELDS, MASS, X, Y, Z, bed
from splash_sim.physics.statics.column import cut_to_balance, survey
from splash_sim.physics.statics.skip_rule import FALLS, UNDECIDED, outcome_of_release, surviving_share
from splash_sim.physics.tolerances import GRAVITY_MM_S2

# Where each piece is aimed: at the origin, the bearable part of its target, or the centre of the piece below.
AT_ORIGIN, AT_BALANCE, AT_CENTRE = range(3)

# A risk is the predicted chance of a collapse so far. Only a proof makes it 0 or 1.
UNRATED, _LEAST_DOUBT = 0.5, 0.002

# A logistic fit to 2,400 undecided releases on random stacks of the boxed pieces, in the preset hands.
_LOG_ODDS_AT_THE_EDGE, _STEEPNESS = 2.0, 6.66
_LEAST_DROP_SHARE, _SURVIVING_SHARE, _SWING_SHARE = 0.02, 0.27, 0.15
_SWING_LEAN, _CARRY_S = 0.4, 0.01
_RISK_OFF_BALANCE = 0.97
_RISK_OF_A_TOPPLE = 0.9  # assumed: of several pieces, under rules that forgive some falls

# Setting down is taken to first order in the tilt. The judge is left the close calls: those within the
# second-order term, those that the nudge could save from tipping, and tilts at which the foot may slip.
_SECOND_ORDER, _NUDGE_REACH, _GRIP_SHARE = 0.5, 1.5, 0.8
# A logistic fit to 1,445 such calls on random stacks, in hands from the two-year-old's to the adult's.
_NUDGE_HELP, _SLACK_LOSS, _SLACK_BLUR, _LEAST_BLUR_MM, _SLIP_BLUR_MM = 0.16, 0.15, 0.075, 0.008, 0.1
_UPSETS = 0.01


class Levels(NamedTuple):
    """The pieces to place. Entry i of `tops` is what piece i lands on; entry 0 is in the world.

    Each `*_firsts` says which entries of the `*_starts` beside it belong to a piece.
    """

    loads: Floats
    feet: Floats
    foot_starts: Ints
    foot_firsts: Ints
    tops: Floats
    top_starts: Ints
    top_firsts: Ints
    aims: Floats  # x, y and yaw in radians of each piece's target, as seen from the piece below
    rooms: Floats
    room_starts: Ints
    swing_mm_deg: Floats
    miss_risks: Floats  # if the feet miss the top: 1 where the piece can catch on nothing else of that one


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
def _tipping_risk(clear: float, slack: float, may_slip: bool) -> float:
    """Of a piece that is set down that far inside the nearest edge, to first order in its tilt."""
    blur = _LEAST_BLUR_MM + _SLACK_BLUR * slack + _SLIP_BLUR_MM * may_slip
    return 0.5 - (0.5 - _UPSETS) * math.tanh((clear - _SLACK_LOSS * slack) / (2 * blur))


@compiled
def build_columns(
    base_loads: Floats, base_contacts: Floats, base_corners: Ints, base: int, levels: Levels,
    deviations: Floats, aiming: int, sets_down: bool, falls_are_sure: bool,
) -> tuple[Ints, Floats]:  # fmt: skip
    """For each sample: how many pieces balance, and its risk by each level.

    A column that balances but may not survive a release is built on as if it had.
    """
    new_loads, all_feet, foot_starts, foot_firsts, own_tops, top_starts, top_firsts = levels[:7]
    aims, rooms, room_starts, swing_mm_deg, miss_risks = levels[7:]
    count = len(new_loads)
    loads, contacts = np.empty((base + count, LOAD_FIELDS)), buffers(base + count)
    corners = np.zeros(base + count, np.int64)
    for row in range(base + count):
        for field in range(LOAD_FIELDS):
            loads[row, field] = base_loads[row, field] if row < base else new_loads[row - base, field]
        if row < base:
            corners[row] = copy_turned(base_contacts[row], 0, base_corners[row], 0.0, 0.0, 0.0, contacts[row])
    work, tops = buffers(3), np.empty(own_tops.shape)
    spare, region = work[1], work[2]
    stops, risks = np.full(len(deviations), count), np.empty((len(deviations), count))
    for sample in range(len(deviations)):
        x = y = yaw = slack = 0.0
        survival = 1.0
        for level in range(count):
            row = base + level
            starts = top_starts[top_firsts[level] : top_firsts[level + 1] + 1]
            copy_turned(own_tops, starts[0], starts[-1], x, y, yaw, tops[starts[0] :])
            if aiming == AT_BALANCE and level:
                first, last = room_starts[level], room_starts[level + 1]
                size = copy_turned(rooms, first, last, x, y, yaw, region)
                size = cut_to_balance(loads, contacts, corners, row, loads[row, MASS], region, size, spare)
                if area_and_centre(region, size)[0] <= 0:
                    size = copy_turned(aims, level, level + 1, x, y, yaw, region)
                _, x, y = area_and_centre(region, size)
                yaw += aims[level, 2]
            drop = deviations[sample, level, DROP_MM]
            flight = math.sqrt(2 * drop / GRAVITY_MM_S2)
            x += deviations[sample, level, X_MM] + flight * deviations[sample, level, SPEED_X]
            y += deviations[sample, level, Y_MM] + flight * deviations[sample, level, SPEED_Y]
            tilt = math.sqrt(deviations[sample, level, TILT_X] ** 2 + deviations[sample, level, TILT_Y] ** 2)
            speed = math.sqrt(
                deviations[sample, level, SPEED_X] ** 2 + deviations[sample, level, SPEED_Y] ** 2
            )
            held_x, held_y, height = x, y, loads[row, Z] - loads[row, FLOOR]
            swing, is_guided = tilt * swing_mm_deg[level], sets_down and not drop
            if is_guided:
                # Its foot stays where it touched, and its centre comes over that with no impact.
                x -= height * math.radians(deviations[sample, level, TILT_Y])
                y += height * math.radians(deviations[sample, level, TILT_X])
                slack, swing = max(slack, _SECOND_ORDER * math.radians(tilt) * swing), 0.0
            yaw += math.radians(deviations[sample, level, YAW_DEG])
            loads[row, X], loads[row, Y] = x, y
            feet = foot_starts[foot_firsts[level] : foot_firsts[level + 1] + 1]
            corners[row] = bed(all_feet, feet, x, y, yaw, tops, starts, contacts[row], work)
            off_the_top = FALLS if miss_risks[level] == 1 else UNDECIDED
            outcome, risk, margin, own_margin = off_the_top, miss_risks[level], -1.0, -1.0
            if corners[row]:
                outcome, margin = outcome_of_release(loads, contacts, corners, row + 1, drop, speed, swing)
                own_margin = nearest_edge(contacts[row], corners[row], x, y)[0]
                risk = 0.0 if margin > 0 else _RISK_OFF_BALANCE
                if outcome == UNDECIDED and margin > 0:
                    own = deviations[sample, level]
                    risk = predicted_risk(loads, contacts, corners, row + 1, own, speed, swing)
                if is_guided and tilt:
                    held = nearest_edge(contacts[row], corners[row], held_x, held_y)[0]
                    nudge = _NUDGE_REACH * speed * math.sqrt(height / GRAVITY_MM_S2)
                    # A doubt about the piece's place moves each load by the piece's share of its mass.
                    weakest = survey(loads, contacts, corners, row + 1, 0.0, 0.0)[1]
                    share = loads[row, MASS] / loads[weakest : row + 1, MASS].sum()
                    may_slip = math.radians(tilt) > _GRIP_SHARE * loads[row, FRICTION]
                    is_close = abs(margin) < slack * share or (margin > 0 and own_margin < slack)
                    if is_close or may_slip or -slack - nudge < held < slack:
                        clear = min(margin / share, own_margin, held + _NUDGE_HELP * nudge)
                        tips = _tipping_risk(clear, slack, may_slip)
                        outcome, risk = UNDECIDED, tips + (1 - tips) * (risk if margin > 0 else 0.0)
                    elif held < 0 < margin:
                        outcome, risk = off_the_top, _RISK_OFF_BALANCE
                    if held < 0:  # it is past its tipping angle
                        margin = own_margin = -1.0
            if margin <= 0 and not falls_are_sure:
                outcome, risk = UNDECIDED, (UNRATED if own_margin <= 0 else _RISK_OF_A_TOPPLE)
            if outcome == FALLS:
                survival = 0.0
            elif outcome == UNDECIDED:
                survival *= 1 - min(max(risk, _LEAST_DOUBT), 1 - _LEAST_DOUBT)
                survival = max(survival, _LEAST_DOUBT)
            risks[sample, level] = 1 - survival
            if margin <= 0:
                stops[sample], risks[sample, level:] = level, 1 - survival
                break
    return stops, risks
