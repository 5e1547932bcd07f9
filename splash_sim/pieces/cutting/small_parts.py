"""Whether a piece fits wholly within the small-parts cylinder, turned any way.

The cylinder is open at the top, and its bottom slants at 45 degrees. It is convex, so a piece fits if the
corners of its hull do. The search is for the least scale of the cylinder that holds them: over a grid of
turns first, and then downhill from the best of those. A fit that it reports is one that it has found.
"""

import math
from functools import cache

import numpy as np

from splash_sim.geometry.arrays import Floats
from splash_sim.geometry.surface import frame

DIAMETER_MM = 31.75
SHALLOW_MM = 25.4
DEEP_MM = 57.15

_RADIUS, _MIDDLE = DIAMETER_MM / 2, (SHALLOW_MM + DEEP_MM) / 2
_SLACK = 1e-4  # of the scale, or 0.003 mm across: a piece that just touches the wall fits
_HOPELESS = 1.3  # a scale; going downhill from the grid gains far less than this
_AXES, _SPINS, _DESCENTS = 400, 12, 12


def fits_small_parts_cylinder(points: Floats) -> bool:
    """Whether the hull of (n, 3) `points` in mm fits, without standing above the rim."""
    points = points - (points.min(axis=0) + points.max(axis=0)) / 2
    if np.linalg.norm(points, axis=1).max() <= _RADIUS:  # the widest ball that goes in lies below the rim
        return True
    if np.ptp(points, axis=0).max() > math.hypot(DIAMETER_MM, DEEP_MM):
        return False
    return least_scale(points, enough=1 + _SLACK, hopeless=_HOPELESS) <= 1 + _SLACK


def least_scale(points: Floats, enough: float = 0.0, hopeless: float = math.inf) -> float:
    """The least scale of the cylinder that holds `points`. It ends early at `enough` or `hopeless`."""
    turns = _turns()
    outermost = points[np.unique([np.argmax(points @ way) for way in _directions(120)])]
    turned = outermost @ turns.transpose(0, 2, 1)
    middles = (turned.min(axis=1) + turned.max(axis=1))[:, :2] / 2
    scales, least = _scale(turned, middles), math.inf
    if scales.min() > hopeless:
        return float(scales.min())
    for _ in range(_DESCENTS):
        start = np.argmin(scales)
        if (least := min(least, _scale(points @ turns[start].T, middles[start]).item())) <= enough:
            break
        if (least := min(least, _descend(points @ turns[start].T, middles[start]))) <= enough:
            break
        scales[turns[:, 2] @ turns[start, 2] > math.cos(math.radians(20))] = math.inf
    return least


def _scale(points: Floats, axis_at: Floats) -> Floats:
    """The scale that holds (..., n, 3) points as they lie, about an upright axis. The deep side is +x."""
    x, y = points[..., 0] - axis_at[..., :1], points[..., 1] - axis_at[..., 1:]
    depth = points[..., 2].max(axis=-1, keepdims=True) - points[..., 2]
    scale: Floats = np.maximum(np.hypot(x, y) / _RADIUS, (depth - x) / _MIDDLE).max(axis=-1)
    return scale


def _descend(points: Floats, axis_at: Floats) -> float:
    """The least scale near this way of lying. Only the points that have stuck out so far constrain it."""
    # Imported here, as most pieces are settled without SciPy, which is slow to load.
    from scipy.optimize import minimize
    from scipy.spatial.transform import Rotation

    def placed(some: Floats, state: Floats) -> Floats:
        moved: Floats = some @ Rotation.from_rotvec(state[:3]).as_matrix().T - state[3:6] * _RADIUS
        return moved

    def room(state: Floats, some: Floats) -> Floats:
        x, y, z = placed(some, state).T / _RADIUS
        return np.concatenate([state[6] - np.hypot(x, y), -z, state[6] * _MIDDLE / _RADIUS + x + z])

    state = np.array([0, 0, 0, *axis_at / _RADIUS, points[:, 2].max() / _RADIUS, _scale(points, axis_at)])
    held = np.unique(np.argmax(points @ _directions(40).T, axis=0))
    for _ in range(20):
        constraint = {"type": "ineq", "fun": room, "args": (points[held],)}
        state = minimize(  # type: ignore[call-overload]
            lambda state: state[6], state, jac=lambda _: np.eye(7)[6], method="SLSQP", constraints=constraint
        ).x
        spare = room(state, points)
        worst = np.argsort(spare)[:12]
        if not (out := np.setdiff1d(worst[spare[worst] < -1e-6] % len(points), held)).size:
            break
        held = np.union1d(held, out)
    return float(_scale(placed(points, state), np.zeros(2)))


def _directions(count: int) -> Floats:
    """Spread evenly over the sphere."""
    z = 1 - (2 * np.arange(count) + 1) / count
    around = np.arange(count) * math.pi * (3 - math.sqrt(5))
    return np.column_stack([np.sqrt(1 - z * z) * np.cos(around), np.sqrt(1 - z * z) * np.sin(around), z])


@cache
def _turns() -> Floats:
    angles = 2 * math.pi * np.arange(_SPINS) / _SPINS
    spins = np.array([frame(np.eye(3)[2], np.array([math.cos(a), math.sin(a), 0])) for a in angles])
    axes = np.array([frame(axis) for axis in _directions(_AXES)])
    turns: Floats = (spins @ axes[:, None]).reshape(-1, 3, 3)
    return turns
