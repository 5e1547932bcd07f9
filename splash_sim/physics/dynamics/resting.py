"""Where the standing pieces are after a run, with the engine's creep and sag undone."""

import math
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache

import numpy as np

from splash_sim.geometry.arrays import Bools, Floats
from splash_sim.geometry.rotations import yaw_matrix
from splash_sim.physics.dynamics.collider import collider_of
from splash_sim.physics.dynamics.engine import body_at
from splash_sim.physics.model.body import Body
from splash_sim.physics.model.nestling import in_true_contact
from splash_sim.physics.model.scenario import Scenario
from splash_sim.physics.model.tower import Tower
from splash_sim.physics.statics.analysis import is_unstable, stands
from splash_sim.physics.tolerances import CREEP_MM, CREEP_RAD, LEVEL_RAD, NEAR_MM, REACH_MM


def axles_of(bodies: Sequence[Body]) -> tuple[Floats, Bools]:
    """The axle of each body in its principal frame, and which have one."""
    axles = [_axle_of(body) for body in bodies]
    own = [
        np.zeros(3) if axle is None else axle @ collider_of(body.piece.shape).axes
        for axle, body in zip(axles, bodies, strict=True)
    ]
    return np.array(own), np.array([axle is not None for axle in axles])


def _axle_of(body: Body) -> Floats | None:
    """In its own frame, the axis about which a round piece may turn without leaning. A ball's is zero."""
    if not body.rolls or len(curves := body.piece.shape.curves()) != 1:
        return None
    (curve,) = curves
    return np.zeros(3) if curve.kind == "sphere" and curve.span[0] <= -curve.radius else curve.axis


def lean_rad(before: Body, after: Body) -> float:
    """How far a body has tilted."""
    if (axle := _axle_of(before)) is not None:
        was, now = (math.asin(min(max(body.rotation[2] @ axle, -1), 1)) for body in (before, after))
        return abs(now - was)
    return math.acos(min(max(float(after.rotation[2] @ before.rotation[2]), -1), 1))


def what_stands(
    scenario: Scenario, states: Floats, fallen: Collection[int], pinned: Iterable[int] = ()
) -> Tower:
    """The pieces that have not fallen. One that has not really moved on its support keeps its place on it."""
    tower = scenario.tower
    tidy = {index: tower.bodies[index] for index in pinned}
    now = tidy.copy()
    for index in [index for index in tower.upwards if index not in fallen and index not in tidy]:
        before = tower.bodies[index]
        now[index] = after = body_at(before, states[index])
        if (
            len(under := scenario.supports.under[index] & tidy.keys())
            == len(scenario.supports.under[index])
            == 1
        ):
            # The engine's sag bends a tall tower, so slip is measured from the piece below.
            (lower,) = under
            slip = _slip(before, _carried(after, now[lower], tower.bodies[lower]), scenario.scale)
            tidy[index] = (
                slip
                if tidy[lower] is tower.bodies[lower]
                else _carried(slip, tower.bodies[lower], tidy[lower])
            )
        else:
            tidy[index] = _slip(before, after, scenario.scale)
    if len(tidy) == len(tower) and all(tidy[index] is body for index, body in enumerate(tower.bodies)):
        return _seated(tower, scenario)
    whole = scenario.spine or tower
    left = _seated(whole.remnant(tidy[index] for index in sorted(tidy)), scenario)
    if is_sunk(left, scenario.scale):
        # Between steep faces, undoing a small move can push one piece into another.
        as_left = _seated(whole.remnant(now[index] for index in sorted(now)), scenario)
        return min(left, as_left, key=_overlap_mm)
    return left


def is_sunk(tower: Tower, scale: float) -> bool:
    """Whether pieces overlap so far that parting them would make energy."""
    return _overlap_mm(tower) > NEAR_MM * scale / 2


def _overlap_mm(tower: Tower) -> float:
    if tower.column is not None:
        return 0.0
    return max((contact.depth_mm for contact in tower.contacts), default=0.0)


@lru_cache(maxsize=4)
def _seated(tower: Tower, scenario: Scenario) -> Tower:
    """`tower` in exact contact, if that lets statics judge it."""
    if tower.column is not None or (_overlap_mm(tower) <= REACH_MM and stands(tower)):
        return tower
    settled = scenario.before.bodies if scenario.before else ()
    exact = in_true_contact(tower, settled, scenario.scale, _loads(tower, scenario))
    return exact if stands(exact) is not False or is_unstable(exact) else tower


def _loads(tower: Tower, scenario: Scenario) -> dict[Body, Floats]:
    """For each body, the centre of mass of itself and those that it alone bore at the start."""
    bodies = {scenario.tower.ids.index(body.piece.id): body for body in tower.bodies}
    masses = {index: body.piece.mass_g for index, body in bodies.items()}
    moments = {index: body.centre_mm * masses[index] for index, body in bodies.items()}
    for index in reversed(scenario.tower.upwards):
        if index in bodies and len(under := scenario.supports.under[index] & bodies.keys()) == 1:
            (lower,) = under
            masses[lower], moments[lower] = masses[lower] + masses[index], moments[lower] + moments[index]
    return {body: moments[index] / masses[index] for index, body in bodies.items()}


def _carried(body: Body, start: Body, end: Body) -> Body:
    """`body`, moved rigidly along with another that goes from `start` to `end`."""
    turn = end.rotation @ start.rotation.T
    return Body(body.piece, end.position + turn @ (body.position - start.position), turn @ body.rotation)


def _slip(before: Body, after: Body, scale: float) -> Body:
    """`before` if the move is within the engine's error, and `after` laid level if it only slid or rocked."""
    (dx, dy, dz), lean = (after.centre_mm - before.centre_mm).tolist(), lean_rad(before, after)
    turn = after.rotation @ before.rotation.T
    reach = collider_of(before.piece.shape).radius_mm
    rolled = before.rolls and turn[2, 2] < math.cos(CREEP_RAD)
    if lean > LEVEL_RAD or abs(dz) > NEAR_MM * scale + lean * reach or rolled:
        return after
    yaw = math.atan2(turn[1, 0] - turn[0, 1], turn[0, 0] + turn[1, 1])
    if math.hypot(dx, dy) <= CREEP_MM * scale + lean * reach and abs(yaw) < CREEP_RAD:
        return before
    centre = before.centre_mm + np.array([dx, dy, 0.0])
    return Body.about_centre(before.piece, centre, yaw_matrix(yaw) @ before.rotation)
