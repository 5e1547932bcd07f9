"""Setting a piece down many times, to see how often it holds. No verdict depends on it.

A try holds if the piece finds a perch that the rules allow, the tower can bear it there, and nothing would
roll away.
"""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from splash_sim.geometry import polygons
from splash_sim.geometry.arrays import Floats
from splash_sim.geometry.clipping import nearest_edge
from splash_sim.geometry.polygons import SQUARE
from splash_sim.hands.deviation import TILT_X, TILT_Y, X_MM, Y_MM, YAW_DEG
from splash_sim.hands.hand import Hand, deviation_between
from splash_sim.hands.model import SCATTER_POINTS, even_normals
from splash_sim.physics.model.body import TABLE
from splash_sim.physics.model.perching import Perch, perches_of, radius_mm, with_perched
from splash_sim.physics.model.placement import Placement
from splash_sim.physics.model.tower import Tower
from splash_sim.physics.statics.proof import prove

_HELD = [X_MM, Y_MM, YAW_DEG, TILT_X, TILT_Y]
_FACET_SHARE = 0.04  # of a piece's radius: with less margin, it may only balance on one facet of a curve


def hand_errors(hand: Hand, tower: Tower, placement: Placement, count: int) -> Floats:
    """(count, 5): equally likely errors of x, y, yaw and the two tilts. They never vary."""
    if hand.has_own_release:
        rng = np.random.default_rng(0)
        found = [deviation_between(placement, hand.release(placement, tower, rng)) for _ in range(count)]
        return np.array(found)[:, _HELD]
    return _errors_at(hand, tower.height_mm, count)


@lru_cache(maxsize=64)
def _errors_at(hand: Hand, height_mm: float, count: int) -> Floats:
    normals = _even_normals(count, hand.model.draws).copy()
    return hand.deviations(normals[:, None], np.array([height_mm]))[:, 0, _HELD]


def holding(
    tower: Tower,
    placement: Placement,
    errors: Floats,
    anywhere: bool = False,
    top_only: bool = False,
    *,
    curves: bool = True,
) -> Iterator[Perch | None]:
    """For each row of `errors`, the piece's perch, if the rules allow it and the tower can bear it there.

    With `curves`, a perch from which the piece or the tower would roll is none.
    """
    top = TABLE if tower.top is None else tower.bodies.index(tower.top)
    rolls_off: dict[bool, bool] = {}  # by whether a perch is narrow: one of each kind stands for the rest
    for perch in perches_of(tower, placement, errors):
        if not (
            perch and perch.is_allowed(top, top_only=top_only, anywhere=anywhere) and _is_borne(tower, perch)
        ):
            yield None
            continue
        is_narrow = (
            curves and bool(tower.bodies) and perch.margin_mm < _FACET_SHARE * radius_mm(perch.piece.shape)
        )
        if curves and is_narrow not in rolls_off and (is_narrow or prove(tower).rolls):
            rolls_off[is_narrow] = prove(with_perched(tower, placement.pose, perch.body)).is_unstable
        yield None if rolls_off.get(is_narrow) else perch


def _is_borne(tower: Tower, perch: Perch) -> bool:
    if TABLE in (bearers := perch.borne_by):
        return True
    region = bearable(tower, frozenset(bearers), perch.piece.mass_g)
    return len(region) > 2 and nearest_edge(region, len(region), *perch.pose[3, :2].tolist())[0] > 0


@lru_cache(maxsize=256)
def bearable(tower: Tower, bearers: frozenset[int], mass_g: float) -> Floats:
    """Where a mass that those bodies share may be: between the places where each could take it."""
    regions = []
    for body in (tower.bodies[index] for index in sorted(bearers)):
        around = body.centre_mm[:2] + SQUARE * body.piece.shape.extent_mm.max()
        regions.append(prove(tower).bearable(body, mass_g, around))
    corners = np.concatenate(regions)
    return polygons.hull(corners) if len(regions) > 1 and len(corners) else corners


@lru_cache(maxsize=32)
def _even_normals(count: int, draws: int) -> Floats:
    """Sobol's points; or, of a few, a Latin hypercube whose second half mirrors its first."""
    from scipy.special import ndtri

    if count == SCATTER_POINTS:
        return np.column_stack(even_normals(draws))
    rng, half = np.random.default_rng(count), count // 2
    shares = (rng.permuted(np.tile(np.arange(half), (draws, 1)), axis=1).T + 0.5) / count
    normals = ndtri(shares) * rng.choice([-1.0, 1.0], shares.shape)
    normals /= np.sqrt(np.square(normals).mean(axis=0))  # few points would understate the spread
    return np.stack([normals, -normals], axis=1).reshape(-1, draws)
