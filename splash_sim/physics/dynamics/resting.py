"""Reading a simulation: which pieces have fallen, and where the others are."""

import math
from collections.abc import Collection, Iterable

import numpy as np

from splash_sim.geometry.arrays import Floats
from splash_sim.geometry.rotations import yaw_matrix
from splash_sim.physics.dynamics.collider import collider_of
from splash_sim.physics.dynamics.pybullet import Scene, body_at
from splash_sim.physics.model.body import Body
from splash_sim.physics.model.scenario import Setting
from splash_sim.physics.model.tower import Tower
from splash_sim.physics.tolerances import TABLE

TIPPED_RAD = math.radians(3)  # at rest, a piece this far off its face has left it
UNSEATED_RAD = math.radians(40)  # the most that a piece which started on an edge or a point may turn
LEVEL_RAD = math.radians(1)
_CREEP_MM, _CREEP_RAD = 0.1, math.radians(1)  # less movement than this is the engine's error, and is undone
_NEAR_MM = 0.1


def lean_rad(before: Body, after: Body) -> float:
    """How far a body has tilted. A cylinder's rolling does not count."""
    if before.rolls:
        return abs(math.asin(min(abs(after.rotation[2, 2]), 1)) - math.asin(abs(before.rotation[2, 2])))
    return math.acos(min(max(float(after.rotation[2] @ before.rotation[2]), -1), 1))


def with_dependants(setting: Setting, fallen: Iterable[int]) -> set[int]:
    """`fallen`, and every piece that has no other support."""
    gone = set(fallen)
    while more := {
        index for index, under in enumerate(setting.supports) if index not in gone and under and under <= gone
    }:
        gone |= more
    return gone


def fallen_at_rest(setting: Setting, scene: Scene, states: Floats, known: Collection[int] = ()) -> set[int]:
    """The pieces that have tipped, left their support, or gone down with one that has."""
    fallen = with_dependants(setting, {*known, *setting.fouls})
    last = len(setting.starts) - 1
    for index in setting.tower.upwards:
        if index in fallen:
            continue
        before = setting.tower.bodies[index]
        after, under = body_at(before, states[index]), setting.supports[index]
        lean = lean_rad(before, after)
        lost = lean > TIPPED_RAD
        if lost and lean < UNSEATED_RAD and index in setting.unseated:
            # It may turn to find a face, so long as it stays on all that it leant on.
            lost = not all(
                other not in fallen and scene.touches(index, other, _NEAR_MM)
                for other in setting.unseated[index]
            )
        if not lost and abs(states[index, 2] - before.centre_mm[2]) > _NEAR_MM:
            lost = not any(
                max(scene.touches(index, other, _NEAR_MM), default=0) > 0.3 for other in under - fallen
            )
        if not lost and TABLE not in under:
            lost = bool(after.bounds[0, 2] < _NEAR_MM / 2)
        if not lost and index == last and setting.only_on is not None and setting.tower.column is None:
            others = {TABLE, *range(last)} - {setting.only_on} - fallen
            lost = any(scene.touches(index, other, _NEAR_MM / 2) for other in others)
        if lost:
            fallen = with_dependants(setting, {*fallen, index})
    return fallen


def what_stands(
    setting: Setting, states: Floats, fallen: Collection[int], pinned: Iterable[int] = ()
) -> Tower:
    """The pieces that have not fallen. One that has not really moved on its support keeps its place on it."""
    tower = setting.tower
    tidy = {index: tower.bodies[index] for index in pinned}
    now = tidy.copy()
    for index in [index for index in tower.upwards if index not in fallen and index not in tidy]:
        before = tower.bodies[index]
        now[index] = after = body_at(before, states[index])
        if len(under := setting.supports[index] & tidy.keys()) == len(setting.supports[index]) == 1:
            # The engine's sag bends a tall tower, so slip is measured from the piece below.
            (lower,) = under
            slip = _slip(before, _carried(after, now[lower], tower.bodies[lower]))
            tidy[index] = (
                slip
                if tidy[lower] is tower.bodies[lower]
                else _carried(slip, tower.bodies[lower], tidy[lower])
            )
        else:
            tidy[index] = _slip(before, after)
    if len(tidy) == len(tower) and all(tidy[index] is body for index, body in enumerate(tower.bodies)):
        return tower
    return (setting.spine or tower).remnant(tidy[index] for index in sorted(tidy))


def _carried(body: Body, start: Body, end: Body) -> Body:
    """`body`, moved rigidly along with another that goes from `start` to `end`."""
    turn = end.rotation @ start.rotation.T
    return Body(body.piece, end.position + turn @ (body.position - start.position), turn @ body.rotation)


def _slip(before: Body, after: Body) -> Body:
    """`before` if the move is within the engine's error, and `after` laid level if it only slid or rocked."""
    (dx, dy, dz), lean = (after.centre_mm - before.centre_mm).tolist(), lean_rad(before, after)
    turn = after.rotation @ before.rotation.T
    reach = collider_of(before.piece.shape).radius_mm
    rolled = before.rolls and turn[2, 2] < math.cos(_CREEP_RAD)
    if lean > LEVEL_RAD or abs(dz) > _NEAR_MM + lean * reach or rolled:
        return after
    yaw = math.atan2(turn[1, 0] - turn[0, 1], turn[0, 0] + turn[1, 1])
    if math.hypot(dx, dy) <= _CREEP_MM + lean * reach and abs(yaw) < _CREEP_RAD:
        return before
    centre = before.centre_mm + np.array([dx, dy, 0.0])
    return Body.about_centre(before.piece, centre, yaw_matrix(yaw) @ before.rotation)
