"""Where the standing pieces are after a run, with the engine's creep and sag undone."""

import math
from collections.abc import Collection, Sequence

import numpy as np

from splash_sim.geometry.arrays import Bools, Floats
from splash_sim.geometry.rotations import yaw_matrix
from splash_sim.physics.dynamics.collider import collider_of
from splash_sim.physics.model.body import Body
from splash_sim.physics.model.contacts import pushes_between
from splash_sim.physics.model.perching import Ground, perch_near
from splash_sim.physics.model.scenario import Scenario
from splash_sim.physics.model.supports import Supports
from splash_sim.physics.model.tower import Tower
from splash_sim.physics.statics.proof import prove
from splash_sim.physics.tolerances import CREEP_MM, CREEP_RAD, REACH_MM, SAG_MM, SUPPORTING_NORMAL_Z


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


def what_stands(scenario: Scenario, bodies: Sequence[Body], fallen: Collection[int]) -> Tower:
    """Those that have not fallen, each on its perch. One that has hardly moved keeps its place."""
    starts, under = scenario.tower.bodies, scenario.supports.under
    tidy: dict[int, Body] = {}
    for index in [index for index in scenario.tower.upwards if index not in fallen]:
        before, after = starts[index], bodies[index]
        if len(under[index]) == 1 and (lower := min(under[index])) in tidy:
            # The engine's sag bends a tall tower, so slip is measured from the piece below.
            slip = _slip(before, _carried(after, bodies[lower], starts[lower]), scenario.scale)
            tidy[index] = _carried(slip, starts[lower], tidy[lower])
        else:
            tidy[index] = _slip(before, after, scenario.scale)
    left = scenario.tower
    if tuple(map(tidy.get, range(len(starts)))) != starts:
        left = left.remnant(tidy[index] for index in sorted(tidy))
    return left if overlap_mm(left) <= REACH_MM and prove(left).stands else _perched(left, scenario)


def overlap_mm(tower: Tower) -> float:
    return 0.0 if tower.column is not None else max((one.depth_mm for one in tower.contacts), default=0.0)


def _perched(tower: Tower, scenario: Scenario) -> Tower:
    """From the bottom up, each piece goes to its perch under all that it alone bore, taking that along."""
    bodies, order, reach = list(tower.bodies), tower.upwards, CREEP_MM * scenario.scale
    under = [frozenset[int]()] * len(bodies)
    for count, index in enumerate(order):
        pushes = ((at, pushes_between(bodies[index], bodies[at], reach)) for at in order[:count])
        under[index] = frozenset(at for at, ups in pushes if max(ups, default=0.0) > SUPPORTING_NORMAL_Z)
    for count, index in enumerate(order):
        body, load = bodies[index], sorted(Supports(tuple(under), {}).with_dependants({index}))
        masses = [bodies[at].piece.mass_g for at in load]
        centre = np.average([bodies[at].centre_mm for at in load], axis=0, weights=masses)
        ground = Ground.of([bodies[at] for at in order[:count]], tower.table_friction, body)
        perched = perch_near(body, ground, centre, SAG_MM * scenario.scale)
        for at in load:
            bodies[at] = perched if at == index else _carried(bodies[at], body, perched)
    return tower if tuple(bodies) == tower.bodies else tower.remnant(bodies)


def _carried(body: Body, start: Body, end: Body) -> Body:
    """`body`, moved rigidly along with another that goes from `start` to `end`."""
    if end is start:
        return body
    turn = end.rotation @ start.rotation.T
    return Body(body.piece, end.position + turn @ (body.position - start.position), turn @ body.rotation)


def _slip(before: Body, after: Body, scale: float) -> Body:
    """`before` if the move is within the engine's error, and `after` laid level if it only slid or rocked."""
    if after is before:
        return before
    (dx, dy, dz), lean = (after.centre_mm - before.centre_mm).tolist(), lean_rad(before, after)
    turn = after.rotation @ before.rotation.T
    reach = collider_of(before.piece.shape).radius_mm
    rolled = before.rolls and turn[2, 2] < math.cos(CREEP_RAD)
    if lean > CREEP_RAD or abs(dz) > CREEP_MM * scale + lean * reach or rolled:
        return after
    yaw = math.atan2(turn[1, 0] - turn[0, 1], turn[0, 0] + turn[1, 1])
    if math.hypot(dx, dy) <= CREEP_MM * scale + lean * reach and abs(yaw) < CREEP_RAD:
        return before
    centre = before.centre_mm + np.array([dx, dy, 0.0])
    return Body.about_centre(before.piece, centre, yaw_matrix(yaw) @ before.rotation)
